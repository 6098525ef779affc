#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/sql/catalogue.hpp>
#include <validates/impl/store/sql/index_parser.hpp>
#include <validates/impl/store/sql/nullified_columns.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>

#include <fmt/format.h>
#include <xxhash.h>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

// SQLite's SET NULL empties every column of a foreign key. To empty only some, the key has NO
// ACTION and a trigger on the parent updates the children. SQLite checks such a key at the end of
// the statement, when the trigger has run.
namespace validates::store::detail::sqlite {

/// Returns the SQL that follows the name in CREATE TRIGGER. The key's name is its child's. The
/// columns come in the order of their names, so that the order in the key does not matter.
inline std::string trigger_definition(const StoredForeignKey& key) {
  std::map<std::string, std::size_t> by_name;
  for (std::size_t at = 0; at < key.columns.size(); ++at)
    by_name[ascii_lower(key.columns[at])] = at;
  Terms settings;
  Terms matches;
  for (const auto& [name, at] : by_name) {
    const std::string column = identifier(key.columns[at]);
    if (!ranges::contains(key.kept_columns, key.columns[at]))
      settings.push_back(column + " = NULL");
    // The parent's column comes first, so that its collation applies as it does for the key.
    matches.push_back(fmt::format("OLD.{} = {}", identifier(key.parent_columns[at]), column));
  }
  return fmt::format(" AFTER DELETE ON {} BEGIN\n  UPDATE {} SET {}{};\nEND",
                     identifier(key.parent), identifier(key.name), join_terms(settings),
                     where_clause(matches));
}

inline std::string trigger_definition(const Reference& reference) {
  StoredForeignKey key{.name = reference.child->name, .parent = reference.parent.name};
  for (std::size_t at = 0; at < reference.columns.size(); ++at) {
    const Column& column = reference.child->columns[reference.columns[at]];
    key.columns.push_back(column.name);
    key.parent_columns.push_back(reference.parent.columns[at].name);
    if (!column.nullable) key.kept_columns.push_back(column.name);
  }
  return trigger_definition(key);
}

inline std::string trigger_name(std::string_view purpose, const Reference& reference) {
  const std::string definition = trigger_definition(reference);
  return fmt::format("validates_{}_{:016x}", purpose,
                     XXH3_64bits(definition.data(), definition.size()));
}

inline std::string nullifying_trigger(const Reference& reference) {
  return fmt::format("CREATE TRIGGER IF NOT EXISTS {}{}",
                     qualified(reference.child->schema, trigger_name("nullify", reference)),
                     trigger_definition(reference));
}

/// Returns the SQL without its quotes, spaces, comments and capitals.
inline std::string bare_sql(std::string_view sql) {
  std::string bare;
  for (const Token& token : tokens_of(sql)) bare += ascii_lower(token.text);
  return bare;
}

/// Turns a key with NO ACTION into one with SET NULL, if its parent has a trigger that makes it so.
inline void apply_nullifying_trigger(Session& session, StoredForeignKey& key) {
  const std::string query =
      fmt::format("SELECT sql FROM {} WHERE type = 'trigger' AND tbl_name = $1 COLLATE NOCASE",
                  qualified(key.parent_schema, "sqlite_master"));
  for (const Texts& trigger : select_texts(session, query, {key.parent}, 1)) {
    const std::string stored = bare_sql(trigger[0]);
    StoredForeignKey candidate = key;
    candidate.on_delete = "SET NULL";
    for (const std::string& column : key.columns) {
      const auto follows = [&](std::string_view word) {
        return stored.find(fmt::format("{}{}=null", word, ascii_lower(column))) !=
               std::string::npos;
      };
      if (!follows("set") && !follows(",")) candidate.kept_columns.push_back(column);
    }
    if (!stored.ends_with(bare_sql(trigger_definition(candidate)))) continue;
    key = candidate;
    return;
  }
}

}  // namespace validates::store::detail::sqlite
