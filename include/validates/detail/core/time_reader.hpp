#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace validates::detail {

/// Reads the parts of an ISO 8601 time in order, and remembers whether any was malformed. The
/// values that it returns are meaningful only if `read_all()` is true afterwards. It does not
/// accept leap seconds.
class TimeReader {
 public:
  enum class Syntax {
    /// A space or a `T` precedes the time, and the seconds are optional. The zone is absent, `Z`,
    /// `+HH`, `+HHMM` or `+HH:MM`.
    sql,
    /// A `T`, a `t` or a space precedes the time, and the seconds are required. So is the zone,
    /// which may follow a space and may also be `z`. This includes all of RFC 3339.
    zoned,
  };

  explicit TimeReader(std::string_view text, Syntax syntax = Syntax::sql)
      : rest_{text}, zoned_{syntax == Syntax::zoned} {}

  /// Reads `YYYY-MM-DD`, which must be a date that exists.
  std::chrono::sys_days date() {
    const std::chrono::year year{number(4, 9999)};
    const std::chrono::month month{static_cast<unsigned>(number_after("-", 12))};
    const std::chrono::day day{static_cast<unsigned>(number_after("-", 31))};
    require((year / month / day).ok());
    return year / month / day;
  }

  /// Reads the separator that follows the date, and then the time. The fraction of a second may
  /// have any number of digits, and is truncated to nanoseconds.
  std::chrono::nanoseconds time_of_day() {
    std::chrono::nanoseconds time = std::chrono::hours{number_after(zoned_ ? " Tt" : " T", 23)};
    time += std::chrono::minutes{number_after(":", 59)};
    if (zoned_ || rest_.starts_with(':')) time += std::chrono::seconds{number_after(":", 59)};
    if (!skip(".")) return time;
    require(at_digit());
    for (int unit = 100'000'000; at_digit(); unit /= 10) {
      const int digit = number(1, 9);
      time += std::chrono::nanoseconds{digit * unit};
    }
    return time;
  }

  /// Reads the zone and returns its offset from UTC, which is zero if the zone is absent.
  std::chrono::minutes offset() {
    if (zoned_) skip(" ");
    if (zoned_ ? skip("Zz") : rest_.empty() || skip("Z")) return {};
    const bool west = rest_.starts_with('-');
    std::chrono::minutes size = std::chrono::hours{number_after("+-", 23)};
    if (skip(":") || at_digit()) size += std::chrono::minutes{number(2, 59)};
    return west ? -size : size;
  }

  /// Returns true if every part was well formed and no text is left.
  [[nodiscard]] bool read_all() const { return well_formed_ && rest_.empty(); }

 private:
  void require(bool condition) { well_formed_ = well_formed_ && condition; }

  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9';
  }

  bool skip(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int number(std::size_t digits, int maximum) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits, rest_.remove_prefix(1)) {
      value = value * 10 + (rest_.front() - '0');
    }
    require(digits == 0 && value <= maximum);
    return value;
  }

  int number_after(std::string_view separators, int maximum) {
    require(skip(separators));
    return number(2, maximum);
  }

  std::string_view rest_;
  bool zoned_;
  bool well_formed_ = true;
};

}  // namespace validates::detail
