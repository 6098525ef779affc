#pragma once

#include <validates/core/rule.hpp>
#include <validates/detail/core/utf8.hpp>
#include <validates/rules/bound.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

namespace validates {
namespace detail {

/// The `natural` unit of length is code points for text, and items for a container.
enum class Unit : std::uint8_t { natural, bytes };

/// Returns true if the value has at least `count` code points, items or bytes.
template <Unit In, class Value>
[[gnu::always_inline]] constexpr bool has_length_at_least(const Value& value, std::size_t count) {
  if constexpr (Text<Value>) {
    return In == Unit::bytes ? as_text(value).size() >= count
                             : has_code_points(as_text(value), count);
  } else if constexpr (requires { std::ranges::size(value); }) {
    return static_cast<std::size_t>(std::ranges::size(value)) >= count;
  } else {
    auto item = std::ranges::begin(value);
    return std::ranges::advance(item, static_cast<std::ptrdiff_t>(count),
                                std::ranges::end(value)) == 0;
  }
}

/// `long_enough` and `short_enough` compare the value's length with a minimum and a maximum. A
/// member or input that is empty imposes no bound.
template <Unit In, class Count>
[[gnu::always_inline]] constexpr bool long_enough(const auto& value, const Count& count) {
  if constexpr (Nullable<Count>) {
    return !count || long_enough<In>(value, content_of(count));
  } else {
    return std::cmp_less_equal(+count, 0) ||
           has_length_at_least<In>(value, static_cast<std::size_t>(count));
  }
}

template <Unit In, class Count>
[[gnu::always_inline]] constexpr bool short_enough(const auto& value, const Count& count) {
  if constexpr (Nullable<Count>) {
    return !count || short_enough<In>(value, content_of(count));
  } else {
    return std::cmp_greater_equal(+count, PTRDIFF_MAX) ||
           (std::cmp_greater_equal(+count, 0) &&
            !has_length_at_least<In>(value, static_cast<std::size_t>(count) + 1));
  }
}

/// Matches text in another encoding, and filesystem paths. They are containers, but their number of
/// items is not what a reader means by their length.
template <class Value>
concept NonCharText = Container<Value> &&
                      (std::same_as<ItemOf<Value>, Value> || std::same_as<ItemOf<Value>, char8_t> ||
                       std::same_as<ItemOf<Value>, char16_t>);

template <class Value, Unit In>
concept Measurable =
    Text<Value> || (In == Unit::natural && Container<Value> && !NonCharText<Value>) ||
    (In == Unit::bytes && Container<Value> && sizeof(ItemOf<Value>) == 1);

template <Bound X>
constexpr bool is_count() {
  if constexpr (!Integer<BoundType<X, int>>) {
    return false;
  } else if constexpr (X.constant) {
    return std::cmp_greater_equal(+X.value, 0);
  } else {
    return true;
  }
}

/// Chooses the key of a translation. Text gets none of its own, since Rails' messages for the
/// lengths speak of characters.
template <class Value, Unit In>
consteval const char* key_for_unit(const char* for_bytes, const char* for_items) {
  if (In == Unit::bytes) return for_bytes;
  return Text<Value> ? nullptr : for_items;
}

template <Unit In, Bound... Counts>
struct LengthRule : Rule {
  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (!Measurable<Value, In>) {
      static_assert(dependent_false<Value>, "validates: a length rule needs text or a container");
      return std::false_type{};
    } else if constexpr (!(ReviewIfMember<Counts, Model>::value && ...)) {
      return std::false_type{};
    } else {
      constexpr bool counts = (is_count<Counts>() && ...);
      static_assert(counts, "validates: a length must be a whole number, zero or more");
      return std::bool_constant<counts>{};
    }
  }
};

template <Bound Min, Unit In = Unit::natural>
struct MinLength : LengthRule<In, Min> {
  template <class Value>
  static constexpr ErrorKind too_short{
      "too_short",
      In == Unit::bytes ? "is too short (the minimum in bytes is %{count})"
                        : "is too short (the minimum length is %{count})",
      count_param<Min, int>, key_for_unit<Value, In>("too_short_bytes", "too_short_items")};

  template <class At>
  static constexpr Description describe() {
    return {.name = In == Unit::bytes ? "min_bytes" : "min_length",
            .params = count_param<Min, int>};
  }

  template <class Value>
  [[gnu::always_inline]] static constexpr void check(const Value& value, const auto& scope) {
    if (!long_enough<In>(value, read_bound<Min, int>(scope)))
      fail_at_bound<Min, int>(too_short<Value>, scope);
  }
};

template <Bound Max, Unit In = Unit::natural>
struct MaxLength : LengthRule<In, Max> {
  template <class Value>
  static constexpr ErrorKind too_long{
      "too_long",
      In == Unit::bytes ? "is too long (the maximum in bytes is %{count})"
                        : "is too long (the maximum length is %{count})",
      count_param<Max, int>, key_for_unit<Value, In>("too_long_bytes", "too_long_items")};

  template <class At>
  static constexpr Description describe() {
    return {.name = In == Unit::bytes ? "max_bytes" : "max_length",
            .params = count_param<Max, int>};
  }

  template <class Value>
  [[gnu::always_inline]] static constexpr void check(const Value& value, const auto& scope) {
    if (!short_enough<In>(value, read_bound<Max, int>(scope)))
      fail_at_bound<Max, int>(too_long<Value>, scope);
  }
};

template <Bound Min, Bound Max>
struct Length : LengthRule<Unit::natural, Min, Max> {
  template <class At>
  static constexpr Description describe() {
    return {.name = "length", .params = range_params<Min, Max, int>};
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    MinLength<Min>::check(value, scope);
    MaxLength<Max>::check(value, scope);
  }
};

template <Bound Count>
struct ExactLength : LengthRule<Unit::natural, Count> {
  template <class Value>
  static constexpr ErrorKind wrong_length{
      "wrong_length", "must have a length of exactly %{count}", count_param<Count, int>,
      key_for_unit<Value, Unit::natural>(nullptr, "wrong_length_items")};

  template <class At>
  static constexpr Description describe() {
    return {.name = "exact_length", .params = count_param<Count, int>};
  }

  template <class Value>
  [[gnu::always_inline]] static constexpr void check(const Value& value, const auto& scope) {
    const auto& count = read_bound<Count, int>(scope);
    if (!long_enough<Unit::natural>(value, count) || !short_enough<Unit::natural>(value, count)) {
      fail_at_bound<Count, int>(wrong_length<Value>, scope);
    }
  }
};

}  // namespace detail

// The length of text is counted in code points, and the length of a container in items.
template <detail::Bound Min, detail::Bound Max>
inline constexpr detail::Length<Min, Max> length{};
template <detail::Bound Min>
inline constexpr detail::MinLength<Min> min_length{};
template <detail::Bound Max>
inline constexpr detail::MaxLength<Max> max_length{};
template <detail::Bound Count>
inline constexpr detail::ExactLength<Count> exact_length{};

namespace is {

template <detail::Bound Min>
inline constexpr detail::MinLength<Min, detail::Unit::bytes> min_bytes{};
template <detail::Bound Max>
inline constexpr detail::MaxLength<Max, detail::Unit::bytes> max_bytes{};

}  // namespace is
}  // namespace validates
