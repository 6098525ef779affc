#pragma once

#include <validates/store/check_table.hpp>
#include <validates/store/pool.hpp>
#include <validates/store/postgres/connection.hpp>
#include <validates/store/postgres/locks.hpp>
#include <validates/store/postgres/one_trip.hpp>
#include <validates/store/sql/ddl.hpp>
#include <validates/store/sql/rows.hpp>
#include <validates/store/store.hpp>

#include <libpq-fe.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates {

struct PostgresOptions {
  /// How long one call may take, from waiting for a connection to the last answer. Above zero.
  std::chrono::milliseconds timeout = std::chrono::seconds{10};
  std::size_t pool_size = 8;
  /// Turn it off behind a transaction pooler that does not track prepared statements.
  bool prepare_statements = true;
};

/// A store in a PostgreSQL database. It must not be carried across a `fork`.
class PostgresStore final : public Store {
 public:
  /// `conninfo` is libpq's connection string or URL. Connections are made when they are needed.
  explicit PostgresStore(const std::string& conninfo, const PostgresOptions& options = {})
      : timeout_{store::detail::checked_timeout(options.timeout)},
        pool_{options.pool_size,
              [conninfo, prepares = options.prepare_statements](Deadline deadline) {
                return std::make_unique<Connection>(
                    store::detail::postgres::connect(conninfo, deadline), prepares);
              }} {
    store::detail::postgres::check_conninfo(conninfo);
    if (timeout_.count() == 0 || options.pool_size == 0) {
      throw std::invalid_argument{"a PostgresStore needs a timeout and a pool size above zero"};
    }
  }

  /// Works on the caller's connection, which must outlive the store, under the caller's timeouts.
  /// Inside an open transaction a write is a savepoint, and lasts only if the caller commits.
  explicit PostgresStore(PGconn* connection)
      : borrowed_{true},
        timeout_{PostgresOptions{}.timeout},
        pool_{1, [connection](Deadline) {
                return std::make_unique<Connection>(
                    store::detail::postgres::Handle{connection, [](PGconn*) {}}, false);
              }} {
    const char* encoding = PQparameterStatus(connection, "client_encoding");
    if (encoding == nullptr || std::string_view{encoding} != "UTF8") {
      throw std::invalid_argument{
          "a borrowed PostgreSQL connection must be open, with the client encoding UTF8"};
    }
  }

  void prepare(const store::Table& table) override {
    detail::check_table(table);
    {
      const Call session{*this};
      if (!session->inspect(table)) {
        session->execute_all(
            std::vector{session->beginning(), store::detail::postgres::lock_for_creating()});
        create_if_missing(*session, table);
        static_cast<void>(session->commit());
      }
    }
    store::detail::throw_if_any(verify(table));
  }

  [[nodiscard]] std::vector<store::Mismatch> verify(const store::Table& table) override {
    return fits_.refresh(*Call{*this}, table)->mismatches;
  }

  [[nodiscard]] std::string ddl(const store::Table& table) const override {
    return ddl_text(table, store::detail::postgres::dialect);
  }

  [[nodiscard]] std::optional<store::Row> read(const store::Table& table,
                                               const store::Row& key) override {
    const Call session{*this};
    return read_row(*session, *fits_.of(*session, table), key);
  }

  [[nodiscard]] std::vector<store::Row> scan(const store::Table& table,
                                             const store::Range& range) override {
    const Call session{*this};
    return scan_rows(*session, *fits_.of(*session, table), range);
  }

  [[nodiscard]] std::optional<store::Failure> commit(const store::Commit& commit) override {
    const Call session{*this};
    const bool in_callers = session->in_callers_transaction();
    for (bool collided = false;; collided = true) {
      try {
        if (!in_callers && commit_in_one_trip(session, commit, collided)) return std::nullopt;
        return commit.tentative ? store::Failure{} : commit_step_by_step(session, commit);
      } catch (const store::detail::postgres::Collision&) {
        // The caller's transaction holds locks and a snapshot that only the caller can give up.
        if (in_callers || std::chrono::steady_clock::now() >= session.deadline) throw;
        session->roll_back();
      }
    }
  }

