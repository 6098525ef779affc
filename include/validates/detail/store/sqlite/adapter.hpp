#pragma once

#include <validates/detail/store/listing_semantics.hpp>
#include <validates/detail/store/pool.hpp>
#include <validates/detail/store/process_local.hpp>
#include <validates/detail/store/sql/binding_cache.hpp>
#include <validates/detail/store/sql/column_forms.hpp>
#include <validates/detail/store/sql/ddl.hpp>
#include <validates/detail/store/sql/foreign_keys.hpp>
#include <validates/detail/store/sql/list_statement.hpp>
#include <validates/detail/store/sql/reads.hpp>
#include <validates/detail/store/sql/sql_step_executor.hpp>
#include <validates/detail/store/sql/table_binding.hpp>
#include <validates/detail/store/sql/verify.hpp>
#include <validates/detail/store/sqlite/connection.hpp>
#include <validates/detail/store/sqlite/fault.hpp>
#include <validates/detail/store/sqlite/next_key.hpp>
#include <validates/detail/store/step_executor.hpp>
#include <validates/detail/store/table_validation.hpp>
#include <validates/detail/store/thread_deadlines.hpp>
#include <validates/store/cross_row.hpp>
#include <validates/store/store.hpp>

#include <sqlite3.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace validates::store::detail::sqlite {

/// Implements `SqliteStore`.
class Adapter final : public CrossRowStore {
 public:
  Adapter(const std::filesystem::path& path, std::chrono::milliseconds timeout,
          bool sync_each_commit)
      : file_{file_name(path)},
        one_connection_{file_ == in_memory},
        timeout_{checked_timeout(timeout)},
        writer_{1, opener(sync_each_commit)},
        readers_{max_readers, opener(sync_each_commit)} {
    borrow(writer_)->restore_locks_after_fork();
  }

  Adapter(sqlite3* connection, std::chrono::milliseconds timeout)
      : file_{"of the caller"},
        one_connection_{true},
        timeout_{timeout},
        writer_{1, [connection](auto) { return std::make_unique<Connection>(connection); }},
        readers_{0, {}} {
    if (connection == nullptr) throw std::invalid_argument{"the SQLite connection is null"};
  }

  void prepare(const Table& table, References references) override {
    validates::detail::check_table(table);
    if (!reader()->inspect(table)) {
      with_write_lock([&](WriteLock& lock) {
        create_if_missing(lock.session(), table, references);
        static_cast<void>(lock.commit());
      });
    }
    const Pool::Loan session = reader();
    const auto binding = bindings_->refresh(*session, table);
    std::vector<Mismatch> mismatches = binding->mismatches;
    add_missing_foreign_keys(*binding, references, mismatches);
    throw_if_any(mismatches);
  }

  [[nodiscard]] std::vector<Mismatch> verify(const Table& table, References references) override {
    return verify_with_references(*reader(), *bindings_, table, references);
  }

  [[nodiscard]] std::string ddl(const Table& table, References references) const override {
    return ddl_text(table, references, dialect);
  }

  [[nodiscard]] bool meets(const GroupLimit& limit) override {
    return meets_limit(*reader(), *bindings_, limit);
  }

  [[nodiscard]] ListResult list(const ListQuery& query, const RowVisitor& visit) override {
    return list_rows(*reader(), *bindings_, query, visit);
  }

  [[nodiscard]] bool record_forms(Table& table, std::span<const ColumnForm> forms) const override {
    record_forms_as_checks(table, forms);
    return true;
  }

  [[nodiscard]] std::int64_t next_key(const Table& table, std::size_t skipped) override {
    WriteLock lock{borrow(writer_)};
    const std::int64_t key = sqlite::next_key(lock.session(), table, skipped);
    static_cast<void>(lock.commit());
    return key;
  }

  [[nodiscard]] bool reuses_keys(const Table& table) override {
    return bindings_->for_reading(*reader_with_warm_cache(), table)->stored().reuses_keys;
  }

