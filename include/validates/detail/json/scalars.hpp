#pragma once

#include <validates/detail/core/calendar.hpp>
#include <validates/detail/core/enumerators.hpp>
#include <validates/detail/json/document.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/detail/json/time_text.hpp>
#include <validates/detail/rules/decimal.hpp>

#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// These functions convert JSON scalars to C++ values. Each returns false for a value that does not
// fit its type, so a number never wraps around or loses its fraction.
namespace validates::detail {

/// This is the largest float as its shortest digits give it, which is slightly above its value.
inline constexpr double largest_float_in_json = 3.4028235e38;

template <Integer T>
bool assign_if_fits(T& target, Integer auto number) {
  const bool fits = std::cmp_greater_equal(number, +std::numeric_limits<T>::min()) &&
                    std::cmp_less_equal(number, +std::numeric_limits<T>::max());
  if (fits) target = static_cast<T>(number);
  return fits;
}

/// These two return false unless the digits of a JSON real spell a whole number of the target's
/// type.
bool read_whole_digits(std::string_view digits, std::int64_t& target);
bool read_whole_digits(std::string_view digits, std::uint64_t& target);

template <Integer T>
bool read_whole_real(const auto& value, T& target) {
  const std::string digits = value.digits();
  std::int64_t small = 0;
  std::uint64_t large = 0;
  if (read_whole_digits(digits, small)) return assign_if_fits(target, small);
  return read_whole_digits(digits, large) && assign_if_fits(target, large);
}

template <Integer T>
bool read_integer(const auto& value, T& target) {
  const JsonKind kind = value.kind();
  if (kind == JsonKind::integer) return assign_if_fits(target, value.integer());
  if (kind == JsonKind::large_integer) return assign_if_fits(target, value.large_integer());
  return kind == JsonKind::real && read_whole_real(value, target);
}

template <std::floating_point T>
bool read_real(const auto& value, T& target) {
  const JsonKind kind = value.kind();
  if (kind == JsonKind::real) {
    constexpr double limit =
        std::same_as<T, float> ? largest_float_in_json : std::numeric_limits<double>::max();
    const double number = value.real();
    const bool fits = number >= -limit && number <= limit;
    if (fits) target = static_cast<T>(number);
    return fits;
  }
  if (kind == JsonKind::integer) target = static_cast<T>(value.integer());
  if (kind == JsonKind::large_integer) target = static_cast<T>(value.large_integer());
  return kind == JsonKind::integer || kind == JsonKind::large_integer;
}

template <AnyFixedDecimal T>
bool read_decimal(const auto& value, T& target) {
  std::string digits;
  if (value.kind() == JsonKind::text) digits = value.text();
  if (value.kind() == JsonKind::integer) digits = std::to_string(value.integer());
  if (value.kind() == JsonKind::real) digits = value.digits();
  return Decimal{digits}.to_units(T::places, target.units) == nullptr;
}

template <class T>
bool read_text(std::string_view text, T& target) {
  constexpr Shape shape = shape_of<T>();
  if constexpr (shape == Shape::text) {
    target.assign(text.data(), text.size());
    return true;
  } else if constexpr (shape == Shape::enumeration) {
    for (const auto& known : known_enumerators<T>) {
      if (known.name != text) continue;
      target = known.value;
      return true;
    }
    return false;
  } else if constexpr (shape == Shape::date) {
    const Day day = parse_day(text);
    if (day.exists) target = std::chrono::sys_days{std::chrono::days{day.since_1970}};
    return day.exists;
  } else {
    const std::optional<T> time = parse_instant<T>(text);
    if (time) target = *time;
    return time.has_value();
  }
}

template <class T>
bool read_scalar(const auto& value, T& target) {
  constexpr Shape shape = shape_of<T>();
  if constexpr (shape == Shape::boolean) {
    if (value.kind() == JsonKind::boolean) target = value.boolean();
    return value.kind() == JsonKind::boolean;
  } else if constexpr (shape == Shape::integer) {
    return read_integer(value, target);
  } else if constexpr (shape == Shape::real) {
    return read_real(value, target);
  } else if constexpr (shape == Shape::decimal) {
    return read_decimal(value, target);
  } else if constexpr (shape == Shape::duration) {
    typename T::rep count{};
    const bool fits = read_scalar(value, count);
    if (fits) target = T{count};
    return fits;
  } else {
    return value.kind() == JsonKind::text && read_text(value.text(), target);
  }
}

template <FreeFormJson T>
bool read_free_scalar(const auto& value, T& target) {
  switch (value.kind()) {
    case JsonKind::null: target = nullptr; return true;
    case JsonKind::boolean: target = value.boolean(); return true;
    case JsonKind::integer: target = value.integer(); return true;
    case JsonKind::large_integer: target = value.large_integer(); return true;
    case JsonKind::real: target = value.real(); return std::isfinite(value.real());
    case JsonKind::text: target = std::string{value.text()}; return true;
    default: return false;
  }
}

/// Returns "one of a, b", or without `are_all` a text that does not claim to list every name.
std::string expected_names(std::span<const std::string_view> names, bool are_all);

/// Describes the JSON values that `T` accepts, for use in an error message.
template <class T>
std::string expected_value_text() {
  constexpr Shape shape = shape_of<T>();
  if constexpr (shape == Shape::integer) {
    return fmt::format(fmt::runtime("a whole number from {} to {}"), +std::numeric_limits<T>::min(),
                       +std::numeric_limits<T>::max());
  } else if constexpr (shape == Shape::decimal) {
    return fmt::format(fmt::runtime("a number from {} to {} with at most {} decimal places"),
                       T::from_units(std::numeric_limits<std::int64_t>::min()),
                       T::from_units(std::numeric_limits<std::int64_t>::max()), T::places);
  } else if constexpr (shape == Shape::enumeration) {
    // Only a list, or a type whose every value has been tried, shows that no name is missing.
    constexpr bool are_all = HasListedEnumerators<T> || sizeof(T) == 1;
    return expected_names(names_of_enumerators<T>(), are_all);
  } else if constexpr (shape == Shape::duration) {
    return expected_value_text<typename T::rep>();
  } else if constexpr (shape == Shape::array && FixedSize<T>) {
    return fmt::format(fmt::runtime("an array of {} items"), std::tuple_size_v<T>);
  } else {
    switch (shape) {
      case Shape::free_form: return "a value that JSON text can hold";
      case Shape::boolean: return "true or false";
      case Shape::real: return "a number within its type's range";
      case Shape::text: return "text";
      case Shape::date: return "a date such as 2024-02-29";
      case Shape::time: return "a time such as 2024-02-29T12:00:00Z";
      case Shape::array: return "an array";
      default: return "an object";
    }
  }
}

}  // namespace validates::detail
