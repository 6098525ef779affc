// PostgreSQL's settings, types and versions that could make a rule fail without a sign.

#include "deployment/common.hpp"

#include "cross_row/club.hpp"
#include "support/raw_sql.hpp"
#include "support/servers.hpp"
#include "support/socket.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <validates/store/postgres.hpp>
#include <validates/write/repository.hpp>

#include <fmt/format.h>
#include <libpq-fe.h>
#include <catch2/catch.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <string>
#include <string_view>
#include <vector>

namespace stock_postgres_test {

struct Tag {
  std::string name{};
};
VALIDATES(Tag, primary_key<&Tag::name>)

}  // namespace stock_postgres_test

BOOST_HANA_ADAPT_STRUCT(stock_postgres_test::Tag, name);

namespace stock_postgres_test {

using namespace std::chrono_literals;
using Catch::Contains;
using support::Account;
using support::RawPostgres;
using support::summary;
using validates::Batch;
using validates::PostgresStore;
using validates::Repository;

TEST_CASE("references hold in a session that replicates") {
  support::Database db{"postgres"};
  REQUIRE(club::Club::created(db.store()).teams.insert({1}).applied());
  const RawPostgres sql{db.conninfo()};
  PostgresStore borrowing{sql.get()};
  PostgresStore own{fmt::format("{} options='-csearch_path={} -csession_replication_role=replica'",
                                db.conninfo(), db.name())};
  const club::Club club{GENERATE(true, false) ? own : borrowing};
  REQUIRE(club.bookings.insert({.id = 9}).applied());
  sql("SET session_replication_role = replica");

  CHECK(summary(club.bookings.insert({.id = 1, .member = 5})) == "conflict member:required");
  CHECK(summary(club.members.insert({5, 1})) == "applied");
  CHECK(summary(club.bookings.insert({.id = 1, .member = 5})) == "applied");
  CHECK_THROWS_WITH(club.teams.erase(1), Contains("session_replication_role"));
  CHECK(summary(club.bookings.erase(1)) == "applied");
}

TEST_CASE("a NOT NULL that was never validated hides no open-ended interval") {
  support::Database db{"postgres"};
  const RawPostgres sql{db.conninfo()};
  const auto club = club::Club::created(db.store());
  REQUIRE(club.bookings.insert({1, 1, club::hour(9)}).applied());
  sql(PQserverVersion(sql.get()) >= 18'00'00
          ? "ALTER TABLE bookings ADD NOT NULL \"to\" NOT VALID"
          : "ALTER TABLE bookings ADD CHECK (\"to\" IS NOT NULL) NOT VALID");
  CHECK(summary(club.bookings.insert({2, 1, club::hour(10), club::hour(11)})) ==
        "conflict from:overlaps");
}

TEST_CASE("children that RESTRICT an erase are named") {
  support::Database db{"postgres"};
  const auto accounts = support::created<Account>(db.store(), "accounts");
  REQUIRE(accounts.insert({1, 0}).applied());
  RawPostgres{db.conninfo()}(
      "CREATE TABLE cards (account bigint REFERENCES accounts ON DELETE RESTRICT);"
      "INSERT INTO cards VALUES (1)");
  const auto refused = accounts.erase(1);
  REQUIRE(summary(refused) == "conflict :constraint");
  CHECK(refused.report().begin()->param("table") == "cards");
}

TEST_CASE("a row that cascades erase refuses nothing, in whichever order the keys were made") {
  support::SharedSql sql{GENERATE("postgres", "sqlite")};
  const auto accounts = support::created<Account>(sql.store(), "accounts");
  const std::string cards =
      "CREATE TABLE cards (id bigint PRIMARY KEY, account bigint REFERENCES "
      "accounts ON DELETE CASCADE)";
  const std::string refusing = "account bigint REFERENCES accounts";
  const std::string cascading = "card bigint REFERENCES cards ON DELETE CASCADE";
  sql(cards);
  sql(GENERATE(true, false) ? fmt::format("CREATE TABLE charges ({}, {})", refusing, cascading)
                            : fmt::format("CREATE TABLE charges ({}, {})", cascading, refusing));
  sql("INSERT INTO accounts VALUES (1, 0), (2, 0); INSERT INTO cards VALUES (1, 1), (2, 2);"
      "INSERT INTO charges (account, card) VALUES (1, 1), (2, 2), (2, NULL)");

  CHECK(summary(accounts.erase(2)) == "conflict :constraint");
  CHECK(summary(accounts.erase(1)) == "applied");
  CHECK(sql("SELECT (SELECT count(*) FROM cards), count(*) FROM charges") == "1|2|");
}

TEST_CASE("two batches cannot each miss the other's key in another case", "[threads]") {
  support::Database db{"postgres"};
  const RawPostgres sql{db.conninfo()};
  sql("CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = "
      "false)");
  sql("CREATE TABLE tags (name text COLLATE caseless PRIMARY KEY)");
  support::created<Account>(db.store(), "accounts");
  const auto insert_unless_found = [](validates::Store& store, const char* sought,
                                      const char* name) {
    const Repository<Tag> tags{store, "tags"};
    return transact(store, [&](Batch& batch) {
      if (!batch.find(tags, sought)) batch.insert(tags, {name});
    });
  };

  PostgresStore borrowing{sql.get()};
  sql("BEGIN");
  REQUIRE(insert_unless_found(borrowing, "RED", "blue").applied());
  auto rival = std::async(std::launch::async,
                          [&] { return insert_unless_found(db.store(), "BLUE", "red"); });
  deployment::wait_until([&] {
    return rival.wait_for(0s) == std::future_status::ready ||
           sql("SELECT count(*) FROM pg_locks WHERE NOT granted") != "0|";
  });
  sql("COMMIT");
  CHECK(rival.get().applied());
  CHECK(sql("SELECT name FROM tags") == "blue|");
}

TEST_CASE("an index that compares a citext column as text does not ignore case") {
  const support::PostgresServer server;
  const RawPostgres sql{server.conninfo()};
  sql("SET client_min_messages = warning; CREATE EXTENSION citext");
  PostgresStore store{server.conninfo()};
  for (const std::string term : {"(label::text)", "label text_ops", "label"}) {
    CAPTURE(term);
    sql("DROP TABLE IF EXISTS readings; CREATE TABLE readings (id bigint PRIMARY KEY, label citext "
        "NOT NULL, amount float8 NOT NULL, count bigint NOT NULL, at timestamptz UNIQUE)");
    sql(fmt::format("CREATE UNIQUE INDEX ON readings ({})", term));
    const Repository<deployment::Reading> readings{store, "readings"};
    if (term == "label") {
      CHECK(summary(readings.insert({1, "ann"})) == "applied");
      CHECK(summary(readings.insert({2, "ANN"})) == "conflict label:taken");
    } else {
      CHECK_THROWS_WITH(readings.insert({1, "ann"}), Contains("no unique index"));
    }
  }
}

TEST_CASE("batches that wait behind a migration outlast a full table of locks", "[threads]") {
  const auto [absent, max_connections] = GENERATE(table<int, int>({{1000, 100}, {250, 20}}));
  const support::PostgresServer server{
      {{"max_connections", std::to_string(max_connections)},
       {"max_locks_per_transaction", absent == 250 ? "10" : "64"}}};
  const RawPostgres sql{server.conninfo()};
  PostgresStore store{server.conninfo(), {.timeout = 120s, .pool_size = 16}};
  const auto accounts = support::created<Account>(store, "accounts");
  const validates::store::Table table{"accounts", {{"id"}, {"balance"}}, {0}};

  sql("BEGIN; CREATE INDEX ON accounts (balance)");
  std::vector<std::future<bool>> batches;
  for (int id = 1; id <= 16; ++id) {
    validates::store::Commit commit;
    for (int at = 0; at < absent; ++at)
      commit.steps.push_back({validates::store::Action::check_absent, &table, {id * 10'000 + at}});
    commit.steps.push_back(insertion(table, {id, 0}));
    batches.push_back(
        std::async(std::launch::async, [&store, commit] { return !store.commit(commit); }));
  }
  deployment::wait_until([&] {
    return server.log().find("out of shared memory") != std::string::npos ||
           sql("SELECT count(*) FROM pg_locks WHERE NOT granted") == "16|";
  });
  sql("COMMIT");
  for (auto& batch : batches) CHECK(batch.get());
  CHECK(sql("SELECT count(*) FROM accounts") == "16|");
  if (absent == 1000) CHECK_THAT(server.log(), !Contains("out of shared memory"));
}

TEST_CASE("a PostgreSQL that is too old is refused by name") {
  const support::Socket listener;
  const int port = listener.reserve_port();
  REQUIRE(::listen(listener.descriptor(), 1) == 0);
  [[maybe_unused]] const auto greeting = std::async(std::launch::async, [&] {
    using namespace std::string_view_literals;
    // These messages accept the client, give the version, and say that the server is ready.
    constexpr auto messages =
        "R\0\0\0\x08\0\0\0\0S\0\0\0\x19server_version\0"
        "12.22\0Z\0\0\0\x05I"sv;
    const support::Socket client{::accept(listener.descriptor(), nullptr, nullptr)};
    std::array<char, 512> request{};
    while (::recv(client.descriptor(), request.data(), request.size(), 0) > 0)
      ::send(client.descriptor(), messages.data(), messages.size(), MSG_NOSIGNAL);
  });
  PostgresStore store{support::PostgresServer::conninfo(port), {.timeout = 3s}};
  CHECK_THROWS_WITH(store.now(), Contains("PostgreSQL 13 or later") && Contains("12.22"));
}

}  // namespace stock_postgres_test
