#pragma once

#include <validates/store/value.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace validates::store {

/// Of a table's or a column's name. PostgreSQL cuts longer ones silently.
inline constexpr std::size_t max_name_bytes = 63;

struct Column {
  std::string name{};
  Type type = Type::integer;
  bool nullable = false;

  bool operator==(const Column&) const = default;
};

/// Keeps in an index only the rows whose column has this value, which may be null.
struct Filter {
  std::size_t column = 0;
  Value equals{};

  bool operator==(const Filter&) const = default;
};

/// A row with a null in any of `columns` is not in the index, so nulls never collide.
struct Index {
  std::vector<std::size_t> columns{};
  bool unique = false;
  /// The first column, which is text, compares with A to Z as a to z.
  bool ignore_case = false;
  std::vector<Filter> filters{};

  bool operator==(const Index&) const = default;
};

/// A caller's view of a table. Rows are in the order of `columns`, and stores match columns by
/// name: the stored table may order them otherwise, and may have more, which are left alone.
struct Table {
  std::string name{};
  std::vector<Column> columns{};
  std::vector<std::size_t> primary_key{};
  std::vector<Index> indexes{};

  bool operator==(const Table&) const = default;
};

/// The values that a row has in these columns.
inline Row project(const Row& row, const std::vector<std::size_t>& columns) {
  Row values;
  values.reserve(columns.size());
  for (const std::size_t column : columns) values.push_back(row[column]);
  return values;
}

}  // namespace validates::store
