#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/indexing.hpp>
#include <validates/store/postgres/types.hpp>
#include <validates/store/sql/session.hpp>

#include <xxhash.h>

#include <algorithm>
#include <bit>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

/// In the order that every commit takes them.
inline std::vector<std::int64_t> row_lock_ids(const Commit& commit) {
  std::vector<std::int64_t> ids;
  std::string name;
  for (const Step& step : commit.steps) {
    const Table& table = *step.table;
    if (step.action == Action::insert && has_null(step.key)) continue;
    name = table.name;
    for (std::size_t at = 0; at < step.key.size(); ++at)
      (name += '\0') += value_text(table.columns[table.primary_key[at]].type, step.key[at]);
    ids.push_back(lock_id(name));
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

/// One statement, since each costs the server about as much as a write. From left to right, it
/// bounds the wait for locks to `lock_timeout` if one is given, takes them, and can note the time
/// for the steps that follow.
inline Statement lock_rows(const Commit& commit, std::optional<std::int64_t> lock_timeout,
                           bool notes_the_time) {
  std::vector<std::int64_t> ids = row_lock_ids(commit);
  const bool few = ids.size() <= max_row_locks;
  if (!few) ids.clear();
  // A lock can be taken twice, and so a few prepared statements serve every count.
  if (!ids.empty()) ids.resize(std::bit_ceil(ids.size()), ids.back());

  Statement statement{"SELECT "};
  const auto call = [&](std::string_view before, std::int64_t argument, std::string_view after) {
    statement.parameters.push_back({Type::integer, argument});
    statement.text.append(before).append(std::to_string(statement.parameters.size())).append(after);
  };
  if (lock_timeout) call("set_config('lock_timeout', $", *lock_timeout, ", true), ");
  call(few ? "pg_advisory_xact_lock_shared($" : "pg_advisory_xact_lock($",
       lock_id("validates: rows"), ")");
  for (const std::int64_t id : ids) call(", pg_advisory_xact_lock($", id, ")");
  if (notes_the_time) {
    statement.text +=
        ", set_config('validates.now', "
        "round(date_part('epoch', clock_timestamp()) * 1e6)::int8::text, true)";
  }
  return statement;
}

}  // namespace validates::store::detail::postgres
