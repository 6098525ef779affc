#pragma once

#include <validates/store/indexing.hpp>
#include <validates/store/schema_error.hpp>
#include <validates/store/sql/catalogue.hpp>
#include <validates/store/sql/expressions.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/sql/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace validates::store::detail::sqlite {

/// SQLite keeps an index's expressions and predicate only as the text of its CREATE INDEX.
struct IndexSource {
  std::vector<Tokens> terms{};
  std::string predicate{};

  explicit IndexSource(const std::string& sql) {
    int depth = 0;
    bool closed = false;
    for (const Token& token : tokens_of(sql)) {
      if (token.is("(")) ++depth;
      if (token.is(")")) --depth;
      if (closed) {
        const char quote = token.kind == Token::Kind::text ? '\'' : '"';
        const bool quoted =
            token.kind == Token::Kind::text || token.kind == Token::Kind::quoted_name;
        if (!token.is("where") && !token.is(";"))
          predicate += (quoted ? enclosed(token.text, quote) : token.text) + " ";
      } else if (depth == 1 && (token.is("(") || token.is(","))) {
        terms.emplace_back();
      } else if (token.is(")") && depth == 0) {
        closed = true;
      } else if (depth > 0) {
        terms.back().push_back(token);
      }
    }
  }
};

inline std::string told_as(const Table& table, const Terms& columns) {
  return fmt::format("UNIQUE constraint failed: {}.{}", table.name,
                     listed(columns, ", " + table.name + "."));
}

/// `listing` is the index's name, origin and SQL.
inline StoredIndex inspect_index(Session& session, const Table& table, const std::string& schema,
                                 const Texts& listing) {
  const IndexSource source{listing[2]};
  StoredIndex index{
      .name = listing[0], .primary = listing[1] == "pk", .predicate = source.predicate};
  Terms columns;
  for (const Texts& term :
       select_texts(session, "SELECT name, lower(coll) FROM pragma_index_xinfo($1, $2) WHERE key",
                    {index.name, schema}, 2)) {
    if (term[0].empty()) {
      index.terms.push_back(index_term(source.terms.at(index.terms.size())));
    } else {
      index.terms.push_back({term[0], term[1] == "nocase" ? Folding::nocase : Folding::none});
      columns.push_back(term[0]);
    }
  }
  index.told_as = columns.size() == index.terms.size()
                      ? told_as(table, columns)
                      : "UNIQUE constraint failed: index " + enclosed(index.name, '\'');
  return index;
}

inline std::optional<StoredTable> inspect(Session& session, const Table& table) {
  const std::string schema = table.schema.empty() ? "main" : table.schema;
  const std::string master = qualified(schema, "sqlite_master");
  const auto names = select_texts(
      session,
      "SELECT name, sql FROM " + master + " WHERE type = 'table' AND name = $1 COLLATE NOCASE",
      {table.name}, 2);
  if (names.empty()) return std::nullopt;
  if (names[0][0] != table.name) {  // on other stores, `Users` and `users` are two tables
    throw schema_error(table, fmt::format("SQLite cannot tell it from table '{}'", names[0][0]));
  }

  StoredTable stored{
      .resolves_conflicts = std::ranges::any_of(
          tokens_of(names[0][1]), [](const Token& token) { return token.is("conflict"); })};
  const std::string indexes =
      "SELECT list.name, origin, sql FROM pragma_index_list($1, $2) AS list LEFT JOIN " + master +
      " AS made ON made.name = list.name WHERE \"unique\"";
  for (const Texts& listing : select_texts(session, indexes, {table.name, schema}, 3)) {
    stored.indexes.push_back(inspect_index(session, table, schema, listing));
  }
  const bool key_is_indexed = std::ranges::any_of(stored.indexes, &StoredIndex::primary);
  const std::string columns =
      "SELECT name, type, iif(\"notnull\", 'y', ''), iif(dflt_value IS NOT NULL OR hidden > 1, "
      "'y', ''), iif(pk, 'y', '') FROM pragma_table_xinfo($1, $2)";
  for (const Texts& column : select_texts(session, columns, {table.name, schema}, 5)) {
    const bool is_rowid = !column[4].empty() && !key_is_indexed;
    stored.columns.push_back({.name = column[0],
                              .declared = column[1],
                              .nullable = column[2].empty(),
                              .has_default = !column[3].empty() || is_rowid});
    if (is_rowid)
      stored.indexes.push_back({.name = "PRIMARY KEY",
                                .primary = true,
                                .terms = {{column[0]}},
                                .told_as = told_as(table, {column[0]})});
  }
  return stored;
}

}  // namespace validates::store::detail::sqlite
