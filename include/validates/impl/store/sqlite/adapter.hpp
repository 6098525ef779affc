#pragma once

#include <validates/detail/store/deadline.hpp>
#include <validates/detail/store/process_local.hpp>
#include <validates/impl/store/listing_semantics.hpp>
#include <validates/impl/store/pool.hpp>
#include <validates/impl/store/sql/binding_cache.hpp>
#include <validates/impl/store/sql/column_forms.hpp>
#include <validates/impl/store/sql/ddl.hpp>
#include <validates/impl/store/sql/foreign_keys.hpp>
#include <validates/impl/store/sql/list_statement.hpp>
#include <validates/impl/store/sql/reads.hpp>
#include <validates/impl/store/sql/sql_step_executor.hpp>
#include <validates/impl/store/sql/table_binding.hpp>
#include <validates/impl/store/sql/table_walk.hpp>
#include <validates/impl/store/sql/verify.hpp>
#include <validates/impl/store/sqlite/checkpoint.hpp>
#include <validates/impl/store/sqlite/connection.hpp>
#include <validates/impl/store/sqlite/fault.hpp>
#include <validates/impl/store/sqlite/next_key.hpp>
#include <validates/impl/store/sqlite/table_creation.hpp>
#include <validates/impl/store/sqlite/version.hpp>
#include <validates/impl/store/step_executor.hpp>
#include <validates/impl/store/table_validation.hpp>
#include <validates/store/store.hpp>

#include <sqlite3.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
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
class Adapter final : public Store {
 public:
  Adapter(const std::filesystem::path& path, std::chrono::milliseconds timeout,
          bool sync_each_commit)
      : file_{file_name(path)},
        one_connection_{file_ == in_memory},
        timeout_{checked_timeout(timeout)},
        writer_{1, opener(sync_each_commit)},
        readers_{max_readers, opener(sync_each_commit)} {
    require_supported_version(sqlite3_libversion_number());
    borrow(writer_, no_deadline)->restore_locks_after_fork();
  }

  Adapter(sqlite3* connection, std::chrono::milliseconds timeout)
      : file_{"of the caller"},
        one_connection_{true},
        timeout_{timeout},
        writer_{1, [connection](auto) { return std::make_unique<Connection>(connection); }},
        readers_{0, {}} {
    require_supported_version(sqlite3_libversion_number());
    if (connection == nullptr) throw std::invalid_argument{"the SQLite connection is null"};
  }

  void prepare(const Table& table, References references) override {
    validates::detail::check_table(table);
    const auto awaits_parent = [&](const Reference* reference) {
      return has_placeholder(*reader(no_deadline), *reference);
    };
    const bool exists = reader(no_deadline)->inspect(table).has_value();
    if (!exists || ranges::any_of(references, awaits_parent)) {
      with_write_lock(no_deadline, [&](WriteLock& lock) {
        create_with_triggers(lock.session(), table, references);
        return lock.commit();
      });
    }
    const Pool::Loan session = reader(no_deadline);
    const auto binding = bindings_->refresh(*session, table);
    std::vector<Mismatch> mismatches = binding->mismatches;
    for (const Reference* const& reference : references) {
      if (!has_placeholder(*session, *reference))
        add_missing_foreign_keys(*binding, {&reference, 1}, mismatches);
    }
    throw_if_any(mismatches);
  }

  [[nodiscard]] std::vector<Mismatch> verify(const Table& table, References references) override {
    return verify_table(*reader(no_deadline), *bindings_, table, references);
  }

  [[nodiscard]] std::string ddl(const Table& table, References references) const override {
    return ddl_text(table, references, dialect);
  }

  [[nodiscard]] std::vector<std::optional<Row>> read_many(const Table& table,
                                                          std::span<const Row> keys,
                                                          Deadline deadline) override {
    const Pool::Loan session = reader_with_warm_cache(deadline);
    std::vector<std::optional<Row>> rows;
    rows.reserve(keys.size());
    for (const Row& key : keys) rows.push_back(read_row(*session, *bindings_, table, key));
    return rows;
  }

  [[nodiscard]] std::vector<Row> scan(const Table& table, const Range& range,
                                      Deadline deadline) override {
    return scan_rows(*reader(deadline), *bindings_, table, range);
  }

  [[nodiscard]] ListResult list(const ListQuery& query, const RowVisitor& visit,
                                Deadline deadline) override {
    return list_rows(*reader(deadline), *bindings_, query, visit);
  }

  [[nodiscard]] WalkPage walk(const Table& table, const Row& position, std::size_t limit,
                              Deadline deadline) override {
    return walk_table(*reader(deadline), *bindings_, table, position, limit);
  }

