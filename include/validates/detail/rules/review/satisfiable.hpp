#pragma once

#include <validates/core/description.hpp>
#include <validates/detail/core/blank_text.hpp>
#include <validates/detail/core/utf8.hpp>
#include <validates/detail/rules/exact_comparison.hpp>
#include <validates/detail/rules/review/exact_number.hpp>
#include <validates/rules/comparison.hpp>

#include <cfloat>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <utility>

// This header decides whether any value satisfies a set of rules. Anything that it cannot decide,
// such as a bound held in another member, counts as satisfiable, because a correct model must never
// be rejected.
namespace validates::detail {

/// A candidate value or a bound.
struct Point {
  enum class Kind : std::uint8_t { unknown, number, text };
  Kind kind = Kind::unknown;
  ExactNumber number{};
  std::string_view text{};

  constexpr std::partial_ordering operator<=>(const Point& other) const {
    return kind == Kind::text ? std::partial_ordering{text <=> other.text}
                              : number <=> other.number;
  }
};

constexpr Point point_of(const Scalar& bound, const ValueDescription& value) {
  using enum Point::Kind;
  switch (bound.kind) {
    case Scalar::Kind::member:
    case Scalar::Kind::input: return {};
    case Scalar::Kind::text:
      return {value.kind == ValueDescription::Kind::text ? text : unknown, {}, bound.text};
    // Two decimals of more than 15 digits can share their nearest double.
    case Scalar::Kind::real: return {bound.text.size() > 15 ? unknown : number, {bound.real}};
    case Scalar::Kind::unsigned_integer:
      return {number, ExactNumber::of_whole(static_cast<std::uint64_t>(bound.integer))};
    default: return {number, ExactNumber::of_signed(bound.integer)};
  }
}

/// Collects the constraints that a set of rules places on one value.
class Constraints {
 public:
  constexpr void add(const Description& rule) {
    if (rule.value.kind != ValueDescription::Kind::other) value_ = rule.value;
    const std::string_view name = rule.name;
    for (const std::string_view length :
         {"length", "min_length", "max_length", "exact_length", "min_bytes", "max_bytes"}) {
      if (name == length) add_length(rule);
    }
    present_ = present_ || name == "presence";
    absent_ = absent_ || name == "absence";
    if (name == "absence" && rule.identity == never_null) is_never_null_ = true;
    odd_ = odd_ || name == "odd";
    if (name == "even") add_divisor(2);
    if (name == "multiple_of")
      add_divisor(static_cast<std::uint64_t>(rule.params[0].value.integer));
    if (name == "acceptance") tighten_limit(Comparison::greater_than_or_equal_to, true);
    if (name == "between")
      tighten_limit(Comparison::greater_than_or_equal_to, rule.params[0].value);
    if (name == "between") tighten_limit(Comparison::less_than_or_equal_to, rule.params[1].value);
    for (const Comparison how : {Comparison::greater_than, Comparison::greater_than_or_equal_to,
                                 Comparison::less_than, Comparison::less_than_or_equal_to}) {
      if (name == comparison_texts[static_cast<std::size_t>(how)].rule)
        tighten_limit(how, rule.params[0].value);
    }
    if (name == "equals" || name == "inclusion") allowed_.add(rule.params);
    if (name == "other_than" || name == "exclusion") excluded_.add(rule.params);
  }

  [[nodiscard]] constexpr bool satisfiable() const {
    const std::uint64_t shortest = present_ && min_length_ == 0 ? 1 : min_length_;
    if ((present_ && absent_) || shortest > value_.capacity || min_bytes_ > value_.capacity)
      return false;
    if (shortest > max_length_ || shortest > max_bytes_ || min_bytes_ > max_bytes_ ||
        min_bytes_ / 4 > max_length_)
      return false;
    if (absent_ && is_never_null_ && value_.kind == ValueDescription::Kind::container &&
        shortest > 0)
      return false;
    if (odd_ && step_ % 2 == 0) return false;
    if (allowed_.count > 0) {
      for (const Param& choice : allowed_.lists[0]) {
        if (admits(point_of(choice.value, value_))) return true;
      }
      return false;
    }
    if (low_.at.kind != Point::Kind::unknown && high_.at.kind != Point::Kind::unknown &&
        (low_.at <=> high_.at) >= 0) {
      return admits(low_.at);
    }
    return !is_whole() || admits_some_integer();
  }

 private:
  struct Limit {
    Point at{};
    Comparison how{};

    [[nodiscard]] constexpr bool admits(const Point& point) const {
      return at.kind != point.kind || satisfies(point <=> at, how);
    }
  };

  /// Holds the value lists of rules such as `inclusion`. Lists after the eighth are ignored, which
  /// can hide a contradiction but cannot invent one.
  struct ValueLists {
    std::span<const Param> lists[8]{};
    std::size_t count = 0;
    std::size_t values = 0;

    constexpr void add(std::span<const Param> list) {
      if (count < 8) lists[count++] = list;
      values += list.size();
    }
  };

