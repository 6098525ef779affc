#include <validates/lock/lock.hpp>

#include "deployment/common.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <utility>

// PostgreSQL sessions with settings, grants and encodings that are not the defaults.
namespace sessions_test {

using namespace std::chrono_literals;
using Catch::Contains;
using deployment::Reading;
using support::Account;
using support::Add;
using support::created;
using support::Order;
using support::RawPostgres;
using support::SharedSql;
using support::summary;
using validates::Batch;
using validates::PostgresStore;
using Accounts = validates::Repository<Account>;

struct Snapshot {
  std::string level = GENERATE("REPEATABLE READ", "SERIALIZABLE");
  SharedSql sql{"postgres"};
  Accounts others = created<Account>(sql.store(), "accounts");
  std::unique_ptr<validates::Store> store = sql.borrowing();
  Accounts accounts{*store, "accounts"};

  Snapshot() {
    REQUIRE(others.insert({9, 0}).applied());
    sql("BEGIN ISOLATION LEVEL " + level + "; SELECT FROM accounts");
  }
};

TEST_CASE_METHOD(Snapshot, "a caller's snapshot cannot guard an absent row") {
  REQUIRE(others.insert({2, 0}).applied());
  const auto unless_two = [&](Batch& batch) {
    if (!batch.find(accounts, 2)) batch.insert(accounts, {1, 0});
  };
  CHECK_THROWS_WITH(transact(*store, unless_two), Contains(level));
  CHECK(summary(accounts.insert({3, 0}, {.key = "k"})) == "applied");
  CHECK(summary(accounts.modify(9, Add{1}, {.key = "m", .request = "same"})) == "applied");
  CHECK(summary(accounts.insert({9, 0}, {.key = "taken"})) == "conflict id:taken");
  sql("COMMIT");
  CHECK(sql("SELECT id FROM accounts ORDER BY id") == "2|3|9|");
}

TEST_CASE_METHOD(Snapshot, "a receipt that a caller's snapshot hides gives no refusal") {
  REQUIRE(others.insert({1, 0}, {.key = "insert"}).applied());
  REQUIRE(others.modify(1, Add{1}, {.key = "new row", .request = "same"}).applied());
  REQUIRE(others.modify(9, Add{1}, {.key = "old row", .request = "same"}).applied());
  CHECK_THROWS_WITH(accounts.insert({1, 0}, {.key = "insert"}), Contains(level));
  CHECK_THROWS_WITH(accounts.modify(1, Add{1}, {.key = "new row", .request = "same"}),
                    Contains(level));
  CHECK_THROWS_WITH(accounts.modify(9, Add{1}, {.key = "old row", .request = "same"}),
                    Contains(level));
  CHECK_THROWS_WITH(accounts.modify(9, Add{1}), Contains(level));
  sql("ROLLBACK");
  CHECK(summary(accounts.insert({1, 0}, {.key = "insert"})) == "replayed");
}

TEST_CASE("the store's clock is UTC in a timestamp column, whatever the session's zone") {
  const std::string zone = GENERATE("America/New_York", "Asia/Tokyo");
  const std::string type = GENERATE("timestamp(6)", "timestamp(0)");
  CAPTURE(zone, type);
  SharedSql sql{"postgres"};
  sql("SET timezone = '" + zone + "'");
  const auto store = sql.borrowing();
  validates::StoreLeases leases{*store};
  const auto accounts = created<Account>(*store, "accounts");
  sql("ALTER TABLE validates_leases ALTER expires_at TYPE " + type +
      "; ALTER TABLE validates_receipts ALTER created_at TYPE " + type);
  if (GENERATE(true, false)) sql("BEGIN");

  const validates::Timestamp asked_at = store->now();
  REQUIRE(leases.acquire({"lock", "first", 1, 10min}));
  CHECK_FALSE(leases.acquire({"lock", "second", 1, 10min}));
  const auto expires_in =
      std::chrono::microseconds{
          std::stoll(sql("SELECT extract(epoch FROM expires_at) * 1e6 FROM validates_leases"))} -
      asked_at.time_since_epoch();
  CHECK((expires_in >= 10min && expires_in < 15min));

  REQUIRE(accounts.insert({1, 0}, {.key = "k"}).applied());
  CHECK(accounts.prune(1h) == 0);
}

TEST_CASE("a generated timestamp is UTC, and the session keeps its zone") {
  SharedSql sql{"postgres"};
  sql("CREATE TABLE readings (id bigint PRIMARY KEY, label text NOT NULL, amount float8 NOT NULL, "
      "count bigint NOT NULL, at timestamp UNIQUE DEFAULT clock_timestamp());"
      "CREATE UNIQUE INDEX ON readings (lower(label)); SET timezone = 'America/New_York'; BEGIN");
  const auto store = sql.borrowing();
  const auto readings = created<Reading>(
      *store, "readings", {.columns = {validates::column<&Reading::at>({.generated = true})}});
  const validates::Timestamp before = store->now();
  CHECK(readings.insert({1, "a"}).record().at >= before);
  CHECK(sql("SHOW timezone") == "America/New_York|");
}

/// A role with only the given grants, in a schema that the superuser has set up.
struct Granted {
  SharedSql sql{"postgres"};
  Accounts all_accounts = created<Account>(sql.store(), "accounts");
  Accounts all_entries = created<Account>(sql.store(), "entries");
  std::string role = sql.schema();
  PostgresStore store{sql.conninfo() + " password=x user=" + role};
  Accounts accounts{store, "accounts"};
  Accounts entries{store, "entries"};

