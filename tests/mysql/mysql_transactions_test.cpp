#include <validates/write/batch.hpp>

#include "mysql/site.hpp"
#include "support/barrier.hpp"
#include "support/models.hpp"
#include "support/relayed_store.hpp"
#include "support/store_fault.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <string>
#include <vector>

namespace mysql_transactions_test {

using namespace mysql_site;
using namespace std::chrono_literals;
using Catch::Contains;
using support::Account;
using support::Add;
using support::summary;
using validates::MySqlStore;
using validates::Store;
using Accounts = validates::Repository<Account>;

struct Borrowed : Site {
  Accounts theirs = support::created<Account>(store, "accounts");
  MySqlStore borrowing{sql.get()};
  Accounts ours{borrowing, "accounts"};
};

TEST_CASE_METHOD(Borrowed, "a write is a part of the caller's MySQL transaction", "[mysql]") {
  sql(GENERATE("BEGIN", "SET autocommit = 0"));
  sql("INSERT INTO accounts VALUES (1, 0)");
  CHECK(summary(ours.insert({2, 0}, {.key = "k"})) == "applied");
  const auto half = [&](validates::Batch& batch) {
    batch.insert(ours, {3, 0});
    batch.insert(ours, {1, 0});
  };
  CHECK(summary(validates::transact(borrowing, half)) == "conflict id:taken");
  CHECK_THAT(support::fault(Cause::schema, [&] { Accounts{borrowing, "other"}.create_table(); }),
             Contains("would commit your open transaction"));
  ours.create_table();
  CHECK(sql("SELECT id FROM accounts") == "1|2|");
  CHECK(!theirs.find(2));

  const bool commits = GENERATE(true, false);
  sql(commits ? "COMMIT" : "ROLLBACK");
  CHECK(summary(theirs.insert({2, 0}, {.key = "k"})) == (commits ? "replayed" : "applied"));
}

TEST_CASE_METHOD(Borrowed, "a borrowed MySQL connection keeps its settings, which change no write",
                 "[mysql]") {
  sql("SET NAMES latin1, sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', time_zone = '+09:00', lc_messages "
      "= 'de_DE', "
      "foreign_key_checks = 0, sql_select_limit = 7, character_set_results = NULL, completion_type "
      "= CHAIN");
  const std::string settings =
      "SELECT @@sql_mode, @@time_zone, @@lc_messages, @@foreign_key_checks, "
      "@@sql_select_limit, @@character_set_results, @@collation_connection";
  const std::string before = sql(settings);
  for (std::int64_t id = 1; id <= 9; ++id)
    CHECK(ours.insert({id, 0}, {.key = fmt::format("é{}", id)}).applied());
  CHECK(summary(ours.insert({1, 0})) == "conflict id:taken");
  CHECK(summary(theirs.insert({1, 0}, {.key = "é1"})) == "replayed");
  CHECK(sql(settings) == before);
  CHECK((sql.get()->server_status & SERVER_STATUS_IN_TRANS) == 0);
}

TEST_CASE_METHOD(Borrowed, "a borrowed MySQL connection follows its owner to another database",
                 "[mysql]") {
  const Site other;
  support::created<Account>(other.store, "accounts");
  REQUIRE(ours.insert({1, 0}, {.key = "k"}).applied());
  sql("USE " + other.db.name());
  CHECK(!ours.find(1));
  CHECK(summary(ours.insert({1, 0}, {.key = "k"})) == "applied");
}

TEST_CASE_METHOD(Borrowed, "a caller's old MySQL snapshot loses and doubles no write", "[mysql]") {
  REQUIRE(theirs.insert({1, 10}).applied());
  sql("SET autocommit = 1 /*M!110602 , innodb_snapshot_isolation = 0 */; BEGIN; SELECT * FROM "
      "accounts");
  REQUIRE(theirs.modify(1, Add{-10}, {.key = "k", .request = ""}).applied());
  REQUIRE(theirs.insert({2, 0}, {.key = "new"}).applied());
  SECTION("a change starts from the latest row") {
    CHECK(ours.modify(1, Add{1}).record().balance == 1);
  }
  SECTION("a rule judges the latest row") { CHECK(!ours.modify(1, Add{-10}).ok()); }
  SECTION("a repeated write replays") {
    CHECK(summary(ours.insert({2, 0}, {.key = "new"})) == "replayed");
  }
  SECTION("a hidden receipt wins over a refusal") {
    CHECK(summary(ours.modify(1, Add{-20}, {.key = "k", .request = ""})) == "replayed");
  }
}

TEST_CASE_METHOD(Borrowed, "MariaDB's snapshot isolation says that it has ended a transaction",
                 "[mysql]") {
  if (sql("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'").empty()) return;  // MySQL has none.
  REQUIRE(theirs.insert({1, 10}).applied());
  sql("SET innodb_snapshot_isolation = 1; BEGIN; INSERT INTO accounts VALUES (2, 0); SELECT * FROM "
      "accounts");
  REQUIRE(theirs.modify(1, Add{-10}).applied());
  CHECK_THAT(support::fault(Cause::busy, [&] { static_cast<void>(ours.modify(1, Add{1})); }),
             Contains("rolled back your whole transaction"));
  sql("COMMIT");
  CHECK(sql("SELECT sum(balance), count(*) FROM accounts") == "0|1|");
}

/// Returns whether the commit has applied. As a caller would, it begins again if MariaDB's snapshot
/// isolation ends the transaction, which is the default from 11.6.
bool applies(Store& store, const Commit& commit, const std::function<void()>& begin_again) {
  for (;; begin_again()) {
    try {
      return !store.commit(commit);
    } catch (const validates::StoreError& error) {
      if (!Contains("Record has changed since last read").match(error.what())) throw;
    }
  }
}

/// Lets two callers race for 40 rounds, each in a transaction at this level. Returns how many
/// commits have applied.
int race_of_callers(const Site& site, const std::string& level,
                    const std::function<Commit(int racer, int round)>& commit_for) {
  const std::array connections{site.connect(), site.connect()};
  std::array stores{MySqlStore{connections[0].get()}, MySqlStore{connections[1].get()}};
  const support::Barrier start{2};
  const auto race = [&](std::size_t racer, int round) {
    const support::RawMySql& sql = connections.at(racer);
    const auto begin = [&] {
      sql(fmt::format("SET TRANSACTION ISOLATION LEVEL {}; BEGIN", level));
    };
    const Commit commit = commit_for(static_cast<int>(racer), round);
    begin();
    start.wait();
    const bool has_won = applies(stores.at(racer), commit, begin);
    sql("COMMIT");
    return has_won ? 1 : 0;
  };
  int wins = 0;
  // Each round has its own thread, so that a racer which throws leaves nobody waiting for it.
  for (int round = 0; round < 40; ++round) {
    auto first = std::async(std::launch::async, race, 0U, round);
    wins += race(1, round) + first.get();
  }
  return wins;
}

TEST_CASE("callers' MySQL transactions take turns at any level", "[mysql][threads]") {
  const Site site;
  const std::string level = GENERATE("READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE");
  CAPTURE(level);
  site.sql(
      "CREATE TABLE t (name varchar(9) PRIMARY KEY, team varchar(9) NOT NULL, KEY (team)) "
      "CHARSET utf8mb4 COLLATE utf8mb4_general_ci");
  const Table table{"t", {{"name", Type::text}, {"team", Type::text}}, {0}, {{.columns = {1}}}};
  REQUIRE(!site.store.commit({{{Action::check_absent, &table, {"x"}}}}));

  SECTION("a key stays absent in every spelling") {
    const auto skew = [&](int racer, int round) {
      return Commit{{{Action::check_absent, &table, {fmt::format("{}{}", "AB"[racer], round)}},
                     insertion(table, {fmt::format("{}{}", "ba"[racer], round), ""})}};
    };
    CHECK(race_of_callers(site, level, skew) == 40);
  }
  SECTION("a group has one limit in every spelling") {
    const auto join = [&](int racer, int round) {
      const std::string team = fmt::format("{}{}", "tT"[racer], round);
      return Commit{.steps = {insertion(table, {fmt::format("{} {}", racer, round), team})},
                    .limits = {{.table = &table, .scope = {team}, .limit = 1}}};
    };
    CHECK(race_of_callers(site, level, join) == 40);
  }
}

TEST_CASE("a MySQL commit holds an absent key against plain SQL, in every spelling", "[mysql]") {
  const Site site;
  site.sql(
      "CREATE TABLE t (name varchar(9) PRIMARY KEY) CHARSET utf8mb4 COLLATE utf8mb4_general_ci;"
      "SET innodb_lock_wait_timeout = 1");
  const Table table{"t", {{"name", Type::text}}, {0}};
  CHECK(!site.store.commit({{{Action::check_absent, &table, {"e"}}}, [&](const std::vector<Row>&) {
                              CHECK_THROWS_WITH(site.sql("INSERT INTO t VALUES ('É')"),
                                                Contains("Lock wait timeout"));
                              return std::vector<Step>{};
                            }}));
}

TEST_CASE_METHOD(Borrowed, "a MySQL lock's timeout leaves nothing written and nothing open",
                 "[mysql]") {
  REQUIRE(theirs.insert({1, 0}).applied());
  const support::RawMySql holder = connect();
  holder("BEGIN; UPDATE accounts SET balance = 5");
  sql("SET innodb_lock_wait_timeout = 1");
  const auto hasty = db.open(db.port(), 300ms);
  validates::Store& writer = GENERATE(true, false) ? *hasty : borrowing;
  const Table table{"accounts", {{"id"}, {"balance"}}, {0}};
  support::fault(Cause::busy, [&] {
    static_cast<void>(writer.commit({{insertion(table, {2, 0}), erasing(table, {1})}}));
  });
  holder("COMMIT");
  CHECK(summary(theirs.insert({2, 0})) == "applied");
}

TEST_CASE_METHOD(Borrowed, "a deadlock says that it has ended the caller's MySQL transaction",
                 "[mysql][threads]") {
  sql("INSERT INTO accounts VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0); BEGIN; UPDATE accounts "
      "SET balance = 1 WHERE id = 1");
  // The server rolls back the transaction that has written less.
  const support::RawMySql rival = connect();
  rival("BEGIN; UPDATE accounts SET balance = 2 WHERE id > 1");
  auto waiting = std::async(std::launch::async,
                            [&] { rival("UPDATE accounts SET balance = 2 WHERE id = 1; COMMIT"); });
  CHECK_THAT(support::fault(Cause::busy, [&] { static_cast<void>(ours.erase(2)); }),
             Contains("rolled back your whole transaction"));
  waiting.get();
  CHECK(sql("SELECT sum(balance) FROM accounts") == "10|");
}

TEST_CASE("MySQL frees the locks of a client that has stalled", "[mysql][threads]") {
  const Site site;
  const Table table{"t", {{"id"}}, {0}};
  site.store.prepare(table);
  const auto stalling = site.db.open(site.db.port(), 2s);
  const auto stall = [&](const std::vector<Row>&) {
    site.sql("INSERT INTO t VALUES (1)");
    return std::vector<Step>{};
  };
  CHECK_THROWS_AS(stalling->commit({{insertion(table, {1}), insertion(table, {2})}, stall}),
                  validates::StoreError);
  CHECK(site.sql("SELECT * FROM t") == "1|");
}

}  // namespace mysql_transactions_test
