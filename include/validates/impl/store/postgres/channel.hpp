#pragma once

#include <validates/impl/store/pool.hpp>
#include <validates/impl/store/postgres/bound_parameters.hpp>
#include <validates/impl/store/postgres/connect.hpp>
#include <validates/impl/store/postgres/prepared_names.hpp>
#include <validates/impl/store/postgres/request.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/store/store_error.hpp>

#include <libpq-fe.h>
#include <poll.h>
#include <range/v3/algorithm/contains.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

/// Sends several statements in one round trip, either as one message or as a pipeline. Outside a
/// transaction, the statements are one transaction. After one fails, the server skips the rest.
class Channel {
 public:
  Channel(Handle connection, bool prepares)
      : connection_{std::move(connection)}, prepared_{prepares} {}

  /// Sets the deadline for the server's next answers.
  void wait_until(Deadline deadline) { deadline_ = deadline; }

  [[nodiscard]] PGTransactionStatusType transaction() const {
    return PQtransactionStatus(connection_.get());
  }

  /// Returns the id of the server's process, or the one that a pooler has made up.
  [[nodiscard]] int server_process() const { return PQbackendPID(connection_.get()); }

  /// Returns a setting that the server reports unasked, or an empty text.
  [[nodiscard]] std::string_view setting(const char* name) const {
    const char* value = PQparameterStatus(connection_.get(), name);
    return value == nullptr ? "" : value;
  }

  /// Returns false if an exchange was left unfinished.
  [[nodiscard]] bool reusable() const { return !broken_; }

  /// Returns whether an idle connection has input, which it gets only when the server closes it.
  [[nodiscard]] bool closed_while_idle() const {
    return wait_for_socket(connection_.get(), POLLIN, {});
  }

  /// Stops using all prepared statements. A migration makes this necessary, because a prepared
  /// statement keeps the parameter types that it first had.
  void retire_prepared() { prepared_.retire_all(); }

  /// Frees the retired statements. No transaction may be open.
  void deallocate_retired() {
    if (const auto statements = prepared_.take_deallocations(); !statements.empty())
      exchange(statements);
  }

  /// Sends the statements as one message, which the server reads whole before it runs any of them.
  /// Returns their results up to and including the first failure.
  /// `commits` says that the statements end a transaction, so that without an answer its outcome is
  /// unknown.
  std::vector<Result> exchange(std::span<const Statement> statements, bool commits = false) {
    const std::size_t size = request_size(statements);
    if (size > max_request_bytes)
      throw fault(StoreError::Cause::other, "a row's text and bytes exceed 500 MiB together");
    // A prepared statement keeps a copy of the whole message in which it was prepared.
    const bool is_large = size > large_request_bytes;
    // A failure to prepare would spoil an open transaction, which matters unless that is about to
    // end.
    if (is_large && (commits || transaction() == PQTRANS_IDLE)) prepare_repeated(statements);

    Request request;
    request.text.reserve(size);
    for (const Statement& statement : statements) {
      const std::string* name =
          statement.worth_preparing ? prepared_.find(PreparedBy::sql, statement.text) : nullptr;
      if (name == nullptr && !is_large && prepared_.should_prepare(statement))
        name = &add_prepare(request, statement);
      if (name == nullptr) {
        append_unprepared(request.text, statement);
      } else {
        append_execute(request.text, *name, statement);
      }
      request.parts.push_back({&statement, false});
    }
    return send(request, commits);
  }

  /// Does what `exchange` does, with bound parameters. That costs the server less and keeps values
  /// out of its log. But a server that waits for the rest of a pipeline keeps its locks, and no
  /// timeout ends that wait, so only the last statement may lock a row.
  std::vector<Result> pipeline(std::span<const Statement> statements, bool commits = false) {
    begin_exchange();
    require(PQenterPipelineMode(connection_.get()));
    std::vector<Request::Part> parts;
    parts.reserve(2 * statements.size());
    for (const Statement& statement : statements) enqueue(statement, parts);
    commits_ = commits;
    require(PQpipelineSync(connection_.get()));

    Answers answers;
    for (int nulls = 0;;) {
      Result result = next_result();
      if (result.status() == PGRES_PIPELINE_SYNC) break;
      // One null follows each statement's result. A second means that libpq expects nothing more.
      nulls = result.exists() ? 0 : nulls + 1;
      require(nulls < 2 ? 1 : 0);
      if (result.ok() || (result.exists() && result.failed()))
        collect(std::move(result), parts, answers);
    }
    require(PQexitPipelineMode(connection_.get()));
    return end_exchange(PreparedBy::protocol, parts, std::move(answers));
  }

 private:
  static constexpr std::size_t large_request_bytes = 32 << 10U;

  struct Request {
    /// Each result of the message answers one part, which either runs a statement or prepares it.
    struct Part {
      const Statement* statement;
      bool prepares;
    };
    std::string text;
    std::vector<Part> parts;
  };

  const std::string& add_prepare(Request& request, const Statement& statement) {
    const std::string& name = prepared_.add(PreparedBy::sql, statement.text);
    request.text.append("PREPARE ").append(name).append(" AS ").append(statement.text).append(";");
    request.parts.push_back({&statement, true});
    return name;
  }

