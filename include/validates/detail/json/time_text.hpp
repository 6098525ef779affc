#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

// These functions convert between RFC 3339 text and the types of <chrono>.
namespace validates::detail {

/// Holds an instant in two parts, because a 64-bit count of nanoseconds cannot span all years.
struct SplitInstant {
  std::chrono::seconds since_1970;
  std::chrono::nanoseconds fraction;
};

/// Returns nothing if the text is not a time with a zone, or is a leap second.
std::optional<SplitInstant> parse_split_instant(std::string_view text);

/// Parses a time with a zone. It is cut down to the unit of `Time`. Returns nothing for a leap
/// second, or for a time beyond the range of `Time`.
template <class Time>
std::optional<Time> parse_instant(std::string_view text) {
  using namespace std::chrono;
  const std::optional<SplitInstant> instant = parse_split_instant(text);
  if (!instant) return std::nullopt;
  const auto [whole, fraction] = *instant;

  using Ticks = typename Time::duration;
  if (duration<double>{abs(whole) + seconds{1}} >= duration<double>{Ticks::max()})
    return std::nullopt;
  return Time{floor<Ticks>(whole) + floor<Ticks>(fraction)};
}

/// Returns `YYYY-MM-DD`. Throws `std::range_error` unless the date exists and lies in the years 0
/// to 9999.
std::string date_text(const std::chrono::year_month_day& date);

/// Formats the instant that lies `time_of_day` after `midnight`, for the overload below.
std::string instant_text(std::chrono::sys_days midnight, std::chrono::nanoseconds time_of_day);

/// Returns an instant as RFC 3339 text in UTC, with only as many fractional digits as it needs.
template <class Time>
std::string instant_text(Time time) {
  using namespace std::chrono;
  // The greatest and the least times would overflow below, and `date_text` refuses any such year.
  if (abs(duration<double>{time.time_since_epoch()}) > years{20'000})
    return date_text(year::max() / 1 / 1);
  const sys_days midnight = floor<days>(time);
  return instant_text(midnight, floor<nanoseconds>(time - midnight));
}

}  // namespace validates::detail
