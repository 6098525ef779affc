#pragma once

#include <validates/validates.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

enum class State { open, paid, shipped, cancelled };

/// The body of POST /orders/ID/transitions.
struct Transition {
  State state{};
};

/// A row of the table, the body of POST /orders, and the body of a successful answer.
struct Order {
  std::int64_t id{};
  std::string reference{};
  std::int32_t quantity{};
  std::optional<std::string> note{};
  State state = State::open;
  std::int64_t version{};
};

/// The body of the answer to GET /orders.
struct OrderPage {
  std::vector<Order> orders{};
  std::optional<std::string> next{};
};

// clang-format off
VALIDATES(Order,
    field<&Order::reference>(in_turn(presence, max_length<32>)),
    field<&Order::quantity>(in_turn(greater_than<0>, less_than<1000>)),
    field<&Order::note>(max_length<200>),
    is::json_read_only<&Order::id, &Order::state, &Order::version>,
    primary_key<&Order::id>,
    uniqueness<&Order::reference>,
    is::indexed<&Order::id>,
    transitions<&Order::state>(starts_at<State::open>,
                               from_to<State::open, State::paid>,
                               from_to<State::open, State::cancelled>,
                               from_to<State::paid, State::shipped>),
    lock_version<&Order::version>)
// clang-format on
