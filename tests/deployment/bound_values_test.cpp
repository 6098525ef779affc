// No value reaches PostgreSQL in the text of a statement, however large the commit is.

#include "deployment/common.hpp"

#include "support/raw_sql.hpp"
#include "support/relay.hpp"
#include "support/servers.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <validates/store/postgres.hpp>
#include <validates/write/repository.hpp>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <vector>

namespace bound_values_test {

struct Signup {
  std::int64_t id = 0;
  std::string email{};
  std::string digest{};
  bool operator==(const Signup&) const = default;
};
VALIDATES(Signup, primary_key<&Signup::id>, uniqueness<&Signup::email>)

/// Each member's column has another type than the library would give it.
struct Odd {
  std::string id{};
  std::string code{};
  std::string mood{};
  std::int64_t small = 0;
  std::optional<validates::Timestamp> at{};
  std::string found{};
  bool operator==(const Odd&) const = default;
};
VALIDATES(Odd, primary_key<&Odd::id>)

}  // namespace bound_values_test

BOOST_HANA_ADAPT_STRUCT(bound_values_test::Signup, id, email, digest);
BOOST_HANA_ADAPT_STRUCT(bound_values_test::Odd, id, code, mood, small, at, found);

namespace bound_values_test {

using Catch::Contains;
using support::RawPostgres;
using support::summary;
using validates::Batch;

TEST_CASE("no record shows in PostgreSQL's log or in its views of sessions") {
  const support::PostgresServer server;
  const RawPostgres sql{server.conninfo()};
  const bool prepares = GENERATE(true, false);
  validates::PostgresStore store{server.conninfo(), {.prepare_statements = prepares}};
  const auto signups = support::created<Signup>(
      store, "signups", {.columns = {validates::column<&Signup::id>({.generated = true})}});
  const auto signup = [](int number) {
    return Signup{0, fmt::format("user{}", number), "hunter2"};
  };
  const auto visible = [&] {
    return server.log() + sql("SELECT query FROM pg_stat_activity WHERE pid <> pg_backend_pid()");
  };

  REQUIRE(summary(signups.insert(signup(1), {.key = "a"})) == "applied");
  CHECK_THAT(visible(), !Contains("hunter2"));
  CHECK(summary(signups.insert(signup(1), {.key = "a"})) == "replayed");
  CHECK(summary(signups.insert(signup(1), {.key = "b"})) == "conflict email:taken");

  int runs = 0;
  const auto loses_a_race = [&](Batch& batch) {
    batch.modify(signups, 1, [](Signup& changed) { changed.digest += "hunter2"; });
    batch.insert(signups, signup(2));
    if (++runs == 1) sql("UPDATE signups SET email = 'other'");
  };
  CHECK(summary(transact(store, loses_a_race)) == "applied");
  CHECK(runs == 2);

  std::vector<Signup> many;
  for (int number = 200; number > 1; --number) many.push_back(signup(number));
  const auto outcomes =
      signups.insert_all(many, {.key = [](const Signup& each) { return each.email; }});
  CHECK(summary(outcomes.front()) == "applied");
  CHECK(summary(outcomes.back()) == "conflict email:taken");
  CHECK_THAT(visible(), Contains("duplicate key") && !Contains("hunter2") && !Contains("WARNING"));
}

TEST_CASE("a large PostgreSQL commit stores each value as a small one does") {
  support::Database db{"postgres"};
  const RawPostgres sql{db.conninfo()};
  sql("CREATE TYPE mood AS ENUM ('calm', 'it''s \"odd\"');"
      "CREATE TABLE odds (id uuid PRIMARY KEY, code char(3) NOT NULL, mood mood NOT NULL, "
      "small smallint NOT NULL, at timestamp(3), found varchar(40) NOT NULL)");
  const auto odds = support::created<Odd>(db.store(), "odds");
  const std::vector<std::string> texts{"", "NULL", R"({"a",\})", "'; $1 $$", " é\n\t"};
  std::vector<Odd> records;
  records.reserve(100);
  for (std::size_t at = 0; at < 100; ++at) {
    records.push_back({fmt::format("00000000-0000-0000-0000-{:012}", at), "abc", "it's \"odd\"", -7,
                       at % 2 == 0 ? std::optional{deployment::ten_o_clock} : std::nullopt,
                       texts[at % texts.size()]});
  }
  const validates::BulkOptions<Odd> keyed{.key = [](const Odd& odd) { return odd.id; }};
  for (const char* status : {"applied", "replayed"}) {
    std::vector<Odd> returned;
    for (const auto& outcome : odds.insert_all(records, keyed)) {
      REQUIRE(summary(outcome) == status);
      returned.push_back(outcome.record());
    }
    CHECK(returned == records);
  }
  for (const Odd& record : records) REQUIRE(odds.find(record.id) == record);
  CHECK(sql("SELECT count(DISTINCT xmin::text) FROM odds") == "1|");
}

TEST_CASE("a stalled client's large value does not keep an open transaction alive") {
  const support::Database db{"postgres"};
  const RawPostgres sql{db.conninfo()};
  support::Relay relay{support::shared_postgres().port()};
  validates::PostgresStore store{fmt::format("{} port={}", db.conninfo(), relay.port()),
                                 {.timeout = std::chrono::seconds{4}, .prepare_statements = false}};
  const auto signups = support::created<Signup>(
      store, "signups", {.columns = {validates::column<&Signup::id>({.generated = true})}});
  REQUIRE(signups.insert({0, "first", ""}, {.key = "first"}).applied());

  // The second round trip has the receipt, which repeats the record.
  relay.plan({support::Relay::Harm::stall, support::Relay::Moment::mid_request, 1, 20'000});
  auto stalled = std::async(std::launch::async, [&] {
    return signups.insert({0, "second", std::string(50'000, 'x')}, {.key = "second"});
  });
  deployment::wait_until([&] { return relay.has_struck(); });
  deployment::wait_until([&] {
    return sql("SELECT DISTINCT state FROM pg_stat_activity JOIN pg_locks USING (pid) WHERE "
               "relation = 'signups'::regclass") == "idle in transaction|";
  });
  CHECK_THROWS_AS(stalled.get(), validates::StoreError);
}

}  // namespace bound_values_test
