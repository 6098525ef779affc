#include <validates/detail/json/time_text.hpp>

#include <validates/detail/core/time_reader.hpp>

#include <fmt/format.h>

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace validates::detail {

std::optional<SplitInstant> parse_split_instant(std::string_view text) {
  using namespace std::chrono;
  TimeReader reader{text, TimeReader::Syntax::zoned};
  const days date{reader.date()};
  const nanoseconds time{reader.time_after_date()};
  const minutes offset{reader.offset()};
  if (!reader.read_all()) return std::nullopt;
  return SplitInstant{date + floor<seconds>(time) - offset, time % seconds{1}};
}

std::string date_text(const std::chrono::year_month_day& date) {
  const int year{date.year()};
  if (!date.ok() || year < 0 || year > 9999)
    throw std::range_error{"a date must exist, in the years 0 to 9999, to be written as JSON"};
  return fmt::format("{:04}-{:02}-{:02}", year, unsigned{date.month()}, unsigned{date.day()});
}

std::string instant_text(std::chrono::sys_days midnight, std::chrono::nanoseconds time_of_day) {
  const std::chrono::hh_mm_ss clock{time_of_day};
  std::string fraction = fmt::format(".{:09}", clock.subseconds().count());
  fraction.erase(fraction.find_last_not_of("0.") + 1);
  return fmt::format("{}T{:02}:{:02}:{:02}{}Z", date_text(midnight), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), fraction);
}

}  // namespace validates::detail
