#pragma once

#include <validates/validates.hpp>

#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <string>

namespace support {

/// The summary of an object's errors, once `is_valid` is seen to agree.
template <validates::FixedString... Context>
std::string errors_of(const auto& object, const auto&... inputs) {
  const validates::Report report = validates::validate<Context...>(object, inputs...);
  CHECK(validates::is_valid<Context...>(object, inputs...) == report.ok());
  return summary(report);
}

/// A model with one member, `v`, under `Rules`.
template <class Value, auto... Rules>
struct One {
  Value v;
  VALIDATES(One, field<&One::v>(Rules...))
};

template <auto... Rules, class Value>
constexpr One<Value, Rules...> one(Value value) {
  return {std::move(value)};
}

}  // namespace support

/// Checks an object at compile time and at run time. `expected` is its summary.
#define VERIFY(expected, ...)                                                            \
  static_assert(validates::is_valid(__VA_ARGS__) == std::string_view{expected}.empty()); \
  CHECK(support::errors_of(__VA_ARGS__) == (expected))
