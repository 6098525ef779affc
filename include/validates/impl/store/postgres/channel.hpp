#pragma once

#include <validates/impl/store/pool.hpp>
#include <validates/impl/store/postgres/bound_parameters.hpp>
#include <validates/impl/store/postgres/connect.hpp>
#include <validates/impl/store/postgres/prepared_names.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/postgres/statements.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/store_error.hpp>

#include <libpq-fe.h>
#include <poll.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

/// Sends several statements in one round trip, as a pipeline with bound parameters. Outside a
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

  /// Returns the server's version in the form 150004.
  [[nodiscard]] int server_version() const { return PQserverVersion(connection_.get()); }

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

  /// Forgets the retired statements without freeing them.
  void abandon_retired() { prepared_.abandon_retired(); }

  /// Returns true if the connection should be closed, so that a pooler frees its abandoned
  /// statements.
  [[nodiscard]] bool has_abandoned_too_many() const { return prepared_.has_abandoned_too_many(); }

  /// Returns whether libpq will hand a request of these statements, and of a few short ones, to the
  /// operating system in one write. A client then cannot stall in the middle of it. Statements are
  /// prepared beforehand if only their texts are in the way.
  [[nodiscard]] bool can_send_at_once(std::span<const Statement> statements) {
    std::size_t size = bound_size(statements);
    if (statements.size() > max_statements_at_once || size > max_bytes_at_once) return false;
    std::size_t preparable_size = 0;
    for (const Statement& statement : statements) {
      if (prepared_.find(statement.text) != nullptr) continue;
      (can_prepare_ahead(statement) ? preparable_size : size) += statement.text.size();
    }
    if (size > max_bytes_at_once) return false;
    return size + preparable_size <= max_bytes_at_once || prepare_ahead(statements);
  }

  /// Returns the results of the statements, up to and including the first failure. `commits` says
  /// that the statements end a transaction, so that without an answer its outcome is unknown.
  std::vector<Result> exchange(std::span<const Statement> statements, bool commits = false) {
    if (bound_size(statements) > max_request_bytes)
      throw fault(StoreError::Cause::other, "a row's text and bytes exceed 500 MiB together");
    const bool is_in_transaction = transaction() != PQTRANS_IDLE;
    Request request = begin_request();
    request.parts.reserve(2 * statements.size());
    for (const Statement& statement : statements) {
      const char* const name = parse(statement, request);
      // After a Sync the server counts as idle until the next message has arrived whole, so that
      // its timeout for idle transactions covers the sending of large values.
      if (is_in_transaction && bound_size({&statement, 1}) > max_bytes_at_once) sync(request);
      const BoundParameters bound{statement.parameters};
      require(PQsendQueryPrepared(connection_.get(), name, static_cast<int>(bound.values.size()),
                                  bound.values.data(), bound.lengths.data(), bound.is_binary.data(),
                                  0));
      request.parts.push_back({&statement, Request::Kind::run});
    }
    commits_ = commits;
    return finish(request);
  }

 private:
  /// libpq starts to send once it holds 8 KiB.
  static constexpr std::size_t max_bytes_at_once = 7 << 10U;
  /// A longer request seldom fits one packet, so a broken network could cut it in two.
  static constexpr std::size_t max_statements_at_once = 24;
  /// The server refuses a message of 1 GiB, and sends bytes back at twice their size.
  static constexpr std::size_t max_request_bytes = 500 << 20U;

  struct Request {
    enum class Kind : std::uint8_t { parse, prepare, run };
    /// Each result answers one part.
    struct Part {
      const Statement* statement;
      Kind kind;
    };
    std::vector<Part> parts;
    int syncs = 0;
  };

  /// A check of versions must be parsed in the transaction that first runs it. A failure to prepare
  /// would spoil an open transaction.
  [[nodiscard]] bool can_prepare_ahead(const Statement& statement) const {
    return prepared_.should_prepare(statement) && !statement.checks_versions &&
           transaction() == PQTRANS_IDLE;
  }

  bool prepare_ahead(std::span<const Statement> statements) {
    std::vector<const Statement*> preparable;
    for (const Statement& statement : statements) {
      if (can_prepare_ahead(statement)) preparable.push_back(&statement);
    }
    Request request = begin_request();
    for (const Statement* statement : preparable) parse(*statement, request);
    return finish(request).empty();
  }

  Request begin_request() {
    if (broken_)
      throw fault(StoreError::Cause::unreachable,
                  "the connection was left in the middle of an exchange");
    if (setting("client_encoding") != "UTF8")
      throw fault(StoreError::Cause::other, "the client encoding is no longer UTF8");
    broken_ = true;
    require(PQenterPipelineMode(connection_.get()));
    return {};
  }

  /// Has the server parse the statement unless it is prepared, and returns its name. Parameters
  /// have no declared types, so each takes that of the column that it is used with.
  const char* parse(const Statement& statement, Request& request) {
    if (!prepared_.should_prepare(statement)) {
      require(PQsendPrepare(connection_.get(), "", statement.text.c_str(), 0, nullptr));
      request.parts.push_back({&statement, Request::Kind::parse});
      return "";
    }
    if (const std::string* const known = prepared_.find(statement.text)) return known->c_str();
    const std::string& name = prepared_.add(statement.text);
    // A pooler would let clients share equal texts, and the version check must be parsed afresh.
    const std::string text = concatenate({statement.text, " /* ", name, " */"});
    require(PQsendPrepare(connection_.get(), name.c_str(), text.c_str(), 0, nullptr));
    request.parts.push_back({&statement, Request::Kind::prepare});
    return name.c_str();
  }

  void sync(Request& request) {
    require(PQpipelineSync(connection_.get()));
    ++request.syncs;
  }

  /// Ends the request, and returns the results of the statements that it has run.
  std::vector<Result> finish(Request& request) {
    sync(request);
    std::vector<Result> results;
    std::size_t succeeded = 0;
    bool has_failed = false;
    for (int nulls = 0; request.syncs > 0;) {
      Result result = next_result();
      if (result.status() == PGRES_PIPELINE_SYNC) --request.syncs;
      // One null follows each statement's result. A second means that libpq expects nothing more.
      nulls = result.exists() ? 0 : nulls + 1;
      require(nulls < 2 ? 1 : 0);
      if (!result.exists()) continue;
      if (result.ends_connection())
        throw fault(StoreError::Cause::unreachable, result.message(), commits_);
      if (has_failed || (!result.ok() && !result.failed())) continue;
      has_failed = result.failed();
      if (has_failed || request.parts[succeeded++].kind == Request::Kind::run)
        results.push_back(std::move(result));
    }
    require(PQexitPipelineMode(connection_.get()));
    broken_ = commits_ = false;
    if (succeeded < request.parts.size())
      note_failure(std::span{request.parts}.subspan(succeeded), results.back());
    return results;
  }

  /// Updates the prepared names after the first of these parts has failed.
  void note_failure(std::span<const Request::Part> parts, const Result& failure) {
    for (const auto& [statement, kind] : parts) {
      if (kind == Request::Kind::prepare) prepared_.remove(statement->text);
    }
    const Statement& failed = *parts.front().statement;
    if (failure.lacks_prepared_statement() && prepared_.should_prepare(failed)) {
      prepared_.disable();
    } else if (failed.checks_versions && !failure.is_unique_violation()) {
      // The statement may have been parsed again without getting as far as its check. A unique
      // violation comes after the check, so the check has run then.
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
