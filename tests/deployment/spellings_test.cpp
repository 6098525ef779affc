#include <validates/detail/store/index_semantics.hpp>

#include "deployment/common.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <string>

namespace spellings_test {

using namespace std::chrono_literals;
using namespace validates::store;
using Catch::Contains;
using deployment::Reading;
using deployment::ten_o_clock;
using support::created;
using support::SharedSql;
using support::summary;

const std::int64_t ten = ten_o_clock.time_since_epoch().count();

TEST_CASE("SQLite finds a time however it is spelled, and takes no duplicate of it") {
  const std::string spelling = GENERATE(
      "2025-03-04 10:00:00", "2025-03-04 10:00", "2025-03-04T10:00:00Z", "2025-03-04 10:00:00.000",
      "2025-03-04T10:00:00.000000000+00:00", "2025-03-04T15:45:00+05:45", "2025-03-03 22:00:00-12",
      "2025-03-05 00:00+1400", "2025-03-04T10:00Z");
  CAPTURE(spelling);
  SharedSql sql{"sqlite"};
  const auto readings = created<Reading>(sql.store(), "readings");
  const Table ticks{"ticks", {{"device"}, {"at", Type::timestamp}, {"count"}}, {0, 1}};
  sql.store().prepare(ticks);
  sql(
      fmt::format("INSERT INTO readings VALUES (1, 'a', 0, 0, '{0}');"
                  "INSERT INTO ticks VALUES (1, '{0}', 0), (2, '2025-03-04 10:00:00.5', 0)",
                  spelling));

  CHECK(readings.find_by<&Reading::at>(ten_o_clock).value_or(Reading{}).id == 1);
  CHECK(summary(readings.insert({2, "b", 0, 0, ten_o_clock})) == "conflict at:taken");
  CHECK(summary(readings.insert({2, "b", 0, 0, ten_o_clock + 1us})) == "applied");
  CHECK(summary(readings.modify(2, [](Reading& r) { r.at = ten_o_clock; })) == "conflict at:taken");

  CHECK(sql.store().read(ticks, {1, ten}) == Row{1, ten, 0});
  CHECK(sql.store().read(ticks, {2, ten + 500'000}));
  CHECK_FALSE(sql.store().read(ticks, {2, ten}));
  CHECK(sql.store().commit({{insertion(ticks, {1, ten, 5})}}) ==
        Failure{0, {{Violation::Kind::row_exists}}});
  CHECK_FALSE(sql.store().commit({{{Action::update, &ticks, {1, ten}, {}, {{2, Value{7}}}}}}));
  CHECK(sql("SELECT at, count FROM ticks WHERE device = 1") == spelling + "|7|");
  CHECK_FALSE(sql.store().commit({{{Action::erase, &ticks, {1, ten}}}}));
  CHECK(sql("SELECT device FROM ticks") == "2|");
}

TEST_CASE("SQLite refuses a time that a value which it cannot read might be") {
  SharedSql sql{"sqlite"};
  const auto readings = created<Reading>(sql.store(), "readings");
  const auto holding = [&](const std::string& value) {
    sql("REPLACE INTO readings VALUES (1, 'a', 0, 0, " + value + ")");
    return value;
  };
  const auto insert = [&] { return readings.insert({2, "b", 0, 0, ten_o_clock}); };
  for (const char* value : {"1741082400", "2460738.916666667", "'2025-03-04 10:00:00 UTC'",
                            "'2025-03-04'", "'March 4, 2025'", "x'00'"}) {
    CAPTURE(holding(value));
    CHECK_THROWS_WITH(insert(),
                      Contains("column 'at' holds a value that is not of type timestamp"));
  }

  holding("'03/04/2025 10:00'");
  CHECK_THAT(readings.verify_table().at(0).problem, Contains("irregular spelling"));
  CHECK_THROWS_WITH(insert(), Contains("column 'at' holds"));
  holding("'2025-03-04 10:07:00+00:07'");
  CHECK(summary(insert()) == "conflict at:taken");
}

TEST_CASE("SQLite meets other forms of the wanted time in a text column, and no distant ones") {
  SharedSql sql{"sqlite"};
  const Table ticks{"ticks", {{"at", Type::timestamp}}, {0}};
  sql("CREATE TABLE ticks (at TEXT PRIMARY KEY); INSERT INTO ticks VALUES ('1999-01-01')");
  CHECK_FALSE(sql.store().commit({{insertion(ticks, {0})}}));
  sql("DELETE FROM ticks");
  REQUIRE(sql.store().verify(ticks).empty());
  for (const std::string value :
       {"1741082400", "1741082400000", "2460738.916666667", "'20250304T100000Z'",
        "'2025-03-04t10:00:00z'", "'2025/03/04 10:00'"}) {
    CAPTURE(value);
    sql("DELETE FROM ticks; INSERT INTO ticks VALUES (" + value + ")");
    CHECK_THROWS_WITH(sql.store().commit({{insertion(ticks, {ten})}}),
                      Contains("column 'at' holds"));
  }
}

TEST_CASE("SQLite's search for a time does not read the table, whatever the key's order") {
  const std::string key = GENERATE("at, device", "device, at");
  CAPTURE(key);
  const support::TempDir directory;
  support::RawSqlite sql{directory.path() / "ticks.db"};
  sql("CREATE TABLE ticks (device INT NOT NULL, at DATETIME NOT NULL, PRIMARY KEY (" + key +
      "));"
      "WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i < 49999) "
      "INSERT INTO ticks SELECT i % 10000, datetime('2025-03-04 10:00', (i / 10000) || ' hours') "
      "FROM n");
  validates::SqliteStore store{sql.get()};
  const Table ticks{"ticks", {{"device"}, {"at", Type::timestamp}}, {0, 1}};
  store.prepare(ticks);
  sql("CREATE TABLE unrelated (id); CREATE INDEX later ON ticks (device)");

  int thousands_of_steps = 0;
  sqlite3_progress_handler(
      sql.get(), 1000, [](void* count) { return ++*static_cast<int*>(count) < 0 ? 1 : 0; },
      &thousands_of_steps);
  CHECK(store.read(ticks, {9999, ten}));
  CHECK_FALSE(store.commit({{insertion(ticks, {10'000, ten})}}));
  CHECK(thousands_of_steps < 25);
  sqlite3_progress_handler(sql.get(), 0, nullptr, nullptr);
}

TEST_CASE("SQLite refuses a date that is stored with a time") {
  SharedSql sql{"sqlite"};
  const Table days{"days", {{"day", Type::date}}, {0}};
  sql.store().prepare(days);
  sql("INSERT INTO days VALUES ('1970-01-02 00:00:00')");
  CHECK_THROWS_WITH(sql.store().commit({{insertion(days, {1})}}), Contains("not of type date"));
  CHECK_FALSE(sql.store().commit({{insertion(days, {2})}}));
  CHECK(sql.store().read(days, {2}) == Row{2});
}

/// Replaces `lower()` as a build with ICU does, here for the one letter É.
void fold_like_icu(sqlite3* connection) {
  const auto lower = [](sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
    std::string text = reinterpret_cast<const char*>(sqlite3_value_text(arguments[0]));
    text = validates::store::detail::ascii_lower(text);
    if (const std::size_t at = text.find("É"); at != std::string::npos) text.replace(at, 2, "é");
    sqlite3_result_text(call, sqlite3_mprintf("%s", text.c_str()), -1, sqlite3_free);
  };
  sqlite3_create_function(connection, "lower", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                          lower, nullptr, nullptr);
}

struct TwoBuilds {
  support::TempDir directory;
  support::RawSqlite plain{directory.path() / "both.db"};
  support::RawSqlite icu{directory.path() / "both.db"};
  validates::SqliteStore plain_store{plain.get()};
  validates::SqliteStore icu_store{icu.get()};
  validates::Repository<Reading> by_plain{plain_store, "readings"};
  validates::Repository<Reading> by_icu{icu_store, "readings"};

  TwoBuilds() { fold_like_icu(icu.get()); }
};

TEST_CASE_METHOD(TwoBuilds, "the library's SQLite index means the same with and without ICU") {
  by_plain.create_table();
  CHECK(summary(by_plain.insert({1, "É@x"})) == "applied");
  CHECK(summary(by_icu.insert({2, "É@X"})) == "conflict label:taken");
  CHECK(summary(by_icu.insert({3, "é@x"})) == "conflict label:taken");
  CHECK(by_icu.find_by<&Reading::label>("É@X").value_or(Reading{}).id == 1);
  CHECK(plain("PRAGMA integrity_check") + icu("PRAGMA integrity_check") == "ok|ok|");
  CHECK(by_icu.verify_table().empty());
}

TEST_CASE_METHOD(TwoBuilds, "an older SQLite index on lower() opens, and its risk is reported") {
  // This is the index, with its name, that commit 0db65c9 creates.
  plain(R"(CREATE TABLE readings (id INTEGER PRIMARY KEY, label TEXT NOT NULL, amount REAL NOT NULL,
                                  count INTEGER NOT NULL, at TIMESTAMP UNIQUE);
           CREATE UNIQUE INDEX "readings_key_7fca50032ef4fb58" ON "readings" (lower("label")))");
  by_plain.create_table();
  by_icu.create_table();
  CHECK(summary(by_plain.insert({1, "a"})) == "applied");
  CHECK(by_plain.verify_table().empty());
  CHECK_THAT(by_icu.verify_table().at(0).problem, Contains("at risk") && Contains("this build"));

  CHECK(summary(by_plain.insert({2, "É"})) == "applied");
  const Mismatch risk = by_plain.verify_table().at(0);
  CHECK_THAT(risk.problem, Contains("at risk") && Contains("ICU"));
  plain(risk.fix_sql);
  CHECK(by_icu.verify_table().empty());
  CHECK(summary(by_icu.insert({3, "É"})) == "conflict label:taken");
  CHECK(icu("PRAGMA integrity_check") == "ok|");
}

TEST_CASE("a Turkish collation hides no row, and the library's index ignores it") {
  SharedSql sql{"postgres"};
  const std::string type = GENERATE("text", "varchar(9)");
  sql("CREATE TABLE readings (id bigint PRIMARY KEY, label " + type +
      R"( COLLATE "tr-x-icu" NOT NULL,
       amount float8 NOT NULL, count bigint NOT NULL, at timestamptz UNIQUE);)" +
      library_ddl(sql.store()));
  const validates::Repository<Reading> readings{sql.store(), "readings"};
  if (GENERATE(true, false)) {
    sql("CREATE UNIQUE INDEX ON readings (lower(label))");
    readings.create_table();
    REQUIRE(readings.insert({2, "IZMIR"}).applied());
    CHECK(readings.find_by<&Reading::label>("IZMIR"));
    CHECK_THAT(readings.verify_table().at(0).problem, Contains("at risk") && Contains("tr-x-icu"));
  }
  sql(readings.verify_table().at(0).fix_sql);
  CHECK(readings.verify_table().empty());
  REQUIRE(readings.insert({1, "ISPIR"}).applied());
  CHECK(summary(readings.insert({3, "ispir"})) == "conflict label:taken");
  for (const char* label : {"ISPIR", "ispir"}) CHECK(readings.find_by<&Reading::label>(label));
}

TEST_CASE("a SQLite ANY column refuses the text that it would turn into a number") {
  SharedSql sql{"sqlite"};
  const std::string options = GENERATE("", "STRICT");
  sql("CREATE TABLE orders (id TEXT PRIMARY KEY, org INT NOT NULL, number ANY NOT NULL UNIQUE, "
      "state "
      "INT NOT NULL, total INT NOT NULL, version INT NOT NULL) " +
      options);
  const auto orders = created<support::Order>(sql.store(), "orders");
  for (const std::string text : {"007", " 1e3 ", "+.5", "-1.", "1e999"}) {
    CAPTURE(options, text);
    CHECK(summary(orders.insert(support::order(text))) ==
          (options.empty() ? "invalid number:unstorable" : "applied"));
    CHECK_NOTHROW(orders.find(text));
  }
  for (const std::string text : {"007a", "0x10", "inf", "1e", ".", "-", ""}) {
    CAPTURE(options, text);
    CHECK(summary(orders.insert(support::order(text))) == "applied");
    CHECK(orders.find(text).value().number == text);
  }
}

}  // namespace spellings_test
