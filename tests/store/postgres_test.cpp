#include <validates/store/postgres.hpp>
#include <validates/testing/store_conformance.hpp>

#include "support/forwarding_store.hpp"
#include "support/raw_sql.hpp"
#include "support/relay.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <future>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace postgres_test {

using namespace std::chrono_literals;
using namespace validates;
using Catch::Contains;
using support::RawPostgres;

const store::Table counters{"counters", {{"id"}, {"count"}}, {0}};

store::Step setting(int id, int count) {
  return {.action = store::Action::update,
          .table = &counters,
          .key = {id},
          .assignments = {{1, store::Value{count}}}};
}

StoreError error_of(const auto& call) {
  try {
    static_cast<void>(call());
  } catch (const StoreError& error) {
    return error;
  }
  return {StoreError::Cause::other, "nothing was thrown"};
}

TEST_CASE("PostgreSQL conforms without prepared statements, whatever the session's settings") {
  const support::Database db{"postgres"};
  RawPostgres sql{db.conninfo()};
  sql("CREATE ROLE odd_settings SUPERUSER LOGIN PASSWORD 'x'");
  for (const char* setting :
       {"datestyle = 'SQL, DMY'", "timezone = 'Asia/Kolkata'", "extra_float_digits = -3",
        "default_transaction_isolation = serializable"}) {
    sql(std::string{"ALTER ROLE odd_settings SET "} + setting);
  }
  PostgresStore store{db.conninfo() + " user=odd_settings password=x",
                      {.prepare_statements = false}};
  CHECK(testing::conformance_failures(store) == "");
}

store::Step random_step(std::mt19937& random) {
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  const int id = below(4);
  const auto action = static_cast<store::Action>(below(5));
  if (action == store::Action::insert) return insertion(counters, {id, below(3)});
  store::Step step{action, &counters, {id}};
  if (action == store::Action::update) step.assignments = {{1, store::Value{below(3)}}};
  if (action != store::Action::check_absent && below(2) == 0)
    step.conditions = {{1, static_cast<store::Relation>(below(6)), store::Value{below(3)}}};
  return step;
}

TEST_CASE("a PostgreSQL commit in one round trip ends as one that goes step by step") {
  const support::Database fast_db{"postgres"};
  const support::Database slow_db{"postgres"};
  const support::Relay relay{support::shared_postgres().port()};
  const std::string through_relay = " port=" + std::to_string(relay.port());
  PostgresStore fast{fast_db.conninfo() + through_relay};
  PostgresStore inner{slow_db.conninfo() + through_relay};
  support::StepByStepStore slow{inner};
  fast.prepare(counters);
  slow.prepare(counters);

  std::mt19937 random{Catch::rngSeed()};
  int applied = 0;
  for (int round = 0; round < 150; ++round) {
    store::Commit commit{{random_step(random)}};
    if (round % 2 == 0) commit.steps.push_back(random_step(random));
    const int before = relay.round_trips();
    const auto failure = fast.commit(commit);
    const int between = relay.round_trips();
    REQUIRE(slow.commit(commit) == failure);
    if (!failure) {
      ++applied;
      CHECK(between - before == 1);
      CHECK(relay.round_trips() - between > 1);
    }
    REQUIRE(fast.scan(counters, {.limit = 9}) == slow.scan(counters, {.limit = 9}));
  }
  CHECK(applied > 15);
}

TEST_CASE("no PostgreSQL error shows the password") {
  const support::Database db{"postgres"};
  RawPostgres{db.conninfo()}("CREATE ROLE guarded LOGIN PASSWORD 'right'");
  PostgresStore store{db.conninfo() + " user=guarded password=hunter2"};
  const StoreError refused = error_of([&] { return store.now(); });
  CHECK(refused.cause() == StoreError::Cause::unreachable);
  CHECK_THAT(refused.what(), Contains("authentication failed") && !Contains("hunter2"));

  for (const char* malformed :
       {"password=a hunter2", "postgres://u:hunter2%zz@127.0.0.1/db",
        "postgres://u:a@hunter2@127.0.0.1/db", "postgres://u:hunter2/a@127.0.0.1/db"}) {
    CHECK_THROWS_WITH(PostgresStore{malformed}, Contains("malformed") && !Contains("hunter2"));
  }
  CHECK_THROWS_AS((PostgresStore{db.conninfo(), {.timeout = 0s}}), std::invalid_argument);
}

