#pragma once

#include <validates/impl/store/library_tables.hpp>
#include <validates/impl/store/postgres/connection.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/postgres/tenant_receipts.hpp>
#include <validates/impl/store/sql/binding_cache.hpp>
#include <validates/impl/store/sql/reads.hpp>
#include <validates/impl/store/sql/sql_step_executor.hpp>
#include <validates/store/commit.hpp>
#include <validates/store/store_error.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Above READ COMMITTED, the caller's transaction reads from a snapshot that is older than any lock.
// The server refuses to lock a row that has changed since, but it says nothing of a row that has
// appeared. SERIALIZABLE does not help, since it binds only writers that use it too. These
// functions throw where such a row could make a result wrong.
namespace validates::store::detail::postgres {

/// Throws if the transaction reads from a snapshot and a step depends on a row that it cannot lock.
inline void require_fresh_reads(Connection& session, const Commit& commit,
                                const StepBindings& bindings) {
  const std::optional<std::size_t> at = first_unlockable_read(commit, bindings);
  const std::optional<std::string> level = at ? session.snapshot_isolation() : std::nullopt;
  if (!level) return;
  throw isolation_error(StoreError::Cause::other, *level,
                        fmt::format("cannot guard a row of table '{}' that is absent or that it "
                                    "may not lock; use READ COMMITTED",
                                    bindings[*at]->table.name));
}

/// Throws if the transaction reads from a snapshot, which would hide the newest rows of a group or
/// a listing.
inline void require_fresh_ranges(Connection& session, const Commit& commit) {
  const bool has_limits = !commit.limits.empty();
  const auto level =
      has_limits || !commit.guards.empty() ? session.snapshot_isolation() : std::nullopt;
  if (!level) return;
  const Table& table =
      has_limits ? *commit.limits.front().table : *commit.guards.front().query.table;
  throw isolation_error(StoreError::Cause::other, *level,
                        fmt::format("cannot {} of table '{}'; use READ COMMITTED",
                                    has_limits ? "judge a group" : "guard a listing", table.name));
}

/// Throws if an insert failed on a key whose row the snapshot hides, since every retry in that
/// transaction would fail in the same way.
inline void require_visible_duplicate(Connection& session, BindingCache& bindings,
                                      const Commit& commit, const Failure& failure) {
  if (failure.step >= commit.steps.size() ||
      failure.violations.front().kind != Violation::Kind::row_exists)
    return;
  const Step& step = commit.steps[failure.step];
  const std::optional<std::string> level = session.snapshot_isolation();
  if (!level || read_row(session, bindings, *step.table, step.key)) return;
  throw isolation_error(
      StoreError::Cause::busy, *level,
      fmt::format("began before another wrote the same key to table '{}'; run it again",
                  step.table->name));
}

/// Returns whether a row that was not found exists but is hidden by the snapshot. Only an insert,
/// which is then undone, can tell. A transaction must have been begun.
inline bool is_hidden(Session& session, BindingCache& bindings, const Table& table,
                      const Row& key) {
  Row row;
  for (const Column& column : table.columns) row.push_back(blank_value(column));
  for (std::size_t at = 0; at < key.size(); ++at) row[table.primary_key[at]] = key[at];
  const Commit probe{{insertion(table, std::move(row))}};
  session.execute({"SAVEPOINT validates_probe"});
  const auto failure = SqlStepExecutor{session, bindings, probe}.apply();
  session.execute({"ROLLBACK TO validates_probe"});
  return failure && failure->violations.front().kind == Violation::Kind::row_exists;
}

inline void require_no_hidden_receipt(Connection& session, BindingCache& bindings, const Row& key) {
  const std::optional<std::string> level = session.snapshot_isolation();
  if (!level) return;
  const Row stored_key = TenantReceipts{session, bindings}.stored_key(key);
  session.begin({});
  const bool exists = is_hidden(session, bindings, validates::detail::receipts_table(), stored_key);
  session.roll_back();
  if (!exists) return;
  throw isolation_error(StoreError::Cause::busy, *level,
                        "began before another wrote with the same idempotency key; run it again");
}

/// Throws if a check that takes no lock has passed only because the snapshot is out of date.
inline void require_fresh_unlocked_checks(Connection& session, BindingCache& bindings,
                                          const Commit& commit) {
  for (const Step& step : commit.steps) {
    const auto level = step.needs_lock ? std::nullopt : session.snapshot_isolation();
    if (!level) continue;
    if (step.action == Action::check_present) {
      // The server refuses to lock a row that has changed since the snapshot.
      session.execute({"SAVEPOINT validates_probe"});
      static_cast<void>(
          read_row(session, bindings, *step.table, step.key, session.dialect().read_lock));
      session.execute({"ROLLBACK TO validates_probe"});
    } else if (is_hidden(session, bindings, *step.table, step.key)) {
      throw isolation_error(
          StoreError::Cause::busy, *level,
          fmt::format("began before another wrote to table '{}'; run it again", step.table->name));
    }
  }
}

}  // namespace validates::store::detail::postgres