  [[nodiscard]] Timestamp now() override {
    return Call { *this } -> now();
  }

 private:
  using Connection = store::detail::postgres::Connection;
  using Deadline = store::detail::Deadline;
  using Pool = store::detail::Pool<Connection>;
  using Statement = store::detail::Statement;

  /// A connection for the length of one call. It goes back with no transaction of ours open.
  class Call {
   public:
    Deadline deadline;

    explicit Call(PostgresStore& store)
        : deadline{std::chrono::steady_clock::now() + store.timeout_},
          loan_{store.borrow(deadline)} {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    ~Call() {
      try {
        loan_->roll_back();
        if (!loan_->reusable()) loan_.discard();
      } catch (const std::exception&) {
        loan_.discard();  // closing the connection rolls back too
      }
    }

    Connection& operator*() const { return *loan_; }
    Connection* operator->() const { return &*loan_; }

   private:
    Pool::Loan loan_;
  };

  Pool::Loan borrow(Deadline deadline) {
    while (true) {
      std::optional<Pool::Loan> loan = pool_.borrow(deadline);
      if (!loan)
        throw store::detail::postgres::fault(StoreError::Cause::busy,
                                             "every connection was in use past the timeout");
      if (borrowed_) return std::move(*loan);
      (*loan)->wait_until(deadline);
      if (!(*loan)->closed_while_idle() || std::chrono::steady_clock::now() >= deadline)
        return std::move(*loan);
      loan->discard();
    }
  }

  static std::int64_t as_setting(std::chrono::nanoseconds time) {
    return std::clamp<std::int64_t>(std::chrono::floor<std::chrono::milliseconds>(time).count(), 1,
                                    INT_MAX);
  }

  /// The server gives up on a lock shortly before the client gives up on the server, so that the
  /// outcome is known.
  [[nodiscard]] Statement locking(const Call& session, const store::Commit& commit,
                                  bool notes_the_time = false) const {
    const auto left = session.deadline - std::chrono::steady_clock::now();
    return store::detail::postgres::lock_rows(
        commit, borrowed_ ? std::nullopt : std::optional{as_setting(left / 5 * 4)}, notes_the_time);
  }

  /// Step by step, locks wait on the client, so the server is to end the transaction of one that
  /// stalls.
  std::optional<store::Failure> commit_step_by_step(const Call& session,
                                                    const store::Commit& commit) {
    // Locks would pile up until the caller commits. Bare inserts can do without: their keys decide.
    const auto inserts = [](const store::Step& step) {
      return step.action == store::Action::insert;
    };
    std::vector<Statement> statements{session->beginning()};
    if (!session->in_callers_transaction() || !std::ranges::all_of(commit.steps, inserts))
      statements.push_back(locking(session, commit));
    if (!borrowed_) {
      statements.push_back({"SELECT set_config('idle_in_transaction_session_timeout', $1, true)",
                            {{store::Type::integer, as_setting(timeout_ / 2)}}});
    }
    session->execute_all(statements);
    auto failure = store::detail::SqlTransaction{*session, fits_}.apply(commit);
    return failure ? failure : refused_at_commit(session->commit());
  }

  /// False, with nothing written, where the commit needs a closer look.
  bool commit_in_one_trip(const Call& session, const store::Commit& commit, bool collided) {
    auto trip = store::detail::postgres::one_trip(commit, *session, fits_, collided);
    if (!trip) return false;
    std::vector<Statement>& statements = trip->statements;
    statements.insert(statements.begin(), locking(session, commit, trip->needs_noted_time));
    if (trip->needs_begin) statements.insert(statements.begin(), session->beginning());
    const auto last = session->commit_after(std::move(statements));
    if (last.ok()) return !trip->refuses_quietly || last.tag() == "SELECT 1";
    if (last.cause() == StoreError::Cause::busy) last.raise();
    session->roll_back();
    return false;
  }

  bool borrowed_ = false;
  std::chrono::milliseconds timeout_;
  Pool pool_;
  store::detail::Fits fits_;
};

}  // namespace validates
