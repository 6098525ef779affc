#pragma once

#include <validates/detail/core/time_reader.hpp>
#include <validates/store/value.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// These functions convert dates and timestamps to and from SQL's text, which sorts as the times
/// do.
namespace validates::store::detail {

using validates::detail::TimeReader;

inline bool is_time(Type type) { return type == Type::date || type == Type::timestamp; }

/// Returns `YYYY-MM-DD`, `YYYY-MM-DD HH:MM:SS.ffffff` in UTC, `infinity` or `-infinity`.
inline std::string time_text(Type type, std::int64_t count) {
  using namespace std::chrono;
  if (is_infinite(count)) return count == infinite_future ? "infinity" : "-infinity";
  const Timestamp time{type == Type::date ? days{count} : microseconds{count}};
  const sys_days midnight = floor<days>(time);
  const year_month_day date{midnight};
  const hh_mm_ss clock{time - midnight};
  // A keyed write can come here twice, where a formatting library would cost several
  // microseconds.
  std::string text = "0000-00-00 00:00:00.000000";
  const auto put = [&](std::size_t last_digit, std::int64_t number) {
    for (; number > 0 && last_digit < text.size(); number /= 10)
      text[last_digit--] = static_cast<char>('0' + number % 10);
  };
  put(3, int{date.year()});
  put(6, unsigned{date.month()});
  put(9, unsigned{date.day()});
  put(12, clock.hours().count());
  put(15, clock.minutes().count());
  put(18, clock.seconds().count());
  put(25, clock.subseconds().count());
  if (type == Type::date) text.resize(10);
  return text;
}

/// Reads what `time_text` writes. A timestamp may also have a `T`, a zone, and fewer or more
/// digits.
inline std::optional<std::int64_t> parse_time(Type type, std::string_view text) {
  if (text == "infinity") return infinite_future;
  if (text == "-infinity") return infinite_past;
  TimeReader reader{text};
  std::int64_t count = reader.date();
  if (type == Type::timestamp) {
    using namespace std::chrono;
    const microseconds local =
        days{count} + floor<microseconds>(nanoseconds{reader.time_after_date()});
    count = (local - minutes{reader.offset()}).count();
  }
  if (!reader.read_all()) return std::nullopt;
  return count;
}

}  // namespace validates::store::detail
