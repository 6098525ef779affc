#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/postgres/types.hpp>
#include <validates/store/sql/session.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

// Advisory locks that last as long as the transaction. They put all of a commit's rows in one order
// before any is touched, and they can lock a row that is absent, which no row lock can.
namespace validates::store::detail::postgres {

inline std::int64_t lock_id(std::string_view name) {
  return static_cast<std::int64_t>(XXH3_64bits(name.data(), name.size()));
}

inline Statement lock_for_creating() {
  return {"SELECT pg_advisory_xact_lock($1)", {{Type::integer, lock_id("validates: tables")}}};
}

/// The server's table of locks is small, so a commit of more rows shuts out all others instead.
inline constexpr std::size_t max_row_locks = 256;

inline Statement lock_rows(const Commit& commit) {
  std::set<std::int64_t> ids;
  for (const Step& step : commit.steps) {
    const Table& table = *step.table;
    if (step.action == Action::insert && table.columns[table.primary_key[0]].generated) continue;
    std::string name = table.name;
    for (std::size_t at = 0; at < step.key.size(); ++at)
      name += '\0' + value_text(table.columns[table.primary_key[at]].type, step.key[at]);
    ids.insert(lock_id(name));
  }
  const Parameter all_rows{Type::integer, lock_id("validates: rows")};
  if (ids.size() > max_row_locks) return {"SELECT pg_advisory_xact_lock($1)", {all_rows}};
  return {
      "SELECT CASE id WHEN $1::int8 THEN pg_advisory_xact_lock_shared(id) ELSE "
      "pg_advisory_xact_lock(id) END "
      "FROM unnest($1::int8 || $2::int8[]) AS id",
      {all_rows, {Type::text, fmt::format("{{{}}}", fmt::join(ids, ","))}}};
}

}  // namespace validates::store::detail::postgres
