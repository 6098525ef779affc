#pragma once

#include <validates/core/rule.hpp>
#include <validates/detail/rules/decimal.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace validates {
namespace detail {

template <class Value>
[[gnu::always_inline]] constexpr bool is_multiple(const Value& value, std::int64_t divisor) {
  if constexpr (std::derived_from<Value, Decimal>) {
    return value.is_multiple_of(static_cast<std::uint64_t>(divisor));
  } else if constexpr (std::is_signed_v<Value>) {
    return value % divisor == 0;
  } else {
    return value % static_cast<std::uint64_t>(divisor) == 0;
  }
}

struct WholeNumberRule : Rule {
  template <class Value, class Model>
  static constexpr auto review() {
    constexpr bool whole = Integer<Value> || std::derived_from<Value, Decimal>;
    static_assert(whole, "validates: odd, even and multiple_of need an integer");
    return std::bool_constant<whole>{};
  }
};

template <bool Even>
struct Parity : WholeNumberRule {
  static constexpr ErrorKind wrong{Even ? "even" : "odd",
                                   Even ? "must be an even number" : "must be an odd number"};

  template <class At>
  static constexpr Description describe() {
    return {.name = wrong.code};
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    if (!is_multiple(value, 1) || is_multiple(value, 2) != Even) scope.fail(wrong);
  }
};

template <std::int64_t Divisor>
struct MultipleOf : Rule {
  static constexpr std::array params{Param{"count", Divisor}};
  static constexpr ErrorKind uneven{"multiple_of", "must be a multiple of %{count}", params};

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (Divisor < 1 || Divisor > 1'000'000'000'000'000'000) {
      static_assert(dependent_false<Value>,
                    "validates: multiple_of needs a divisor from 1 to 10^18");
      return std::false_type{};
    } else {
      return WholeNumberRule::review<Value, Model>();
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "multiple_of", .params = params};
  }

  static constexpr void check(const auto& value, const auto& scope) {
    if (!is_multiple(value, Divisor)) scope.fail(uneven);
  }
};

struct Finite : Rule {
  static constexpr ErrorKind not_finite{"finite", "must be a finite number"};

  template <class Value, class Model>
  static constexpr auto review() {
    constexpr bool is_floating_point = std::floating_point<Value>;
    static_assert(is_floating_point, "validates: finite needs a floating-point number");
    return std::bool_constant<is_floating_point>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "finite"};
  }

  template <class Value>
  static constexpr void check(const Value& value, const auto& scope) {
    constexpr Value largest = std::numeric_limits<Value>::max();
    const bool within = value >= -largest && value <= largest;
    if (!within) scope.fail(not_finite);
  }
};

}  // namespace detail

inline constexpr detail::Parity<false> odd{};
inline constexpr detail::Parity<true> even{};

namespace is {

template <std::int64_t Divisor>
inline constexpr detail::MultipleOf<Divisor> multiple_of{};

/// Requires a number that is neither infinite nor NaN.
inline constexpr detail::Finite finite{};

}  // namespace is
}  // namespace validates
