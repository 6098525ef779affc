#pragma once

#include <validates/impl/store/sql/statement_writer.hpp>
#include <validates/impl/store/sql/table_binding.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

namespace validates::store::detail {

/// Writes conditions that compare columns with values, whatever spelling a stored time has.
class ValueMatcher : protected StatementWriter {
 protected:
  explicit ValueMatcher(const TableBinding& binding) : StatementWriter{binding} {}

  /// Returns a timestamp that is later by this many days, or earlier if they are negative. No zone
  /// is further than a day from UTC.
  static std::int64_t plus_days(const Value& timestamp, int days) {
    constexpr std::int64_t one_day = 86'400'000'000;
    const auto time = std::get<std::int64_t>(timestamp);
    return is_infinite(time) ? time : time + (days * one_day);
  }

  /// True for a column whose text has several spellings for one time.
  [[nodiscard]] bool needs_parsing(std::size_t column) const {
    return binding_.dialect->parsed_time != nullptr &&
           table_.columns[column].type == Type::timestamp;
  }

  [[nodiscard]] std::string stored_sql(std::size_t column) const {
    return concatenate({"t.", binding_.sql_columns[column]});
  }

  [[nodiscard]] std::string column_sql(std::size_t column) const {
    if (needs_parsing(column)) return binding_.dialect->parsed_time(stored_sql(column));
    if (binding_.is_inexact(column)) return binding_.read_sql(column, stored_sql(column));
    return stored_sql(column);
  }

  /// The cast keeps a number that is too large for a narrow column from being an error.
  std::string integer_sql(const Value& value) {
    return concatenate({"CAST(", bind(Type::integer, value), " AS bigint)"});
  }

  std::string value_sql(std::size_t column, const Value& value) {
    const bool is_integer =
        needs_parsing(column) || binding_.is_inexact(column) ||
        (table_.columns[column].type == Type::integer && binding_.conversion(column) == nullptr);
    return is_integer ? integer_sql(value) : bind(column, value);
  }

  std::string equals(std::size_t column, const Value& value) {
    if (binding_.is_inexact(column))
      return binding_.equals_sql(column, stored_sql(column), bind(column, value));
    return concatenate({column_sql(column), " = ", value_sql(column, value)});
  }

  /// Returns a condition that lets an index narrow the search for a time which must be parsed. A
  /// `T` sorts after a space, so the range ends after the whole of the next day.
  std::string surrounding_days(std::size_t column, const Value& value) {
    const std::string earliest = bind(column, plus_days(value, -1));
    const bool is_last_day = !why_unstorable(Type::timestamp, plus_days(value, 1)).empty();
    return fmt::format("t.{} BETWEEN {} AND substr({}, 1, 10) || '~'", binding_.sql_columns[column],
                       earliest, bind(column, plus_days(value, is_last_day ? 0 : 1)));
  }

  /// A filter is written with a literal, so that the planner can match it to a partial index.
  [[nodiscard]] std::string passes(const Filter& filter) const {
    if (is_null(filter.equals)) return fmt::format("{} IS NULL", stored_sql(filter.column));
    const Type type =
        needs_parsing(filter.column) ? Type::integer : table_.columns[filter.column].type;
    return fmt::format("{} = {}", column_sql(filter.column),
                       binding_.dialect->literal(type, filter.equals));
  }

  /// Adds the conditions that a row is in a plain index, with these values in its leading columns.
  void match_prefix(const Index& index, const Row& prefix, Terms& conditions) {
    for (std::size_t at = 0; at < prefix.size(); ++at) {
      const std::size_t column = index.columns[at];
      if (needs_parsing(column)) conditions.push_back(surrounding_days(column, prefix[at]));
      conditions.push_back(equals(column, prefix[at]));
    }
    for (const Filter& filter : index.filters) conditions.push_back(passes(filter));
  }
};

}  // namespace validates::store::detail
