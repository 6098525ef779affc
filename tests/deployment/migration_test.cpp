#include "deployment/common.hpp"

#include <catch2/catch.hpp>

#include <future>
#include <memory>
#include <string>

namespace migration_test {

using Catch::Contains;
using deployment::Reading;
using deployment::ten_o_clock;
using support::Account;
using support::created;
using support::Order;
using support::RawPostgres;
using support::SharedSql;
using support::summary;

/// A service that has run for a while, in a New York session, on a table with narrow columns.
struct Running {
  support::Database db{"postgres"};
  std::string conninfo = fmt::format("{} options='-csearch_path={} -ctimezone=America/New_York'",
                                     db.conninfo(), db.name());
  RawPostgres sql{db.conninfo()};
  RawPostgres lent{conninfo};
  std::string mode = GENERATE("prepared", "unprepared", "borrowed");
  std::unique_ptr<validates::Store> store =
      mode == "borrowed"
          ? std::make_unique<validates::PostgresStore>(lent.get())
          : std::make_unique<validates::PostgresStore>(
                conninfo, validates::PostgresOptions{.prepare_statements = mode == "prepared"});
  validates::Repository<Reading> readings{*store, "readings"};

  explicit Running(const std::string& columns) {
    sql("SET timezone = 'UTC'; CREATE TABLE readings (label text NOT NULL, " + columns +
        ", PRIMARY KEY (id), UNIQUE (at)); CREATE UNIQUE INDEX ON readings (lower(label))");
    readings.create_table();
    for (int id = 1; id <= 7; ++id) {  // more than it takes the server to settle on a plan
      REQUIRE(readings.insert({id, std::to_string(id)}, {.key = std::to_string(id)}).applied());
      REQUIRE(readings.find(id));
      REQUIRE_FALSE(readings.find_by<&Reading::at>(ten_o_clock));
    }
  }
};

TEST_CASE("widened columns take their new values, with or without verify_table") {
  Running service{"id integer, amount real NOT NULL, count integer NOT NULL, at timestamp"};
  const bool verifies = GENERATE(true, false);
  CAPTURE(service.mode, verifies);
  service.sql(
      "ALTER TABLE readings ALTER id TYPE bigint, ALTER amount TYPE float8, ALTER count TYPE "
      "bigint, ALTER at TYPE timestamptz");
  if (verifies) CHECK(service.readings.verify_table().empty());

  const Reading wide{3'000'000'000, "wide", 1234567.89, 3'000'000'000, ten_o_clock};
  CHECK(summary(service.readings.insert(wide, {.key = "wide"})) == "applied");
  CHECK(service.sql("SELECT amount, count, at FROM readings WHERE label = 'wide'") ==
        "1234567.89|3000000000|2025-03-04 10:00:00+00|");
  CHECK(service.readings.find(wide.id) == wide);
  CHECK(service.readings.find_by<&Reading::at>(ten_o_clock) == wide);
}

TEST_CASE("a read after a migration finds the row and changes no value") {
  Running service{"id integer, amount real NOT NULL, count numeric(9) NOT NULL, at timestamp"};
  CAPTURE(service.mode);
  SECTION("by a wider key") {
    service.sql(
        "ALTER TABLE readings ALTER id TYPE bigint; UPDATE readings SET id = 3e9 WHERE id = 1");
    CHECK(service.readings.find(3'000'000'000));
  }
  SECTION("by a time that gained a zone") {
    service.sql(
        "ALTER TABLE readings ALTER at TYPE timestamptz;"
        "UPDATE readings SET at = '2025-03-04 10:00Z' WHERE id = 1");
    CHECK(service.readings.find_by<&Reading::at>(ten_o_clock));
  }
  SECTION("of a whole number that gained a fraction") {
    service.sql(
        "ALTER TABLE readings ALTER count TYPE numeric(9, 1); UPDATE readings SET count = 1.5");
    CHECK_THROWS_WITH(service.readings.find(1), Contains("'count' is numeric(9,1)"));
  }
}

constexpr const char* wide_columns =
    "id bigint, amount float8 NOT NULL, count bigint NOT NULL, at timestamptz";

TEST_CASE("a narrowed column rounds nothing, even before verify_table") {
  Running service{wide_columns};
  const auto [change, refusal] = GENERATE(
      table<std::string, std::string>({{"amount TYPE real", "invalid amount:unstorable"},
                                       {"amount TYPE numeric(9, 1)", "invalid amount:unstorable"},
                                       {"at TYPE timestamptz(0)", "invalid at:unstorable"},
                                       {"label TYPE varchar(2)", "invalid label:unstorable"}}));
  CAPTURE(service.mode, change);
  service.sql("ALTER TABLE readings ALTER " + change);
  const Reading fine{8, "ab ", 1234567.89, 1, ten_o_clock + std::chrono::milliseconds{600}};
  CHECK(summary(service.readings.insert(fine, {.key = "fine"})) == refusal);
}

TEST_CASE("a write or a read that waits behind a migration sees it") {
  Running service{wide_columns};
  const bool writes = GENERATE(true, false);
  CAPTURE(service.mode, writes);
  service.sql("BEGIN; ALTER TABLE readings ALTER amount TYPE real");
  auto waiting = std::async(std::launch::async, [&]() -> std::string {
    if (writes) return summary(service.readings.insert({8, "8", 1234567.89}, {.key = "8"}));
    return service.readings.find(1) ? "found" : "missed";
  });
  deployment::wait_until_blocking(service.sql);
  service.sql("COMMIT");
  CHECK(waiting.get() == (writes ? "invalid amount:unstorable" : "found"));
}

TEST_CASE("a read that waits behind a migration rounds nothing") {
  Running service{"id integer, amount real NOT NULL, count numeric(9) NOT NULL, at timestamp"};
  CAPTURE(service.mode);
  service.sql(
      "BEGIN; ALTER TABLE readings ALTER count TYPE numeric(9, 1); UPDATE readings SET count = "
      "1.5");
  auto waiting = std::async(std::launch::async, [&] { return service.readings.find(1); });
  deployment::wait_until_blocking(service.sql);
  service.sql("COMMIT");
  CHECK_THROWS_WITH(waiting.get(), Contains("'count' is numeric(9,1)"));
}

TEST_CASE("an index counts only by what it enforces now") {
  const std::string kind = GENERATE("sqlite", "postgres");
  const bool verifies = GENERATE(true, false);
  CAPTURE(kind, verifies);
  SharedSql sql{kind};
  const auto orders = created<Order>(sql.store(), "orders");
  REQUIRE(orders.insert(support::order("a")).applied());
  sql("ALTER TABLE orders RENAME number TO old; ALTER TABLE orders ADD number text NOT NULL "
      "DEFAULT 'a'");
  sql(kind == "postgres" ? "ALTER TABLE orders ALTER old SET DEFAULT random()" : "SELECT 1");
  if (verifies) CHECK_THAT(orders.verify_table().back().problem, Contains("no unique index"));
  CHECK_THROWS_WITH(orders.insert({"b", 1, "a"}), Contains("no unique index"));

  sql(orders.verify_table().back().fix_sql);  // whose usual name the old index still has
  for (const auto& left : orders.verify_table()) CHECK_THAT(left.problem, Contains("'old'"));
}

TEST_CASE("an index that is dropped under a running service admits no duplicate") {
  SharedSql sql{GENERATE("sqlite", "postgres")};
  sql("CREATE TABLE orders (id text PRIMARY KEY, org bigint NOT NULL, number text NOT NULL, state "
      "bigint NOT NULL, total bigint NOT NULL, version bigint NOT NULL);"
      "CREATE UNIQUE INDEX by_number ON orders (number, org)");
  const auto orders = created<Order>(sql.store(), "orders");
  for (const char* id : {"a", "b"})
    REQUIRE(orders.insert(support::order(id), {.key = id}).applied());
  sql("DROP INDEX by_number");
  CHECK_THROWS_WITH(orders.insert({"c", 1, "a"}, {.key = "c"}), Contains("no unique index"));
  CHECK(sql("SELECT count(*) FROM orders") == "2|");
}

TEST_CASE("every form of a PostgreSQL commit notices a migration") {
  const std::string form = GENERATE("single", "batch", "foreign key", "generated");
  CAPTURE(form);
  SharedSql sql{"postgres"};
  sql("CREATE TABLE readings (id bigserial PRIMARY KEY, label text NOT NULL, amount float8 NOT "
      "NULL, count bigint NOT NULL, at timestamptz UNIQUE);"
      "CREATE UNIQUE INDEX by_label ON readings (lower(label))");
  if (form == "foreign key") sql("CREATE TABLE notes (reading bigint REFERENCES readings)");
  const auto readings = created<Reading>(
      sql.store(), "readings",
      {.columns = {validates::column<&Reading::id>({.generated = form == "generated"})}});
  const auto insert = [&](std::int64_t id, const std::string& label) {
    if (form != "batch") return summary(readings.insert({id, label}, {.key = std::to_string(id)}));
    return summary(transact(sql.store(), [&](validates::Batch& batch) {
      batch.insert(readings, {id, label});
      batch.insert(readings, {-id, std::to_string(-id)});
    }));
  };
  for (int id = 1; id <= 4; ++id) REQUIRE(insert(id, std::to_string(id)) == "applied");
  sql("DROP INDEX by_label");
  CHECK_THROWS_WITH(insert(5, "1"), Contains("no unique index"));
  CHECK(sql("SELECT count(*) FROM readings WHERE label = '1'") == "1|");
}

TEST_CASE("an index whose creation was rolled back is not trusted") {
  SharedSql sql{GENERATE("sqlite", "postgres")};
  sql("CREATE TABLE accounts (id bigint NOT NULL, balance bigint NOT NULL)");
  const auto store = sql.borrowing();
  const validates::Repository<Account> accounts{*store, "accounts"};
  sql("BEGIN; CREATE UNIQUE INDEX by_id ON accounts (id)");
  REQUIRE(accounts.insert({1, 0}).applied());
  sql("ROLLBACK; CREATE TABLE unrelated (id bigint)");
  CHECK_THROWS_WITH(accounts.insert({1, 0}), Contains("nor a unique index"));
}

TEST_CASE("an index that is being dropped concurrently is not trusted") {
  SharedSql sql{"postgres"};
  sql("CREATE TABLE accounts (id bigint NOT NULL, balance bigint NOT NULL); CREATE UNIQUE INDEX "
      "by_id ON accounts (id)");
  const auto accounts = created<Account>(sql.store(), "accounts");
  REQUIRE(accounts.insert({1, 0}).applied());
  const RawPostgres reader{sql.conninfo()};
  reader("BEGIN; SELECT FROM accounts");
  auto dropping = std::async(std::launch::async, [&] { sql("DROP INDEX CONCURRENTLY by_id"); });
  deployment::wait_until_blocking(reader);
  CHECK_THROWS_WITH(accounts.insert({2, 0}), Contains("nor a unique index"));
  reader("COMMIT");
  dropping.get();
}

TEST_CASE("a new table that comes earlier in the search path takes over at once") {
  support::Database later{"postgres"};
  const support::Database earlier{"postgres"};
  created<Account>(later.store(), "accounts");
  validates::PostgresStore store{earlier.conninfo() + "," + later.name()};
  const validates::Repository<Account> accounts{store, "accounts"};
  for (const int id : {1, 2}) REQUIRE(accounts.insert({id, 0}).applied());
  const RawPostgres sql{earlier.conninfo()};
  sql(accounts.ddl());
  REQUIRE(accounts.insert({3, 0}).applied());
  CHECK(sql("SELECT id FROM accounts") == "3|");
}

TEST_CASE("a migration that a caller's snapshot hides rounds nothing") {
  SharedSql sql{"postgres"};
  const auto store = sql.borrowing();
  const auto readings = created<Reading>(*store, "readings");
  sql("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  RawPostgres{sql.conninfo()}("ALTER TABLE readings ALTER amount TYPE real");
  CHECK_THROWS_WITH(readings.insert({1, "a", 1234567.89}), Contains("REPEATABLE READ"));
}

TEST_CASE("a table can be created where a renamed one has left its index names") {
  SharedSql sql{GENERATE("sqlite", "postgres")};
  const auto orders = created<Order>(sql.store(), "orders");
  for (const std::string archive : {"first", "second"}) {
    sql("ALTER TABLE orders RENAME TO " + archive);
    orders.create_table();
    CHECK(summary(orders.insert(support::order("a"))) == "applied");
    CHECK(summary(orders.insert({"b", 1, "a"})) == "conflict number:taken");
  }
}

TEST_CASE("a table that others inherit from is not written to") {
  SharedSql sql{"postgres"};
  const auto accounts = created<Account>(sql.store(), "accounts");
  REQUIRE(accounts.insert({1, 0}).applied());
  sql("CREATE TABLE child () INHERITS (accounts); INSERT INTO child VALUES (2, 0)");
  CHECK_THROWS_WITH(accounts.insert({2, 0}), Contains("inherit"));
  CHECK_THAT(accounts.verify_table().at(0).problem, Contains("inherit"));
  CHECK(accounts.find(2));
}

TEST_CASE("an UPDATE OF trigger that comes later does not fire for an unchanged column") {
  SharedSql sql{"postgres"};
  const auto orders = created<Order>(sql.store(), "orders");
  Order order = orders.insert(support::order("a")).record();
  for (int round = 0; round < 2; ++round) order = orders.update(order).record();
  sql("CREATE TABLE fired (n integer); CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS "
      "'BEGIN INSERT INTO fired VALUES (1); RETURN NULL; END';"
      "CREATE TRIGGER note AFTER UPDATE OF number ON orders EXECUTE FUNCTION note()");
  order.total = 20;
  CHECK(orders.update(order).applied());
  CHECK(sql("SELECT count(*) FROM fired") == "0|");
}

TEST_CASE("no suggested fix changes a column that exists") {
  SharedSql sql{"postgres"};
  const std::string type = GENERATE("jsonb", "text[]", "integer");
  sql("CREATE TABLE orders (id text PRIMARY KEY, org bigint, number " + type +
      " NOT NULL UNIQUE, state bigint NOT NULL, total float8 NOT NULL, version bigint NOT NULL, "
      "theirs text NOT NULL);" +
      library_ddl(sql.store()));
  const auto mismatches = validates::Repository<Order>{sql.store(), "orders"}.verify_table();
  CHECK(mismatches.size() == 4);
  for (const auto& [problem, fix_sql] : mismatches) {
    CAPTURE(problem);
    CHECK(fix_sql == "");
  }
}

}  // namespace migration_test
