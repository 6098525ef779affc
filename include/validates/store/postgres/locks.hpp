#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/indexing.hpp>
#include <validates/store/postgres/types.hpp>
#include <validates/store/sql/session.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <optional>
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

/// One statement, since each costs the server about as much as a write: it bounds the wait for
/// locks to `lock_timeout` if one is given, takes them, and then notes the time for the steps that
/// follow.
inline Statement lock_rows(const Commit& commit, std::optional<std::int64_t> lock_timeout) {
  std::set<std::int64_t> ids;
  for (const Step& step : commit.steps) {
    const Table& table = *step.table;
    if (step.action == Action::insert && has_null(step.key)) continue;
    std::string name = table.name;
    for (std::size_t at = 0; at < step.key.size(); ++at)
      name += '\0' + value_text(table.columns[table.primary_key[at]].type, step.key[at]);
    ids.insert(lock_id(name));
  }
  const std::int64_t all_rows = lock_id("validates: rows");
  const bool few = ids.size() <= max_row_locks;
  if (!few) ids.clear();
  return {
      "SELECT count(CASE id WHEN $1::int8 THEN pg_advisory_xact_lock_shared(id) ELSE "
      "pg_advisory_xact_lock(id) END), "
      "set_config('validates.now', round(date_part('epoch', clock_timestamp()) * 1e6)::int8::text, "
      "true) "
      "FROM unnest(CASE WHEN set_config('lock_timeout', coalesce($2, "
      "current_setting('lock_timeout')), true) "
      "IS NOT NULL THEN $3::int8[] END) AS id",
      {{Type::integer, few ? Value{all_rows} : Value{}},
       {Type::integer, lock_timeout ? Value{*lock_timeout} : Value{}},
       {Type::text,
        fmt::format("{{{}{}{}}}", all_rows, ids.empty() ? "" : ",", fmt::join(ids, ","))}}};
}

}  // namespace validates::store::detail::postgres
