#include "deployment/common.hpp"
#include "support/relay.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <future>
#include <memory>
#include <numeric>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// Who waits for whom on PostgreSQL. A write that is blocked throws when its store's timeout ends.
namespace blocking_test {

using namespace std::chrono_literals;
using namespace validates::store;
using deployment::accounts_from;
using deployment::key_of;
using deployment::wait_until_blocking;
using support::Account;
using support::Add;
using support::created;
using support::RawPostgres;
using support::Relay;
using support::summary;
using validates::Batch;
using validates::PostgresStore;
using Accounts = validates::Repository<Account>;

struct Shop {
  support::Database db{"postgres"};
  Accounts accounts = created<Account>(db.store(), "accounts");
  Accounts others = created<Account>(db.store(), "others");
  /// Another client, for a transaction that stays open.
  RawPostgres sql{db.conninfo()};
  PostgresStore borrowing{sql.get()};
  Accounts held_accounts{borrowing, "accounts"};
  Accounts held_others{borrowing, "others"};
};

TEST_CASE_METHOD(Shop, "a client that stalls while it sends a commit blocks nobody") {
  const auto [rows, bytes] =
      GENERATE(table<std::int64_t, std::size_t>({{1000, 50'000}, {100, 9'000}, {1, 250}}));
  CAPTURE(rows, bytes);
  auto relay = std::make_unique<Relay>(support::shared_postgres().port());
  PostgresStore store{fmt::format("{} port={}", db.conninfo(), relay->port()), {.timeout = 60s}};
  const Accounts relayed{store, "accounts"};
  REQUIRE(relayed.insert_all(accounts_from(-rows, rows), {.key = key_of}).back().applied());

  relay->plan({Relay::Harm::stall, Relay::Moment::mid_request, 0, bytes});
  auto stalled = std::async(std::launch::async, [&, count = rows] {
    return relayed.insert_all(accounts_from(1, count), {.key = key_of});
  });
  deployment::wait_until([&] { return relay->has_struck(); });
  std::this_thread::sleep_for(100ms);  // for the server to act on what it has got
  CHECK_NOTHROW(others.insert({1, 0}, {.key = "k"}));
  CHECK_NOTHROW(accounts.insert({1, 1}, {.key = "1"}));
  relay.reset();
  CHECK_THROWS_AS(stalled.get(), validates::StoreError);
}

TEST_CASE_METHOD(Shop, "the server ends a step-by-step commit whose client stalls anywhere") {
  const std::size_t bytes = GENERATE(range<std::size_t>(5'000, 5'100, 33));
  const validates::RepositoryOptions generated{
      .columns = {validates::column<&Account::id>({.generated = true})}};
  const auto entries = created<Account>(db.store(), "entries", generated);
  Relay relay{support::shared_postgres().port()};
  PostgresStore store{fmt::format("{} port={}", db.conninfo(), relay.port()), {.timeout = 1s}};
  const Accounts relayed{store, "entries", generated};
  relayed.create_table();
  relay.plan({Relay::Harm::stall, Relay::Moment::mid_request, 0, bytes});
  auto stalled =
      std::async(std::launch::async, [&] { return relayed.insert_all(accounts_from(1, 100)); });
  deployment::wait_until([&] { return relay.has_struck(); });
  CHECK(sql("SELECT DISTINCT state FROM pg_stat_activity JOIN pg_locks USING (pid) WHERE relation "
            "= 'entries'::regclass") != "active|");
  CHECK_THROWS_AS(stalled.get(), validates::StoreError);
}

TEST_CASE_METHOD(Shop, "a large commit waits for no open transaction on other rows") {
  REQUIRE(accounts.insert_all(accounts_from(0, 600)).back().applied());
  REQUIRE(others.insert({0, 0}).applied());
  sql("BEGIN");
  REQUIRE(held_others.modify(0, Add{1}, {.key = "k", .request = "same"}).applied());
  REQUIRE(held_accounts.modify(0, Add{1}, {.key = "k", .request = "same"}).applied());
  CHECK(accounts.insert_all(accounts_from(1000, 300), {.key = key_of}).back().applied());
  const auto credit_many = [&](Batch& batch) {
    for (int id = 1; id <= 300; ++id) batch.modify(accounts, id, Add{1});
  };
  CHECK(transact(db.store(), credit_many).applied());
}

TEST_CASE_METHOD(Shop, "a large commit blocks no table that it does not write") {
  REQUIRE(accounts.insert_all(accounts_from(0, 300)).back().applied());
  REQUIRE(others.insert({0, 0}).applied());
  sql("BEGIN");
  const auto read_others_and_write_accounts = [&](Batch& batch) {
    static_cast<void>(batch.find(held_others, 0));
    static_cast<void>(batch.find(held_others, -1));
    for (int id = 0; id < 300; ++id) {
      batch.modify(held_accounts, id, Add{1});
      batch.insert(held_accounts, {id + 300, 0});
    }
  };
  REQUIRE(transact(borrowing, read_others_and_write_accounts, {.key = "k", .request = "same"})
              .applied());
  CHECK(others.insert({1, 0}, {.key = "k"}).applied());
  CHECK(others.modify(1, Add{1}, {.key = "m", .request = "same"}).applied());
}

TEST_CASE_METHOD(Shop,
                 "a write that waits too long behind a migration is busy, with a known outcome") {
  PostgresStore store{db.conninfo(), {.timeout = 1500ms}};
  const Accounts impatient{store, "accounts"};
  for (const int id : {1, 2}) REQUIRE(impatient.insert({id, 0}).applied());
  sql("BEGIN; LOCK TABLE accounts");
  CHECK_THROWS_WITH(impatient.insert({3, 0}),
                    Catch::Contains("lock timeout") && !Catch::Contains("unknown"));
  sql("COMMIT");
  CHECK_FALSE(accounts.find(3));
}

TEST_CASE_METHOD(Shop, "batches that only read a row share it, and keep its writers out") {
  REQUIRE(accounts.insert({1, 5}).applied());
  const auto reading = [](const Accounts& from, const Accounts& into, int id) {
    return [&from, &into, id](Batch& batch) {
      if (batch.find(from, 1) && !batch.find(from, 2)) batch.insert(into, {id, 0});
    };
  };
  sql("BEGIN");
  REQUIRE(transact(borrowing, reading(held_accounts, held_others, 1)).applied());
  CHECK(summary(transact(db.store(), reading(accounts, others, 2))) == "applied");
  CHECK(summary(transact(db.store(), reading(accounts, others, 2))) == "conflict id:taken");

  const int writer = GENERATE(0, 1, 2);
  CAPTURE(writer);
  auto writing = std::async(std::launch::async, [&] {
    if (writer == 0) return accounts.modify(1, Add{1}).applied();
    return accounts.insert_all(accounts_from(2, writer == 1 ? 1 : 300)).front().applied();
  });
  CHECK_NOTHROW(wait_until_blocking(sql));
  sql("COMMIT");
  CHECK(writing.get());
}

TEST_CASE_METHOD(Shop, "a large commit does not deadlock with a batch of a few rows") {
  REQUIRE(accounts.insert_all(accounts_from(0, 300)).back().applied());
  const auto adding_to = [](const Accounts& to, std::vector<int> ids) {
    return [&to, ids = std::move(ids)](Batch& batch) {
      for (const int id : ids) batch.modify(to, id, Add{1});
    };
  };
  std::vector<int> all(300);
  std::iota(all.begin(), all.end(), 0);
  sql("BEGIN");
  REQUIRE(transact(borrowing, adding_to(held_accounts, {298, 299})).applied());
  auto large = std::async(std::launch::async,
                          [&] { return transact(db.store(), adding_to(accounts, all)); });
  wait_until_blocking(sql);
  CHECK_NOTHROW(sql("SELECT FROM accounts FOR UPDATE NOWAIT"));  // It waits with no row locked.
  sql("COMMIT");
  CHECK(large.get().applied());
}

TEST_CASE_METHOD(Shop, "a commit may rest on more absent rows than PostgreSQL has locks") {
  const Table table{"accounts", {{"id"}, {"balance"}}, {0}};
  Commit commit;
  for (int id = 0; id < 20'000; ++id) commit.steps.push_back({Action::check_absent, &table, {id}});
  validates::PostgresStore patient{db.conninfo(), {.timeout = std::chrono::minutes{2}}};
  CHECK_FALSE(patient.commit(commit));
}

/// Inserts `inserted` into one table unless the other has one of 1,100 ids from `first` on.
auto insert_unless_found(const Accounts& searched, int first, const Accounts& into, int inserted) {
  return [&searched, first, &into, inserted](Batch& batch) {
    for (int id = first; id < first + 1100; ++id) {
      if (batch.find(searched, id)) return;
    }
    batch.insert(into, {inserted, 0});
  };
}

TEST_CASE_METHOD(Shop, "a commit that found many rows absent does not block their table") {
  sql("BEGIN");
  REQUIRE(transact(borrowing, insert_unless_found(held_others, 0, held_accounts, 1)).applied());
  CHECK(others.insert({5000, 0}).applied());
  CHECK(others.insert_all(accounts_from(6000, 300)).back().applied());
}

TEST_CASE_METHOD(Shop, "two commits that found many rows absent cannot both miss the other") {
  sql("BEGIN");
  REQUIRE(transact(borrowing, insert_unless_found(held_others, 0, held_accounts, 1)).applied());
  auto rival = std::async(std::launch::async, [&] {
    return transact(db.store(), insert_unless_found(accounts, 0, others, 1));
  });
  CHECK_NOTHROW(wait_until_blocking(sql));
  sql("COMMIT");
  CHECK(rival.get().applied());
  CHECK_FALSE(others.find(1));
}

TEST_CASE_METHOD(Shop,
                 "a commit that found many rows absent waits for one that read many of its table") {
  REQUIRE(accounts.insert_all(accounts_from(0, 300)).back().applied());
  sql("BEGIN");
  const auto read_many_and_insert = [&](Batch& batch) {
    for (int id = 0; id < 300; ++id) static_cast<void>(batch.find(held_accounts, id));
    batch.insert(held_others, {7, 0});
  };
  REQUIRE(transact(borrowing, read_many_and_insert).applied());
  auto rival = std::async(std::launch::async, [&] {
    return transact(db.store(), [&](Batch& batch) {
      for (int id = 0; id < 1100; ++id) {
        if (batch.find(others, id)) return;
      }
      batch.modify(accounts, 0, Add{1});
    });
  });
  wait_until_blocking(sql);
  sql("COMMIT");
  CHECK(rival.get().applied());
  CHECK(accounts.find(0).value().balance == 1);
}

TEST_CASE_METHOD(Shop, "many absent rows must all be absent at one moment") {
  const Table table{"accounts", {{"id"}, {"balance"}}, {0}};
  Commit commit;
  for (int id = 1; id <= 1100; ++id) commit.steps.push_back({Action::check_absent, &table, {id}});
  commit.steps.insert(commit.steps.begin() + 1, {Action::check_present, &table, {0}});
  if (GENERATE(false, true))  // This makes the commit go step by step.
    commit.finish = [](const std::vector<Row>&) { return std::vector<Step>{}; };
  // The commit finds row 1 absent and waits for row 0. Meanwhile row 2 becomes row 1.
  sql("INSERT INTO accounts VALUES (0, 0), (2, 0)");
  sql("BEGIN; UPDATE accounts SET balance = 1 WHERE id = 0");
  auto committing = std::async(std::launch::async, [&] { return db.store().commit(commit); });
  wait_until_blocking(sql);
  sql("UPDATE accounts SET id = 1 WHERE id = 2; COMMIT");
  CHECK(committing.get() == Failure{0, {{Violation::Kind::row_exists}}});
}

}  // namespace blocking_test
