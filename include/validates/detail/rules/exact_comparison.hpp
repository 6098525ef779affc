#pragma once

#include <validates/detail/core/calendar.hpp>
#include <validates/detail/core/type_concepts.hpp>

#include <compare>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

// This header compares two values exactly, even if their types differ. NaN and impossible dates are
// unordered.
namespace validates::detail {

template <Number A, Number B>
[[gnu::always_inline]] constexpr std::partial_ordering order_numbers(A a, B b) {
  using Order = std::partial_ordering;
  if constexpr (Integer<A> && Integer<B>) {
    if (std::cmp_less(+a, +b)) return Order::less;
    return std::cmp_equal(+a, +b) ? Order::equivalent : Order::greater;
  } else if constexpr (!Integer<A> && !Integer<B>) {
    using Wider = std::common_type_t<A, B>;
    return static_cast<Wider>(a) <=> static_cast<Wider>(b);
  } else if constexpr (!Integer<A>) {
    return 0 <=> order_numbers(b, a);
  } else {
    // Rounding `a` to floating point never reverses an inequality, so only a tie needs an exact
    // comparison.
    const Order rounded = static_cast<B>(a) <=> b;
    if (rounded != 0) return rounded;
    constexpr A half_the_range = (std::numeric_limits<A>::max() / 2) + 1;
    constexpr B past_the_largest = static_cast<B>(half_the_range) * 2;
    return b >= past_the_largest ? Order::less : Order{a <=> static_cast<A>(b)};
  }
}

/// User-defined types, enums and `bool` are compared with their own operators.
template <class A, class B>
concept UsesOwnOperators = !Text<A> && !(DateOrTime<A> && DateOrTime<B>) &&
                           (std::same_as<A, B> || std::is_class_v<A> || std::is_class_v<B>);

template <class A, class B>
concept Ordered =
    (Number<A> && Number<B>) || (Text<A> && Text<B>) || (DateOrTime<A> && DateOrTime<B>) ||
    (UsesOwnOperators<A, B> && requires(const A& a, const B& b) { a <=> b; });

template <class A, class B>
concept Equatable =
    Ordered<A, B> || (UsesOwnOperators<A, B> && requires(const A& a, const B& b) { a == b; });

template <class A, class B>
  requires Ordered<A, B>
[[gnu::always_inline]] constexpr std::partial_ordering order(const A& a, const B& b) {
  if constexpr (Number<A> && Number<B>) {
    return order_numbers(a, b);
  } else if constexpr (Text<A>) {
    return as_text(a) <=> as_text(b);
  } else if constexpr (DateOrTime<A> && !(TimePoint<A> && TimePoint<B>)) {
    return day_of(a) <=> day_of(b);
  } else if constexpr (TimePoint<A> && TimePoint<B> && !std::same_as<A, B>) {
    // The days are compared first, because `<=>` may convert to nanoseconds, in which the year 9999
    // overflows.
    const std::int64_t days[] = {day_of(a).since_1970, day_of(b).since_1970};
    return days[0] != days[1] ? days[0] <=> days[1] : a <=> b;
  } else {
    return a <=> b;
  }
}

enum class Comparison : std::uint8_t {
  greater_than,
  greater_than_or_equal_to,
  less_than,
  less_than_or_equal_to,
  equals,
  other_than,
};

constexpr bool needs_order(Comparison how) { return how < Comparison::equals; }

[[gnu::always_inline]] constexpr bool satisfies(std::partial_ordering found, Comparison how) {
  switch (how) {
    case Comparison::greater_than: return found > 0;
    case Comparison::greater_than_or_equal_to: return found >= 0;
    case Comparison::less_than: return found < 0;
    case Comparison::less_than_or_equal_to: return found <= 0;
    case Comparison::equals: return found == 0;
    default: return found < 0 || found > 0;
  }
}

template <Comparison How, class A, class B>
[[gnu::always_inline]] constexpr bool compares(const A& a, const B& b) {
  if constexpr (Text<A> && !needs_order(How)) {
    return (as_text(a) == as_text(b)) == (How == Comparison::equals);
  } else if constexpr (Ordered<A, B>) {
    return satisfies(order(a, b), How);
  } else {
    return (a == b) == (How == Comparison::equals);
  }
}

}  // namespace validates::detail
