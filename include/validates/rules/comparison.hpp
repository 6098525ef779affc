#pragma once

#include <validates/core/rule.hpp>
#include <validates/detail/rules/exact_comparison.hpp>
#include <validates/rules/bound.hpp>

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>

namespace validates {
namespace detail {

struct ComparisonText {
  std::string_view rule;
  std::string_view code;
  std::string_view message;
};

/// The entries are in the order of the enumerators of `Comparison`.
inline constexpr std::array<ComparisonText, 6> comparison_texts{{
    {"greater_than", "greater_than", "must be more than %{count}"},
    {"greater_than_or_equal_to", "greater_than_or_equal_to", "must be at least %{count}"},
    {"less_than", "less_than", "must be below %{count}"},
    {"less_than_or_equal_to", "less_than_or_equal_to", "must be at most %{count}"},
    {"equals", "equal_to", "must equal %{count}"},
    {"other_than", "other_than", "must differ from %{count}"},
}};

template <Comparison How, Bound X>
struct ComparisonRule : Rule {
  static constexpr ComparisonText texts = comparison_texts[static_cast<std::size_t>(How)];
  template <class Value>
  static constexpr ErrorKind unmet{texts.code, texts.message, count_param<X, Value>};

  template <class Value, class Model>
  static constexpr auto review() {
    return ReviewBounds<Value, Model, needs_order(How), X>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = texts.rule, .params = count_param<X, typename At::Value>};
  }

  template <class Value>
  [[gnu::always_inline]] static constexpr void check(const Value& value, const auto& scope) {
    if constexpr (How == Comparison::equals && X.input) {
      // The input is the answer, such as a code that was sent, so the error has only its name.
      if (!equals_bound<X>(value, scope)) scope.fail(unmet<Value>);
    } else if constexpr (How == Comparison::other_than) {
      // The bound's run-time value is left out, because showing it would reveal the rejected value.
      if (!meets_bound<How, X>(value, scope)) scope.fail(unmet<Value>);
    } else {
      if (!meets_bound<How, X>(value, scope)) fail_at_bound<X, Value>(unmet<Value>, scope);
    }
  }
};

template <Bound Low, Bound High>
struct Between : Rule {
  template <class Value>
  static constexpr ErrorKind outside{"in", "must be between %{min} and %{max}",
                                     range_params<Low, High, Value>};

  template <class Value, class Model>
  static constexpr auto review() {
    return ReviewBounds<Value, Model, true, Low, High>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "between", .params = range_params<Low, High, typename At::Value>};
  }

  template <class Value>
  [[gnu::always_inline]] static constexpr void check(const Value& value, const auto& scope) {
    if (meets_bound<Comparison::greater_than_or_equal_to, Low>(value, scope) &&
        meets_bound<Comparison::less_than_or_equal_to, High>(value, scope)) {
      return;
    }
    // A range from an input to itself is an `equals`, and shows as little.
    if constexpr ((Low.input || High.input) && !std::is_same_v<decltype(Low), decltype(High)>) {
      scope.fail(outside<Value>, Param{"min", bound_for_message<Low, Value>(scope)},
                 Param{"max", bound_for_message<High, Value>(scope)});
    } else {
      scope.fail(outside<Value>);
    }
  }
};

}  // namespace detail

// These comparisons are exact across signed, unsigned and floating-point types. NaN fails all of
// them.
template <detail::Bound X>
inline constexpr detail::ComparisonRule<detail::Comparison::greater_than, X> greater_than{};
template <detail::Bound X>
inline constexpr detail::ComparisonRule<detail::Comparison::greater_than_or_equal_to, X>
    greater_than_or_equal_to{};
template <detail::Bound X>
inline constexpr detail::ComparisonRule<detail::Comparison::less_than, X> less_than{};
template <detail::Bound X>
inline constexpr detail::ComparisonRule<detail::Comparison::less_than_or_equal_to, X>
    less_than_or_equal_to{};
template <detail::Bound X>
inline constexpr detail::ComparisonRule<detail::Comparison::equals, X> equals{};
template <detail::Bound X>
inline constexpr detail::ComparisonRule<detail::Comparison::other_than, X> other_than{};

/// Requires a value from `Low` to `High`, including both ends.
template <detail::Bound Low, detail::Bound High>
inline constexpr detail::Between<Low, High> between{};

}  // namespace validates
