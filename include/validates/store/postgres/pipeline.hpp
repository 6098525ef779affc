#pragma once

#include <validates/store/pool.hpp>
#include <validates/store/postgres/connect.hpp>
#include <validates/store/postgres/result.hpp>
#include <validates/store/postgres/types.hpp>

#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

inline constexpr int binary = 1;

/// A statement's parameters as libpq takes them: bytes as they are, all else as text.
struct Arguments {
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;

  explicit Arguments(const std::vector<Parameter>& parameters) {
    spelled_.reserve(parameters.size());
    values.reserve(parameters.size());
    lengths.reserve(parameters.size());
    formats.reserve(parameters.size());
    for (const auto& [type, value] : parameters) {
      const auto* bytes = std::get_if<Bytes>(&value);
      lengths.push_back(static_cast<int>(byte_size(value)));
      formats.push_back(bytes == nullptr ? 0 : binary);
      if (bytes != nullptr) {
        values.push_back(bytes->empty() ? "" : reinterpret_cast<const char*>(bytes->data()));
      } else if (const auto* text = std::get_if<std::string>(&value)) {
        values.push_back(text->c_str());
      } else {
        values.push_back(is_null(value) ? nullptr
                                        : spelled_.emplace_back(value_text(type, value)).c_str());
      }
    }
  }

 private:
  std::vector<std::string> spelled_;
};

/// Sends several statements in one round trip. After one fails, the server skips the rest.
class Pipeline {
 public:
  Pipeline(Handle connection, bool prepares)
      : connection_{std::move(connection)}, prepares_{prepares} {}

  /// Until when the next answers may take.
  void wait_until(Deadline deadline) { deadline_ = deadline; }

  [[nodiscard]] PGTransactionStatusType transaction() const {
    return PQtransactionStatus(connection_.get());
  }

  /// No exchange was left unfinished, and the server has forgotten or outdated no prepared
  /// statement.
  [[nodiscard]] bool reusable() const { return !broken_ && !stale_; }

  /// An idle connection hears from the server only when it is being closed.
  [[nodiscard]] bool closed_while_idle() const {
    return wait_for_socket(connection_.get(), POLLIN, {});
  }

  /// The results up to the first failure, which is then the last. `commits` says that the
  /// statements end a transaction, so that without an answer its outcome is unknown.
  std::vector<Result> exchange(std::span<const Statement> statements, bool commits = false) {
    if (broken_)
      throw fault(StoreError::Cause::unreachable,
                  "the connection was left in the middle of an exchange");
    require(PQenterPipelineMode(connection_.get()));
    broken_ = true;
    commits_ = false;
    std::vector<const std::string*>
        preparing;  // for each result to come, the text that it prepares
    for (const Statement& statement : statements) send(statement, preparing);
    commits_ = commits;
    require(PQpipelineSync(connection_.get()));

    std::vector<Result> results;
    bool failed = false;
    for (const std::string* text : preparing) {
      Result result = next_result();
      if (result.ends_connection())
        throw fault(StoreError::Cause::unreachable, result.message(), commits_);
      if (text != nullptr && !result.ok()) prepared_.erase(*text);
      failed = failed || result.failed();
      if (result.failed() || (text == nullptr && !failed)) results.push_back(std::move(result));
    }
    Result end = next_result();
    if (end.failed() && !end.ends_connection()) {  // a transaction with no BEGIN failed to commit
      failed = true;
      results.push_back(std::exchange(end, next_result()));
    }
    require(end.status() == PGRES_PIPELINE_SYNC ? PQexitPipelineMode(connection_.get()) : 0);
    broken_ = commits_ = false;
    stale_ = stale_ || (failed && results.back().blames_prepared_statement());
    return results;
  }

 private:
  static constexpr std::size_t max_prepared = 512;

  void require(int succeeded) const {
    if (succeeded != 1)
      throw fault(StoreError::Cause::unreachable, PQerrorMessage(connection_.get()), commits_);
  }

  /// Parameters have no declared types, so each takes that of the column that it meets.
  void send(const Statement& statement, std::vector<const std::string*>& preparing) {
    const Arguments given{statement.parameters};
    const int count = static_cast<int>(given.values.size());
    auto known = prepared_.find(statement.text);
    if (known == prepared_.end() && prepares_ && prepared_.size() < max_prepared) {
      known = prepared_.emplace(statement.text, fmt::format("validates_{}", ++names_)).first;
      require(PQsendPrepare(connection_.get(), known->second.c_str(), statement.text.c_str(), 0,
                            nullptr));
      preparing.push_back(&statement.text);
    }
    require(known == prepared_.end()
                ? PQsendQueryParams(connection_.get(), statement.text.c_str(), count, nullptr,
                                    given.values.data(), given.lengths.data(), given.formats.data(),
                                    binary)
                : PQsendQueryPrepared(connection_.get(), known->second.c_str(), count,
                                      given.values.data(), given.lengths.data(),
                                      given.formats.data(), binary));
    preparing.push_back(nullptr);
  }

  Result next_result() {
    // One null stands between two statements' results.
    for (int nulls = 0; nulls < 2; ++nulls) {
      while (PQisBusy(connection_.get()) != 0) {
        const int unsent = PQflush(connection_.get());
        require(unsent < 0 ? 0 : 1);
        if (PQisBusy(connection_.get()) == 0) break;  // a flush can read too
        if (!wait_for_socket(connection_.get(), unsent > 0 ? POLLIN | POLLOUT : POLLIN,
                             deadline_)) {
          throw fault(StoreError::Cause::busy, "no answer came within the timeout", commits_);
        }
        require(PQconsumeInput(connection_.get()));
      }
      if (Result result{PQgetResult(connection_.get())}; result.exists()) return result;
    }
    throw fault(StoreError::Cause::unreachable, PQerrorMessage(connection_.get()), commits_);
  }

  Handle connection_;
  bool prepares_;
  Deadline deadline_ = Deadline::max();
  bool broken_ = false;
  bool stale_ = false;
  bool commits_ = false;
  std::size_t names_ = 0;
  std::unordered_map<std::string, std::string> prepared_;  // names by text
};

}  // namespace validates::store::detail::postgres