  constexpr void add_length(const Description& rule) {
    const bool bytes = rule.name.ends_with("bytes");
    const Scalar& least = rule.params.front().value;
    const Scalar& most = rule.params.back().value;
    std::uint64_t& lower = bytes ? min_bytes_ : min_length_;
    std::uint64_t& upper = bytes ? max_bytes_ : max_length_;
    if (!rule.name.starts_with("max") && least.kind == Scalar::Kind::integer &&
        std::cmp_greater(least.integer, lower)) {
      lower = static_cast<std::uint64_t>(least.integer);
    }
    if (!rule.name.starts_with("min") && most.kind == Scalar::Kind::integer &&
        std::cmp_less(most.integer, upper)) {
      upper = static_cast<std::uint64_t>(most.integer);
    }
  }

  constexpr void add_divisor(std::uint64_t divisor) {
    std::uint64_t common = step_;
    for (std::uint64_t rest = divisor; rest != 0;) common = std::exchange(rest, common % rest);
    if (std::uint64_t multiple = 0; !__builtin_mul_overflow(step_ / common, divisor, &multiple))
      step_ = multiple;
  }

  constexpr void tighten_limit(Comparison how, const Scalar& bound) {
    Limit& limit = how <= Comparison::greater_than_or_equal_to ? low_ : high_;
    const Point at = point_of(bound, value_);
    if (at.kind != Point::Kind::unknown && limit.admits(at)) limit = {at, how};
  }

  [[nodiscard]] constexpr bool is_whole() const {
    using enum ValueDescription::Kind;
    return value_.kind == integer || value_.kind == boolean || value_.kind == date;
  }

  /// Returns true if the value's type has a limited range. It returns false for integers held in
  /// text, which may exceed any machine integer.
  [[nodiscard]] constexpr bool has_range() const {
    return value_.lowest != ValueDescription{}.lowest ||
           value_.highest != ValueDescription{}.highest;
  }

  [[nodiscard]] constexpr bool list_contains(std::span<const Param> list, const Point& point,
                                             bool if_unknown) const {
    for (const Param& item : list) {
      const Point listed = point_of(item.value, value_);
      if (listed.kind == point.kind ? (listed <=> point) == 0 : if_unknown) return true;
    }
    return false;
  }

  [[nodiscard]] constexpr bool admits(const Point& point) const {
    if (point.kind == Point::Kind::unknown) return true;
    for (std::size_t i = 0; i < allowed_.count; ++i) {
      if (!list_contains(allowed_.lists[i], point, true)) return false;
    }
    for (std::size_t i = 0; i < excluded_.count; ++i) {
      if (list_contains(excluded_.lists[i], point, false)) return false;
    }
    return low_.admits(point) && high_.admits(point) &&
           (point.kind == Point::Kind::text ? admits_text(point.text)
                                            : admits_number(point.number));
  }

  [[nodiscard]] constexpr bool admits_text(std::string_view text) const {
    const std::size_t size = count_code_points(text);
    return size >= min_length_ && size <= max_length_ && text.size() >= min_bytes_ &&
           text.size() <= max_bytes_ && (is_blank_text(text) ? !present_ : !absent_);
  }

  [[nodiscard]] constexpr ExactNumber lowest() const {
    return ExactNumber::of_signed(value_.lowest);
  }
  [[nodiscard]] constexpr ExactNumber highest() const {
    return ExactNumber::of_whole(value_.highest);
  }

  [[nodiscard]] constexpr bool admits_number(ExactNumber number) const {
    if (value_.single_precision && number.nearest > -FLT_MAX && number.nearest < FLT_MAX)
      return ExactNumber{static_cast<float>(number.nearest)} == number;
    if (!is_whole()) return true;
    const bool representable = number >= lowest() && number <= highest();
    if (!representable) return !has_range();
    const std::uint64_t size = number.whole_size();
    return ExactNumber::of_whole(size, number.nearest < 0) == number && size % step_ == 0 &&
           (!odd_ || size % 2 == 1);
  }

  /// Tries multiples of `step_` upwards from the lower bound. It tries enough of them to get past
  /// every excluded value.
  [[nodiscard]] constexpr bool admits_some_integer() const {
    ExactNumber from = lowest();
    if (low_.at.kind == Point::Kind::number && low_.at.number > from) from = low_.at.number;
    const bool below = high_.at.kind == Point::Kind::number && high_.at.number < lowest();
    if (below || from > highest()) return !has_range();
    std::uint64_t size = from.whole_size() / step_ * step_;
    bool negative = from.nearest < 0;
    for (std::size_t tried = 0; tried < (2 * excluded_.values) + 4; ++tried) {
      if (admits({Point::Kind::number, ExactNumber::of_whole(size, negative)})) return true;
      negative = negative && size > 0;
      if (negative) {
        size -= step_;
      } else if (__builtin_add_overflow(size, step_, &size)) {
        return !has_range() && high_.admits({Point::Kind::number, {0x1p64}});
      }
    }
    return false;
  }

  ValueDescription value_{};
  Limit low_{};
  Limit high_{};
  ValueLists allowed_{};
  ValueLists excluded_{};
  std::uint64_t min_length_ = 0;
  std::uint64_t max_length_ = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t min_bytes_ = 0;
  std::uint64_t max_bytes_ = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t step_ = 1;
  bool odd_ = false;
  bool present_ = false;
  bool absent_ = false;
  bool is_never_null_ = false;
};

}  // namespace validates::detail
