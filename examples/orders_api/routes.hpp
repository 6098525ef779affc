#pragma once

#include "exchange.hpp"
#include "languages.hpp"
#include "openapi.hpp"
#include "order.hpp"
#include "order_form.hpp"

#include <validates/json/parse.hpp>
#include <validates/json/schema.hpp>
#include <validates/write/repository.hpp>

#include <fmt/core.h>
#include <httplib.h>

#include <exception>
#include <string>
#include <utility>

inline constexpr validates::JsonOptions strict{.unknown_members = validates::UnknownMembers::report,
                                               .max_bytes = 8192};

inline void place_order(const Orders& orders, const Exchange& exchange) {
  const auto parsed = validates::parse_json<Order>(exchange.body(), strict);
  parsed.ok() ? exchange.send(orders.insert(*parsed.value(), {.key = exchange.key()}), 201)
              : exchange.refuse(parsed.report());
}

inline void show_order(const Orders& orders, const Exchange& exchange) {
  const auto order = orders.find(exchange.order_id());
  order ? exchange.send(*order) : exchange.refuse(nothing_here);
}

inline void list_orders(const Orders& orders, const Exchange& exchange) {
  const auto size = exchange.page_size();
  if (!size) {
    exchange.refuse(bad_page_size);
    return;
  }
  auto page = orders.list<&Order::id>().page(
      {.size = *size, .after = exchange.cursor(), .descending = true});
  page.report.ok() ? exchange.send(OrderPage{std::move(page.records), std::move(page.next)})
                   : exchange.refuse(page.report);
}

inline void patch_order(const Orders& orders, const Exchange& exchange) {
  const auto patch = [&](Order& order) -> validates::Report {
    const auto patched =
        validates::patch_json<&Order::quantity, &Order::note>(order, exchange.body(), strict);
    if (patched.ok()) order = *patched.value();
    return patched.report();
  };
  // The library cannot see the values inside `patch`, so it compares `request` to tell a retry
  // from a reused key.
  exchange.send(orders.modify(
      exchange.order_id(), patch,
      {.key = exchange.key(), .request = exchange.body(), .version = exchange.version()}));
}

inline void move_order(const Orders& orders, const Exchange& exchange) {
  const auto parsed = validates::parse_json<Transition>(exchange.body(), strict);
  if (!parsed.ok()) {
    exchange.refuse(parsed.report());
    return;
  }
  exchange.send(orders.transition(exchange.order_id(), parsed.value()->state,
                                  {.key = exchange.key(), .version = exchange.version()}));
}

/// Runs an action and turns its exceptions into error responses. The cause of a fault goes to the
/// log, never to the client.
inline void run_guarded(auto action, const Orders& orders, const Exchange& exchange) try {
  action(orders, exchange);
} catch (const MalformedIfMatch&) {
  exchange.refuse(bad_if_match);
} catch (const validates::StoreError& error) {
  fmt::print(stderr, "{}\n", error.what());
  exchange.refuse(unavailable);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  exchange.refuse(internal_error);
}

/// `orders` and `languages` must outlive the server's run.
inline void add_routes(httplib::Server& server, const Orders& orders, const Languages& languages) {
  using httplib::Request, httplib::Response;
  const auto to = [&](auto action) {
    return [&, action](const Request& request, Response& response) {
      run_guarded(action, orders, {request, response, languages});
    };
  };
  const std::string one_order = R"(/orders/(\d{1,18}))";

  server.Post("/orders", to(place_order));
  server.Get("/orders", to(list_orders));
  server.Get(one_order, to(show_order));
  server.Patch(one_order, to(patch_order));
  server.Post(one_order + "/transitions", to(move_order));
  server.Get("/schema", [](const Request&, Response& response) {
    response.set_content(validates::json_schema<Order>(strict), "application/schema+json");
  });
  server.Get("/openapi.json",
             [document = openapi_document(strict)](const Request&, Response& response) {
               response.set_content(document, "application/json");
             });

  server.Get("/orders/new", to(start_form));
  server.Get(order_form_address, to(show_form));
  server.Post(order_form_address, to(submit_form));
  server.Get(one_order + "/confirmation", to(show_confirmation));

  // A request that the server refuses before any route runs also gets a problem document.
  server.set_payload_max_length(strict.max_bytes);
  server.set_error_handler([&](const Request& request, Response& response) {
    if (!response.body.empty()) return;
    const Exchange exchange{request, response, languages};
    switch (response.status) {
      case 404: exchange.refuse(nothing_here); break;
      case 413: exchange.refuse(too_large); break;
      default: exchange.refuse(bad_request); break;
    }
  });
}
