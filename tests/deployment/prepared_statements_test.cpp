// A PostgreSQL connection goes on preparing statements after it has retired some.

#include "support/models.hpp"
#include "support/raw_sql.hpp"
#include "support/servers.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <validates/impl/store/postgres/connection.hpp>
#include <validates/store/postgres.hpp>
#include <validates/write/repository.hpp>

#include <catch2/catch.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace prepared_statements_test {

using namespace validates::store;
using Catch::Contains;
using support::Account;
using support::RawPostgres;
using support::summary;

struct Direct {
  support::Database db{"postgres"};
  RawPostgres sql{db.conninfo()};
  detail::postgres::Connection session{detail::postgres::Handle{sql.get(), [](PGconn*) {}}, true};
  Table shape = detail::one_column("t", "n", Type::integer);
};

TEST_CASE("a refusal behind a pooler leaves statements prepared") {
  const support::PostgresServer server{{{"log_statement", "all"}}};
  const support::PgBouncer pooler{server, "public", 1};
  validates::PostgresStore store{pooler.conninfo(), {.pool_size = 1}};
  const auto accounts = support::created<Account>(store, "accounts");
  RawPostgres{server.conninfo()}("ALTER TABLE accounts ADD CHECK (balance < 10)");
  REQUIRE(summary(accounts.insert({1, 1})) == "applied");
  REQUIRE(summary(accounts.insert({2, 50})) == "conflict balance:constraint");

  const auto prepared_runs = [&] {
    return std::stoi(RawPostgres{pooler.conninfo()}(
        "SELECT sum(generic_plans + custom_plans) FROM pg_prepared_statements"));
  };
  const int before = prepared_runs();
  for (int count = 0; count < 20; ++count) REQUIRE(accounts.find(1));
  CHECK(prepared_runs() >= before + 20);
  CHECK_FALSE(Contains("DEALLOCATE").match(server.log()));
}

TEST_CASE("a connection to a pooler is replaced once it has abandoned many statements") {
  const support::PostgresServer server;
  const support::PgBouncer pooler{server, "public", 1};
  validates::PostgresStore store{pooler.conninfo(), {.pool_size = 1}};
  const auto accounts = support::created<Account>(store, "accounts");
  RawPostgres{server.conninfo()}("ALTER TABLE accounts ADD CHECK (balance < 10)");
  // The names of one connection's statements share their random part.
  const auto connections = [&] {
    return RawPostgres{pooler.conninfo()}(
        "SELECT count(DISTINCT substring(statement FROM 'validates_[0-9a-f]{16}_')) FROM "
        "pg_prepared_statements");
  };
  REQUIRE(connections() == "1|");
  for (int count = 0; count < 520; ++count) REQUIRE(!accounts.insert({1, 50}).ok());
  CHECK(connections() == "2|");
}

TEST_CASE_METHOD(Direct, "a DEALLOCATE that fails does not stop a connection preparing") {
  CHECK_THROWS(session.execute({"DEALLOCATE unknown"}));
  session.execute({"SELECT 1"});
  CHECK(sql("SELECT count(*) FROM pg_prepared_statements") == "1|");
}

TEST_CASE_METHOD(Direct, "a query with too many values to bind is not cut to one row") {
  detail::Statement query{"SELECT generate_series(1, 2)"};
  query.parameters.resize(UINT16_MAX + 1, {Type::integer, 0});
  CHECK_THROWS_AS(session.select(query, shape), validates::StoreError);
}

}  // namespace prepared_statements_test
