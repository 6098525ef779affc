#pragma once

#include <validates/impl/store/schema_error.hpp>
#include <validates/impl/store/sql/catalogue.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/sqlite/nullifying_triggers.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store::detail::sqlite {

/// Returns the foreign keys of a database that `condition` selects. It can compare the child's name
/// `child.name` or the parent's `f."table"` with `$2`, which is `table`. Each key has its child's
/// name as its own, since SQLite keeps no names for them.
inline std::vector<StoredForeignKey> foreign_keys_where(Session& session, const std::string& schema,
                                                        const char* condition,
                                                        const std::string& table) {
  const std::string query = fmt::format(
      R"(SELECT iif(f.seq = 0, 'first', ''), child.name, f."table", f."from",
                coalesce(f."to", (SELECT name FROM pragma_table_info(f."table", $1) WHERE pk = f.seq + 1)),
                f.on_delete
         FROM {} AS child, pragma_foreign_key_list(child.name, $1) AS f
         WHERE child.type = 'table' AND {} ORDER BY child.rowid, f.id, f.seq)",
      qualified(schema, "sqlite_master"), condition);
  std::vector<StoredForeignKey> keys;
  for (const Texts& row : select_texts(session, query, {schema, table}, 6)) {
    // The catalogue does not say which keys are deferred, so each is taken to be.
    if (!row[0].empty()) keys.push_back({row[1], schema, row[2], schema == "main", row[5], true});
    keys.back().columns.push_back(row[3]);
    keys.back().parent_columns.push_back(row[4]);
  }
  for (StoredForeignKey& key : keys) {
    if (key.on_delete == "NO ACTION" && key.columns.size() > 1)
      apply_nullifying_trigger(session, key);
    // RESTRICT refuses an erase before any such trigger runs.
    if (key.on_delete == "RESTRICT") key.on_delete = "NO ACTION";
  }
  return keys;
}

inline std::vector<StoredForeignKey> foreign_keys_into(Session& session, const std::string& schema,
                                                       const std::string& parent) {
  return foreign_keys_where(session, schema, R"(f."table" = $2 COLLATE NOCASE)", parent);
}

/// Throws if the connection would erase a row of this table without regard to its children.
inline void require_enforced_foreign_keys(Session& session, const std::string& schema,
                                          const Table& table) {
  const Table shape = one_column("foreign_keys", "is_on", Type::integer);
  if (std::get<std::int64_t>(select_value(session, {"PRAGMA foreign_keys"}, shape)) != 0) return;
  const std::vector<StoredForeignKey> keys = foreign_keys_into(session, schema, table.name);
  if (keys.empty()) return;
  throw schema_error(table, fmt::format("'{}' refers to it, so an erase needs a connection with "
                                        "PRAGMA foreign_keys = ON",
                                        keys.front().name));
}

/// Returns the name of a table whose rows keep rows of `parent` from being erased, or an empty
/// text. SQLite's error does not name it. `rows` is the FROM and WHERE that select those rows as
/// `t`.
inline std::string blocking_table(Session& session, const std::string& schema,
                                  const std::string& parent, const Statement& rows,
                                  int cascades_left = 5) {
  const auto list = [](Terms columns) {
    for (std::string& column : columns) column = "t." + identifier(column);
    return join_terms(columns);
  };
  const Table shape = one_column(parent, "found", Type::integer);
  for (const StoredForeignKey& key : foreign_keys_into(session, schema, parent)) {
    const Statement children{
        fmt::format(" FROM {} AS t WHERE ({}) IN (SELECT {}{})", qualified(schema, key.name),
                    list(key.columns), list(key.parent_columns), rows.text),
        rows.parameters};
    if (session.select({fmt::format("SELECT 1{} LIMIT 1", children.text), rows.parameters}, shape)
            .empty())
      continue;
    if (key.on_delete == "NO ACTION") return key.name;
    if (key.on_delete != "CASCADE" || cascades_left == 0) continue;
    std::string deeper = blocking_table(session, schema, key.name, children, cascades_left - 1);
    if (!deeper.empty()) return deeper;
  }
  return "";
}

}  // namespace validates::store::detail::sqlite
