#pragma once

#include <validates/detail/core/calendar.hpp>
#include <validates/detail/core/characters.hpp>
#include <validates/detail/core/time_reader.hpp>

#include <string_view>

// This header checks the date, time and duration formats of RFC 3339.
namespace validates::detail {

constexpr bool is_date(std::string_view text) { return parse_day(text).exists; }

/// Returns true for a time with a UTC offset.
constexpr bool is_time(std::string_view text) {
  TimeReader reader{text, TimeReader::Syntax::rfc3339};
  reader.time();
  reader.offset();
  return reader.read_all();
}

constexpr bool is_date_time(std::string_view text) {
  TimeReader reader{text, TimeReader::Syntax::rfc3339};
  reader.date();
  reader.time_after_date();
  reader.offset();
  return reader.read_all();
}

/// Removes one or more amounts, such as "1Y2M", from the front of the text. It returns false unless
/// their units are consecutive in `units`.
constexpr bool skip_amounts(std::string_view& text, std::string_view units) {
  bool first = true;
  for (; !take_while(text, ascii_digits).empty(); first = false) {
    if (text.empty()) return false;
    if (first) take_until(units, text[0]);
    if (!skip(units, text[0])) return false;
    text.remove_prefix(1);
  }
  return !first;
}

/// Returns true if the text matches the duration grammar in appendix A of RFC 3339.
constexpr bool is_duration(std::string_view text) {
  if (!skip(text, 'P')) return false;
  if (text.ends_with('W')) return skip_amounts(text, "W") && text.empty();
  if (!text.starts_with('T') && !skip_amounts(text, "YMD")) return false;
  if (skip(text, 'T') && !skip_amounts(text, "HMS")) return false;
  return text.empty();
}

}  // namespace validates::detail
