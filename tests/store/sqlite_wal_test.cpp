#include <validates/store/sqlite.hpp>

#include "support/raw_sqlite.hpp"
#include "support/temp_dir.hpp"

#include <catch2/catch.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <future>
#include <string_view>
#include <thread>

namespace sqlite_wal_test {

using namespace validates::store;
using validates::SqliteOptions;

constexpr std::uintmax_t megabyte = 1U << 20U;

struct Writer {
  Writer() {
    store.prepare(table);
    REQUIRE(!store.commit({{insertion(table, {1, validates::Bytes{}})}}));
  }

  /// Each commit adds a tenth of a megabyte to the WAL, and nothing to the database.
  void write_megabytes(int count) {
    for (int at = 0; at < count * 10; ++at) {
      const validates::Bytes data(megabyte / 10, static_cast<std::byte>(++commits));
      REQUIRE(!store.commit({{{Action::update, &table, {1}, {}, {{1, data}}}}}));
    }
  }

  [[nodiscard]] std::uintmax_t wal_size() const {
    return std::filesystem::file_size(directory.path() / "test.db-wal");
  }

  support::TempDir directory;
  std::filesystem::path file = directory.path() / "test.db";
  validates::SqliteStore store{file, {.synchronous = SqliteOptions::Synchronous::normal}};
  Table table{"t", {{"id"}, {"data", Type::bytes}}, {0}};
  int commits = 0;
};

/// Reads through two connections in turn, so that at every moment one of them has a snapshot.
class OverlappingReads {
 public:
  explicit OverlappingReads(const std::filesystem::path& file) : first_{file}, second_{file} {
    for (support::RawSqlite* reader : {&first_, &second_})
      (*reader)("PRAGMA busy_timeout = 10000; BEGIN; SELECT id FROM t");
    thread_ = std::thread{[this] {
      for (std::size_t turn = 0; !stop_; ++turn) {
        (turn % 2 == 0 ? first_ : second_)("COMMIT; BEGIN; SELECT id FROM t");
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
      }
    }};
  }
  OverlappingReads(const OverlappingReads&) = delete;
  OverlappingReads& operator=(const OverlappingReads&) = delete;
  ~OverlappingReads() {
    stop_ = true;
    thread_.join();
  }

 private:
  support::RawSqlite first_;
  support::RawSqlite second_;
  std::atomic<bool> stop_ = false;
  std::thread thread_;
};

TEST_CASE_METHOD(Writer, "the WAL starts again although reads always overlap", "[long]") {
  const OverlappingReads reads{file};
  write_megabytes(200);
  CHECK(wal_size() < 150 * megabyte);
}

TEST_CASE_METHOD(Writer, "the WAL shrinks once a long read has ended") {
  support::RawSqlite reader{file};
  reader("BEGIN; SELECT id FROM t");
  write_megabytes(24);
  REQUIRE(wal_size() > 24 * megabyte);
  reader("COMMIT");
  write_megabytes(8);
  CHECK(wal_size() <= 16 * megabyte);
}

TEST_CASE_METHOD(Writer, "the WAL starts again although another program fills it") {
  support::RawSqlite other{file};
  other(
      "PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF; CREATE TABLE filler (data);"
      "INSERT INTO filler VALUES (0)");
  for (int id = 2; id < 60; ++id) {
    other("UPDATE filler SET data = randomblob(400000)");
    REQUIRE(!store.commit({{insertion(table, {id, validates::Bytes{}})}}));
  }
  CHECK(wal_size() < 6 * megabyte);
}

/// While it lives, it watches new connections. Once it is armed, its rival takes the write lock
/// just before their second transaction.
class LockThief {
 public:
  LockThief() { sqlite3_auto_extension(reinterpret_cast<void (*)()>(watch)); }
  LockThief(const LockThief&) = delete;
  LockThief& operator=(const LockThief&) = delete;
  ~LockThief() { sqlite3_cancel_auto_extension(reinterpret_cast<void (*)()>(watch)); }

