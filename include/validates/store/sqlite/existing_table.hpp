#pragma once

#include <validates/store/indexing.hpp>
#include <validates/store/schema_error.hpp>
#include <validates/store/sql/ddl.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/sqlite/values.hpp>
#include <validates/store/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Whether a table that is already in the database can serve as a caller's view of it.
namespace validates::store::detail::sqlite {

using Texts = std::vector<std::string>;

/// Runs a query of the catalogue that takes texts and gives one column of text.
inline Texts catalogue(Session& session, std::string query, const Texts& arguments) {
  Statement statement{std::move(query)};
  for (const std::string& argument : arguments) {
    statement.parameters.push_back({Type::text, argument});
  }
  Texts texts;
  for (Row& row : session.select(statement, {"sqlite_master", {{"name", Type::text}}})) {
    texts.push_back(std::get<std::string>(std::move(row.front())));
  }
  return texts;
}

/// SQLite would take `Users` for `users`, which on other stores is another table.
inline bool table_exists(Session& session, const Table& table) {
  const Texts names = catalogue(
      session, "SELECT name FROM sqlite_master WHERE type = 'table' AND name = $1 COLLATE NOCASE",
      {table.name});
  if (names.empty() || names.front() == table.name) return !names.empty();
  throw schema_error(table, fmt::format("SQLite cannot tell it from table '{}'", names.front()));
}

/// Whether a column so declared keeps values of this type unchanged, by SQLite's affinity rules.
inline bool keeps(const std::string& declared, Type type) {
  const std::string lower = ascii_lower(declared);
  const auto has = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
  const bool is_whole = type == Type::integer || type == Type::boolean;
  if (has("int")) return is_whole;
  if (has("char") || has("clob") || has("text")) return type == Type::text || is_time(type);
  if (lower.empty()) return true;
  if (has("blob")) return type == Type::bytes;
  if (has("real") || has("floa") || has("doub")) return type == Type::real;
  return has("date") || has("time") ? is_time(type) : is_whole;
}

inline void check_column(Session& session, const Table& table, const Column& column) {
  const std::string query = "SELECT type FROM pragma_table_info($1) WHERE name = $2 COLLATE NOCASE";
  const Texts declared = catalogue(session, query, {table.name, column.name});
  if (declared.empty()) throw schema_error(table, column, "does not exist");
  if (!keeps(declared.front(), column.type)) {
    throw schema_error(table, column,
                       fmt::format("is {}, not {}", declared.front(), column_type(column.type)));
  }
  if (column.nullable &&
      !catalogue(session, query + " AND \"notnull\"", {table.name, column.name}).empty()) {
    throw schema_error(table, column, "is not nullable");
  }
}

/// `names` are in lower case, in any order.
inline bool are_columns(const Texts& names, const Table& table,
                        const std::vector<std::size_t>& columns) {
  const auto name_at = [&](std::size_t column) { return ascii_lower(table.columns[column].name); };
  Texts wanted(columns.size());
  std::ranges::transform(columns, wanted.begin(), name_at);
  return std::ranges::is_permutation(names, wanted);
}

inline void check_primary_key(Session& session, const Table& table) {
  const Texts key =
      catalogue(session, "SELECT lower(name) FROM pragma_table_info($1) WHERE pk", {table.name});
  if (are_columns(key, table, table.primary_key)) return;
  throw schema_error(
      table, fmt::format("the primary key is not {}", column_names(table, table.primary_key)));
}

/// An index with an expression or a filter is recognised by its text, any other by its columns.
inline bool has_unique_index(Session& session, const Table& table, const Index& index) {
  const std::string definition = index_definition(table, index, dialect);
  const Texts created = catalogue(session,
                                  "SELECT sql FROM pragma_index_list($1) JOIN sqlite_master "
                                  "USING (name) WHERE \"unique\" AND sql IS NOT NULL",
                                  {table.name});
  if (std::ranges::any_of(created, [&](const auto& sql) { return sql.ends_with(definition); })) {
    return true;
  }
  if (index.ignore_case || !index.filters.empty()) return false;
  const Texts whole =
      catalogue(session, "SELECT name FROM pragma_index_list($1) WHERE \"unique\" AND NOT partial",
                {table.name});
  return std::ranges::any_of(whole, [&](const std::string& name) {
    const Texts columns =
        catalogue(session, "SELECT lower(ifnull(name, '')) FROM pragma_index_info($1)", {name});
    return are_columns(columns, table, index.columns);
  });
}

/// Throws a `StoreError` that names the first difference that matters.
inline void check_existing(Session& session, const Table& table) {
  for (const Column& column : table.columns) check_column(session, table, column);
  check_primary_key(session, table);
  for (const Index& index : table.indexes) {
    if (!index.unique || has_unique_index(session, table, index)) continue;
    throw schema_error(table, fmt::format("the unique index on {} does not exist; add it with {}",
                                          column_names(table, index.columns),
                                          create_index(table, index, dialect)));
  }
}

}  // namespace validates::store::detail::sqlite
