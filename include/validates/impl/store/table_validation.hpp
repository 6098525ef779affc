#pragma once

#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/any_of.hpp>
#include <range/v3/algorithm/contains.hpp>

#include <cstddef>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace validates::detail {

inline std::string_view invalid_name_reason(std::string_view name) {
  if (name.empty()) return "is empty";
  if (name.size() > store::max_name_bytes) return "is longer than 63 bytes";
  return store::why_unstorable(name);
}

[[noreturn]] inline void throw_invalid_table(const store::Table& table, std::string_view reason) {
  throw std::invalid_argument{fmt::format("table '{}': {}", table.name, reason)};
}

inline const store::Column& checked_column(const store::Table& table, std::size_t column) {
  if (column >= table.columns.size())
    throw_invalid_table(table, fmt::format("no column {}", column));
  return table.columns[column];
}

inline void check_index(const store::Table& table, const store::Index& index) {
  const bool needs_text = index.ignore_case || index.skips_empty || index.by_digest;
  const bool has_one_row = index.unique && !needs_text &&
                           ranges::any_of(index.filters, store::is_null, &store::Filter::equals);
  if (index.columns.empty() && !has_one_row) throw_invalid_table(table, "an index has no columns");
  for (const std::size_t column : index.columns) checked_column(table, column);
  if (needs_text && table.columns[index.columns.front()].type != store::Type::text) {
    throw_invalid_table(
        table,
        fmt::format("column '{}' is not text, so it {}", table.columns[index.columns.front()].name,
                    index.ignore_case ? "has no case" : "cannot have an option for text"));
  }
  for (const store::Filter& filter : index.filters) {
    const store::Column& column = checked_column(table, filter.column);
    if (const auto why = store::why_unstorable(column.type, filter.equals); !why.empty()) {
      throw_invalid_table(table, fmt::format("the filter on column '{}' {}", column.name, why));
    }
  }
}

/// Throws `std::invalid_argument` for a table that not every store could hold.
inline void check_table(const store::Table& table) {
  if (const auto why = invalid_name_reason(table.name); !why.empty()) {
    throw std::invalid_argument{fmt::format("a table's name {}", why)};
  }
  if (const auto why = invalid_name_reason(table.schema); !table.schema.empty() && !why.empty()) {
    throw_invalid_table(table, fmt::format("the name of its schema {}", why));
  }
  std::vector<std::string_view> names;
  for (const store::Column& column : table.columns) {
    if (const auto why = invalid_name_reason(column.name); !why.empty()) {
      throw_invalid_table(table, fmt::format("the name of column {} {}", names.size(), why));
    }
    const std::string_view name = column.name;
    if (ranges::contains(names, name))
      throw_invalid_table(table, fmt::format("two columns are named '{}'", column.name));
    names.push_back(name);
  }
  if (table.primary_key.empty()) throw_invalid_table(table, "there is no primary key");
  for (const std::size_t position : table.primary_key) {
    if (const store::Column& column = checked_column(table, position); column.nullable) {
      throw_invalid_table(table, fmt::format("key column '{}' is nullable", column.name));
    }
  }
  for (const store::Index& index : table.indexes) check_index(table, index);
}

/// Throws `std::invalid_argument` if a table that is about to be created has a generated column
/// other than a counted key. A new table has no defaults that could generate one.
inline void check_generated(const store::Table& table) {
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (!table.columns[column].generated ||
        (has_auto_increment_key(table) && column == table.primary_key[0]))
      continue;
    throw_invalid_table(
        table,
        fmt::format("column '{}' can be generated only by the default of an SQL table that exists",
                    table.columns[column].name));
  }
}

}  // namespace validates::detail
