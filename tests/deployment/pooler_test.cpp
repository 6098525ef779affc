#include <validates/testing/store_conformance.hpp>

#include "deployment/common.hpp"

#include <catch2/catch.hpp>
#include "cross_row/club.hpp"

#include <future>
#include <map>
#include <string>
#include <vector>

namespace pooler_test {

using support::Account;
using support::created;
using support::RawPostgres;
using support::summary;
using validates::PostgresStore;

/// Has the pooler open all its server connections, which it would otherwise do only under load.
void fill_pool(const support::PgBouncer& pooler, int size) {
  std::vector<RawPostgres> clients;
  for (int client = 0; client < size; ++client) clients.emplace_back(pooler.conninfo())("BEGIN");
  for (const RawPostgres& client : clients) client("COMMIT");
}

TEST_CASE("behind PgBouncer, default options never run another client's statement") {
  const int pool_size = GENERATE(1, 2, 3);
  CAPTURE(pool_size);
  const support::Database db{"postgres"};
  const support::PgBouncer pooler{support::shared_postgres(), db.name(), pool_size};
  fill_pool(pooler, pool_size);
  PostgresStore first_store{pooler.conninfo()};
  PostgresStore second_store{pooler.conninfo()};
  const auto first = created<Account>(first_store, "first");
  const auto second = created<Account>(second_store, "second");

  for (std::int64_t id = 1; id <= 10; ++id) {
    const std::string key = std::to_string(id);
    CHECK(summary(first.insert({id, 1}, {.key = key})) == "applied");
    CHECK(summary(second.insert({id, 2}, {.key = key})) == "applied");
    CHECK(summary(second.insert({id, 2}, {.key = key})) == "replayed");
    CHECK(summary(first.modify(id, support::Add{10})) == "applied");
    CHECK(first.find(id) == Account{id, 11});
    CHECK(second.find(id) == Account{id, 2});
  }
  CHECK(RawPostgres{db.conninfo()}(
            "SELECT (SELECT sum(balance) FROM first), sum(balance) FROM second") == "110|20|");
}

TEST_CASE("behind PgBouncer, a store leaves no setting for the next client") {
  const support::Database db{"postgres"};
  const support::PgBouncer pooler{support::shared_postgres(), db.name(), 1};
  PostgresStore store{pooler.conninfo()};
  const auto accounts = created<Account>(store, "accounts");
  for (const int id : {1, 2}) {
    REQUIRE(accounts.insert({id, 0}).applied());
    REQUIRE(accounts.modify(id, support::Add{1}).applied());
  }
  CHECK(RawPostgres{pooler.conninfo()}(
            "SELECT current_setting('enable_seqscan'), current_setting('lock_timeout')") ==
        "on|0|");
}

TEST_CASE("PostgreSQL conforms behind PgBouncer", "[long]") {
  const support::Database db{"postgres"};
  const support::PgBouncer pooler{support::shared_postgres(), db.name(), 4};
  PostgresStore store{pooler.conninfo()};
  CHECK(validates::testing::conformance_failures(store) == "");
}

TEST_CASE("rules across rows hold behind PgBouncer, in small commits and in large ones",
          "[threads]") {
  const support::Database db{"postgres"};
  const support::PgBouncer pooler{support::shared_postgres(), db.name(), 3};
  fill_pool(pooler, 3);
  PostgresStore store{pooler.conninfo()};
  const auto club = club::Club::created(store);
  REQUIRE(club.teams.insert({1, true, 45}).applied());

  std::vector<club::Member> founders;
  for (std::int64_t id = 100; id < 140; ++id) founders.push_back({id, 1});
  REQUIRE(club.members.insert_all(founders).back().applied());
  std::vector<std::future<std::string>> joining;
  for (std::int64_t id = 1; id <= 12; ++id) {
    joining.push_back(std::async(std::launch::async, [&club, id] {
      return summary(club.members.insert({id, 1}, {.key = std::to_string(id)}));
    }));
  }
  std::map<std::string, int> outcomes;
  for (auto& each : joining) ++outcomes[each.get()];
  CHECK(outcomes == std::map<std::string, int>{{"applied", 5}, {"conflict team:too_many", 7}});
  CHECK(summary(club.members.insert({50, 2})) == "conflict team:required");
  CHECK(summary(club.teams.erase(1)) == "applied");
  CHECK_FALSE(club.members.find(100));
}

TEST_CASE("text and names stay text in PostgreSQL's statements") {
  const bool prepares = GENERATE(true, false);
  const std::string strings = GENERATE("on", "off");
  const support::Database db{"postgres"};
  PostgresStore store{fmt::format("{} options='-csearch_path={} -cstandard_conforming_strings={}'",
                                  db.conninfo(), db.name(), strings),
                      {.prepare_statements = prepares}};
  const auto orders = created<support::Order>(store, R"(a'$1"\)");
  for (const std::string text :
       {"'", "\\", "\\'; DROP TABLE x; --", "$1", "$$", "\"", "NULL", ""}) {
    CAPTURE(prepares, strings, text);
    CHECK(summary(orders.insert(support::order(text), {.key = "k" + text})) == "applied");
    CHECK(summary(orders.insert(support::order(text))) == "conflict id:taken number:taken");
    CHECK(orders.find(text).value().number == text);
  }
}

TEST_CASE("a PostgreSQL connection that answers read_only is replaced") {
  const support::Database db{"postgres"};
  const RawPostgres sql{db.conninfo()};
  created<Account>(*db.open(), "accounts");
  sql("CREATE ROLE demoted SUPERUSER LOGIN PASSWORD 'x';"
      "ALTER ROLE demoted SET default_transaction_read_only = on");
  PostgresStore store{db.conninfo() + " user=demoted password=x"};
  const validates::Repository<Account> accounts{store, "accounts"};
  CHECK_THROWS_WITH(accounts.insert({1, 1}), Catch::Contains("read-only"));
  CHECK_FALSE(accounts.find(1));  // which leaves a read-only connection in the pool

  sql("ALTER ROLE demoted RESET default_transaction_read_only");
  CHECK(summary(accounts.insert({1, 1})) == "applied");
}

}  // namespace pooler_test
