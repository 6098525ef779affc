#pragma once

#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/sqlite/catalogue.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/none_of.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>

namespace validates::store::detail::sqlite {

/// Implements `Store::next_key` under the write lock. Only a table with AUTOINCREMENT has a
/// counter in which a key can be set aside.
inline std::int64_t next_key(Session& session, const Table& table, std::size_t skipped) {
  const auto number = [&](std::string_view query) {
    const Table shape = one_column(table.name, "key", Type::integer);
    return std::get<std::int64_t>(
        select_value(session, with_text_parameters(query, {table.name}), shape));
  };
  const std::string after_highest =
      fmt::format("(SELECT coalesce(max({}), 0) + 1 FROM {})",
                  identifier(table.columns[table.primary_key[0]].name), table_name(table));
  if (ranges::none_of(tokens_of(definition_of(session, table)),
                      [](const Token& token) { return token.is("autoincrement"); }))
    return number("SELECT " + after_highest) + static_cast<std::int64_t>(skipped);

  const std::string counters = qualified(schema_of(table), "sqlite_sequence");
  session.execute(with_text_parameters(
      fmt::format("INSERT INTO {0} SELECT $1, 0 WHERE $1 NOT IN (SELECT name FROM {0})", counters),
      {table.name}));
  return number(fmt::format("UPDATE {} SET seq = max(seq + 1, {}) WHERE name = $1 RETURNING seq",
                            counters, after_highest));
}

}  // namespace validates::store::detail::sqlite
