#include "support/models.hpp"
#include "support/raw_sql.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <optional>
#include <string>

namespace adoption_test {

enum class Role { member, admin };

}  // namespace adoption_test

template <>
struct validates::Codec<adoption_test::Role>
    : validates::EnumByName<adoption_test::Role::member, adoption_test::Role::admin> {};

namespace adoption_test {

using Catch::Contains;
using support::SharedSql;
using support::summary;
using validates::column;

struct User {
  std::int64_t id = 0;
  std::string email{};
  std::optional<std::string> token{};
  Role role = Role::member;
  int age = 30;
  double credit = 0;
  std::optional<int> team{};
  validates::Timestamp created_at{};
  std::optional<validates::Timestamp> deleted_at{};
  int version = 0;

  bool operator==(const User&) const = default;
};

VALIDATES(User, primary_key<&User::id>, lock_version<&User::version>,
          uniqueness<&User::email>(ignore_case, where_null<&User::deleted_at>),
          field<&User::email>(presence, max_length<60>, exclusion<"o'neil\\">),
          field<&User::age>(between<0, 99'999>, even), field<&User::credit>(greater_than<-1>),
          on<"create">(field<&User::team>(less_than<100>)))

}  // namespace adoption_test

BOOST_HANA_ADAPT_STRUCT(adoption_test::User, id, email, token, role, age, credit, team, created_at,
                        deleted_at, version);

namespace adoption_test {

constexpr const char* email_index =
    "CREATE UNIQUE INDEX by_email ON users (LOWER(email_address)) WHERE (deleted_at is null);";

void create_legacy_tables(SharedSql& sql, const std::string& kind) {
  const bool postgres = kind == "postgres";
  if (postgres) sql("CREATE TYPE role AS ENUM ('member', 'admin', 'owner')");
  sql(fmt::format(R"(CREATE TABLE teams (id integer PRIMARY KEY); INSERT INTO teams VALUES (1);
      CREATE TABLE users (
        id {}, notes text DEFAULT 'kept', email_address varchar(40) NOT NULL, token uuid UNIQUE,
        role {} NOT NULL, age smallint NOT NULL CONSTRAINT of_age CHECK (age > 17),
        credit numeric(8, 2) NOT NULL, team integer REFERENCES teams DEFERRABLE INITIALLY DEFERRED,
        created_at timestamptz NOT NULL DEFAULT CURRENT_TIMESTAMP, deleted_at timestamp(0),
        lock_version integer NOT NULL DEFAULT 0))",
                  postgres ? "bigserial PRIMARY KEY" : "integer PRIMARY KEY AUTOINCREMENT",
                  postgres ? "role" : "varchar"));
}

validates::Repository<User> adopted(validates::Store& store, const std::string& schema = "") {
  return {store,
          "users",
          {.schema = schema,
           .columns = {column<&User::id>({.generated = true}),
                       column<&User::created_at>({.generated = true}),
                       column<&User::email>({.name = "email_address"}),
                       column<&User::version>({.name = "lock_version"})},
           .first_version = 0}};
}

struct Legacy {
  std::string kind;
  SharedSql sql{kind};
  validates::Repository<User> users = adopted(sql.store(), sql.schema());

