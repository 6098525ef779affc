#pragma once

#include <validates/detail/core/calendar.hpp>
#include <validates/detail/core/characters.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace validates::detail {

/// Reads the parts of an ISO 8601 time in order, and remembers whether any was malformed. The
/// values that it returns are meaningful only if `read_all()` is true afterwards.
class TimeReader {
 public:
  enum class Syntax {
    /// A space or a `T` precedes the time, and the seconds are optional. The zone is absent, `Z`,
    /// `+HH`, `+HHMM` or `+HH:MM`.
    sql,
    /// A `T`, a `t` or a space precedes the time, and the seconds are required. So is the zone,
    /// which may follow a space and may also be `z`.
    zoned,
    /// Only RFC 3339 is accepted. It alone has leap seconds, and only at 23:59 UTC.
    rfc3339,
  };

  constexpr explicit TimeReader(std::string_view text, Syntax syntax = Syntax::sql)
      : rest_{text}, syntax_{syntax} {}

  /// Reads `YYYY-MM-DD`, which must be a date that exists, and returns the days since 1970.
  constexpr std::int64_t date() {
    const std::string_view text = rest_.substr(0, 10);
    rest_.remove_prefix(text.size());
    const Day day = parse_day(text);
    require(day.exists);
    return day.since_1970;
  }

  /// Reads the separator that follows the date, and then does what `time` does.
  constexpr std::int64_t time_after_date() {
    constexpr std::string_view separators[] = {" T", " Tt", "Tt"};
    require(skip_any(separators[static_cast<int>(syntax_)]));
    return time();
  }

  /// Returns the nanoseconds since midnight. Further digits of a second are dropped.
  constexpr std::int64_t time() {
    minute_ = number(23) * 60;
    minute_ += number_after(":", 59);
    if (syntax_ != Syntax::sql || rest_.starts_with(':'))
      second_ = number_after(":", syntax_ == Syntax::rfc3339 ? 60 : 59);
    std::int64_t unit = 1'000'000'000;
    std::int64_t nanoseconds = (minute_ * 60 + second_) * unit;
    if (!skip(rest_, '.')) return nanoseconds;
    const std::string_view fraction = take_while(rest_, ascii_digits);
    require(!fraction.empty());
    for (const char digit : fraction) nanoseconds += (digit - '0') * (unit /= 10);
    return nanoseconds;
  }

  /// Reads the zone, and returns the minutes by which it is ahead of UTC.
  constexpr int offset() {
    constexpr int day = 24 * 60;
    const int minutes = zone();
    require(second_ < 60 || (minute_ + day - minutes) % day == day - 1);
    return minutes;
  }

  /// Returns true if every part was well formed and no text is left.
  [[nodiscard]] constexpr bool read_all() const { return well_formed_ && rest_.empty(); }

 private:
  constexpr void require(bool condition) { well_formed_ = well_formed_ && condition; }

  constexpr bool skip_any(std::string_view characters) {
    if (rest_.empty() || characters.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Reads two digits.
  constexpr int number(int maximum) {
    const int value = rest_.size() < 2 ? -1 : digits_value(rest_.substr(0, 2));
    require(value >= 0 && value <= maximum);
    if (value < 0) return 0;
    rest_.remove_prefix(2);
    return value;
  }

  constexpr int number_after(std::string_view separators, int maximum) {
    require(skip_any(separators));
    return number(maximum);
  }

  constexpr int zone() {
    if (syntax_ == Syntax::zoned) skip(rest_, ' ');
    if (syntax_ == Syntax::sql ? rest_.empty() || skip(rest_, 'Z') : skip_any("Zz")) return 0;
    const bool west = rest_.starts_with('-');
    int minutes = number_after("+-", 23) * 60;
    const bool has_colon = skip(rest_, ':');
    require(has_colon || syntax_ != Syntax::rfc3339);
    if (has_colon || !rest_.empty()) minutes += number(59);
    return west ? -minutes : minutes;
  }

  std::string_view rest_;
  Syntax syntax_;
  int minute_ = 0;
  int second_ = 0;
  bool well_formed_ = true;
};

}  // namespace validates::detail
