#pragma once

#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>

#include <fmt/format.h>

#include <string>
#include <vector>

// A store reads a table's catalogue once, and a migration can come at any time after that. So each
// request has a check that fails if one of its tables has changed. The check runs when the request
// holds the tables' locks, which keep the next migration out until it ends.
namespace validates::store::detail::postgres {

struct TableVersion {
  std::string schema{};
  std::string name{};
  std::string version{};
  /// True if the search path has schemas before the table's, in which a new table would hide it.
  bool can_be_hidden = false;

  [[nodiscard]] std::string sql_name() const { return qualified(schema, name); }

  bool operator==(const TableVersion&) const = default;
};

/// Returns an expression for the version of the table that `oid` gives. It covers the columns, all
/// that depends on the table (indexes, triggers, rules, children), its storage and the session's
/// rights.
inline std::string version_of(const std::string& oid) {
  return fmt::format(
      "concat_ws(' ', {0}::oid, pg_relation_filenode({0}), current_schemas(false), "
      "has_any_column_privilege({0}, 'UPDATE'), row_security_active({0}), "
      "current_setting('session_replication_role'), "
      "ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = {0} AND attnum > 0 ORDER BY attnum), "
      "ARRAY(SELECT xmin FROM pg_trigger WHERE tgrelid = {0} ORDER BY oid), "
      "ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = {0} AND NOT indisvalid ORDER BY 1), "
      "ARRAY(SELECT objid FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = "
      "{0} "
      "ORDER BY objid))",
      oid);
}

/// Returns a query for the version of the table that has this SQL name.
inline Statement version_query(const std::string& table) {
  return with_text_parameters("SELECT " + version_of("to_regclass($1)"), {table});
}

/// Returns a WITH clause for which the server locks the tables against migrations, and reads
/// nothing.
inline std::string table_locks(const std::vector<TableVersion>& tables) {
  Terms queries;
  for (const TableVersion& table : tables) queries.push_back("SELECT FROM " + table.sql_name());
  return "WITH locked AS (" + join_terms(queries, " UNION ALL ") + ") ";
}

/// Returns terms for a SELECT that fail unless the tables still have these versions.
///
/// Reading the catalogue for every request would cost as much as the write, so the terms do it only
/// when there is reason to:
/// - The server parses a prepared statement again whenever a table changes that the statement names
///   in a `regclass` constant. The literal 'now' is the start of the transaction that parsed it. A
///   connection must therefore prepare the statement afresh after it has failed.
/// - Creating a table earlier in the search path causes no parsing, so every run looks up the names
///   that could be hidden.
///
/// Even a subquery that is never run is costly to set up. So the catalogue query is passed as text
/// to `ts_rewrite`, a function that every build of the server has and that runs such a text.
inline std::string version_check_terms(const std::vector<TableVersion>& tables) {
  Terms reasons(1, "'now'::timestamptz = now()");
  Terms changes;
  for (const TableVersion& table : tables) {
    const std::string name = string_literal(table.sql_name());
    // Either form has the constant that ties the statement to the table.
    reasons.push_back(table.can_be_hidden ? fmt::format("to_regclass({0}) <> {0}::regclass", name)
                                          : fmt::format("{}::regclass IS NULL", name));
    changes.push_back(
        fmt::format("{} <> {}", version_of(name + "::regclass"), string_literal(table.version)));
  }
  const std::string failing =
      fmt::format("SELECT NULL::tsquery, current_setting(CASE WHEN {} THEN '{}' END)::tsquery",
                  join_terms(changes, " OR "), table_changed_message);
  return fmt::format("CASE WHEN {} THEN ts_rewrite('a', {}::text) END", join_terms(reasons, " OR "),
                     string_literal(failing));
}

}  // namespace validates::store::detail::postgres
