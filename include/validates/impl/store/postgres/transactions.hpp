#pragma once

#include <validates/impl/store/position.hpp>
#include <validates/impl/store/postgres/channel.hpp>
#include <validates/impl/store/postgres/request.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/postgres/settings.hpp>
#include <validates/impl/store/postgres/table_version.hpp>
#include <validates/impl/store/sql/catalogue.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/store_error.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>
#include <libpq-fe.h>
#include <range/v3/algorithm/move.hpp>
#include <range/v3/iterator/insert_iterators.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store::detail::postgres {

/// Runs the transactions and queries of one connection, and checks the versions of their tables.
/// Inside the caller's transaction everything
/// runs in a savepoint, so that transaction stays usable after a failure. On a borrowed or pooled
/// connection, no setting outlasts the statements that it was made for.
class Transactions : public Channel {
 public:
  using Channel::Channel;

  /// Makes the settings that most commits need once and for all, if the server's session belongs to
  /// this connection alone. Behind a pooler it does not, which shows in the id of the server's
  /// process.
  void configure_own_session(std::chrono::milliseconds lock_timeout) {
    Statement configuring{
        .text =
            "SELECT set_config('lock_timeout', $1, false), set_config('jit', 'off', false), "
            "set_config('enable_seqscan', 'off', false), "
            "set_config('enable_incremental_sort', 'off', false) WHERE pg_backend_pid() = $2",
        .worth_preparing = false};
    configuring.add_parameter(Type::integer, milliseconds_setting(lock_timeout));
    configuring.add_parameter(Type::integer, std::int64_t{server_process()});
    if (run({&configuring, 1}).front().row_count() == 1) session_lock_timeout_ = lock_timeout;
  }

  /// Returns the lock timeout that `configure_own_session` has set, if it has made its settings.
  [[nodiscard]] std::optional<std::chrono::milliseconds> session_lock_timeout() const {
    return session_lock_timeout_;
  }

  /// Starts a call of the store, or another attempt at one.
  void start_attempt() {
    relied_on_.clear();
    deallocate_retired();
  }

  /// Runs one or more queries in one round trip, and returns a result for each.
  [[nodiscard]] std::vector<Result> query_all(std::vector<Statement> queries) {
    if (begun_) return run(queries);
    const std::size_t count = queries.size();
    // A pipeline costs the server less, but a long one would let a stalled client keep its locks.
    const bool is_short = count <= max_pipelined_queries;
    std::vector<Statement> statements;
    statements.reserve(count + 3);
    const bool checks_first = is_short && is_idle_at_read_committed() && !relied_on_.empty();
    if (checks_first) {
      // The check can go with the settings, since it keeps migrations out and, in a pipeline, takes
      // its snapshot after it has the locks.
      const std::string& check = version_check();
      statements.push_back(
          {.text = concatenate({table_locks_, planner_settings(queries.front()), ", ", check}),
           .checks_versions = true});
    } else if (!in_callers_transaction()) {
      if (!defaults_to_read_committed_) append_statement(statements, read_committed);
      append_statement(statements, planner_settings(queries.front()));
    }
    const auto first = std::ssize(statements);
    ranges::move(queries, ranges::back_inserter(statements));
    if (!checks_first) add_version_check(statements);
    std::vector<Result> results = is_short && is_idle_at_read_committed()
                                      ? succeeded(pipeline(statements))
                                      : run_and_undo(std::move(statements));
    note_default_isolation(checks_first ? results.front() : results.back());
    results.erase(results.begin(), results.begin() + first);
    while (results.size() > count) results.pop_back();
    return results;
  }

  [[nodiscard]] bool in_callers_transaction() const {
    return begun_ ? nested_ : transaction() != PQTRANS_IDLE;
  }

  /// Returns the isolation level of the caller's transaction, if that reads from one snapshot
  /// throughout.
  [[nodiscard]] std::optional<std::string> snapshot_isolation() {
    if (!in_callers_transaction()) return std::nullopt;
    const std::string level = query_text({"SHOW transaction_isolation"});
    if (level == "serializable") return "SERIALIZABLE";
    if (level == "repeatable read") return "REPEATABLE READ";
    return std::nullopt;
  }

  /// Returns the SQL names of the tables that this attempt has relied on and that have changed
  /// since.
  [[nodiscard]] std::vector<std::string> changed_tables() {
    retire_prepared();
    std::vector<std::string> changed;
    for (const TableVersion& table : relied_on_) {
      if (query_text(version_query(table.sql_name())) != table.version)
        changed.push_back(table.sql_name());
    }
    return changed;
  }

