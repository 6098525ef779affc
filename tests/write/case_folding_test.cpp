#include <validates/impl/store/sql/sql_step_executor.hpp>
#include <validates/impl/store/sqlite/connection.hpp>
#include <validates/write/repository.hpp>

#include "support/raw_sql.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace case_folding_test {

struct Person {
  std::int64_t id = 0;
  std::string name{};
  std::int64_t team = 1;
  std::string note{};
  int version = 1;
};
VALIDATES(Person, primary_key<&Person::id>, lock_version<&Person::version>,
          uniqueness<&Person::name, &Person::team>(ignore_case))

}  // namespace case_folding_test

BOOST_HANA_ADAPT_STRUCT(case_folding_test::Person, id, name, team, note, version);

namespace case_folding_test {

using support::summary;
using validates::Batch;
using People = validates::Repository<Person>;

constexpr const char* taken = "conflict name:taken";
constexpr const char* create_people =
    "CREATE TABLE people (id bigint PRIMARY KEY, name text NOT NULL, team bigint NOT NULL DEFAULT "
    "1, note text NOT NULL, version bigint NOT NULL);";

std::int64_t id_of(const std::optional<Person>& person) { return person ? person->id : 0; }

std::int64_t id_named(const People& people, const std::string& name, std::int64_t team = 1) {
  return id_of(people.find_by<&Person::name, &Person::team>(name, team));
}

TEST_CASE("ignore_case holds beyond A to Z in every kind of write") {
  const std::string kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database database{kind};
  const People people{database.store(), "people"};
  people.create_table();
  REQUIRE(people.insert({1, "Émile"}).ok());
  REQUIRE(people.insert({2, "Zoë"}).ok());

  CHECK(id_named(people, "éMILE") == 1);
  CHECK(id_named(people, "éMILE", 2) == 0);
  CHECK(summary(people.dry_run_insert({3, "émile"})) == "name:taken");
  CHECK(summary(people.insert({3, "émile"})) == taken);
  CHECK(summary(people.update({2, "émile"})) == taken);
  CHECK(summary(people.dry_run_update({1, "émile"})) == "");
  CHECK(summary(people.update({1, "émile"})) == "applied");

  const auto all = people.insert_all(std::vector<Person>{{4, "Øre"}, {5, "øre"}, {6, "øre", 2}});
  CHECK(summary(all[0]) == "applied");
  CHECK(summary(all[1]) == taken);
  CHECK(summary(all[2]) == "applied");
  CHECK(summary(people.modify(6, [](Person& person) { person.team = 1; })) == taken);

  std::vector<std::int64_t> seen;
  const auto twice = validates::transact(database.store(), [&](Batch& batch) {
    batch.insert(people, {7, "Ángel"});
    batch.modify(people, 2, [](Person& person) { person.name = "ZOË"; });
    seen = {id_named(people, "ángel"), id_named(people, "zoë"), id_named(people, "Émile")};
    batch.insert(people, {8, "ángel"});
  });
  CHECK(summary(twice) == taken);
  CHECK(seen == std::vector<std::int64_t>{7, 2, 1});
}

TEST_CASE("text that only folds to ASCII is never stored under ignore_case") {
  const std::string kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database database{kind};
  const People people{database.store(), "people"};
  people.create_table();
  const std::string kelvin = "\u212aate";
  const std::string unstorable = "invalid name:unstorable";

  CHECK(summary(people.dry_run_insert({1, kelvin})) == "name:unstorable");
  CHECK(summary(people.insert({1, kelvin})) == unstorable);
  CHECK(summary(people.insert({2, "\u017fam"})) == unstorable);
  CHECK(summary(validates::transact(database.store(), [&](Batch& batch) {
          batch.insert(people, {3, "kate"});
          batch.insert(people, {4, kelvin});
        })) == taken);

  REQUIRE(people.insert({5, "Kate"}).ok());
  CHECK(id_named(people, kelvin) == 5);
  CHECK(summary(people.dry_run_insert({6, kelvin})) == "name:taken");
  CHECK(summary(people.insert({6, kelvin})) == taken);
  CHECK(summary(people.update({5, kelvin})) == unstorable);
  CHECK(summary(people.insert({7, "\u212aäte"})) == "applied");
}

TEST_CASE("rows that collide from an earlier release stay usable") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  support::SharedSql sql{kind};
  const People people{sql.store(), "people"};
  people.create_table();
  sql("INSERT INTO people VALUES (1, 'Été', 1, '', 1), (2, 'été', 1, '', 1), "
      "(3, '\u212aate', 1, '', 1)");

  CHECK(id_named(people, "ÉTé") == 1);
  CHECK(id_named(people, "éTé") == 2);
  CHECK(id_named(people, "étÉ") == 1);
  CHECK(summary(people.insert({4, "ÉTÉ"})) == taken);
  CHECK(summary(people.update({2, "été", 1, "noted"})) == "applied");
  CHECK(summary(people.dry_run_update({2, "étÉ", 1, "", 2})) == "");
  CHECK(summary(people.update({2, "étÉ", 1, "", 2})) == "applied");
  CHECK(summary(people.update({3, "\u212aate", 1, "noted"})) == "applied");
}

TEST_CASE("a generated scope is compared in all spellings") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  support::SharedSql sql{kind};
  sql(std::string{create_people} + "CREATE UNIQUE INDEX named ON people (team, lower(name" +
      (kind == "sqlite" ? "))" : " COLLATE \"C\"))"));
  const People people{
      sql.store(), "people", {.columns = {validates::column<&Person::team>({.generated = true})}}};
  people.create_table();
  CHECK(summary(people.insert({1, "Émile"})) == "applied");
  CHECK(summary(people.insert({2, "émile"})) == taken);
}