  explicit Legacy(std::string store_kind) : kind{std::move(store_kind)} {
    create_legacy_tables(sql, kind);
    sql(email_index);
    users.create_table();
  }
};

const std::string token = "0a1b2c3d-0000-4000-8000-000000000001";

TEST_CASE("an adopted table generates values, which a replay returns too") {
  Legacy db{GENERATE("sqlite", "postgres")};
  CAPTURE(db.kind);
  db.sql("INSERT INTO users (email_address, role, age, credit) VALUES ('sql@x', 'admin', 40, 2)");
  const User ann =
      db.users.insert({.email = "Ann@x", .token = token, .credit = 1.25}, {.key = "k"}).record();
  CHECK(ann.id == 2);
  CHECK(ann.version == 0);
  CHECK(ann.created_at > std::chrono::sys_days{std::chrono::year{2020} / 1 / 1});
  CHECK(db.users.find(2) == ann);
  CHECK(db.users.find_by<&User::email>("aNN@x") == ann);
  CHECK(db.users.find(1).value().role == Role::admin);

  const auto again =
      db.users.insert({.id = 77, .email = "Ann@x", .token = token, .credit = 1.25}, {.key = "k"});
  CHECK(summary(again) == "replayed");
  CHECK(again.record() == ann);

  const auto both = transact(db.sql.store(), [&](validates::Batch& batch) {
    batch.insert(db.users, {.email = "b@x"});
    batch.insert(db.users, {.email = "c@x"});
  });
  CHECK(db.users.find(both.record(db.users, 1).id).value().email == "c@x");
}

TEST_CASE("an update writes only what changed, and misses no write by plain SQL") {
  Legacy db{GENERATE("sqlite", "postgres")};
  CAPTURE(db.kind);
  const std::int64_t id = db.users.insert({.email = "a@x"}).record().id;
  db.sql(db.kind == "sqlite" ? "CREATE TRIGGER watch BEFORE UPDATE OF email_address, created_at ON "
                               "users BEGIN SELECT RAISE(ABORT, 'touched'); END"
                             : "CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN "
                               "RAISE ''touched''; END';"
                               "CREATE TRIGGER watch BEFORE UPDATE OF email_address, created_at ON "
                               "users EXECUTE FUNCTION watch()");
  int runs = 0;
  const auto outcome = db.users.modify(id, [&](User& user) {
    if (++runs == 1) db.sql("UPDATE users SET credit = credit + 10");
    user.credit += 1;
  });
  CHECK(outcome.record().credit == 11);
  CHECK(db.sql("SELECT notes, lock_version FROM users WHERE credit = 11") == "kept|1|");

  User renamed = outcome.record();
  renamed.email = "b@x";
  CHECK_THAT(db.users.update(renamed).report().to_string(), Contains("touched"));
}

TEST_CASE("the table's own indexes and constraints become refusals") {
  Legacy db{GENERATE("sqlite", "postgres")};
  CAPTURE(db.kind);
  REQUIRE(db.users.insert({.email = "ann@x", .token = token}).applied());
  CHECK(summary(db.users.insert({.email = "ANN@x"})) == "conflict email:taken");
  CHECK(summary(db.users.insert({.email = "bo@x", .token = token})) == "conflict token:taken");
  CHECK(summary(db.users.insert({.email = "bo@x", .token = "007"})) == "invalid token:unstorable");
  CHECK(summary(db.users.insert({.email = "bo@x", .team = 2}, {.key = "k"})) ==
        "conflict :constraint");
  CHECK(db.users.insert({.email = "bo@x", .age = 12}).report()[0].param("name") == "of_age");
  CHECK(db.sql("SELECT count(*) FROM users") == "1|");

  CHECK(db.users.insert({.email = "ANN@x", .deleted_at = validates::Timestamp{}}, {.key = "k"})
            .applied());
  db.sql("CREATE UNIQUE INDEX added_later ON users (age) WHERE age > 50");
  CHECK(db.users.insert({.email = "c@x", .age = 60}).applied());
  CHECK(summary(db.users.insert({.email = "d@x", .age = 60})) == "conflict age:taken");
}

TEST_CASE("a write that a trigger skips is not called applied") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  SharedSql sql{kind};
  sql("CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint NOT NULL)");
  sql(kind == "sqlite"
          ? "CREATE TRIGGER skip BEFORE INSERT ON accounts BEGIN SELECT RAISE(IGNORE); END"
          : "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
            "CREATE TRIGGER skip BEFORE INSERT ON accounts FOR EACH ROW EXECUTE FUNCTION skip()");
  const auto accounts = support::created<support::Account>(sql.store(), "accounts");
  CHECK(summary(accounts.insert({1, 5}, {.key = "k"})) == "conflict :constraint");
  CHECK(sql("SELECT count(*) FROM validates_receipts") == "0|");
}

