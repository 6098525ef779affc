#include <validates/store/sqlite.hpp>

#include "support/processes.hpp"
#include "support/raw_sqlite.hpp"
#include "support/temp_dir.hpp"

#include <sys/resource.h>
#include <catch2/catch.hpp>

#include <chrono>
#include <csignal>
#include <fstream>
#include <functional>
#include <future>
#include <string>

namespace sqlite_faults_test {

using namespace std::chrono_literals;
using namespace validates::store;
using validates::SqliteStore;
using validates::StoreError;
using Cause = StoreError::Cause;

/// A closed database with one row.
struct File {
  File() {
    SqliteStore store{path};
    store.prepare(table);
    REQUIRE(!store.commit({{insertion(table, {1, "first"})}}));
  }

  void write_two(SqliteStore& store, std::size_t size = 1) const {
    std::ignore = store.commit(
        {{insertion(table, {2, "small"}), insertion(table, {3, std::string(size, 'x')})}});
  }

  /// Whether the call throws for this cause, names it and the file, and knows its outcome.
  bool faults(Cause cause, const std::string& words, const std::function<void()>& call) const {
    try {
      call();
    } catch (const StoreError& error) {
      const std::string start = "SQLite database '" + path.string() + "' " + words;
      if (error.cause() == cause && std::string{error.what()}.starts_with(start) &&
          !error.outcome_unknown()) {
        return true;
      }
      throw;
    }
    return false;
  }

  void overwrite(std::streamoff offset, const std::string& bytes) const {
    std::fstream{path, std::ios::in | std::ios::out | std::ios::binary}.seekp(offset) << bytes;
  }

  [[nodiscard]] std::string ids() const { return support::RawSqlite{path}("SELECT id FROM t"); }

  support::TempDir directory;
  std::filesystem::path path = directory.path() / "test.db";
  Table table{"t", {{"id"}, {"text", Type::text}}, {0}};
};

TEST_CASE_METHOD(File, "a locked SQLite database is busy, yet readable", "[store]") {
  support::RawSqlite other{path};
  other("BEGIN IMMEDIATE");
  SqliteStore store{path, {.timeout = GENERATE(0ms, 20ms)}};
  CHECK(faults(Cause::busy, "is busy", [&] { write_two(store); }));
  store.prepare(table);
  CHECK(store.scan(table, {.limit = 9}).size() == 1);
  other("COMMIT");
  write_two(store);
  CHECK(ids() == "1|2|3|");
}

TEST_CASE_METHOD(File, "SQLite reads pass a writer that waits", "[store][threads]") {
  SqliteStore store{path, {.timeout = 60s}};
  support::RawSqlite other{path};
  other("BEGIN IMMEDIATE");
  auto writer = std::async(std::launch::async, [&] { write_two(store); });
  CHECK(writer.wait_for(30ms) == std::future_status::timeout);
  CHECK(store.read(table, {1}).has_value());
  other("COMMIT");
  writer.get();
  CHECK(ids() == "1|2|3|");
}

TEST_CASE_METHOD(File, "a SQLite database that cannot grow is full", "[store][processes]") {
  // The smaller row fails at COMMIT; the larger overflows the cache and fails before it.
  const std::size_t size = GENERATE(500'000U, 5'000'000U);
  const support::Tally said = support::race_processes(1, [&](int, const support::Say& say) {
    const rlimit limit{200'000, 200'000};
    if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR || setrlimit(RLIMIT_FSIZE, &limit) != 0) return;
    SqliteStore store{path};
    if (faults(Cause::full, "is full", [&] { write_two(store, size); })) say("full");
    if (!store.commit({{insertion(table, {4, "still fits"})}})) say("recovered");
  });
  CHECK(said == support::Tally{{"full", 1}, {"recovered", 1}});
  CHECK(ids() == "1|4|");
}

TEST_CASE_METHOD(File, "a read-only SQLite database can only be read", "[store]") {
  // A write version from the future stops even root, as permissions do not.
  overwrite(18, "\x03");
  SqliteStore store{path};
  store.prepare(table);
  CHECK(faults(Cause::read_only, "is read-only", [&] { write_two(store); }));
  CHECK(faults(Cause::read_only, "is read-only", [&] { store.prepare({"new", {{"id"}}, {0}}); }));
  CHECK(store.scan(table, {.limit = 9}).size() == 1);
}

TEST_CASE_METHOD(File, "a damaged SQLite page is corrupt", "[store]") {
  const Table sound{"sound", {{"id"}}, {0}};
  SqliteStore{path}.prepare(sound);
  overwrite(std::stoi(support::RawSqlite{path}("PRAGMA page_size")), std::string(64, '\xFF'));
  SqliteStore store{path};
  CHECK(faults(Cause::corrupt, "is corrupt", [&] { std::ignore = store.read(table, {1}); }));
  CHECK(faults(Cause::corrupt, "is corrupt", [&] {
    std::ignore = store.commit({{insertion(sound, {1}), insertion(table, {2, "x"})}});
  }));
  CHECK(!store.read(sound, {1}));
}

TEST_CASE_METHOD(File, "a file that is no SQLite database is left alone", "[store]") {
  const auto open = [&] { const SqliteStore store{path}; };
  overwrite(0, "plain text");
  CHECK(faults(Cause::corrupt, "is corrupt: file is not a database", open));
  overwrite(0, "SQLite for");
  CHECK(ids() == "1|");
  path = directory.path() / "missing" / "test.db";
  CHECK(faults(Cause::unreachable, "cannot be opened", open));
}

TEST_CASE_METHOD(File, "a foreign key that fails at COMMIT undoes it all", "[store]") {
  support::RawSqlite{path}(
      "CREATE TABLE child (id INTEGER PRIMARY KEY REFERENCES t DEFERRABLE INITIALLY DEFERRED)");
  const Table child{"child", {{"id"}}, {0}};
  SqliteStore store{path};
  CHECK(store.commit({{insertion(table, {9, "x"}), insertion(child, {8})}}) ==
        validates::store::Failure{validates::store::at_commit,
                                  {{.kind = validates::store::Violation::Kind::constraint,
                                    .text = "FOREIGN KEY constraint failed"}}});
  write_two(store);
  CHECK(ids() == "1|2|3|");
}

TEST_CASE("eight processes prepare and fill one new SQLite file", "[store][processes]") {
  const Table table{"t", {{"id"}, {"seat"}}, {0}, {{.columns = {1}, .unique = true}}};
  for (int round = 0; round < 10; ++round) {
    const support::TempDir directory;
    const auto path = directory.path() / "new.db";
    const support::Tally said = support::race_processes(8, [&](int child, const support::Say& say) {
      SqliteStore store{path, {.synchronous = validates::SqliteOptions::Synchronous::normal}};
      store.prepare(table);
      for (int seat = 0; seat < 10; ++seat) {
        say(store.commit({{insertion(table, {child * 10 + seat, seat})}}) ? "refused" : "applied");
      }
    });
    CHECK(said == support::Tally{{"applied", 10}, {"refused", 70}});
    CHECK(support::RawSqlite{path}("SELECT count(*), count(DISTINCT seat) FROM t") == "10|10|");
  }
}

}  // namespace sqlite_faults_test
