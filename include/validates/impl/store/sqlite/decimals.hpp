#pragma once

#include <validates/detail/core/decimal_text.hpp>
#include <validates/impl/store/sql/catalogue.hpp>
#include <validates/store/value.hpp>

#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <variant>

/// These functions keep a decimal in a column that holds the number itself. SQLite makes a double
/// of it there, which is exact for 15 digits. Its own parser and arithmetic may miss the nearest
/// double, so each decimal stands for a small range of doubles.
namespace validates::store::detail::sqlite {

inline constexpr double too_many_units = 1e15;

inline double units_in_one(std::int64_t places) {
  return static_cast<double>(validates::detail::power_of_ten(static_cast<int>(places)));
}

inline bool decimal_to_parameter(const StoredColumn& /*column*/, std::int64_t places,
                                 Value& value) {
  const auto units = static_cast<double>(std::get<std::int64_t>(value));
  value = units / units_in_one(places);
  return std::abs(units) < too_many_units;
}

/// Returns an end of the range of doubles that stand for these units. `side` is -1 or 1. The margin
/// covers a few roundings, and the error that a sum or difference inherits from larger numbers.
inline double range_end(double units, int places, int side) {
  constexpr double two_roundings = 0x1p-51;
  const double margin = std::clamp(std::abs(units) * two_roundings, 1e-6, 0.25);
  return (units + (side * margin)) / units_in_one(places);
}

/// Implements `validates_range_end(number, places, side)`. Any value but a number is its own end.
inline void range_end_function(sqlite3_context* call, int /*count*/,
                               sqlite3_value** arguments) noexcept {
  const int type = sqlite3_value_type(arguments[0]);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) {
    sqlite3_result_value(call, arguments[0]);
    return;
  }
  const int places = sqlite3_value_int(arguments[1]);
  const int side = sqlite3_value_int(arguments[2]);
  const double number = sqlite3_value_double(arguments[0]);
  const double end = range_end(std::round(number * units_in_one(places)), places, side);
  sqlite3_result_double(call, side < 0 ? std::min(number, end) : std::max(number, end));
}

/// Implements `validates_units(number, places, column name)`, which fails instead of rounding.
inline void units_function(sqlite3_context* call, int /*count*/,
                           sqlite3_value** arguments) noexcept {
  const int type = sqlite3_value_type(arguments[0]);
  if (type == SQLITE_NULL) return;
  const int places = sqlite3_value_int(arguments[1]);
  const double number = sqlite3_value_double(arguments[0]);
  const double units = std::round(number * units_in_one(places));
  if ((type == SQLITE_INTEGER || type == SQLITE_FLOAT) && std::abs(units) < too_many_units &&
      number >= range_end(units, places, -1) && number <= range_end(units, places, 1)) {
    sqlite3_result_int64(call, static_cast<std::int64_t>(units));
    return;
  }
  char message[200];
  sqlite3_snprintf(sizeof message, message,
                   "column %s holds a value that is not of type decimal with %d places",
                   sqlite3_value_text(arguments[2]), places);
  sqlite3_result_error(call, message, -1);
  sqlite3_result_error_code(call, SQLITE_MISMATCH);
}

}  // namespace validates::store::detail::sqlite
