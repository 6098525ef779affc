// Large and small requests work alike on PostgreSQL's other types, with no error in its log.

#include "support/raw_sql.hpp"
#include "support/servers.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <validates/json/parse.hpp>
#include <validates/store/postgres.hpp>
#include <validates/write/repository.hpp>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace column_types_test {

struct Diary {
  std::int64_t id = 0;
  std::vector<validates::Timestamp> times{};
};
VALIDATES(Diary, primary_key<&Diary::id>, is::stored_as_json<&Diary::times>)

}  // namespace column_types_test

BOOST_HANA_ADAPT_STRUCT(column_types_test::Diary, id, times);

namespace column_types_test {

using namespace validates::store;
using Catch::Contains;
using validates::PostgresStore;

/// This many statements run as a script.
constexpr int many = 40;

/// The store's role may not use the schema `hidden`. No other test writes to the server's log.
struct Site {
  Site() {
    sql("CREATE SCHEMA hidden; CREATE TYPE hidden.mood AS ENUM ('calm', 'cross');"
        "CREATE TYPE mood AS ENUM ('calm', 'cross'); CREATE ROLE app LOGIN PASSWORD 'x';"
        "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO app");
  }

  /// Adds a guard for the first page of a listing.
  void guard(Commit& commit, ListQuery query) {
    query.limit = 5;
    query.wants_version = true;
    commit.guards.push_back({query, store.list(query, [](Row&) {}).version});
  }

  support::PostgresServer server;
  support::RawPostgres sql{server.conninfo()};
  PostgresStore store{server.conninfo() + " user=app password=x"};
};

TEST_CASE_METHOD(Site, "a large commit has conditions on texts of any column type") {
  sql("CREATE TABLE t (id bigint PRIMARY KEY, a uuid, b mood, c numeric, d inet, e hidden.mood, "
      "f jsonb, n bigint); INSERT INTO t SELECT id, '00000000-0000-0000-0000-000000000001', "
      "'calm', 1.5, '10.0.0.1', 'calm', '[1]', 0 FROM generate_series(1, 40) AS id");
  Table table{"t", {{"id"}}, {0}};
  for (const char* name : {"a", "b", "c", "d", "e", "f"})
    table.columns.push_back({name, Type::text, true});
  table.columns.back().form = ColumnForm{.kind = ColumnForm::Kind::json};
  table.columns.push_back({"n", Type::integer, true});
  const Row row = store.read_many(table, std::vector<Row>(1, Row{1})).at(0).value();
  std::vector<Condition> conditions;
  for (std::size_t column = 1; column < row.size(); ++column)
    conditions.push_back({column, Relation::equal, row[column]});
  Commit commit;
  for (int id = 1; id <= many; ++id)
    commit.steps.push_back({Action::update, &table, {id}, conditions, {{7, 1}, {5, "cross"}}});
  CHECK(!store.commit(commit));
  CHECK(sql("SELECT sum(n) FROM t WHERE e = 'cross'") == "40|");
  CHECK_THAT(server.log(), !Contains("ERROR"));
}

TEST_CASE_METHOD(Site, "large requests use an enum whose schema the role may not use") {
  sql("CREATE TABLE t (mood hidden.mood, id bigint, PRIMARY KEY (mood, id))");
  const Table table{"t", {{"mood", Type::text}, {"id"}}, {0, 1}, {{.columns = {0}}}};
  Commit commit;
  std::vector<Row> keys;
  for (int id = 0; id < 300; ++id)
    commit.steps.push_back({Action::check_absent, &table, {"cross", id}});
  for (int id = 0; id < many; ++id)
    commit.steps.push_back(insertion(table, keys.emplace_back(Row{"calm", id})));
  for (const char* mood : {"calm", "cross"}) guard(commit, {.table = &table, .prefix = {mood}});
  CHECK(!store.commit(commit));
  CHECK(store.read_many(table, keys).back() == keys.back());
  CHECK_THAT(server.log(), !Contains("ERROR"));

  sql("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (mood::text = 'calm')");
  CHECK_FALSE(store.meets({.table = &table, .scope = {"calm"}}));
  CHECK_THROWS_WITH(store.meets({.table = &table, .scope = {"cross"}}),
                    Contains("row-level security"));
}

TEST_CASE_METHOD(Site, "a large commit guards a later page of a listing by a numeric column") {
  sql("CREATE TABLE t (id bigint PRIMARY KEY, price numeric NOT NULL)");
  const Table table{"t", {{"id"}, {"price", Type::real}}, {0}, {{.columns = {1}}}};
  Commit commit;
  for (int id = 0; id < many; ++id) commit.steps.push_back(insertion(table, {id, 0.5}));
  guard(commit, {.table = &table, .after = {"1.5", 1}});
  CHECK(!store.commit(commit));
  CHECK_THAT(server.log(), !Contains("ERROR"));
}

TEST_CASE_METHOD(Site, "a text that its column's type refuses stays out of the server's log") {
  sql("CREATE TABLE t (address inet PRIMARY KEY); INSERT INTO t VALUES ('10.0.0.1')");
  const Table table{"t", {{"address", Type::text}}, {0}};
  CHECK(store.commit({{insertion(table, {"hunter2"})}}).value().violations.at(0).kind ==
        Violation::Kind::unfit);
  CHECK(store.commit({{{Action::erase, &table, {"hunter2"}}}}));
  CHECK(!store.commit({{insertion(table, {"10.0.0.2"})}}));

  // No row has these keys, although the server reads the second as a stored address.
  Commit absent{{{Action::check_absent, &table, {"hunter2"}}}};
  absent.steps.resize(300, {Action::check_absent, &table, {"10.0.0.1/32"}});
  CHECK(!store.commit(absent));
  CHECK_THAT(server.log(), !Contains("hunter2") && !Contains("ERROR"));
}

TEST_CASE("an infinite time in an array is an error that says so") {
  support::Database db{"postgres"};
  support::RawPostgres{db.conninfo()}(
      fmt::format("CREATE TABLE diaries (id bigint PRIMARY KEY, times {}[] NOT NULL);"
                  "INSERT INTO diaries VALUES (1, '{{infinity}}'), (2, '{{2025-01-01}}')",
                  GENERATE("timestamptz", "timestamp")));
  const validates::Repository<Diary> diaries{db.store(), "diaries"};
  CHECK_THROWS_WITH(diaries.find(1), Contains("'times'") && Contains("infinite"));
  CHECK(diaries.find(2).value().times.size() == 1);
}

}  // namespace column_types_test
