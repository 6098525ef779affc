// On PostgreSQL, an erase that goes ahead of its cascades removes exactly what they would remove.

#include "support/models.hpp"
#include "support/raw_sql.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <validates/store/postgres.hpp>
#include <validates/write/repository.hpp>

#include <fmt/format.h>
#include <libpq-fe.h>
#include <catch2/catch.hpp>

#include <string>

namespace cascades_test {

using Catch::Contains;
using support::Account;
using support::summary;

/// The server checks a charge's account before it cascades from the charge's card. Account 2 also
/// has a charge that no cascade reaches.
struct Bank {
  Bank() {
    sql("CREATE TABLE cards (id bigint PRIMARY KEY, account bigint REFERENCES accounts ON DELETE "
        "CASCADE);"
        "CREATE TABLE charges (account bigint REFERENCES accounts, card bigint REFERENCES cards "
        "ON DELETE CASCADE);"
        "INSERT INTO accounts VALUES (1, 0), (2, 0); INSERT INTO cards VALUES (1, 1), (2, 2);"
        "INSERT INTO charges VALUES (1, 1), (2, 2), (2, NULL)");
  }

  support::Database db{"postgres"};
  support::RawPostgres sql{db.conninfo()};
  validates::Repository<Account> accounts = support::created<Account>(db.store(), "accounts");
};

TEST_CASE_METHOD(Bank, "an erase keeps the rows of a table that inherits from a child") {
  sql("CREATE TABLE old_cards () INHERITS (cards); INSERT INTO old_cards VALUES (11, 1)");
  CHECK(summary(accounts.erase(1)) == "applied");
  CHECK(sql("SELECT id FROM cards ORDER BY id") == "2|11|");
}

TEST_CASE_METHOD(Bank, "an erase keeps the rows of a cascade that the server does not run") {
  const std::string history =
      "CREATE TABLE history (card bigint REFERENCES cards ON DELETE CASCADE";
  if (GENERATE(true, false) && PQserverVersion(sql.get()) >= 18'00'00) {
    sql(history + " NOT ENFORCED)");
  } else {
    sql(history + ")");
    sql("DO $$ BEGIN EXECUTE (SELECT format('ALTER TABLE cards DISABLE TRIGGER %I', tgname) FROM "
        "pg_trigger WHERE tgconstrrelid = 'history'::regclass AND tgfoid = "
        "'\"RI_FKey_cascade_del\"'::regproc); END $$");
  }
  sql("INSERT INTO history VALUES (1)");
  CHECK(summary(accounts.erase(1)) == "applied");
  CHECK(sql("SELECT card FROM history") == "1|");
}

TEST_CASE_METHOD(Bank, "an erase goes ahead of the cascades through partitioned tables") {
  sql("CREATE TABLE loans (id bigint PRIMARY KEY, account bigint REFERENCES accounts ON DELETE "
      "CASCADE) PARTITION BY RANGE (id); CREATE TABLE all_loans PARTITION OF loans DEFAULT;"
      "CREATE TABLE fees (account bigint REFERENCES accounts, loan bigint REFERENCES loans ON "
      "DELETE CASCADE); INSERT INTO loans VALUES (1, 1); INSERT INTO fees VALUES (1, 1)");
  CHECK(summary(accounts.erase(1)) == "applied");
  CHECK(sql("SELECT count(*) FROM fees") == "0|");
}

TEST_CASE_METHOD(Bank, "an erase names the grant that it needs to go ahead of a cascade") {
  const std::string on_accounts = GENERATE("ALL", "DELETE");
  sql(fmt::format(
      "CREATE ROLE {0} LOGIN PASSWORD 'x'; GRANT USAGE ON SCHEMA {0} TO {0};"
      "GRANT SELECT ON ALL TABLES IN SCHEMA {0} TO {0}; GRANT ALL ON validates_receipts TO {0};"
      "GRANT {1} ON accounts TO {0}",
      db.name(), on_accounts));
  validates::PostgresStore store{
      fmt::format("{0} user={1} password=x options='-csearch_path={1}'", db.conninfo(), db.name())};
  const validates::Repository<Account> limited{store, "accounts"};
  CHECK_THROWS_WITH(limited.erase(1), Contains("DELETE on 'charges'"));
  CHECK(summary(limited.erase(2)) == "conflict :constraint");

  sql("CREATE TABLE notes (account bigint REFERENCES accounts); INSERT INTO notes VALUES (1);"
      "GRANT SELECT ON notes TO " +
      db.name());
  CHECK(summary(limited.erase(1)) == "conflict :constraint");

  sql("DELETE FROM notes; GRANT DELETE ON charges TO " + db.name());
  CHECK(summary(limited.erase(1)) == "applied");
  CHECK(sql("SELECT (SELECT count(*) FROM cards), count(*) FROM charges") == "1|2|");
}

}  // namespace cascades_test