  /// Throws if a table that this attempt has relied on has changed. A transaction must be open.
  void check_versions() {
    std::vector<Statement> statements;
    add_version_check(statements);
    if (!statements.empty()) run(statements);
  }

  /// Does what `check_versions` does, and leaves a transaction of the caller's usable.
  void check_versions_alone() {
    std::vector<Statement> statements;
    add_version_check(statements);
    run_and_undo(std::move(statements));
  }

  /// Starts a transaction with these statements. `commit` or `roll_back` ends it.
  void begin(std::vector<Statement> statements) {
    nested_ = in_callers_transaction();
    require_usable();
    prepend_statement(statements,
                      nested_ ? "SAVEPOINT validates" : "BEGIN ISOLATION LEVEL READ COMMITTED");
    begun_ = true;
    run(statements);
  }

  /// Says what becomes of the transaction that `run_transaction` starts, unless it fails.
  enum class Ending : bool { commit, stay_open };

  /// Runs the statements in a new transaction, and returns their results up to and including the
  /// first failure. A failure rolls the transaction back. The session's default isolation level can
  /// change at any time, so a commit that `needs_fresh_reads` does not trust what the connection
  /// last saw of it.
  [[nodiscard]] std::vector<Result> run_transaction(std::vector<Statement> statements,
                                                    bool needs_fresh_reads, Ending ending) {
    const bool sets_isolation = needs_fresh_reads || !defaults_to_read_committed_;
    if (sets_isolation) prepend_statement(statements, read_committed);
    const std::size_t check =
        find_position(statements, [](const Statement& each) { return each.checks_versions; });
    if (check == statements.size()) add_version_check(statements);
    // A late BEGIN takes in the statements before it, and a failure then needs no ROLLBACK.
    if (ending == Ending::stay_open) append_statement(statements, "BEGIN");
    std::vector<Result> results = exchange(statements, ending == Ending::commit);
    const bool failed = results.back().failed();
    note_default_isolation(failed || check >= results.size() ? results.back() : results[check]);
    begun_ = !failed && ending == Ending::stay_open;
    nested_ = false;
    if (sets_isolation && results.size() > 1) results.erase(results.begin());
    return results;
  }

  /// Returns whether a pipeline, which cannot set the isolation level, would run at READ COMMITTED.
  [[nodiscard]] bool is_idle_at_read_committed() const {
    return defaults_to_read_committed_ && transaction() == PQTRANS_IDLE;
  }

  /// Adds the version check to a statement that ends in the terms of a SELECT. That saves the check
  /// a statement of its own.
  void append_version_check(Statement& write) {
    constexpr std::size_t room_for_later_terms = 256;
    write.text.reserve(write.text.size() + version_check().size() + room_for_later_terms);
    append_parts(write.text, {", ", version_check_});
    write.checks_versions = true;
  }

  /// Runs the statements as a pipeline and a transaction of their own, and returns the failure or
  /// else the result of the last, which must have the version check.
  [[nodiscard]] Result commit_pipelined(const std::vector<Statement>& statements) {
    Result last = std::move(pipeline(statements, true).back());
    note_default_isolation(last);
    return last;
  }

  /// Commits the open transaction, or returns the refusal of a deferred constraint.
  [[nodiscard]] std::optional<Refusal> commit() {
    const Result last = commit_after({});
    return last.failed() ? std::optional{refusal_from(last)} : std::nullopt;
  }

  /// Runs the statements and commits the open transaction. Returns the failure, if there is one.
  [[nodiscard]] Result commit_after(std::vector<Statement> statements) {
    add_version_check(statements);
    append_statement(statements, nested_ ? "RELEASE validates" : "COMMIT");
    Result last = std::move(exchange(statements, !nested_).back());
    if (last.failed()) return last;
    if (last.tag() == "ROLLBACK")
      throw fault(StoreError::Cause::other, "the transaction was rolled back");
    begun_ = false;
    return last;
  }

  /// Undoes what was begun and not committed.
  void roll_back() {
    if (!std::exchange(begun_, false) || transaction() == PQTRANS_IDLE) return;
    if (nested_) {
      run(savepoint_rollback("validates"));
    } else {
      run(std::vector<Statement>{{"ROLLBACK"}});
    }
  }

 protected:
  /// Makes the next request check that the table still has this version.
  void require_version(const Table& table, const StoredTable& stored) {
    const std::string& version = stored.version;
    for (const TableVersion& relied : relied_on_) {
      if (relied.name == table.name && relied.schema == table.schema && relied.version == version)
        return;
    }
    const std::string sql_name = table_name(table);
    if (std::string& prepared_for = prepared_versions_[sql_name]; prepared_for != version) {
      if (!prepared_for.empty()) retire_prepared();
      prepared_for = version;
    }
    relied_on_.push_back({table.schema, table.name, version,
                          table.schema.empty() && !stored.earlier_schemas.empty()});
  }