  [[nodiscard]] std::vector<Row> select(const Table& table, const std::string& sql,
                                        std::span<const SqlParameter> parameters,
                                        Deadline deadline) override {
    return select_rows(*reader(deadline), *bindings_, table, sql, parameters);
  }

  [[nodiscard]] bool meets(const GroupLimit& limit, Deadline deadline) override {
    return meets_limit(*reader(deadline), *bindings_, limit);
  }

  [[nodiscard]] std::optional<Failure> commit(const Commit& commit, Deadline deadline) override {
    return with_write_lock(deadline, [&](WriteLock& lock) {
      BindingCache& bindings = *bindings_;
      for (const auto& [query, version] : commit.guards) {
        if (list_rows(lock.session(), bindings, query, ignore_row).version != version)
          return std::optional{stale_listing()};
      }
      auto failure = SqlStepExecutor{lock.session(), bindings, commit}.apply();
      if (failure) return failure;
      return deferred_failure(lock.commit(), commit, lock.session(), bindings);
    });
  }

  [[nodiscard]] std::int64_t next_key(const Table& table, std::size_t skipped,
                                      Deadline deadline) override {
    return with_write_lock(deadline, [&](WriteLock& lock) {
      const std::int64_t key = sqlite::next_key(lock.session(), table, skipped);
      static_cast<void>(lock.commit());
      return key;
    });
  }

  [[nodiscard]] Timestamp now(Deadline /*deadline*/) override {
    writer_.throw_if_inherited();
    return system_time();
  }

  [[nodiscard]] StoreTraits traits() const override {
    return {.has_decimal_columns = true, .may_reuse_keys = true};
  }

  [[nodiscard]] TableTraits traits_of(const Table& table, Deadline deadline) override {
    if (!has_auto_increment_key(table)) return {};
    const auto binding = bindings_->for_reading(*reader_with_warm_cache(deadline), table);
    return {.reuses_keys = binding->stored().reuses_keys};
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

  Pool::Loan borrow(Pool& pool, Deadline deadline) {
    deadline = end_of_call(deadline, timeout_);
    std::optional<Pool::Loan> loan = pool.borrow(deadline);
    if (!loan) {
      throw fault(file_, StoreError::Cause::busy,
                  "other threads kept its connections past the timeout");
    }
    (*loan)->wait_until(deadline);
    return std::move(*loan);
  }

  /// Runs the work under the database's write lock, and then a checkpoint if one is due.
  ///
  /// A connection that was opened on a read-only file stays read-only, so it is closed after such
  /// an error and the next call opens another. The readers are closed too, because the connections
  /// of a process share one descriptor of the WAL index.
  template <class Work>
  std::invoke_result_t<const Work&, WriteLock&> with_write_lock(Deadline deadline,
                                                                const Work& work) {
    try {
      const Deadline end = end_of_call(deadline, timeout_);
      std::optional<WriteLock> lock{std::in_place, borrow(writer_, deadline)};
      auto result = work(*lock);
      const WalGrowth growth = lock->take_wal_growth();
      lock.reset();
      if (needs_checkpoint(growth)) try_checkpoint(growth, end);
      return result;
    } catch (const StoreError& error) {
      if (error.cause() == StoreError::Cause::read_only && !one_connection_) {
        readers_.discard_idle();
        writer_.discard_idle();
      }
      throw;
    }
  }

  /// The write has been committed, so a failure must not reach the caller. A later write tries
  /// again.
  void try_checkpoint(WalGrowth growth, Deadline deadline) noexcept {
    try {
      const Deadline start_by =
          std::min<Deadline>(deadline, std::chrono::steady_clock::now() + time_to_start_checkpoint);
      const std::optional<Pool::Loan> copier = readers_.borrow(start_by);
      if (!copier) return;
      std::optional<Pool::Loan> writer = writer_.borrow(start_by);
      if (!writer) return;
      (*copier)->wait_until(start_by);
      (*writer)->wait_until(start_by);
      checkpoint(std::move(*writer), **copier, growth, deadline);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  Pool::Loan reader(Deadline deadline) {
    return borrow(one_connection_ ? writer_ : readers_, deadline);
  }

  /// Borrows a connection for a read. It prefers the writer if that is idle, since every commit
  /// empties the other connections' caches.
  Pool::Loan reader_with_warm_cache(Deadline deadline) {
    std::optional<Pool::Loan> writer = writer_.borrow_idle();
    if (!writer) return reader(deadline);
    (*writer)->wait_until(end_of_call(deadline, timeout_));
    return std::move(*writer);
  }

  std::string file_;
  /// True if the connection is borrowed, or is the only one to a database in memory.
  bool one_connection_;
  std::chrono::milliseconds timeout_;
  Pool writer_;
  Pool readers_;
  ProcessLocal<BindingCache> bindings_;
};

}  // namespace validates::store::detail::sqlite
