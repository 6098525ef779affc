#pragma once

#include <validates/impl/store/schema_error.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/any_of.hpp>

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

// A row that an erase's cascades remove refuses nothing. But the server runs cascades and checks
// level by level, in the order in which the foreign keys were made, so a check can come before the
// cascade that would satisfy it. If one statement removes all those rows, every check comes later.
namespace validates::store::detail::postgres {

/// This query gives a row for each cascading or refusing foreign key that an erase from a table can
/// reach through tables which the session may read. Its columns are the child's bare name, the
/// child as a statement names it, the tables `p` and `c` with the condition that joins them, and
/// whether the key cascades, the session may erase from the child, and policies hide its rows.
///
/// A key acts only for the tables and partitions whose trigger fires, and one that is not enforced
/// has no trigger. No key reaches a table that inherits from its child.
inline constexpr std::string_view cascades_query = R"(WITH RECURSIVE
readable AS NOT MATERIALIZED (
  SELECT k.*, relname, concat(CASE WHEN relkind <> 'p' THEN 'ONLY ' END, conrelid::regclass) AS child,
    ARRAY(SELECT tgrelid FROM pg_constraint part JOIN pg_trigger ON tgconstraint = part.oid
      WHERE part.conrelid = k.conrelid AND part.conkey = k.conkey AND part.confdeltype = k.confdeltype
        AND (part.oid = k.oid OR pg_partition_root(tgrelid) = pg_partition_root(k.confrelid))
        AND tgtype & 8 <> 0 AND tgenabled::text IN ('A',
          CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END)) AS firing
  FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
  WHERE contype = 'f' AND conparentid = 0
    AND (confdeltype IN ('a', 'r') OR confdeltype = 'c' AND NOT relhasrules)
    AND has_table_privilege(conrelid, 'SELECT') AND has_table_privilege(confrelid, 'SELECT')
    AND has_schema_privilege(relnamespace, 'USAGE')),
reached (relation) AS (
  SELECT to_regclass($1)::oid UNION
  SELECT conrelid FROM readable JOIN reached ON confrelid = relation WHERE confdeltype = 'c' AND firing <> '{}')
SELECT relname::text, child,
  (SELECT format('%s AS p JOIN %s AS c ON p.tableoid = ANY (%L) AND %s', confrelid::regclass, child, firing,
     string_agg(format('c.%I = p.%I', own.attname, other.attname), ' AND '))
   FROM unnest(conkey, confkey) AS pair (own_number, other_number)
   JOIN pg_attribute own ON own.attrelid = conrelid AND own.attnum = own_number
   JOIN pg_attribute other ON other.attrelid = confrelid AND other.attnum = other_number),
  (confdeltype = 'c')::text, has_table_privilege(conrelid, 'DELETE')::text, row_security_active(conrelid)::text
FROM readable JOIN reached ON confrelid = relation WHERE firing <> '{}')";

/// Follows the cascades from a row that children have refused to let go.
class Cascades {
 public:
  /// `row` is what `Session::erase` takes.
  Cascades(Session& session, const Table& table, const Statement& row)
      : session_{session}, table_{table}, row_{row} {
    for (const Texts& key : select_texts(session, cascades_query, {table_name(table)}, 6)) {
      std::string children = fmt::format(
          "SELECT c.tableoid, c.ctid FROM {} WHERE p.tableoid = parent.relation AND p.ctid = "
          "parent.place",
          key[2]);
      if (key[3] == "true") {
        cascading_.push_back(std::move(children));
        if (key[4] == "true") erasable_.emplace(key[1], key[0]);
        if (key[4] != "true" && key[5] != "true") lacking_grant_.insert(key[0]);
      } else {
        refusing_by_table_[key[0]].push_back(children);
        refusing_.push_back(std::move(children));
      }
    }
  }

  /// Returns whether the statement of `erase_all` may remove rows of the table with this bare name.
  [[nodiscard]] bool erases_from(const std::string& name) const {
    return ranges::any_of(erasable_, [&](const auto& child) { return child.second == name; });
  }

  /// Returns one statement that erases the row together with all that it cascades to, as far as the
  /// session may. The server's own cascades remove the rest.
  [[nodiscard]] Statement erase_all(std::string_view returning) const {
    std::string text = with_reached_rows();
    for (int number = 0; const auto& [child, name] : erasable_) {
      text += fmt::format(
          ", validates_erased{} AS (DELETE FROM {} AS c USING validates_rows AS r "
          "WHERE c.tableoid = r.relation AND c.ctid = r.place)",
          ++number, child);
    }
    return {fmt::format("{} DELETE{}{}", text, row_.text, returning), row_.parameters, false};
  }

  /// Throws if the cascades would remove every row that refuses, and the table with this bare name
  /// has refused only because the session may not erase from it.
  void require_grant_on(const std::string& name) const {
    if (!lacking_grant_.contains(name) || !refusing_by_table_.contains(name)) return;
    const Statement query{
        fmt::format(
            "{} SELECT '' WHERE EXISTS ({}) AND NOT EXISTS ({} EXCEPT TABLE validates_rows)",
            with_reached_rows(), children_of_reached_rows(refusing_by_table_.at(name)),
            children_of_reached_rows(refusing_)),
        row_.parameters, false};
    if (session_.select(query, one_column(table_.name, "cascades", Type::text)).empty()) return;
    throw schema_error(table_, fmt::format("rows refuse this erase before a cascade can remove "
                                           "them; grant the role DELETE on '{}'",
                                           name));
  }

 private:
  static std::string children_of_reached_rows(const Terms& keys) {
    return fmt::format("SELECT child.* FROM validates_rows AS parent, LATERAL ({}) AS child",
                       join_terms(keys, " UNION ALL "));
  }

  [[nodiscard]] std::string with_reached_rows() const {
    return fmt::format(
        "WITH RECURSIVE validates_rows (relation, place) AS (SELECT t.tableoid, t.ctid{} UNION {})",
        row_.text, children_of_reached_rows(cascading_));
  }

  Session& session_;
  const Table& table_;
  const Statement& row_;
  // For each foreign key, these hold a query for the children of the row `parent`.
  Terms cascading_;
  Terms refusing_;
  std::map<std::string, Terms> refusing_by_table_;
  /// This maps the SQL for each child that the session may erase from to its bare name.
  std::map<std::string, std::string> erasable_;
  /// These are the bare names of the children that the session sees whole but may not erase from.
  std::set<std::string> lacking_grant_;
};

}  // namespace validates::store::detail::postgres
