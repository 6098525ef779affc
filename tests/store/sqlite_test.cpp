#include <validates/store/sqlite.hpp>

#include "support/raw_sqlite.hpp"
#include "support/temp_dir.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <string>

namespace sqlite_test {

using namespace validates::store;
using Catch::Contains;
using validates::SqliteStore;

struct Shared {
  support::TempDir directory;
  SqliteStore store{directory.path() / "test.db"};
  support::RawSqlite sql{directory.path() / "test.db"};
};

TEST_CASE_METHOD(Shared, "SQLite tables are ordinary, typed and indexed", "[store]") {
  const Table table{"t",
                    {{"id"},
                     {"flag", Type::boolean},
                     {"ratio", Type::real},
                     {"name", Type::text},
                     {"data", Type::bytes},
                     {"day", Type::date},
                     {"at", Type::timestamp, true}},
                    {0},
                    {{.columns = {3}, .unique = true, .ignore_case = true, .filters = {{1, 1}}}}};
  store.prepare(table);
  REQUIRE(!store.commit({{insertion(table, {1, 1, 2.0, "", validates::Bytes{}, 11'016, -1})}}));
  CHECK(sql("PRAGMA journal_mode") == "wal|");
  CHECK(sql("SELECT type, \"notnull\" FROM pragma_table_info('t')") ==
        "INTEGER|1|BOOLEAN|1|REAL|1|TEXT|1|BLOB|1|DATE|1|TIMESTAMP|0|");
  CHECK(sql("SELECT flag, ratio, quote(name), quote(data), date(day, '+1 day'), at FROM t") ==
        "1|2.0|''|X''|2000-03-01|1969-12-31 23:59:59.999999|");
  CHECK_THROWS_WITH(sql("INSERT INTO t SELECT 2, flag, ratio, name, data, day, at FROM t"),
                    Contains("UNIQUE"));
}

TEST_CASE_METHOD(Shared, "SQLite reads timestamps as others write them", "[store]") {
  const Table table{"t", {{"id"}, {"at", Type::timestamp}}, {0}};
  store.prepare(table);
  const auto read = [&](const std::string& text) {
    sql("REPLACE INTO t VALUES (1, '" + text + "')");
    return std::get<std::int64_t>(store.read(table, {1}).value()[1]);
  };
  for (const char* text : {"1970-01-01 00:01", "1970-01-01 00:01:00", "1970-01-01T00:01:00Z",
                           "1970-01-01T05:31:00+05:30", "1969-12-31 23:01:00.0-01",
                           "1970-01-01 01:01:00.000000999+0100"}) {
    CHECK(read(text) == 60'000'000);
  }
  CHECK(read("1970-01-01 00:00:00.25") == 250'000);
  for (const char* text : {"", "now", "1970-01-01", "1970-02-30 00:00:00", "1970-01-01 24:00:00",
                           "1970-01-01 00:00:00.", "1970-01-01 00:00:00 x", "0000-01-01 00:00"}) {
    CHECK_THROWS_WITH(read(text), Contains("table 't': column 'at' holds a value that"));
  }
}

TEST_CASE_METHOD(Shared, "a SQLite value of the wrong class is a schema error", "[store]") {
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v)");
  const std::pair<Type, std::string> cases[] = {
      {Type::integer, "'x'"},  {Type::integer, "1.5"},
      {Type::integer, "NULL"}, {Type::boolean, "2"},
      {Type::real, "'1.0'"},   {Type::text, "x'61'"},
      {Type::bytes, "'a'"},    {Type::date, "20000101"},
      {Type::text, "char(0)"}, {Type::text, "CAST(x'ff' AS TEXT)"}};
  for (const auto& [type, value] : cases) {
    sql("REPLACE INTO t VALUES (1, " + value + ")");
    CHECK_THROWS_WITH(store.read({"t", {{"id"}, {"v", type}}, {0}}, {1}),
                      Contains("table 't': column 'v' holds"));
  }
  CHECK_THROWS_WITH(store.read({"t", {{"id"}, {"gone", Type::text}}, {0}}, {1}),
                    Contains("column 'gone' does not exist"));
}

TEST_CASE_METHOD(Shared, "SQLite checks a table that it did not create", "[store]") {
  Table users{"users", {{"id"}, {"email", Type::text}}, {0}, {{.columns = {1}, .unique = true}}};
  sql("CREATE TABLE users (ID bigint PRIMARY KEY, Email varchar(80) NOT NULL, extra DEFAULT 7);"
      "CREATE INDEX plain ON users (email);"
      "CREATE UNIQUE INDEX partial ON users (email) WHERE extra = 0;"
      "CREATE UNIQUE INDEX wide ON users (email, extra)");
  CHECK_THROWS_WITH(store.prepare(users),
                    Contains("no unique index is behind the uniqueness of 'email'"));
  sql("CREATE UNIQUE INDEX whole ON users (email)");
  store.prepare(users);
  REQUIRE(!store.commit({{insertion(users, {1, "a"})}}));
  CHECK(sql("SELECT * FROM users") == "1|a|7|");

  users.indexes[0].ignore_case = true;
  try {
    store.prepare(users);
    FAIL("the index is missing");
  } catch (const validates::StoreError& error) {
    const std::string message = error.what();
    sql(message.substr(message.find("CREATE")));
  }
  store.prepare(users);

  users.columns.push_back({"note", Type::text, true});
  CHECK_THROWS_WITH(store.prepare(users), Contains("column 'note' does not exist"));
  users.name = "Users";
  CHECK_THROWS_WITH(store.prepare(users), Contains("cannot tell it from table 'users'"));
}

TEST_CASE("SQLite serves more statements than it caches", "[store]") {
  SqliteStore store{std::string{":memory:"}};
  for (int n = 0; n < 150; ++n) {
    const Table table{"t" + std::to_string(n % 100), {{"id"}}, {0}};
    store.prepare(table);
    REQUIRE(!store.commit({{insertion(table, {n})}}));
    REQUIRE(store.read(table, {n}) == Row{n});
  }
}

TEST_CASE("SQLite's path and timeout are checked", "[store]") {
  using std::chrono::milliseconds;
  CHECK_THROWS_AS(SqliteStore{""}, std::invalid_argument);
  CHECK_THROWS_AS(SqliteStore(std::string{"a\0b", 3}), std::invalid_argument);
  CHECK_THROWS_AS(SqliteStore(":memory:", {.timeout = milliseconds{-1}}), std::invalid_argument);
  CHECK_NOTHROW(SqliteStore(":memory:", {.timeout = milliseconds::max()}));
}

}  // namespace sqlite_test
