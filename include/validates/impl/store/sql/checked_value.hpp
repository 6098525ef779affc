#pragma once

#include <validates/detail/core/uuid.hpp>
#include <validates/impl/store/schema_error.hpp>
#include <validates/impl/store/sql/column_forms.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace validates::store::detail {

/// Names the type of a column as the model has it.
inline std::string type_in_errors(const Table& table, std::size_t column) {
  const std::optional<ColumnForm> form = table.columns[column].form;
  if (!form) return std::string{name_of(table.columns[column].type)};
  if (form->kind == ColumnForm::Kind::json) return "JSON";
  return fmt::format(
      fmt::runtime(form->kind == ColumnForm::Kind::decimal ? "decimal with {} places"
                                                           : "duration in whole ticks of {} ns"),
      form->scale);
}

inline std::string holds_other_type(const Table& table, std::size_t column) {
  return fmt::format("holds a value that is not of type {}", type_in_errors(table, column));
}

/// Throws `DataError` if the model cannot hold a value that was read from the column. `value` is
/// null if the database holds a value of another type.
inline void check_value(const Table& table, const Column& column, const Value* value) {
  const auto refuse = [&](std::string_view reason) {
    return DataError{schema_error(table, column, reason), reason};
  };
  if (value == nullptr)
    throw refuse(holds_other_type(table, static_cast<std::size_t>(&column - table.columns.data())));
  if (is_null(*value) && !column.nullable) throw refuse("holds a null");
  if (const auto why = why_unstorable(column.type, *value); !why.empty())
    throw refuse(fmt::format("holds a value that {}", why));
}

/// Returns true for the commonest values, which need no further check.
inline bool is_plainly_storable(Type type, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value))
    return text->size() <= max_value_bytes && validates::detail::is_plain_ascii(*text);
  return type == Type::integer && !is_null(value);
}

/// Fills a row with the table's columns. Other writers can put anything in a column, so every value
/// is checked. `append(at, type)` appends a stored value to the row, and returns false if that is
/// of another type.
inline void read_checked_row(const Table& table, Row& row, const auto& append) {
  row.clear();
  row.reserve(table.columns.size());
  int at = 0;
  for (const Column& column : table.columns) {
    if (!append(at++, column.type)) check_value(table, column, nullptr);
    if (!is_plainly_storable(column.type, row.back())) check_value(table, column, &row.back());
  }
}

/// Returns whether the text is a UUID in lower case, the only form that a uuid column returns.
inline bool is_lower_uuid(std::string_view text) {
  return validates::detail::is_uuid(text) && text.find_first_of("ABCDEF") == std::string_view::npos;
}

}  // namespace validates::store::detail
