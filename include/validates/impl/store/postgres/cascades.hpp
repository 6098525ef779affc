#pragma once

#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>

#include <fmt/format.h>

#include <optional>
#include <set>
#include <string>
#include <string_view>

// A row that an erase's cascades remove refuses nothing. But the server runs cascades and checks
// level by level, in the order in which the foreign keys were made, so a check can come before the
// cascade that would satisfy it. If one statement removes all those rows, every check comes later.
namespace validates::store::detail::postgres {

/// This query gives a row for each cascading foreign key that an erase from a table can reach: the
/// parent, the child, the child's bare name, and the condition that joins them as `p` and `c`. It
/// leaves out a child that the session's own statement could not erase from.
inline constexpr std::string_view cascades_query = R"(WITH RECURSIVE
usable AS (
  SELECT k.*, relname FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
  WHERE contype = 'f' AND confdeltype = 'c' AND conparentid = 0 AND NOT relhasrules
    AND has_table_privilege(conrelid, 'SELECT') AND has_table_privilege(conrelid, 'DELETE')
    AND has_table_privilege(confrelid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE')),
reached (relation) AS (
  SELECT to_regclass($1)::oid UNION SELECT conrelid FROM usable JOIN reached ON confrelid = relation)
SELECT confrelid::regclass::text, conrelid::regclass::text, relname::text,
  (SELECT string_agg(format('c.%I = p.%I', own.attname, other.attname), ' AND ')
   FROM unnest(conkey, confkey) AS pair (own_number, other_number)
   JOIN pg_attribute own ON own.attrelid = conrelid AND own.attnum = own_number
   JOIN pg_attribute other ON other.attrelid = confrelid AND other.attnum = other_number)
FROM usable JOIN reached ON confrelid = relation)";

/// Returns one statement that erases the row which `row` selects, together with all that it
/// cascades to. Returns nothing if no cascade reaches the table whose rows have refused a plain
/// erase.
inline std::optional<Statement> erase_with_cascades(Session& session, const Table& table,
                                                    const Statement& row,
                                                    std::string_view refusing_table) {
  Terms children;
  std::set<std::string> child_tables;
  bool reaches_refusing_table = false;
  for (const Texts& key : select_texts(session, cascades_query, {table_name(table)}, 4)) {
    children.push_back(
        fmt::format("SELECT c.tableoid, c.ctid FROM {} AS p JOIN {} AS c ON {} "
                    "WHERE p.tableoid = parent.relation AND p.ctid = parent.place",
                    key[0], key[1], key[3]));
    child_tables.insert(key[1]);
    reaches_refusing_table = reaches_refusing_table || key[2] == refusing_table;
  }
  if (!reaches_refusing_table) return std::nullopt;
  std::string text = fmt::format(
      "WITH RECURSIVE validates_rows (relation, place) AS (SELECT t.tableoid, t.ctid{} UNION "
      "SELECT child.* FROM validates_rows AS parent, LATERAL ({}) AS child)",
      row.text, join_terms(children, " UNION ALL "));
  for (int number = 0; const std::string& child : child_tables) {
    text += fmt::format(
        ", validates_erased{} AS (DELETE FROM {} AS c USING validates_rows AS r "
        "WHERE c.tableoid = r.relation AND c.ctid = r.place)",
        ++number, child);
  }
  return Statement{fmt::format("{} DELETE{}", text, row.text), row.parameters, false};
}

}  // namespace validates::store::detail::postgres
