#include "deployment/common.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <string>

namespace tenants_test {

using namespace std::chrono_literals;
using Catch::Contains;
using support::Account;
using support::Add;
using support::created;
using support::RawPostgres;
using support::summary;
using Accounts = validates::Repository<Account>;

/// A schema with its own accounts, whose search path goes on to a shared schema.
struct Tenant {
  support::Database db{"postgres"};
  validates::PostgresStore store;
  Accounts accounts{store, "accounts"};

  explicit Tenant(const support::Database& shared) : store{db.conninfo() + "," + shared.name()} {
    RawPostgres{db.conninfo()}(accounts.ddl());
    accounts.create_table();
  }
};

/// One keyed write of each kind, as the statuses that they got.
std::string write_all(validates::Store& store, const Accounts& accounts) {
  std::string statuses = summary(accounts.insert({1, 0}, {.key = "insert"}));
  statuses += " " + summary(accounts.modify(1, Add{1}, {.key = "modify", .request = "same"}));
  statuses += " " + summary(transact(
                        store, [&](validates::Batch& batch) { batch.modify(accounts, 1, Add{1}); },
                        {.key = "batch", .request = "same"}));
  return statuses + " " +
         summary(accounts.insert_all(deployment::accounts_from(2, 3), {.key = deployment::key_of})
                     .back());
}

const std::string all_applied = "applied applied applied applied";
const std::string all_replayed = "replayed replayed replayed replayed";

TEST_CASE("tenants that share a table of receipts do not share receipts") {
  support::Database shared{"postgres"};
  const auto own = created<Account>(shared.store(), "accounts");
  Tenant a{shared};
  Tenant b{shared};
  for (const std::string& expected : {all_applied, all_replayed}) {
    CHECK(write_all(a.store, a.accounts) == expected);
    CHECK(write_all(shared.store(), own) == expected);
    CHECK(write_all(b.store, b.accounts) == expected);
  }
  for (const Accounts& accounts : {own, a.accounts, b.accounts})
    CHECK(accounts.find(1) == Account{1, 2});

  CHECK(a.accounts.prune(0s) == 5);
  CHECK(prune_batch_receipts(a.store, 0s) == 1);
  CHECK(write_all(b.store, b.accounts) == all_replayed);
  CHECK(write_all(shared.store(), own) == all_replayed);
}

TEST_CASE("tenants whose search paths start alike do not share the receipts of batches") {
  support::Database shared{"postgres"};
  const support::Database common{"postgres"};
  created<Account>(shared.store(), "accounts");
  const Tenant a{shared};
  const Tenant b{shared};
  for (const Tenant* tenant : {&a, &b}) {
    validates::PostgresStore store{
        fmt::format("{},{},{}", common.conninfo(), tenant->db.name(), shared.name())};
    CHECK(write_all(store, {store, "accounts"}) == all_applied);
  }
}

TEST_CASE("tenants that reach one table share its receipts") {
  support::Database shared{"postgres"};
  created<Account>(shared.store(), "plans");
  Tenant a{shared};
  Tenant b{shared};
  CHECK(summary(Accounts{a.store, "plans"}.insert({1, 0}, {.key = "k"})) == "applied");
  CHECK(summary(Accounts{b.store, "plans"}.insert({1, 0}, {.key = "k"})) == "replayed");
}

TEST_CASE("a tenant's receipt from an older release replays until it is pruned") {
  support::Database shared{"postgres"};
  created<Account>(shared.store(), "accounts");
  Tenant a{shared};
  REQUIRE(write_all(a.store, a.accounts) == all_applied);
  // A result of the first format names the compared members, and then has one record, here empty.
  RawPostgres{shared.conninfo()}(R"(
      DELETE FROM validates_receipts WHERE owner LIKE 'link %';
      UPDATE validates_receipts SET format = 1,
        owner = CASE WHEN key = 'batch' THEN 'batch' ELSE 'table accounts' END,
        result = CASE WHEN key IN ('batch', 'modify') THEN '\x69006900'::bytea
                      ELSE '\x690474026964740762616c616e63656900' END)");
  CHECK(write_all(a.store, a.accounts) == all_replayed);
  CHECK(a.accounts.prune(0s) == 5);
  CHECK(summary(a.accounts.modify(1, Add{1}, {.key = "modify", .request = "same"})) == "applied");
}

TEST_CASE("a borrowed connection may switch tenants between writes") {
  support::Database shared{"postgres"};
  created<Account>(shared.store(), "accounts");
  const Tenant a{shared};
  const Tenant b{shared};
  const RawPostgres sql{shared.conninfo()};
  validates::PostgresStore store{sql.get()};
  const Accounts accounts{store, "accounts"};
  for (const std::string& expected : {all_applied, all_replayed}) {
    for (const Tenant* tenant : {&a, &b}) {
      sql(fmt::format("SET search_path = {}, {}", tenant->db.name(), shared.name()));
      CHECK(write_all(store, accounts) == expected);
    }
  }
}

/// A borrowed SQLite connection with a second file, `archive`.
struct Attached {
  support::TempDir directory;
  support::RawSqlite sql{directory.path() / "main.db"};
  validates::SqliteStore store{sql.get()};
  Accounts live{store, "accounts"};
  Accounts archive{store, "accounts", {.schema = "archive"}};

  explicit Attached(const std::string& pragma) {
    sql(fmt::format("ATTACH '{}' AS archive; PRAGMA {}", (directory.path() / "archive.db").string(),
                    pragma));
    live.create_table();
    archive.create_table();
  }
};

TEST_CASE("a commit over two SQLite files is refused unless it is atomic") {
  const auto [pragma, cause] =
      GENERATE(table<std::string, std::string>({{"archive.journal_mode = WAL", "WAL"},
                                                {"main.journal_mode = WAL", "WAL"},
                                                {"archive.journal_mode = MEMORY", "memory"},
                                                {"main.synchronous = OFF", "synchronous"}}));
  CAPTURE(pragma);
  Attached db{pragma};
  CHECK_THROWS_WITH(db.archive.insert({1, 0}, {.key = "k"}),
                    Contains("cannot be atomic") && Contains(cause));
  CHECK(
      db.sql("SELECT (SELECT count(*) FROM archive.accounts), count(*) FROM validates_receipts") ==
      "0|0|");
  CHECK(summary(db.archive.insert({1, 0})) == "applied");
  CHECK(summary(db.live.insert({1, 0}, {.key = "k"})) == "applied");
}

void check_moving(validates::Store& store, const Accounts& live, const Accounts& archive) {
  REQUIRE(live.insert({1, 5}).applied());
  const auto move = [&](validates::Batch& batch) {
    batch.insert(archive, batch.find(live, 1).value());
    batch.erase(live, 1);
  };
  CHECK(summary(transact(store, move, {.key = "k", .request = "same"})) == "applied");
  CHECK_FALSE(live.find(1));
  CHECK(archive.find(1) == Account{1, 5});
}

TEST_CASE("a batch moves a row between tables of one name in two schemas") {
  SECTION("on SQLite") {
    Attached db{"journal_mode = DELETE"};
    check_moving(db.store, db.live, db.archive);
  }
  SECTION("elsewhere") {
    support::Database db{GENERATE("memory", "postgres", "redis")};
    const support::Database other{"postgres"};
    check_moving(db.store(), created<Account>(db.store(), "accounts"),
                 created<Account>(db.store(), "accounts", {.schema = other.name()}));
  }
}

}  // namespace tenants_test