  static void arm(support::RawSqlite& connection) {
    rival = &connection;
    begins_left = 2;
  }

 private:
  static int watch(sqlite3* connection, char** /*error*/, const sqlite3_api_routines* /*api*/) {
    return sqlite3_trace_v2(connection, SQLITE_TRACE_STMT, note_statement, nullptr);
  }

  static int note_statement(unsigned /*event*/, void* /*context*/, void* /*statement*/, void* sql) {
    const std::string_view text = static_cast<const char*>(sql);
    if (text == "BEGIN IMMEDIATE" && --begins_left == 0) (*rival)("BEGIN IMMEDIATE");
    return 0;
  }

  static inline support::RawSqlite* rival = nullptr;
  static inline int begins_left = 0;
};

TEST_CASE_METHOD(Writer, "an applied write does not wait out its timeout for a checkpoint") {
  support::RawSqlite rival{file};
  const LockThief thief;
  validates::SqliteStore patient{file, {.timeout = std::chrono::hours{1}}};
  LockThief::arm(rival);
  auto write = std::async(std::launch::async, [&] {
    return patient.commit({{insertion(table, {2, validates::Bytes(5 * megabyte)})}});
  });
  // Only a hang lasts this long. The rollback throws unless the rival has taken the lock.
  CHECK(write.wait_for(std::chrono::seconds{20}) == std::future_status::ready);
  rival("ROLLBACK");
  CHECK(!write.get());
}

/// While it lives, it is the default VFS, and counts the checkpoints of this thread's connections.
class CheckpointSpy {
 public:
  CheckpointSpy() {
    real = sqlite3_vfs_find(nullptr);
    spy = *real;
    spy.zName = "checkpoint spy";
    spy.xOpen = open;
    sqlite3_vfs_register(&spy, 1);
  }
  CheckpointSpy(const CheckpointSpy&) = delete;
  CheckpointSpy& operator=(const CheckpointSpy&) = delete;
  ~CheckpointSpy() {
    sqlite3_vfs_unregister(&spy);
    sqlite3_vfs_register(real, 1);
  }

  static inline int with_write_lock = 0;
  static inline int without_write_lock = 0;

 private:
  static int open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* out) {
    const int code = real->xOpen(real, name, file, flags, out);
    if (code == SQLITE_OK && (flags & SQLITE_OPEN_MAIN_DB) != 0) {
      methods = *file->pMethods;
      real_lock = methods.xShmLock;
      methods.xShmLock = lock;
      file->pMethods = &methods;
    }
    return code;
  }

  /// In SQLite's file format, lock 0 is the writer's and lock 1 is the checkpointer's.
  static int lock(sqlite3_file* file, int first, int count, int flags) {
    const int code = real_lock(file, first, count, flags);
    const bool has_locked = code == SQLITE_OK && (flags & SQLITE_SHM_LOCK) != 0;
    if (first == 0) is_write_locked = has_locked;
    if (first == 1 && count == 1 && has_locked)
      ++(is_write_locked ? with_write_lock : without_write_lock);
    return code;
  }

  static inline sqlite3_vfs spy{};
  static inline sqlite3_io_methods methods{};
  static inline int (*real_lock)(sqlite3_file*, int, int, int) = nullptr;
  static inline bool is_write_locked = false;
  static inline sqlite3_vfs* real = nullptr;
};

TEST_CASE("no checkpoint can run beside a write") {
  const CheckpointSpy spy;
  Writer writer;
  CheckpointSpy::with_write_lock = CheckpointSpy::without_write_lock = 0;
  writer.write_megabytes(20);
  CHECK(CheckpointSpy::with_write_lock >= 4);
  CHECK(CheckpointSpy::without_write_lock == 0);
  CHECK(writer.wal_size() < 5 * megabyte);
}

}  // namespace sqlite_wal_test
