#pragma once

#include <validates/detail/core/characters.hpp>
#include <validates/detail/core/type_concepts.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>

// This header handles dates without <chrono>, so that a model with no dates does not have to
// compile that header.
namespace validates::detail {

/// A point in time, with just enough precision to compare it with a date: its day, and whether it
/// is after that day's midnight.
struct Day {
  std::int64_t since_1970 = 0;
  bool past_midnight = false;
  bool exists = true;

  constexpr std::partial_ordering operator<=>(const Day& other) const {
    if (!exists || !other.exists) return std::partial_ordering::unordered;
    if (since_1970 != other.since_1970) return since_1970 <=> other.since_1970;
    return static_cast<int>(past_midnight) <=> static_cast<int>(other.past_midnight);
  }
};

/// Returns the `Day` of a date in the proleptic Gregorian calendar. `exists` is false for an
/// impossible date.
constexpr Day civil_day(std::int64_t year, std::int64_t month, std::int64_t day) {
  constexpr std::int64_t days_before[] = {0,   31,  59,  90,  120, 151, 181,
                                          212, 243, 273, 304, 334, 365};
  if (month < 1 || month > 12) return {.exists = false};
  const std::int64_t leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 1 : 0;
  const std::int64_t length = days_before[month] - days_before[month - 1] + (month == 2 ? leap : 0);
  const auto days_until = [](std::int64_t first_of) {
    // Adding 40,000 years, a whole number of 400-year cycles, keeps the count of past years
    // positive.
    const std::int64_t years = first_of + 39'999;
    return (years * 365) + (years / 4) - (years / 100) + (years / 400);
  };
  return {.since_1970 = days_until(year) - days_until(1970) + days_before[month - 1] +
                        (month > 2 ? leap : 0) + day - 1,
          .exists = day >= 1 && day <= length};
}

/// Parses a date in exactly the form `YYYY-MM-DD`. `exists` is false for any other text.
constexpr Day parse_day(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return {.exists = false};
  const int year = digits_value(text.substr(0, 4));
  if (year < 0) return {.exists = false};
  return civil_day(year, digits_value(text.substr(5, 2)), digits_value(text.substr(8, 2)));
}

/// Returns the day that is `ticks` periods after the start of 1970. No value of `ticks` causes an
/// overflow.
template <class Period>
constexpr Day day_from_ticks(std::int64_t ticks) {
  std::int64_t per_day = 86400 * Period::den;
  if (per_day % Period::num == 0) {
    per_day /= Period::num;
  } else {
    constexpr std::int64_t most = INT64_MAX / Period::num;
    if (ticks > most) ticks = most;
    if (ticks < -most) ticks = -most;
    ticks *= Period::num;
  }
  return {(ticks / per_day) - (ticks % per_day < 0 ? 1 : 0), ticks % per_day != 0};
}

template <class T>
concept DateOrTime = CalendarDate<T> || TimePoint<T> || std::same_as<T, Day>;

template <DateOrTime T>
constexpr Day day_of(const T& value) {
  if constexpr (CalendarDate<T>) {
    if (!value.ok()) return {.exists = false};
    return civil_day(static_cast<int>(value.year()), static_cast<unsigned>(value.month()),
                     static_cast<unsigned>(value.day()));
  } else if constexpr (TimePoint<T>) {
    return day_from_ticks<typename T::period>(
        static_cast<std::int64_t>(value.time_since_epoch().count()));
  } else {
    return value;
  }
}

}  // namespace validates::detail
