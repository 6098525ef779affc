#pragma once

#include <validates/store/check_table.hpp>
#include <validates/store/pool.hpp>
#include <validates/store/sql/ddl.hpp>
#include <validates/store/sql/rows.hpp>
#include <validates/store/sqlite/connection.hpp>
#include <validates/store/sqlite/existing_table.hpp>
#include <validates/store/sqlite/fault.hpp>
#include <validates/store/store.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace validates {

struct SqliteOptions {
  enum class Synchronous : std::uint8_t {
    full,    ///< a commit survives a power cut
    normal,  ///< faster; a commit survives a crash of the process, but a power cut may undo it
  };

  /// How long one call waits for other threads and processes. Zero means no waiting.
  std::chrono::milliseconds timeout = std::chrono::seconds{10};
  Synchronous synchronous = Synchronous::full;
};

/// A store in a SQLite file, which the processes of one machine can share. Each opens its own
/// store: one must not be carried across a `fork`.
class SqliteStore final : public Store {
 public:
  /// Opens or creates the file. `":memory:"` is a database private to this store.
  explicit SqliteStore(const std::filesystem::path& path, const SqliteOptions& options = {})
      : file_{file_name(path)},
        timeout_{store::detail::checked_timeout(options.timeout)},
        writer_{1, opener(options)},
        readers_{max_readers, opener(options)} {
    borrow(writer_);
  }

  void prepare(const store::Table& table) override {
    using namespace store::detail::sqlite;
    detail::check_table(table);
    if (!table_exists(*reader(), table)) {
      WriteLock lock{borrow(writer_)};
      if (!table_exists(lock.session(), table)) {
        for (std::string& text : table_ddl(table, dialect))
          lock.session().execute({std::move(text)});
        lock.commit();
        return;
      }
    }
    check_existing(*reader(), table);
  }

  [[nodiscard]] std::optional<store::Row> read(const store::Table& table,
                                               const store::Row& key) override {
    return read_row(*reader(), table, key);
  }

  [[nodiscard]] std::vector<store::Row> scan(const store::Table& table,
                                             const store::Range& range) override {
    return scan_rows(*reader(), table, range);
  }

  [[nodiscard]] std::optional<store::Failure> commit(const store::Commit& commit) override {
    store::detail::sqlite::WriteLock lock{borrow(writer_)};
    auto failure = store::detail::SqlTransaction{lock.session()}.apply(commit);
    if (!failure) lock.commit();
    return failure;
  }

  [[nodiscard]] Timestamp now() override { return store::detail::system_time(); }

 private:
  using Connection = store::detail::sqlite::Connection;
  using Pool = store::detail::Pool<Connection>;

  static constexpr const char* in_memory = ":memory:";
  static constexpr std::size_t max_readers = 4;

  /// Absolute, so that it is never taken for a URI, and later connections find the same file.
  static std::string file_name(const std::filesystem::path& path) {
    const std::string name = path.string();
    if (name.empty() || name.find('\0') != std::string::npos) {
      throw std::invalid_argument{"a SQLite database's path is empty or contains a NUL character"};
    }
    return name == in_memory ? name : std::filesystem::absolute(path).string();
  }

  [[nodiscard]] Pool::Open opener(const SqliteOptions& options) const {
    const bool sync_each_commit = options.synchronous == SqliteOptions::Synchronous::full;
    return [file = file_, sync_each_commit](store::detail::Deadline deadline) {
      return std::make_unique<Connection>(file, sync_each_commit, deadline);
    };
  }

  Pool::Loan borrow(Pool& pool) {
    const auto deadline = std::chrono::steady_clock::now() + timeout_;
    std::optional<Pool::Loan> loan = pool.borrow(deadline);
    if (!loan) {
      throw store::detail::sqlite::fault(file_, StoreError::Cause::busy,
                                         "other threads kept its connections past the timeout");
    }
    (*loan)->wait_until(deadline);
    return std::move(*loan);
  }

  /// A database in memory exists for one connection alone.
  Pool::Loan reader() { return borrow(file_ == in_memory ? writer_ : readers_); }

  std::string file_;
  std::chrono::milliseconds timeout_;
  Pool writer_;
  Pool readers_;
};

}  // namespace validates
