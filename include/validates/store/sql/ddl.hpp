#pragma once

#include <validates/core/utf8.hpp>
#include <validates/store/indexing.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/sql/text.hpp>
#include <validates/store/table.hpp>

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail {

/// What follows the name in CREATE INDEX. An index that is not unique ends in the primary key,
/// so that scans need no sorting.
inline std::string index_definition(const Table& table, const Index& index,
                                    const Dialect& dialect) {
  const ColumnSpelling spell{table};
  const auto columns = index.unique ? index.columns : sort_columns(table, index);
  return fmt::format(" ON {} ({}){}", identifier(table.name),
                     listed(spell.compared(index, columns)),
                     where_clause(spell.filters(index, dialect)));
}

/// The hash covers the table's whole name and all that the index is, so names never collide.
inline std::string index_name(const Table& table, const Index& index, std::string_view definition) {
  const std::string suffix = fmt::format("_{}_{:016x}", index.unique ? "key" : "idx",
                                         XXH3_64bits(definition.data(), definition.size()));
  std::string stem = table.name.substr(0, max_name_bytes - suffix.size());
  while (!validates::detail::is_utf8(stem)) stem.pop_back();
  return stem + suffix;
}

inline std::string create_index(const Table& table, const Index& index, const Dialect& dialect) {
  const std::string definition = index_definition(table, index, dialect);
  return fmt::format("CREATE {}INDEX {}{}", index.unique ? "UNIQUE " : "",
                     identifier(index_name(table, index, definition)), definition);
}

/// The statements that create a table and its indexes.
inline std::vector<std::string> table_ddl(const Table& table, const Dialect& dialect) {
  Terms columns;
  for (const Column& column : table.columns) {
    columns.push_back(fmt::format("{} {}{}", identifier(column.name),
                                  dialect.column_type(column.type),
                                  column.nullable ? "" : " NOT NULL"));
  }
  std::vector<std::string> ddl{fmt::format("CREATE TABLE {} ({}, PRIMARY KEY ({}))",
                                           identifier(table.name), listed(columns),
                                           listed(ColumnSpelling{table}.names(table.primary_key)))};
  for (const Index& index : table.indexes) {
    std::string statement = create_index(table, index, dialect);
    if (std::ranges::count(ddl, statement) == 0) ddl.push_back(std::move(statement));
  }
  return ddl;
}

}  // namespace validates::store::detail
