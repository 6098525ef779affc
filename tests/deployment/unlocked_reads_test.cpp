// A row that PostgreSQL cannot lock for a commit is guarded in another way, or the commit throws.

#include "support/raw_sql.hpp"
#include "support/stores.hpp"

#include <validates/store/postgres.hpp>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <string>

namespace unlocked_reads_test {

using namespace validates::store;
using Catch::Contains;

/// Has a role that may only read the key of the table `parents`, which holds the row 1.
struct Limited {
  Limited() {
    sql(fmt::format(
        "CREATE TABLE parents (id bigint PRIMARY KEY); INSERT INTO parents VALUES (1);"
        "CREATE ROLE {0}; GRANT USAGE ON SCHEMA {0} TO {0}; GRANT SELECT (id) ON parents TO {0}",
        db.name()));
  }

  support::Database db{"postgres"};
  support::RawPostgres sql{db.conninfo()};
  validates::PostgresStore store{sql.get()};
  Table parents{"parents", {{"id"}}, {0}};
};

TEST_CASE_METHOD(Limited, "a row that leaves and comes back fails a commit of many absent rows") {
  // The row is there for every second statement that looks at it.
  sql(
      fmt::format("CREATE SEQUENCE looks; GRANT USAGE ON looks TO {0};"
                  "ALTER TABLE parents ENABLE ROW LEVEL SECURITY;"
                  "CREATE POLICY blinks ON parents USING (nextval('looks') % 2 = 1); SET ROLE {0}",
                  db.name()));
  Commit commit;
  for (int id = 1; id <= 300; ++id) commit.steps.push_back({Action::check_absent, &parents, {id}});
  const auto failure = store.commit(commit);
  REQUIRE(failure);
  CHECK(failure->violations.at(0).kind == Violation::Kind::row_exists);
}

TEST_CASE_METHOD(Limited, "a session that replicates must be able to lock a new child's parent") {
  const Table children{"children", {{"id"}, {"parent"}}, {0}, {{.columns = {1}}}};
  const Reference reference{&children, {1}, parents};
  sql("CREATE TABLE children (id bigint PRIMARY KEY, parent bigint NOT NULL REFERENCES parents);"
      "GRANT ALL ON children TO " +
      db.name());
  if (GENERATE(false, true)) {
    sql("ALTER TABLE parents ENABLE ROW LEVEL SECURITY;"
        "CREATE POLICY reads ON parents FOR SELECT USING (true); GRANT UPDATE ON parents TO " +
        db.name());
  }
  sql("SET session_replication_role = replica; SET ROLE " + db.name());
  Commit commit{{insertion(children, {1, 1})}};
  commit.references = {&reference};
  CHECK_THROWS_WITH(store.commit(commit), Contains("session_replication_role"));
  CHECK(sql("SELECT count(*) FROM children") == "0|");
}

}  // namespace unlocked_reads_test