TEST_CASE("a row that others keep locked makes PostgreSQL busy, with a known outcome") {
  const support::Database db{"postgres"};
  PostgresStore store{db.conninfo(), {.timeout = 1500ms}};
  store.prepare(counters);
  RawPostgres sql{db.conninfo()};
  sql("INSERT INTO counters VALUES (1, 0)");
  sql("BEGIN; UPDATE counters SET count = 5");
  const StoreError busy = error_of([&] { return store.commit({{setting(1, 9)}}); });
  CHECK(busy.cause() == StoreError::Cause::busy);
  CHECK_FALSE(busy.outcome_unknown());
  sql("COMMIT");
  CHECK(store.read(counters, {1}) == store::Row{1, 5});
}

TEST_CASE("a deferred constraint that PostgreSQL gained since is still a refusal") {
  const support::Database db{"postgres"};
  PostgresStore store{db.conninfo()};
  store.prepare(counters);
  RawPostgres sql{db.conninfo()};
  sql("INSERT INTO counters VALUES (1, 1)");
  sql("ALTER TABLE counters ADD CONSTRAINT counts_a_row FOREIGN KEY (count) REFERENCES counters "
      "DEFERRABLE INITIALLY DEFERRED");
  CHECK(store.commit({{setting(1, 9)}}) ==
        store::Failure{
            .step = store::at_commit,
            .violations = {{.kind = store::Violation::Kind::constraint, .text = "counts_a_row"}},
            .children_table = "counters"});
  CHECK(store.read(counters, {1}) == store::Row{1, 1});
}

TEST_CASE("a deadlock with plain SQL is retried", "[threads]") {
  const support::Database db{"postgres"};
  PostgresStore store{db.conninfo()};
  store.prepare(counters);
  RawPostgres sql{db.conninfo()};
  sql("INSERT INTO counters VALUES (1, 0), (2, 0)");
  sql("BEGIN; SET LOCAL deadlock_timeout = '1min'; UPDATE counters SET count = 5 WHERE id = 2");
  auto committed = std::async(std::launch::async,
                              [&] { return !store.commit({{setting(1, 9), setting(2, 9)}}); });
  while (sql("SELECT count(*) FROM pg_locks WHERE NOT granted") == "0|")
    std::this_thread::sleep_for(1ms);
  sql("UPDATE counters SET count = 5 WHERE id = 1; COMMIT");
  CHECK(committed.get());
  CHECK(sql("SELECT count FROM counters") == "9|9|");
}

TEST_CASE("the pool is bounded, and opposite orders do not deadlock", "[threads]") {
  const support::Database db{"postgres"};
  RawPostgres sql{db.conninfo()};
  sql("CREATE ROLE limited SUPERUSER LOGIN PASSWORD 'x'; ALTER ROLE limited SET deadlock_timeout = "
      "'1min'");
  PostgresStore store{db.conninfo() + " user=limited password=x", {.pool_size = 3}};
  store.prepare(counters);
  sql("INSERT INTO counters VALUES (0, 0), (1, 0)");
  std::vector<std::future<bool>> workers(6);
  int first = 0;
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&store, id = first++ % 2] {
      bool all = true;
      for (int count = 0; count < 100; ++count)
        all = all && !store.commit({{setting(id, count), setting(1 - id, count)}});
      return all;
    });
  }
  for (auto& worker : workers) CHECK(worker.get());
  CHECK(std::stoi(sql("SELECT count(*) FROM pg_stat_activity WHERE usename = 'limited'")) <= 3);
}

TEST_CASE("a commit may have more rows than PostgreSQL has locks") {
  support::Database db{"postgres"};
  db.store().prepare(counters);
  store::Commit commit;
  for (int id = 0; id < 20'000; ++id) commit.steps.push_back(insertion(counters, {id, 0}));
  CHECK_FALSE(db.store().commit(commit));
  CHECK(db.store().read(counters, {19'999}));
}

}  // namespace postgres_test
