#pragma once

#include <validates/store/store.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/any_of.hpp>
#include <range/v3/algorithm/contains.hpp>
#include <range/v3/algorithm/none_of.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

/// These functions define which rows an index holds and how it orders them, for every store alike.
namespace validates::store::detail {

inline bool has_null(const Row& values) { return ranges::any_of(values, is_null); }

/// Returns whether one of the index's filters is on the column.
inline bool filters_on(const Index& index, std::optional<std::size_t> column) {
  return ranges::any_of(index.filters,
                        [&](const Filter& filter) { return filter.column == column; });
}

inline bool is_same_table(const Table& one, const Table& other) {
  return one.name == other.name && one.schema == other.schema;
}

/// Returns whether the index holds only the rows that have a null in the column.
inline bool requires_null(const Index& index, std::optional<std::size_t> column) {
  return ranges::any_of(index.filters, [&](const Filter& filter) {
    return filter.column == column && is_null(filter.equals);
  });
}

/// Returns whether the row passes the index's filters, and has no empty text that the index skips.
inline bool passes_conditions(const Index& index, const Row& row) {
  const auto passes = [&](const Filter& filter) { return row[filter.column] == filter.equals; };
  return ranges::all_of(index.filters, passes) &&
         (!index.skips_empty || byte_size(row[index.columns.front()]) > 0);
}

inline bool is_indexed(const Index& index, const Row& row) {
  const auto is_missing = [&](std::size_t column) { return is_null(row[column]); };
  return ranges::none_of(index.columns, is_missing) && passes_conditions(index, row);
}

inline std::string ascii_lower(std::string text) {
  for (char& c : text) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return text;
}

/// Returns the values of the index's leading columns as the index compares them: the first is in
/// lower case if the index ignores case.
inline Row fold_case(const Index& index, Row leading) {
  if (!index.ignore_case || leading.empty()) return leading;
  if (auto* text = std::get_if<std::string>(&leading.front())) *text = ascii_lower(*text);
  return leading;
}

/// Returns the index that a range runs over. A plain index with no columns stands for the primary
/// key.
inline Index index_of(const Table& table, const Range& range) {
  return range.index ? table.indexes.at(*range.index) : Index{};
}

/// Returns the columns that order an index: its own, then the primary key's.
inline std::vector<std::size_t> sort_columns(const Table& table, const Index& index) {
  std::vector<std::size_t> columns = index.columns;
  for (const std::size_t column : table.primary_key) columns.push_back(column);
  return columns;
}

/// Does what `sort_columns` does, but leaves out the key's columns that the index already has.
inline std::vector<std::size_t> distinct_sort_columns(const Table& table, const Index& index) {
  std::vector<std::size_t> columns = index.columns;
  for (const std::size_t column : table.primary_key) {
    if (!ranges::contains(columns, column)) columns.push_back(column);
  }
  return columns;
}

/// Returns the range with its values as the index compares them, or nothing if no row can be in it.
inline std::optional<Range> normalized_range(const Table& table, Range range) {
  const Index index = index_of(table, range);
  const std::size_t width = range.prefix.size() + std::max(range.after.size(), range.before.size());
  if (width > index.columns.size() + table.primary_key.size()) {
    throw std::invalid_argument{
        fmt::format("table '{}': a range has more values than its index has columns", table.name)};
  }
  if (has_null(range.prefix) || has_null(range.after) || has_null(range.before)) return {};
  if (range.prefix.empty()) {
    range.after = fold_case(index, range.after);
    range.before = fold_case(index, range.before);
  }
  range.prefix = fold_case(index, range.prefix);
  return range;
}

/// Returns the table without its plain indexes.
inline Table without_plain_indexes(const Table& table) {
  Table result{table.name, table.columns,     table.primary_key, {}, table.schema,
               {},         table.scans_by_key};
  for (const Index& index : table.indexes) {
    if (index.unique) result.indexes.push_back(index);
  }
  return result;
}

/// Lists the columns' names for a message, such as `'org', 'number'`.
inline std::string column_names(const Table& table, const std::vector<std::size_t>& columns) {
  std::string names;
  for (const std::size_t column : columns) {
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", table.columns[column].name);
  }
  return names;
}

/// Names an index for a message, such as `'name' where 'parent' is null`.
inline std::string index_in_errors(const Table& table, const Index& index) {
  std::string text = index.columns.empty() ? "the row" : column_names(table, index.columns);
  for (const Filter& filter : index.filters) {
    if (is_null(filter.equals))
      text += fmt::format(" where '{}' is null", table.columns[filter.column].name);
  }
  return text;
}

}  // namespace validates::store::detail
