// PostgreSQL's indexes fold only A to Z, so the store must lock and search for other spellings.

#include "deployment/common.hpp"

#include "support/raw_sql.hpp"
#include "support/stores.hpp"

#include <validates/store/postgres.hpp>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <chrono>
#include <cstdint>
#include <future>
#include <optional>
#include <string>

namespace postgres_spellings_test {

using namespace validates::store;
using Catch::Contains;
using support::RawPostgres;
using validates::PostgresStore;
using validates::Store;

const Table people{"people",
                   {{"id"}, {"name", Type::text}, {"team"}},
                   {0},
                   {{.columns = {1, 2}, .unique = true, .ignore_case = true}}};
const Failure taken{0, {{Violation::Kind::unique}}};

Commit adding(std::int64_t id, const std::string& name, std::int64_t team = 1) {
  return {{insertion(people, {id, name, team})}};
}

Commit adding_many(std::int64_t first, std::int64_t count) {
  Commit commit;
  for (std::int64_t id = first; id < first + count; ++id)
    commit.steps.push_back(insertion(people, {id, fmt::format("Émile {}", id), 1}));
  return commit;
}

int advisory_locks(const RawPostgres& sql) {
  return std::stoi(
      sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"));
}

TEST_CASE("a writer waits for a rival that has written another spelling") {
  support::Database database{"postgres"};
  database.store().prepare(people);
  REQUIRE_FALSE(database.store().commit(adding(2, "émile 1000", 2)));
  const RawPostgres sql{database.conninfo()};
  PostgresStore rival{sql.get()};
  sql("BEGIN");
  // With many texts, the rival locks their table instead.
  const std::int64_t texts = GENERATE(1, 300);
  REQUIRE_FALSE(rival.commit(adding_many(1000, texts)));
  Commit second = adding(3, "émile 1000");
  if (GENERATE(false, true)) second.steps = {{Action::update, &people, {2}, {}, {{2, 1}}}};

  auto outcome = std::async(std::launch::async, [&] { return database.store().commit(second); });
  deployment::wait_until([&] {
    return outcome.wait_for(std::chrono::seconds{0}) == std::future_status::ready ||
           sql("SELECT count(*) FROM pg_locks WHERE NOT granted") != "0|";
  });
  sql("COMMIT");
  CHECK(outcome.get() == taken);
}

TEST_CASE("a transaction locks a bounded number of texts") {
  support::Database database{"postgres"};
  database.store().prepare(people);
  const RawPostgres sql{database.conninfo()};
  PostgresStore store{sql.get()};
  sql("BEGIN");
  REQUIRE_FALSE(store.commit(adding(1, "Zoë")));
  CHECK_FALSE(database.store().commit(adding(2, "Øre")));
  for (std::int64_t id = 10; id < 610; id += 100) REQUIRE_FALSE(store.commit(adding_many(id, 100)));
  CHECK(advisory_locks(sql) < 260);
  CHECK(store.commit(adding(3, "émile 609")) == taken);
}

TEST_CASE("a large commit of text beyond ASCII finds a spelling among its own rows") {
  support::Database database{"postgres"};
  Store& store = database.store();
  store.prepare(people);
  REQUIRE_FALSE(store.commit(adding_many(1000, 1000)));
  Commit commit = adding_many(1, 300);
  commit.steps.push_back(insertion(people, {999, "émile 7", 1}));
  CHECK(store.commit(commit) == Failure{300, {{Violation::Kind::unique}}});
}

TEST_CASE("a snapshot cannot search for other spellings") {
  support::Database database{"postgres"};
  database.store().prepare(people);
  const RawPostgres sql{database.conninfo()};
  PostgresStore store{sql.get()};
  sql("BEGIN ISOLATION LEVEL REPEATABLE READ");
  CHECK_FALSE(store.commit(adding(1, "Kate")));
  CHECK_THROWS_WITH(store.commit(adding(2, "Émile")), Contains("use READ COMMITTED"));
  CHECK(sql("SELECT id FROM people") == "1|");
}

TEST_CASE("row-level security must show every other spelling") {
  support::Database database{"postgres"};
  database.store().prepare(people);
  REQUIRE_FALSE(database.store().commit(adding(1, "Émile")));
  const RawPostgres sql{database.conninfo()};
  const bool is_by_scope = GENERATE(false, true);
  sql(
      fmt::format("CREATE ROLE {0} LOGIN PASSWORD 'x'; GRANT USAGE ON SCHEMA {0} TO {0};"
                  "GRANT ALL ON people TO {0}; ALTER TABLE people ENABLE ROW LEVEL SECURITY;"
                  "CREATE POLICY own ON people USING ({1})",
                  database.name(), is_by_scope ? "team = 1" : "id > 1"));
  PostgresStore store{database.conninfo() + " password=x user=" + database.name()};
  CHECK_FALSE(store.commit(adding(2, "Kate")));
  if (is_by_scope) {
    CHECK(store.commit(adding(3, "émile")) == taken);
  } else {
    CHECK_THROWS_WITH(store.commit(adding(3, "émile")), Contains("row-level security"));
  }
}

TEST_CASE("an adopted index folds only A to Z in a database whose locale is C") {
  const support::Database unique{"postgres"};
  const std::string server = support::shared_postgres().conninfo();
  RawPostgres{server}("CREATE DATABASE " + unique.name() +
                      " TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER libc LOCALE 'C'");
  const std::string conninfo = server + " dbname=" + unique.name();
  const std::string definition = GENERATE(
      "name text NOT NULL); CREATE UNIQUE INDEX ON people (lower(name), team)",
      "name text COLLATE ucs_basic NOT NULL); CREATE UNIQUE INDEX ON people (team, lower(name))",
      "name citext NOT NULL, UNIQUE (name, team))");
  CAPTURE(definition);
  RawPostgres{conninfo}(
      "CREATE EXTENSION citext; CREATE TABLE people (id bigint PRIMARY KEY, team bigint NOT NULL," +
      definition);
  PostgresStore store{conninfo};
  REQUIRE_FALSE(store.commit(adding(1, "RenÉe É")));
  CHECK(store.commit(adding(2, "rENée é")) == taken);
  CHECK(store.scan(people, {.index = 0, .prefix = {"renéE É", 1}}).size() == 1);
  CHECK_FALSE(store.commit(adding(3, "renée é", 2)));
}

TEST_CASE("an index that can neither fold nor be searched refuses text beyond ASCII") {
  const support::Database unique{"postgres"};
  const std::string server = support::shared_postgres().conninfo();
  RawPostgres{server}("CREATE DATABASE " + unique.name() +
                      " TEMPLATE template0 ENCODING 'UTF8' LOCALE_PROVIDER libc LOCALE 'C'");
  const std::string conninfo = server + " dbname=" + unique.name();
  RawPostgres{conninfo}(
      "CREATE SCHEMA hidden; CREATE EXTENSION citext SCHEMA hidden; CREATE TABLE people (id bigint "
      "PRIMARY KEY, team bigint NOT NULL, name hidden.citext NOT NULL, UNIQUE (name, team))");
  PostgresStore store{conninfo};
  CHECK_FALSE(store.commit(adding(1, "Kate")));
  CHECK_THROWS_WITH(store.commit(adding(2, "Émile")), Contains("folds only A to Z"));
}

}  // namespace postgres_spellings_test