// Servers before version 15 need more care here, since they mark such a trigger as internal.
TEST_CASE("a write to a partition is not called applied if its parent's trigger skips it") {
  SharedSql sql{"postgres"};
  sql("CREATE TABLE whole (id bigint PRIMARY KEY, balance bigint NOT NULL) PARTITION BY HASH (id);"
      "CREATE TABLE part PARTITION OF whole FOR VALUES WITH (MODULUS 1, REMAINDER 0);"
      "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
      "CREATE TRIGGER skip BEFORE INSERT ON whole FOR EACH ROW EXECUTE FUNCTION skip()");
  const auto part = support::created<support::Account>(sql.store(), "part");
  CHECK(summary(part.insert({1, 5}, {.key = "k"})) == "conflict :constraint");
  const auto both = transact(sql.store(), [&](validates::Batch& batch) {
    batch.insert(part, {1, 5});
    batch.insert(part, {2, 5});
  });
  CHECK(summary(both) == "conflict :constraint");
  CHECK(sql("SELECT count(*) FROM validates_receipts") == "0|");
}

TEST_CASE("a PostgreSQL trigger that comes later and skips an insert refuses the batch") {
  SharedSql sql{"postgres"};
  const auto accounts = support::created<support::Account>(sql.store(), "accounts");
  const auto log = support::created<support::Account>(sql.store(), "log");
  REQUIRE(accounts.insert({1, 0}).applied());
  sql("CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
      "CREATE TRIGGER skip BEFORE INSERT ON log FOR EACH ROW EXECUTE FUNCTION skip()");
  const auto outcome = transact(sql.store(), [&](validates::Batch& batch) {
    batch.modify(accounts, 1, support::Add{1});
    batch.insert(log, {1, 1});
  });
  CHECK(summary(outcome) == "conflict :constraint");
  CHECK(accounts.find(1).value().balance == 0);
}

TEST_CASE("a PostgreSQL rule runs once for a write, which keeps its connection") {
  SharedSql sql{"postgres"};
  sql("CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint NOT NULL);"
      "CREATE TABLE seen (pid integer);"
      "CREATE RULE note AS ON INSERT TO accounts DO ALSO INSERT INTO seen VALUES "
      "(pg_backend_pid())");
  const auto accounts = support::created<support::Account>(sql.store(), "accounts");
  for (const int id : {1, 2})
    CHECK(accounts.insert({id, 5}, {.key = std::to_string(id)}).applied());
  CHECK(sql("SELECT count(*), count(DISTINCT pid) FROM seen") == "2|1|");
}

TEST_CASE("SQLite's conflict clauses and triggers lose nothing unnoticed") {
  SharedSql sql{"sqlite"};
  sql(R"(CREATE TABLE replacing (id bigint PRIMARY KEY ON CONFLICT REPLACE, balance bigint NOT NULL);
         CREATE TABLE watched (id bigint PRIMARY KEY, balance bigint NOT NULL);
         CREATE TABLE seen (balance PRIMARY KEY);
         CREATE TRIGGER note AFTER INSERT ON watched BEGIN
           INSERT OR IGNORE INTO seen VALUES (new.balance);
           SELECT RAISE(ROLLBACK, 'too much') WHERE new.balance > 9;
         END)");
  const auto store = sql.borrowing();
  const auto replacing = support::created<support::Account>(*store, "replacing");
  CHECK(replacing.insert({1, 5}).applied());
  CHECK(summary(replacing.insert({1, 6})) == "conflict id:taken");

  const auto watched = support::created<support::Account>(*store, "watched");
  CHECK((watched.insert({1, 5}).applied() && watched.insert({2, 5}).applied()));
  sql("BEGIN");
  CHECK_THROWS_WITH(watched.insert({3, 10}),
                    Contains("rolled back the caller's whole transaction"));
}

