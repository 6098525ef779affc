// Row-level security must neither hide rows from a rule nor be passed by a receipt.

#include "deployment/common.hpp"

#include "support/raw_sql.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <validates/store/postgres.hpp>
#include <validates/write/repository.hpp>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace row_security_test {

struct Stay {
  std::int64_t id = 0;
  std::int64_t room = 0;
  std::string guest{};
  std::int64_t from = 0;
  std::int64_t to = 1;
};
VALIDATES(Stay, primary_key<&Stay::id>, is::count_at_most<2, &Stay::room>,
          is::non_overlapping<&Stay::from, &Stay::to, &Stay::room>)

}  // namespace row_security_test

BOOST_HANA_ADAPT_STRUCT(row_security_test::Stay, id, room, guest, from, to);

namespace row_security_test {

using Catch::Contains;
using support::Account;
using support::RawPostgres;
using support::summary;
using validates::Repository;

/// One role serves all guests, and each connection says whom it acts for.
struct Hotel {
  Hotel() {
    support::created<Stay>(db.store(), "stays");
    support::created<Account>(db.store(), "accounts");
    sql(
        fmt::format("CREATE ROLE {0} LOGIN PASSWORD 'x'; GRANT USAGE ON SCHEMA {0} TO {0};"
                    "GRANT ALL ON ALL TABLES IN SCHEMA {0} TO {0};"
                    "ALTER TABLE stays ENABLE ROW LEVEL SECURITY",
                    db.name()));
  }

  [[nodiscard]] std::string conninfo_of(const std::string& guest) const {
    return fmt::format("{0} user={1} password=x options='-csearch_path={1} -capp.guest={2}'",
                       db.conninfo(), db.name(), guest);
  }

  support::Database db{"postgres"};
  RawPostgres sql{db.conninfo()};
  validates::PostgresStore anns_store{conninfo_of("ann")};
  validates::PostgresStore bobs_store{conninfo_of("bob")};
  Repository<Stay> anns{anns_store, "stays"};
  Repository<Stay> bobs{bobs_store, "stays"};
};

TEST_CASE_METHOD(Hotel, "a group that a policy may show only in part is not judged") {
  const std::string policies = GENERATE(
      "USING (guest = current_setting('app.guest'))",
      "USING (EXISTS (SELECT FROM accounts WHERE stays.guest = current_setting('app.guest')))",
      "USING (to_json(stays) ->> 'guest' = current_setting('app.guest'))",
      "USING (room = 8) WITH CHECK (true)",
      "USING (true); CREATE POLICY own ON stays AS RESTRICTIVE USING (guest = 'bob')");
  CAPTURE(policies);
  sql("INSERT INTO accounts VALUES (1, 0); INSERT INTO stays VALUES (1, 7, 'ann', 0, 9);"
      "CREATE POLICY first ON stays " +
      policies);
  CHECK_THROWS_WITH(bobs.insert({2, 7, "bob"}),
                    Contains("row-level security") && Contains("stays"));
  CHECK_THROWS_WITH(bobs.dry_run_insert({2, 7, "bob"}), Contains("row-level security"));
  CHECK(sql("SELECT count(*) FROM stays") == "1|");
}

TEST_CASE_METHOD(Hotel, "a group that the policies show whole is judged") {
  const std::string policies = GENERATE(
      "USING (room < 100) WITH CHECK (guest = current_setting('app.guest'))",
      "USING (room IN (SELECT balance FROM accounts WHERE id = 1))",
      "FOR SELECT USING (true); CREATE POLICY own ON stays "
      "USING (guest = current_setting('app.guest'))",
      "USING (true); CREATE POLICY other ON stays AS RESTRICTIVE TO pg_monitor USING (false)");
  CAPTURE(policies);
  sql("INSERT INTO accounts VALUES (1, 7); CREATE POLICY first ON stays " + policies);
  CHECK(summary(anns.insert({1, 7, "ann", 0, 9})) == "applied");
  CHECK(summary(bobs.insert({2, 7, "bob", 5, 6})) == "conflict from:overlaps");
  CHECK(summary(bobs.insert({2, 7, "bob", 9, 10})) == "applied");
  CHECK(summary(bobs.insert({3, 7, "bob", 10, 11})) == "conflict room:too_many");
}

TEST_CASE_METHOD(Hotel, "a repeated key gives nobody a row that a policy hides from them") {
  sql("ALTER TABLE accounts ENABLE ROW LEVEL SECURITY;"
      "CREATE POLICY anns ON accounts USING (current_setting('app.guest') = 'ann')");
  const auto write_with = [](validates::Store& store) {
    const Repository<Account> accounts{store, "accounts"};
    const auto inserted = accounts.insert({1, 500}, {.key = "i"});
    const auto modified = accounts.modify(1, support::Add{1}, {.key = "m", .request = "1"});
    const auto all =
        accounts.insert_all(deployment::accounts_from(2, 1), {.key = deployment::key_of});
    const auto batch =
        transact(store, [&](validates::Batch& open) { open.modify(accounts, 1, support::Add{1}); },
                 {.key = "b", .request = "1"});
    const auto balance_in = [](const auto& outcome) {
      return outcome.has_record() ? outcome.record().balance : -1;
    };
    return fmt::format("{} {} {} {} {}", summary(inserted), balance_in(inserted),
                       balance_in(modified), balance_in(all.at(0)),
                       batch.has_record(accounts, 0) ? batch.record(accounts, 0).balance : -1);
  };
  REQUIRE(write_with(anns_store) == "applied 500 501 1 502");
  const std::string hidden = "replayed -1 -1 -1 -1";
  CHECK(write_with(anns_store) == "replayed 502 502 1 502");
  CHECK(write_with(bobs_store) == hidden);

  validates::PostgresStore borrowing{sql.get()};
  CHECK(write_with(borrowing) == "replayed 500 501 1 502");
  sql(fmt::format("SET ROLE {}; SET app.guest = 'bob'", db.name()));
  CHECK(write_with(borrowing) == hidden);

  sql("RESET ROLE; UPDATE accounts SET balance = 7; ALTER POLICY anns ON accounts USING (balance = "
      "7)");
  CHECK(write_with(bobs_store) == "replayed 7 7 7 7");
}

}  // namespace row_security_test