TEST_CASE("the search for other spellings seeks in SQLite's index") {
  const std::string columns = GENERATE("name COLLATE NOCASE, team", "team, name COLLATE NOCASE",
                                       "team, lower(name)", "lower(name)");
  CAPTURE(columns);
  support::RawSqlite sql{":memory:"};
  sql(std::string{create_people} + "CREATE UNIQUE INDEX named ON people (" + columns + ")");
  sql("WITH RECURSIVE n(i) AS (VALUES (10) UNION ALL SELECT i + 1 FROM n WHERE i < 20000) "
      "INSERT INTO people SELECT i, 'émile ' || i, i % 2, '', 1 FROM n");
  validates::SqliteStore store{sql.get()};
  const People people{store, "people"};
  people.create_table();
  REQUIRE(people.insert({1, "Zoë"}).ok());

  int instructions = 0;
  const auto count = [](void* counter) { return ++*static_cast<int*>(counter) * 0; };
  sqlite3_progress_handler(sql.get(), 1, count, &instructions);
  CHECK(id_named(people, "Émile 4711") == 4711);
  CHECK(summary(people.insert({2, "Émile 4711"})) == taken);
  CHECK(summary(people.insert({3, "Émile Zola"})) == "applied");
  sqlite3_progress_handler(sql.get(), 0, nullptr, nullptr);
  CHECK(instructions < 10'000);
}

TEST_CASE("SQLite finds other spellings behind a time, and in a UTF-16 file") {
  using namespace validates::store;
  support::RawSqlite sql{":memory:"};
  sql("PRAGMA encoding = 'UTF-16le';"
      "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT NOT NULL, at TIMESTAMP NOT NULL);"
      "INSERT INTO t VALUES (1, 'Ÿé', '1970-01-01T01:00:00+01:00'), (2, 'ÿÉ', '1970-01-02 00:00')");
  const std::string columns = GENERATE("at, lower(name)", "lower(name), at");
  sql("CREATE UNIQUE INDEX named ON t (" + columns + ")");
  // An irregular time makes the statements nest most deeply.
  if (GENERATE(false, true)) sql("INSERT INTO t VALUES (9, 'x', '1999-01-01 00:00:00+00:07')");
  validates::SqliteStore store{sql.get()};
  const Table table{"t",
                    {{"id"}, {"name", Type::text}, {"at", Type::timestamp}},
                    {0},
                    {{.columns = {1, 2}, .unique = true, .ignore_case = true}}};
  CHECK(store.commit({{insertion(table, {3, "ÿé", 0})}}) ==
        Failure{0, {{Violation::Kind::unique}}});
  CHECK_FALSE(store.commit({{insertion(table, {4, "ÿé", 1})}}));
  Row ids;
  static_cast<void>(
      store.list({.table = &table, .prefix = {"ŸÉ", 0}}, [&](Row& row) { ids.push_back(row[0]); }));
  CHECK(ids == Row{1});
}

TEST_CASE("other spellings are found in any encoding of PostgreSQL") {
  const std::string encoding = GENERATE("SQL_ASCII", "LATIN1", "WIN1252");
  CAPTURE(encoding);
  const support::Database unique{"postgres"};
  const std::string server = support::shared_postgres().conninfo();
  support::RawPostgres{server}("CREATE DATABASE " + unique.name() +
                               " TEMPLATE template0 ENCODING '" + encoding +
                               "' LOCALE_PROVIDER libc LOCALE 'C'");
  validates::PostgresStore store{server + " client_encoding=UTF8 dbname=" + unique.name()};
  const People people{store, "people"};
  people.create_table();
  // LATIN1 lacks other spellings of each of the last three letters.
  REQUIRE(people.insert({1, "Élÿks"}).ok());
  CHECK(id_named(people, "élÿKS") == 1);
  CHECK(summary(people.insert({2, "élÿks"})) == taken);
}

TEST_CASE("only a step that may give a row new text beyond ASCII needs the search") {
  using namespace validates::store;
  support::RawSqlite sql{":memory:"};
  const Table table{"t",
                    {{"id"}, {"name", Type::text}, {"team"}, {"count"}},
                    {0},
                    {{.columns = {1, 2}, .unique = true, .ignore_case = true}}};
  validates::SqliteStore{sql.get()}.prepare(table);
  detail::sqlite::Connection session{sql.get()};
  const auto binding = detail::BindingCache{}.get(session, table);
  const auto needs = [&](const Step& step) {
    return detail::may_need_spelling_search(step, *binding, 0);
  };
  const auto update = [&](const Assignment& assignment,
                          const std::vector<Condition>& conditions = {}) {
    return Step{Action::update, &table, {1}, conditions, {assignment}};
  };
  CHECK_FALSE(needs(insertion(table, {1, "Kate", 1, 0})));
  CHECK_FALSE(needs(insertion(table, {1, "日本", 1, 0})));
  CHECK(needs(insertion(table, {1, "Zoë", 1, 0})));
  CHECK_FALSE(needs(update({3, 1})));
  CHECK_FALSE(needs(update({1, "Kate"})));
  CHECK(needs(update({1, "Zoë"}, {{1, Relation::equal, "Kate"}})));
  CHECK(needs(update({2, 2})));
  CHECK(needs(update({2, 2}, {{1, Relation::equal, "Zoë"}})));
  CHECK_FALSE(needs(update({2, 2}, {{1, Relation::equal, "Kate"}})));
}

}  // namespace case_folding_test
