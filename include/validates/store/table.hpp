#pragma once

#include <validates/store/value.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace validates::store {

/// Of a table's or a column's name. PostgreSQL cuts longer ones silently.
inline constexpr std::size_t max_name_bytes = 63;

struct Column {
  std::string name{};
  Type type = Type::integer;
  bool nullable = false;
  /// The store gives a new row its value. Any store can count up a lone integer primary key, from
  /// 1; other columns need a default in an SQL table that exists.
  bool generated = false;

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

enum class Relation : std::uint8_t {
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal
};

/// A rule that SQL can state: a measure of the column has the relation to one of `values`. A null
/// in the column passes, unless the check is `not_equal` to null.
struct Check {
  enum class Measure : std::uint8_t {
    value,
    length,   ///< in code points or bytes, as the column is text or bytes
    parity,   ///< 0 for an even number
    trimmed,  ///< without Unicode white space at its ends
  };

  std::size_t column = 0;
  Measure measure = Measure::value;
  Relation relation = Relation::equal;
  Row values{};

  bool operator==(const Check&) const = default;
};

/// A caller's view of a table. Rows are in the order of `columns`, and stores match columns by
/// name: the stored table may order them otherwise, and may have more, which are left alone.
struct Table {
  std::string name{};
  std::vector<Column> columns{};
  std::vector<std::size_t> primary_key{};
  std::vector<Index> indexes{};
  /// Qualifies `name`: a PostgreSQL schema, an attached SQLite database, elsewhere a mere prefix.
  std::string schema{};
  /// They show in `Store::ddl` alone.
  std::vector<Check> checks{};
  /// False promises that no scan runs over the primary key, so a store need not keep its order.
  bool scans_by_key = true;

  bool operator==(const Table&) const = default;
};

inline bool has_generated(const Table& table) {
  for (const Column& column : table.columns) {
    if (column.generated) return true;
  }
  return false;
}

/// Whether the primary key is one generated integer.
inline bool counts_its_key(const Table& table) {
  const Column& first = table.columns[table.primary_key.front()];
  return table.primary_key.size() == 1 && first.generated && first.type == Type::integer;
}

/// The values that a row has in these columns.
inline Row project(const Row& row, const std::vector<std::size_t>& columns) {
  Row values;
  values.reserve(columns.size());
  for (const std::size_t column : columns) values.push_back(row[column]);
  return values;
}

}  // namespace validates::store