  [[nodiscard]] std::vector<Mismatch> verify(const Table& table) {
    return verify_table(*reader(), *bindings_, table);
  }

  [[nodiscard]] std::optional<Row> read(const Table& table, const Row& key) {
    return read_row(*reader_with_warm_cache(), *bindings_, table, key);
  }

  [[nodiscard]] std::vector<Row> scan(const Table& table, const Range& range) {
    return scan_rows(*reader(), *bindings_, table, range);
  }

  [[nodiscard]] std::optional<CrossRowFailure> commit(const Commit& commit,
                                                      const CrossRowRules& rules) override {
    return with_write_lock([&](WriteLock& lock) {
      BindingCache& bindings = *bindings_;
      for (const auto& [query, version] : rules.guards) {
        if (list_rows(lock.session(), bindings, query, ignore_row).version != version)
          return std::optional{stale_listing()};
      }
      auto failure = SqlStepExecutor{lock.session(), bindings, rules}.apply(commit);
      if (failure) return failure;
      return deferred_failure(lock.commit(), commit, lock.session(), bindings);
    });
  }

  [[nodiscard]] Deadline limit_calls(Deadline deadline) override {
    return deadlines_.exchange(deadline);
  }

  [[nodiscard]] Timestamp now() {
    writer_.throw_if_inherited();
    return system_time();
  }

 private:
  using Pool = detail::Pool<Connection>;

  static constexpr const char* in_memory = ":memory:";
  static constexpr std::size_t max_readers = 4;

  /// Makes the path absolute, so that SQLite never takes it for a URI and later connections find
  /// the same file.
  static std::string file_name(const std::filesystem::path& path) {
    const std::string name = path.string();
    if (name.empty() || name.find('\0') != std::string::npos) {
      throw std::invalid_argument{"a SQLite database's path is empty or contains a NUL character"};
    }
    return name == in_memory ? name : std::filesystem::absolute(path).string();
  }

  [[nodiscard]] Pool::Open opener(bool sync_each_commit) const {
    return [file = file_, sync_each_commit](Deadline deadline) {
      return std::make_unique<Connection>(file, sync_each_commit, deadline);
    };
  }

  Pool::Loan borrow(Pool& pool) {
    const Deadline deadline = deadlines_.for_call(timeout_);
    std::optional<Pool::Loan> loan = pool.borrow(deadline);
    if (!loan) {
      throw fault(file_, StoreError::Cause::busy,
                  "other threads kept its connections past the timeout");
    }
    (*loan)->wait_until(deadline);
    return std::move(*loan);
  }

  /// Runs the work under the database's write lock.
  ///
  /// A connection that was opened on a read-only file stays read-only, so it is closed after such
  /// an error and the next call opens another. The readers are closed too, because the connections
  /// of a process share one descriptor of the WAL index.
  template <class Work>
  std::invoke_result_t<const Work&, WriteLock&> with_write_lock(const Work& work) {
    try {
      WriteLock lock{borrow(writer_)};
      return work(lock);
    } catch (const StoreError& error) {
      if (error.cause() == StoreError::Cause::read_only && !one_connection_) {
        readers_.discard_idle();
        writer_.discard_idle();
      }
      throw;
    }
  }

  Pool::Loan reader() { return borrow(one_connection_ ? writer_ : readers_); }

  /// Borrows a connection for a read. It prefers the writer if that is idle, since every commit
  /// empties the other connections' caches.
  Pool::Loan reader_with_warm_cache() {
    std::optional<Pool::Loan> writer = writer_.borrow_idle();
    if (!writer) return reader();
    (*writer)->wait_until(deadlines_.for_call(timeout_));
    return std::move(*writer);
  }

  std::string file_;
  /// True if the connection is borrowed, or is the only one to a database in memory.
  bool one_connection_;
  std::chrono::milliseconds timeout_;
  ThreadDeadlines deadlines_;
  Pool writer_;
  Pool readers_;
  ProcessLocal<BindingCache> bindings_;
};

}  // namespace validates::store::detail::sqlite