  /// Prepares the statements that occur more than once, in an exchange of their own. A statement
  /// that fails here stays unprepared, and fails again when it is run.
  void prepare_repeated(std::span<const Statement> statements) {
    std::vector<std::string_view> seen;
    Request request;
    for (const Statement& statement : statements) {
      const std::string_view text = statement.text;
      if (!prepared_.should_prepare(statement) ||
          prepared_.find(PreparedBy::sql, statement.text) != nullptr)
        continue;
      if (ranges::contains(seen, text)) {
        add_prepare(request, statement);
      } else {
        seen.push_back(text);
      }
    }
    if (!request.parts.empty()) send(request, false);
  }

  struct Answers {
    std::vector<Result> results;
    /// Counts the parts that have succeeded.
    std::size_t succeeded = 0;
  };

  /// Parameters have no declared types, so each takes that of the column that it is used with.
  void enqueue(const Statement& statement, std::vector<Request::Part>& parts) {
    PGconn* const connection = connection_.get();
    const std::string* name =
        statement.worth_preparing ? prepared_.find(PreparedBy::protocol, statement.text) : nullptr;
    if (name == nullptr && prepared_.should_prepare(statement)) {
      name = &prepared_.add(PreparedBy::protocol, statement.text);
      // A pooler would let clients share equal texts, and the version check must be parsed afresh.
      const std::string text = statement.text + " /* " + *name + " */";
      require(PQsendPrepare(connection, name->c_str(), text.c_str(), 0, nullptr));
      parts.push_back({&statement, true});
    }
    const BoundParameters bound{statement.parameters};
    const int count = static_cast<int>(bound.values.size());
    require(name == nullptr
                ? PQsendQueryParams(connection, statement.text.c_str(), count, nullptr,
                                    bound.values.data(), bound.lengths.data(),
                                    bound.is_binary.data(), 0)
                : PQsendQueryPrepared(connection, name->c_str(), count, bound.values.data(),
                                      bound.lengths.data(), bound.is_binary.data(), 0));
    parts.push_back({&statement, false});
  }

  std::vector<Result> send(const Request& request, bool commits) {
    begin_exchange();
    commits_ = commits;
    require(PQsendQuery(connection_.get(), request.text.c_str()));
    Answers answers;
    for (Result result = next_result(); result.exists(); result = next_result())
      collect(std::move(result), request.parts, answers);
    return end_exchange(PreparedBy::sql, request.parts, std::move(answers));
  }

  void begin_exchange() {
    if (broken_)
      throw fault(StoreError::Cause::unreachable,
                  "the connection was left in the middle of an exchange");
    // In some other encodings, quoting would not be safe.
    if (setting("client_encoding") != "UTF8")
      throw fault(StoreError::Cause::other, "the client encoding is no longer UTF8");
    broken_ = true;
  }

  void collect(Result result, const std::vector<Request::Part>& parts, Answers& answers) const {
    if (result.ends_connection())
      throw fault(StoreError::Cause::unreachable, result.message(), commits_);
    const bool prepared = result.ok() && parts[answers.succeeded++].prepares;
    if (!prepared) answers.results.push_back(std::move(result));
  }

  std::vector<Result> end_exchange(PreparedBy way, const std::vector<Request::Part>& parts,
                                   Answers answers) {
    broken_ = commits_ = false;
    if (answers.succeeded < parts.size())
      note_failure(way, parts, answers.succeeded, answers.results.back());
    return std::move(answers.results);
  }

  /// Updates the prepared names after a failure. The part at `failed_at` is the one that failed.
  void note_failure(PreparedBy way, const std::vector<Request::Part>& parts, std::size_t failed_at,
                    const Result& failure) {
    for (std::size_t at = failed_at; at < parts.size(); ++at) {
      if (parts[at].prepares) prepared_.remove(way, parts[at].statement->text);
    }
    if (failure.lacks_prepared_statement()) {
      prepared_.disable();
    } else if (const Statement& failed = *parts[failed_at].statement;
               failed.checks_versions && !failure.is_unique_violation() &&
               !failure.reports_failed_precondition()) {
      // The statement may have been parsed again without getting as far as its check. A unique
      // violation and a broken limit come after the check, so the check has run then.
      prepared_.retire(failed.text);
    }
  }

  void require(int succeeded) const {
    if (succeeded != 1)
      throw fault(StoreError::Cause::unreachable, PQerrorMessage(connection_.get()), commits_);
  }

  Result next_result() {
    while (PQisBusy(connection_.get()) != 0) {
      const int unsent = PQflush(connection_.get());
      require(unsent < 0 ? 0 : 1);
      // Flushing can also read input, which may have completed the result.
      if (PQisBusy(connection_.get()) == 0) break;
      if (!wait_for_socket(connection_.get(), unsent > 0 ? POLLIN | POLLOUT : POLLIN, deadline_))
        throw fault(StoreError::Cause::busy, "no answer came within the timeout", commits_);
      require(PQconsumeInput(connection_.get()));
    }
    return Result{PQgetResult(connection_.get())};
  }

  Handle connection_;
  PreparedNames prepared_;
  Deadline deadline_ = no_deadline;
  bool broken_ = false;
  bool commits_ = false;
};

}  // namespace validates::store::detail::postgres
