#pragma once

#include <validates/store/sql/catalogue.hpp>
#include <validates/store/sql/expressions.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/sql/text.hpp>

#include <algorithm>
#include <optional>
#include <string>

namespace validates::store::detail::postgres {

/// A row for each column, or for each label of its enumerated type. A domain counts as its base.
inline constexpr const char* columns_query = R"(
SELECT a.attname::text,
       CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)
                      ELSE format_type(a.atttypid, a.atttypmod) END,
       CASE WHEN NOT a.attnotnull THEN 'y' END,
       CASE WHEN a.atthasdef OR a.attidentity <> '' OR t.typdefault IS NOT NULL THEN 'y' END,
       CASE WHEN c.collname NOT IN ('C', 'POSIX') THEN 'y' END,
       e.enumlabel::text,
       (SELECT 'y' FROM pg_class WHERE oid = a.attrelid AND (relhastriggers OR relkind = 'p')),
       CASE WHEN a.attgenerated <> '' OR a.attidentity = 'a'
              OR 'numeric'::regtype IN (t.oid, t.typbasetype)
              OR NOT has_column_privilege(a.attrelid, a.attnum, 'UPDATE')
              OR EXISTS (SELECT FROM pg_trigger WHERE tgattr::text <> '' AND (tgrelid = a.attrelid
                           OR tgrelid IN (SELECT relid FROM pg_partition_tree(a.attrelid))))
            THEN 'y' END,
       (SELECT 'y' FROM pg_class WHERE oid = a.attrelid AND relhasrules)
FROM pg_attribute a
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_collation c ON c.oid = a.attcollation
LEFT JOIN pg_enum e ON e.enumtypid = a.atttypid
WHERE a.attrelid = to_regclass($1) AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY a.attnum)";

/// A row for each term. An index that is unfinished or deferrable guards nothing at the write.
inline constexpr const char* indexes_query = R"(
SELECT c.relname::text, CASE WHEN i.indisprimary THEN 'y' END,
       pg_get_expr(i.indpred, i.indrelid), pg_get_indexdef(i.indexrelid, term, false)
FROM pg_index i
JOIN pg_class c ON c.oid = i.indexrelid
CROSS JOIN generate_series(1, i.indnkeyatts) AS term
WHERE i.indrelid = to_regclass($1) AND i.indisunique AND i.indisvalid AND i.indimmediate
ORDER BY i.indexrelid, term)";

inline IndexTerm stored_term(const StoredTable& table, const std::string& sql) {
  IndexTerm term = index_term(tokens_of(sql));
  const auto column = std::ranges::find(table.columns, term.column, &StoredColumn::name);
  if (column == table.columns.end()) return {};
  if (term.folding == Folding::lower && column->has_locale) term.folding = Folding::lower_by_locale;
  if (term.folding == Folding::none && column->declared.ends_with("citext"))
    term.folding = Folding::by_type;
  return term;
}

inline std::optional<StoredTable> inspect(Session& session, const Table& table) {
  StoredTable stored;
  for (const Texts& row : select_texts(session, columns_query, {table_name(table)}, 9)) {
    stored.has_triggers = !row[6].empty();
    stored.has_rules = !row[8].empty();
    if (stored.columns.empty() || stored.columns.back().name != row[0]) {
      stored.columns.push_back(
          {row[0], row[1], !row[2].empty(), !row[3].empty(), !row[4].empty(), !row[7].empty()});
    }
    if (!row[5].empty()) stored.columns.back().labels.push_back(row[5]);
  }
  if (stored.columns.empty()) return std::nullopt;
  for (const Texts& row : select_texts(session, indexes_query, {table_name(table)}, 4)) {
    if (stored.indexes.empty() || stored.indexes.back().name != row[0]) {
      stored.indexes.push_back(
          {.name = row[0], .primary = !row[1].empty(), .predicate = row[2], .told_as = row[0]});
    }
    stored.indexes.back().terms.push_back(stored_term(stored, row[3]));
  }
  return stored;
}

}  // namespace validates::store::detail::postgres