  explicit Granted(const std::string& on_accounts) {
    sql(
        fmt::format("CREATE ROLE {0} LOGIN PASSWORD 'x'; GRANT USAGE ON SCHEMA {0} TO {0};"
                    "GRANT SELECT, INSERT ON entries, validates_receipts TO {0};"
                    "GRANT {1} ON accounts TO {0}; INSERT INTO accounts VALUES (1, 5)",
                    role, on_accounts));
  }

  /// Copies account 1 into the entries. `meanwhile` runs between the first read and its commit.
  std::string copy_account(const std::function<void()>& meanwhile) {
    bool first = true;
    return summary(transact(store, [&](Batch& batch) {
      batch.insert(entries, batch.find(accounts, 1).value());
      if (std::exchange(first, false)) meanwhile();
    }));
  }
};

TEST_CASE("an append-only table needs only SELECT and INSERT") {
  Granted db{"SELECT"};
  CHECK_NOTHROW(db.entries.create_table());
  CHECK(summary(db.entries.insert({2, 0}, {.key = "k"})) == "applied");
  CHECK(summary(db.entries.insert({2, 0}, {.key = "k"})) == "replayed");
  CHECK(summary(db.entries.insert({2, 0}, {.key = "other"})) == "conflict id:taken");
  for (const char* expected : {"applied", "replayed"}) {
    CHECK(summary(db.entries
                      .insert_all(
                          deployment::accounts_from(10, 300),
                          {.key = deployment::key_of, .group_size = expected[0] == 'a' ? 300U : 1U})
                      .back()) == expected);
  }
  CHECK(db.copy_account([&] { db.sql("UPDATE accounts SET balance = 6"); }) == "applied");
  CHECK(db.entries.find(1) == Account{1, 6});
}

TEST_CASE("an erase that may not lock its row does not erase a newer one") {
  Granted db{"SELECT, DELETE"};
  const RawPostgres lent{db.sql.conninfo() + " password=x user=" + db.role};
  PostgresStore store{lent.get()};
  const RawPostgres rival{db.sql.conninfo()};
  const std::string change = GENERATE("UPDATE accounts SET balance = 6", "DELETE FROM accounts");
  lent("BEGIN");
  rival("BEGIN; " + change);
  auto erasing =
      std::async(std::launch::async, [&] { return Accounts{store, "accounts"}.erase(1); });
  deployment::wait_until_blocking(rival);
  rival("COMMIT");
  const auto outcome = erasing.get();
  if (change.starts_with("UPDATE")) {
    CHECK(outcome.record() == Account{1, 6});
  } else {
    CHECK(summary(outcome) == "conflict :not_found");
  }
}

TEST_CASE("under row-level security, a row that can be read can be relied on") {
  Granted db{"SELECT, UPDATE"};
  db.sql(
      "ALTER TABLE accounts ENABLE ROW LEVEL SECURITY;"
      "CREATE POLICY reading ON accounts FOR SELECT USING (true)");
  CHECK(db.copy_account([&] { db.sql("UPDATE accounts SET balance = 6"); }) == "applied");
  CHECK(db.entries.find(1) == Account{1, 6});
  CHECK_THAT(db.accounts.modify(1, Add{1}).report().to_string(), Contains("policy"));
  const validates::store::Table table{"accounts", {{"id"}}, {0}};
  CHECK(db.store.commit({{{validates::store::Action::check_absent, &table, {1}}}}));
}

/// A database of its own on the shared server.
std::string database_in(const std::string& encoding) {
  const support::Database db{"postgres"};
  RawPostgres{db.conninfo()}(fmt::format(
      "CREATE DATABASE {} TEMPLATE template0 ENCODING '{}' LOCALE_PROVIDER libc LOCALE 'C'",
      db.name(), encoding));
  return support::shared_postgres().conninfo() + " client_encoding=UTF8 dbname=" + db.name();
}

TEST_CASE("the DDL's checks mean the same in any encoding") {
  const std::string encoding = GENERATE("SQL_ASCII", "LATIN1");
  CAPTURE(encoding);
  const RawPostgres sql{database_in(encoding)};
  PostgresStore store{sql.get()};
  const validates::Repository<Reading> readings{store, "readings"};
  sql(readings.ddl() + library_ddl(store));
  CHECK(readings.verify_table().empty());
  CHECK(summary(readings.insert({1, "éééééé"})) == "applied");
  CHECK(readings.find(1).value().label == "éééééé");
  CHECK_THROWS_WITH(sql("UPDATE readings SET label = ' \u00a0'"), Contains("check constraint"));
  CHECK_THROWS_WITH(sql("UPDATE readings SET label = label || 'a'"), Contains("check constraint"));

  sql("ALTER TABLE readings ALTER label TYPE varchar(12); DELETE FROM readings;"
      "ALTER TABLE readings ALTER label TYPE varchar(3)");
  CHECK(summary(readings.insert({2, "éé"})) ==
        (encoding == "LATIN1" ? "applied" : "invalid label:unstorable"));
}

TEST_CASE("text that the database's encoding lacks is unstorable") {
  const RawPostgres sql{database_in("LATIN1")};
  PostgresStore store{sql.get()};
  const auto readings = created<Reading>(store, "readings");
  validates::StoreLeases leases{store};
  if (GENERATE(true, false)) sql("BEGIN");
  CHECK(summary(readings.insert({1, "Łukasz"})) == "invalid label:unstorable");
  CHECK_FALSE(readings.find_by<&Reading::label>("Łukasz"));
  CHECK(summary(readings.insert({1, "Zoë"}, {.key = "Ł"})) == "invalid :invalid_key");
  CHECK_THROWS_WITH(leases.acquire({"Ł", "owner", 1, 1s}), Contains("encoding"));
  CHECK(summary(readings.insert({1, "Zoë"}, {.key = "ë"})) == "applied");
}

TEST_CASE("domains count as their base types, with their constraints") {
  SharedSql sql{"postgres"};
  sql("CREATE DOMAIN whole AS smallint NOT NULL; CREATE DOMAIN nested AS whole;"
      "CREATE DOMAIN code AS varchar(2); CREATE DOMAIN own_code AS code NOT NULL;"
      "CREATE DOMAIN given AS whole DEFAULT 1; CREATE TYPE letter AS ENUM ('a', 'b');"
      "CREATE DOMAIN own_letter AS letter;"
      "CREATE TABLE orders (id own_code PRIMARY KEY, org whole, number own_letter NOT NULL, "
      "state nested, total nested, version whole, theirs given, UNIQUE (org))");
  const auto orders = created<Order>(sql.store(), "orders");
  CHECK(summary(orders.insert(support::order("a"))) == "applied");
  CHECK(orders.modify("a", Add{1}).record().total == 11);
  CHECK(summary(orders.insert({"abc", 2, "b"})) == "invalid id:unstorable");
  CHECK(summary(orders.insert({"c", 2, "c"})) == "invalid number:unstorable");
  CHECK(summary(orders.insert({"b", 40'000, "b"})) == "invalid org:unstorable");
  sql("ALTER TYPE letter ADD VALUE 'c'");
  CHECK(summary(orders.insert({"c", 2, "c"})) == "applied");
}

TEST_CASE("a deferrable unique index gives taken on its member") {
  SharedSql sql{"postgres"};
  const std::string rest = GENERATE("UNIQUE DEFERRABLE)", "UNIQUE DEFERRABLE INITIALLY DEFERRED)");
  sql("CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint NOT NULL " + rest);
  sql("CREATE TABLE parts (id bigint PRIMARY KEY, balance bigint NOT NULL) PARTITION BY HASH (id);"
      "CREATE TABLE part PARTITION OF parts FOR VALUES WITH (MODULUS 1, REMAINDER 0)");
  const auto accounts = created<Account>(sql.store(), "accounts");
  const auto parts = created<Account>(sql.store(), "parts");
  REQUIRE(accounts.insert({1, 5}).applied());
  CHECK(summary(accounts.insert({2, 5}, {.key = "k"})) == "conflict balance:taken");
  const auto both = transact(sql.store(), [&](Batch& batch) {
    batch.insert(parts, {1, 5});
    batch.insert(accounts, {2, 5});
  });
  CHECK(summary(both) == "conflict balance:taken");
  CHECK(both.refused_write().value().table == "accounts");
}

}  // namespace sessions_test
