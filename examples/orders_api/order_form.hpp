#pragma once

#include "exchange.hpp"
#include "order.hpp"
#include "pages.hpp"

#include <validates/form/parse.hpp>
#include <validates/json/problem.hpp>
#include <validates/write/repository.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <random>
#include <string>

// Each order form has an address of its own, which ends in its idempotency key. A double click, a
// reload and the back button all lead to that address, and so to the same order.

inline constexpr const char* order_form_address = "/orders/new/([0-9a-f]{32})";

inline void start_form(const Orders& /*orders*/, const Exchange& exchange) {
  std::random_device source;
  std::uniform_int_distribution<std::uint64_t> half;
  exchange.redirect(fmt::format("/orders/new/{:016x}{:016x}", half(source), half(source)));
}

inline void show_form(const Orders& /*orders*/, const Exchange& exchange) {
  exchange.send_page(form_page({}, {}, exchange.locale()));
}

inline void show_form_again(const Exchange& exchange, const validates::Report& report, int status) {
  const auto typed = validates::parse_form<TypedOrder>(exchange.body());
  exchange.send_page(
      form_page(typed.ok() ? *typed.value() : TypedOrder{}, report, exchange.locale()), status);
}

inline void submit_form(const Orders& orders, const Exchange& exchange) try {
  const auto parsed = validates::parse_form<Order>(exchange.body());
  if (!parsed.ok()) {
    show_form_again(exchange, parsed.report(), validates::http_status(parsed));
    return;
  }
  const auto placed = orders.insert(*parsed.value(), {.key = exchange.form_key()});
  placed.ok() ? exchange.redirect(fmt::format("/orders/{}/confirmation", placed.record().id))
              : show_form_again(exchange, placed.report(), validates::http_status(placed));
} catch (const validates::StoreError& error) {
  // The order may have been placed, which the same form can find out without placing another.
  fmt::print(stderr, "{}\n", error.what());
  show_form_again(exchange, report_of(send_again), send_again.status);
}

inline void show_confirmation(const Orders& orders, const Exchange& exchange) {
  const auto order = orders.find(exchange.order_id());
  order ? exchange.send_page(confirmation_page(*order, exchange.locale()))
        : exchange.refuse(nothing_here);
}