  static constexpr std::size_t max_pipelined_queries = 8;

  /// Returns a SELECT that makes the settings which a read needs and the session lacks.
  [[nodiscard]] std::string planner_settings(const Statement& read) const {
    std::string text =
        std::string{"SELECT "}.append(read.needs_sorting ? allow_incremental_sort : avoid_sort);
    if (!session_lock_timeout_) {
      text += fmt::format(", {}, {}, {}", prefer_indexes, avoid_jit,
                          read.needs_sorting ? "NULL" : avoid_incremental_sort);
    }
    return text;
  }

  static Refusal refusal_from(const Result& failure) {
    std::optional<Refusal> refusal = failure.refusal();
    if (!refusal) failure.raise();
    return std::move(*refusal);
  }

  static std::vector<Statement> savepoint_rollback(std::string_view savepoint) {
    std::vector<Statement> statements;
    append_statement(statements, fmt::format("ROLLBACK TO {}", savepoint));
    append_statement(statements, fmt::format("RELEASE {}", savepoint));
    return statements;
  }

  static std::vector<Result> succeeded(std::vector<Result> results) {
    if (results.back().failed()) results.back().raise();
    return results;
  }

  void require_usable() const {
    if (transaction() == PQTRANS_INERROR)
      throw fault(StoreError::Cause::other, "the caller's transaction has already failed");
  }

  /// `last` is the failure of a request, or else the result that has its version check.
  void note_default_isolation(const Result& last) {
    if (last.ok() && !relied_on_.empty()) {
      defaults_to_read_committed_ =
          last.text(0, last.column_named("isolation")) == "read committed";
    } else if (last.cause() == StoreError::Cause::busy) {  // This may be a serialization failure.
      defaults_to_read_committed_ = false;
    }
  }

  const std::string& version_check() {
    if (relied_on_ != checked_tables_) {
      version_check_ = version_check_terms(relied_on_);
      table_locks_ = table_locks(relied_on_);
      checked_tables_ = std::vector{relied_on_};
    }
    return version_check_;
  }

  void add_version_check(std::vector<Statement>& statements) {
    if (!relied_on_.empty())
      statements.push_back({.text = "SELECT " + version_check(), .checks_versions = true});
  }

  std::vector<Result> run(std::span<const Statement> statements) {
    return succeeded(exchange(statements));
  }

  /// Runs statements that write nothing. Neither their settings nor their failure affects an open
  /// transaction.
  std::vector<Result> exchange_and_undo(std::vector<Statement> statements) {
    if (transaction() == PQTRANS_IDLE) return exchange(statements);
    require_usable();
    const std::vector<Statement> undo = savepoint_rollback("validates_step");
    prepend_statement(statements, "SAVEPOINT validates_step");
    for (const Statement& statement : undo) append_statement(statements, statement.text);
    std::vector<Result> results = exchange(statements);
    if (results.front().failed()) results.front().raise();
    if (results.back().failed()) {
      run(undo);
    } else {
      for (std::size_t count = 0; count < undo.size(); ++count) results.pop_back();
    }
    results.erase(results.begin());
    return results;
  }

  std::vector<Result> run_and_undo(std::vector<Statement> statements) {
    return succeeded(exchange_and_undo(std::move(statements)));
  }

  /// Runs a query that gives one value, and returns that as text.
  std::string query_text(Statement query) {
    query.worth_preparing = false;
    return std::string{run_alone_and_undo(std::move(query)).text(0, 0)};
  }

  Result run_alone_and_undo(Statement statement) {
    std::vector<Statement> statements;
    statements.push_back(std::move(statement));
    return std::move(run_and_undo(std::move(statements)).front());
  }

 private:
  bool begun_ = false;
  bool nested_ = false;
  std::optional<std::chrono::milliseconds> session_lock_timeout_;
  /// This is what the latest version check has reported.
  bool defaults_to_read_committed_ = false;
  std::vector<TableVersion> relied_on_;
  /// For each table, this holds the version for which the connection's statements were prepared.
  std::map<std::string, std::string> prepared_versions_;
  // The latest check is cached, since building its text takes longer than running it.
  std::vector<TableVersion> checked_tables_;
  std::string version_check_;
  std::string table_locks_;
};

}  // namespace validates::store::detail::postgres