TEST_CASE("a value that a PostgreSQL column would change is refused on its member") {
  using namespace std::chrono_literals;
  Legacy db{"postgres"};
  CHECK(summary(db.users.insert({.email = std::string(40, 'a') + " "})) ==
        "invalid email:unstorable");
  CHECK(summary(db.users.insert({.email = "a", .age = 40'000})) == "invalid age:unstorable");
  CHECK(summary(db.users.insert({.email = "a", .credit = 1.005})) == "invalid credit:unstorable");
  CHECK(summary(db.users.insert({.email = "a", .credit = 1e6})) == "invalid credit:unstorable");
  CHECK(summary(db.users.insert({.email = "a", .deleted_at = validates::Timestamp{1ms}})) ==
        "invalid deleted_at:unstorable");

  const User emile = db.users.insert({.email = "Émile", .credit = 999'999.99}).record();
  CHECK(db.users.find_by<&User::email>("Émile") == emile);
  CHECK(summary(db.users.insert({.email = "émile"})) ==
        "conflict email:taken");  // as the table's index folds
  db.sql("UPDATE users SET role = 'owner'");
  CHECK_THROWS_WITH(db.users.find(emile.id), Contains("role"));
}

TEST_CASE("verify_table names each mismatch, and its SQL fixes it") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  SharedSql sql{kind};
  create_legacy_tables(sql, kind);
  sql("ALTER TABLE users DROP COLUMN credit");
  sql(GENERATE("CREATE UNIQUE INDEX cased ON users (email_address)",
               "CREATE INDEX not_unique ON users (lower(email_address))",
               "CREATE UNIQUE INDEX some_rows ON users (lower(email_address)) WHERE deleted_at IS "
               "NULL AND age = 3",
               "CREATE UNIQUE INDEX wider ON users (lower(email_address), age)"));
  const auto users = adopted(sql.store());
  const auto mismatches = users.verify_table();
  REQUIRE(mismatches.size() == 4);
  CHECK_THAT(mismatches[0].problem, Contains("'credit' does not exist"));
  CHECK_THAT(mismatches[1].problem, Contains("no unique index") && Contains("'email_address'"));
  CHECK_THAT(mismatches[2].problem, Contains("validates_receipts"));

  for (const std::size_t at : {0U, 2U, 3U}) sql(mismatches[at].fix_sql);
  CHECK_THROWS_WITH(users.create_table(), Contains(mismatches[1].fix_sql));
  CHECK_THROWS_WITH(users.insert({.email = "a"}), Contains(mismatches[1].fix_sql));
  sql(mismatches[1].fix_sql);
  // Only PostgreSQL enforces the sizes of the email and the age.
  const auto left = users.verify_table();
  CHECK(left.size() == (kind == "postgres" ? 2U : 0U));
  for (const auto& [problem, fix_sql] : left) CHECK_THAT(problem, Contains("too narrow"));
  CHECK(users.insert({.email = "a"}, {.key = "k"}).applied());
}

TEST_CASE("the DDL's checks refuse what the rules refuse") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  SharedSql sql{kind};
  const validates::Repository<User> users{
      sql.store(), "users", {.columns = {column<&User::id>({.generated = true})}}};
  sql(library_ddl(sql.store()) + users.ddl());
  CHECK(users.verify_table().empty());
  CHECK(users.insert({.email = std::string(59, 'a') + "é"}).record().id == 1);
  CHECK_NOTHROW(sql("UPDATE users SET team = 100, role = 'any'"));
  for (const char* change : {"email = ' \u3000'", "email = email || 'a'", "email = 'o''neil\\'",
                             "age = -2", "age = 31", "credit = -1"}) {
    CAPTURE(change);
    CHECK_THROWS_WITH(sql(std::string{"UPDATE users SET "} + change),
                      Contains("check constraint", Catch::CaseSensitive::No));
  }
}

TEST_CASE("a store on the caller's connection works inside the caller's transaction") {
  Legacy db{GENERATE("sqlite", "postgres")};
  CAPTURE(db.kind);
  const auto store = db.sql.borrowing();
  const auto users = adopted(*store);
  for (const std::string ending : {"ROLLBACK", "COMMIT"}) {
    db.sql("BEGIN; INSERT INTO teams VALUES (2)");
    CHECK(summary(users.insert({.email = "a@x", .team = 2}, {.key = "k"})) == "applied");
    CHECK(summary(users.insert({.email = "A@x"})) == "conflict email:taken");
    CHECK_FALSE(transact(*store, [&](validates::Batch& batch) {
                  batch.insert(users, {.email = "half@x"});
                  batch.insert(users, {.email = "b@x", .age = 2});
                }).ok());
    CHECK_THROWS_AS(store->read({"missing", {{"id"}}, {0}}, {1}), validates::StoreError);
    CHECK_FALSE(db.users.find_by<&User::email>("a@x"));
    db.sql(ending);
    CHECK(db.sql("SELECT count(*), count(team) FROM users") ==
          (ending == "COMMIT" ? "1|1|" : "0|0|"));
  }
  CHECK(users.insert({.email = "outside@x"}).applied());
  CHECK(db.users.find_by<&User::email>("outside@x"));
}

}  // namespace adoption_test
