#pragma once

#include <validates/store/postgres/catalogue.hpp>
#include <validates/store/postgres/pipeline.hpp>
#include <validates/store/postgres/result.hpp>
#include <validates/store/postgres/types.hpp>
#include <validates/store/sql/session.hpp>

#include <libpq-fe.h>

#include <chrono>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

/// Whatever fails on it, a transaction of the caller's stays usable: inside one, all runs in a
/// savepoint.
class Connection final : public Session, public Pipeline {
 public:
  using Pipeline::Pipeline;

  [[nodiscard]] const Dialect& dialect() const override { return postgres::dialect; }

  [[nodiscard]] std::vector<Row> select(const Statement& statement, const Table& shape) override {
    const Result result = in_callers_transaction() ? in_savepoint(statement)
                                                   : std::move(exchange({&statement, 1}).back());
    if (result.failed()) result.raise();
    return result.rows(shape);
  }

  [[nodiscard]] Written write(const Statement& statement, const Table& shape) override {
    const Result result = in_savepoint(statement);
    if (result.failed()) return {.refusal = refusal_in(result)};
    if (result.tag() == "UPDATE 0" || result.tag() == "DELETE 0" || result.tag() == "INSERT 0 0") {
      return {.refusal = skipped_row()};
    }
    std::vector<Row> rows = result.rows(shape);
    return {.returned = rows.empty() ? std::nullopt : std::optional{std::move(rows.front())}};
  }

  void execute(const Statement& statement) override { execute_all({&statement, 1}); }

  [[nodiscard]] std::optional<StoredTable> inspect(const Table& table) override {
    return postgres::inspect(*this, table);
  }

  /// `now()` would be the start of the transaction.
  [[nodiscard]] Timestamp now() override {
    const Row row =
        select({"SELECT clock_timestamp()"}, {"clock", {{"now", Type::timestamp}}}).at(0);
    return Timestamp{std::chrono::microseconds{std::get<std::int64_t>(row[0])}};
  }

  [[nodiscard]] bool in_callers_transaction() const {
    return begun_ ? nested_ : transaction() != PQTRANS_IDLE;
  }

  /// The statement that starts a transaction, for the caller to send before `commit` or
  /// `roll_back`. At a stricter level, waiting for a rival would end in an error and not in a
  /// second look.
  [[nodiscard]] Statement beginning() {
    nested_ = in_callers_transaction();
    if (transaction() == PQTRANS_INERROR)
      throw fault(StoreError::Cause::other, "the caller's transaction has already failed");
    begun_ = true;
    return {nested_ ? "SAVEPOINT validates" : "BEGIN ISOLATION LEVEL READ COMMITTED"};
  }

  /// Sends the statements and the commit together, and returns the last answer. Where nothing was
  /// begun, the exchange is a transaction by itself.
  [[nodiscard]] Result commit_after(std::vector<Statement> statements) {
    if (!begun_) return std::move(exchange(statements, true).back());
    statements.push_back({nested_ ? "RELEASE validates" : "COMMIT"});
    Result last = std::move(exchange(statements, !nested_).back());
    if (last.ok() && last.tag() == "ROLLBACK")
      throw fault(StoreError::Cause::other, "the transaction was rolled back");
    begun_ = !last.ok();
    return last;
  }

  /// A deferred constraint can still refuse.
  [[nodiscard]] std::optional<Refusal> commit() {
    const Result result = commit_after({});
    return result.ok() ? std::nullopt : std::optional{refusal_in(result)};
  }

  /// Undoes what was begun and not committed.
  void roll_back() {
    if (!std::exchange(begun_, false) || transaction() == PQTRANS_IDLE) return;
    if (nested_)
      execute_all(std::vector<Statement>{{"ROLLBACK TO validates"}, {"RELEASE validates"}});
    else
      execute({"ROLLBACK"});
  }

  void execute_all(std::span<const Statement> statements) {
    const std::vector<Result> results = exchange(statements);
    if (results.back().failed()) results.back().raise();
  }

 private:
  static Refusal refusal_in(const Result& failure) {
    std::optional<Refusal> refusal = failure.refusal();
    if (!refusal) failure.raise();
    return std::move(*refusal);
  }

  Result in_savepoint(const Statement& statement) {
    std::vector<Result> results = exchange(std::vector<Statement>{
        {"SAVEPOINT validates_step"}, statement, {"RELEASE validates_step"}});
    if (results.size() < 2) results.back().raise();
    if (results[1].failed())
      execute_all(
          std::vector<Statement>{{"ROLLBACK TO validates_step"}, {"RELEASE validates_step"}});
    return std::move(results[1]);
  }

  bool begun_ = false;
  bool nested_ = false;
};

}  // namespace validates::store::detail::postgres
