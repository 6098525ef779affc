#include <validates/store/redis.hpp>

#include "cross_row/club.hpp"
#include "support/raw_sql.hpp"
#include "support/relayed_store.hpp"
#include "support/stores.hpp"

#include <hiredis/hiredis.h>
#include <catch2/catch.hpp>

#include <cstdint>
#include <functional>
#include <future>
#include <string>
#include <vector>

namespace adopted_relations_test {

/// The bookings as a program sees them that declares none of their rules.
struct PlainBooking {
  std::int64_t id = 0;
  std::optional<std::int64_t> court{};
  club::Time from{};
  club::Time to{};
  std::optional<std::int64_t> member{};
  bool cancelled = false;
};

VALIDATES(PlainBooking, primary_key<&PlainBooking::id>)

}  // namespace adopted_relations_test

BOOST_HANA_ADAPT_STRUCT(adopted_relations_test::PlainBooking, id, court, from, to, member,
                        cancelled);

namespace adopted_relations_test {

using namespace club;
using Catch::Contains;
using support::summary;
using validates::Batch;
using Writes = std::function<void(Batch&)>;

/// Creates the club's tables with one member, but the bookings as somebody else would.
Club adopted(support::SharedSql& sql, const std::string& reference) {
  Club club{sql.store()};
  club.members.create_table();
  REQUIRE(club.teams.insert({1}).applied());
  REQUIRE(club.members.insert({1, 1}).applied());
  sql("CREATE TABLE bookings (id integer PRIMARY KEY, court integer, \"from\" timestamp(6), \"to\" "
      "timestamp(6), cancelled boolean NOT NULL, member integer " +
      reference + ")");
  return club;
}

TEST_CASE("an adopted foreign key refuses as required, whenever it is checked") {
  const std::string kind = GENERATE("sqlite", "postgres");
  const std::string reference =
      GENERATE("REFERENCES members", "REFERENCES members (id) ON DELETE RESTRICT",
               "REFERENCES members DEFERRABLE INITIALLY DEFERRED");
  CAPTURE(kind, reference);
  support::SharedSql sql{kind};
  const Club club = adopted(sql, reference);
  CHECK(summary(club.bookings.insert({.id = 1, .member = 9})) == "conflict member:required");
  CHECK(club.bookings.insert({.id = 1, .member = 1}).applied());
  CHECK(summary(club.members.erase(1)) == "conflict :constraint");
  CHECK(summary(transact(club.store, Writes{[&](Batch& batch) {
                           batch.insert(club.bookings, {.id = 2, .member = 2});
                           batch.insert(club.members, {2, 1});
                         }})) == "conflict member:required");

  const auto borrowing = sql.borrowing();
  sql("BEGIN");
  CHECK(summary(Club{*borrowing}.bookings.insert({.id = 2, .member = 9})) ==
        "conflict member:required");
  sql("COMMIT");

  // The missing indexes have blocked no write, and their SQL fixes them.
  club.bookings.create_table();
  const auto mismatches = club.bookings.verify_table();
  REQUIRE(mismatches.size() == 3);
  for (const auto& mismatch : mismatches) sql(mismatch.fix_sql);
  CHECK(club.bookings.verify_table().empty());
}

TEST_CASE("a table without the foreign key, or with another action, refuses writes") {
  const std::string kind = GENERATE("sqlite", "postgres");
  const std::string reference =
      GENERATE("", "REFERENCES members ON DELETE CASCADE", "REFERENCES teams");
  CAPTURE(kind, reference);
  support::SharedSql sql{kind};
  const Club club = adopted(sql, reference);
  CHECK_THROWS_WITH(club.bookings.insert({.id = 1, .member = 1}), Contains("needs a foreign key"));
  CHECK_THROWS_WITH(club.bookings.create_table(), Contains("needs a foreign key"));
  CHECK_FALSE(club.bookings.find(1));
  const validates::store::Mismatch missing = club.bookings.verify_table().at(0);
  CHECK_THAT(missing.problem, Contains("'member' to 'members'"));
  REQUIRE(missing.fix_sql.empty() == (kind == "sqlite" || reference.ends_with("CASCADE")));
  sql(missing.fix_sql.empty() ? "DROP TABLE bookings;" + club.bookings.ddl() : missing.fix_sql);
  CHECK(club.bookings.insert({.id = 1, .member = 1}).applied());
  CHECK(summary(club.members.erase(1)) == "conflict :constraint");
}

TEST_CASE("a foreign key that a migration drops or disables is missed at once") {
  support::SharedSql sql{"postgres"};
  const Club club = adopted(sql, "CONSTRAINT known REFERENCES members");
  for (const std::int64_t id : {1, 2})
    REQUIRE(club.bookings.insert({.id = id, .member = 1}).applied());
  CHECK(club.members.erase(1).report()[0].param("name") == "known");
  sql(GENERATE(as<std::string>{}, "ALTER TABLE bookings DROP CONSTRAINT known",
               "ALTER TABLE bookings DISABLE TRIGGER ALL"));
  CHECK_THROWS_WITH(club.bookings.insert({.id = 3, .member = 9}), Contains("needs a foreign key"));
}

TEST_CASE("other programs' rows count, however SQLite spells their times") {
  support::SharedSql sql{"sqlite"};
  const Club club = adopted(sql, "REFERENCES members");
  const std::string spelled = GENERATE("'2025-03-04 10:00:00', '2025-03-04 12:00:00'",
                                       "'2025-03-04T10:00:00Z', '2025-03-04T12:00:00.000Z'",
                                       "'2025-03-03 22:00:00-12:00', '2025-03-04 00:00:00-12:00'");
  sql("INSERT INTO bookings VALUES (1, 1, " + spelled + ", false, NULL)");
  CHECK(summary(club.bookings.insert({2, 1, hour(11), hour(13)})) == "conflict from:overlaps");
  CHECK(club.bookings.insert({2, 1, hour(12), hour(13)}).applied());
  CHECK(club.bookings.insert({3, 1, hour(9), hour(10)}).applied());
  sql("INSERT INTO bookings VALUES (4, 1, 1741082400, 1741089600, false, NULL)");
  CHECK_THROWS_WITH(club.bookings.insert({5, 1, hour(1), hour(2)}), Contains("as a time"));
}

TEST_CASE("a SQLite connection without foreign_keys cannot erase a parent") {
  support::SharedSql sql{"sqlite"};
  adopted(sql, "REFERENCES members");
  sql("PRAGMA foreign_keys = OFF");
  const auto borrowing = sql.borrowing();
  const Club club{*borrowing};
  CHECK(summary(club.bookings.insert({.id = 1, .member = 9})) == "conflict member:required");
  REQUIRE(club.bookings.insert({.id = 1, .member = 1}).applied());
  CHECK_THROWS_WITH(club.teams.erase(1), Contains("PRAGMA foreign_keys = ON"));
  CHECK(club.bookings.erase(1).applied());
}

TEST_CASE("groups count the rows of a caller's transaction, which outlives a refusal") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  support::SharedSql sql{kind};
  adopted(sql, "REFERENCES members");
  if (kind == "sqlite") sql("PRAGMA foreign_keys = ON");
  const auto borrowing = sql.borrowing();
  const Club held{*borrowing};
  sql("BEGIN");
  for (const std::int64_t id : {1, 2, 3})
    REQUIRE(held.bookings.insert({id, 1, hour(id), hour(id + 1), 1}).applied());
  CHECK(summary(held.bookings.insert({.id = 4, .member = 1})) == "conflict member:too_many");
  CHECK(summary(held.bookings.insert({4, 1, hour(0), hour(2)})) == "conflict from:overlaps");
  REQUIRE(held.members.insert({2, 1, Role::admin, 60}).applied());
  CHECK(summary(held.members.insert({3, 1, Role::regular, 41})) == "conflict points:sum_too_large");
  CHECK(summary(held.members.erase(2)) == "conflict team:too_few");
  CHECK(held.members.insert({3, 1, Role::regular, 40}).applied());
  const bool commits = GENERATE(true, false);
  sql(commits ? "COMMIT" : "ROLLBACK");
  CHECK(sql("SELECT (SELECT count(*) FROM members), count(*) FROM bookings") ==
        (commits ? "3|3|" : "1|0|"));
}

TEST_CASE("a caller's transaction keeps its group locked, or is refused above READ COMMITTED") {
  support::SharedSql sql{"postgres"};
  const Club club = adopted(sql, "REFERENCES members");
  const auto borrowing = sql.borrowing();
  const Club held{*borrowing};
  sql("BEGIN");
  REQUIRE(held.bookings.insert({1, 1, hour(1), hour(3)}).applied());
  CHECK(club.bookings.insert({2, 2, hour(1), hour(3)}).applied());
  auto rival = std::async(std::launch::async,
                          [&] { return club.bookings.insert({3, 1, hour(2), hour(4)}); });
  while (sql("SELECT count(*) FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY "
             "(pg_blocking_pids(pid))") == "0|" &&
         rival.wait_for(std::chrono::milliseconds{2}) != std::future_status::ready) {
  }
  sql("COMMIT");
  CHECK(summary(rival.get()) == "conflict from:overlaps");

  sql(GENERATE("BEGIN ISOLATION LEVEL REPEATABLE READ", "BEGIN ISOLATION LEVEL SERIALIZABLE"));
  CHECK_THROWS_WITH(held.bookings.insert({4, 1, hour(5), hour(6)}), Contains("use READ COMMITTED"));
  CHECK(held.bookings.insert({4}).applied());
}

TEST_CASE("inserts into one group keep a fixed number of locks in a caller's transaction") {
  support::SharedSql sql{"postgres"};
  adopted(sql, "REFERENCES members");
  const auto borrowing = sql.borrowing();
  const Club held{*borrowing};
  sql("BEGIN");
  for (std::int64_t id = 0; id < 10; ++id)
    REQUIRE(held.bookings.insert({id, 1, hour(id), hour(id + 1)}).applied());
  CHECK(
      sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()") ==
      "2|");
}

TEST_CASE("PostgreSQL keeps its plans for the checks of a large group, and for scans") {
  support::SharedSql sql{"postgres"};
  Club::created(sql.store());
  // A session sees only its own prepared statements, so a trigger copies those of the store.
  sql(R"(
      INSERT INTO teams (id, open) VALUES (1, true);
      INSERT INTO members (id, team, role, points) SELECT generate_series(1, 20000), 1, 1, 0;
      INSERT INTO bookings (id, court, "from", "to", cancelled)
        SELECT -n, 1, to_timestamp(n), to_timestamp(n + 1), false FROM generate_series(1, 20000) n;
      ANALYZE members, bookings;
      CREATE FUNCTION copy_plans() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
        CREATE TABLE plans AS SELECT statement, custom_plans, generic_plans
          FROM pg_prepared_statements WHERE statement LIKE ''% LIMIT %'';
        RETURN NULL; END';
      CREATE TRIGGER copy_plans AFTER INSERT ON teams EXECUTE FUNCTION copy_plans())");
  validates::PostgresStore store{sql.conninfo(), {.pool_size = 1}};
  const Club club{store};
  const validates::store::Table ids{"bookings", {{"id"}}, {0}};
  for (std::int64_t id = 1; id <= 10; ++id) {
    REQUIRE(club.bookings.insert({id, 1, hour(id), hour(id + 1)}).applied());
    REQUIRE(club.members.erase(id).applied());
    REQUIRE(store.scan(ids, {.after = {-20'000}, .limit = 5}).size() == 5);
  }
  REQUIRE(club.teams.insert({2}).applied());
  // The server plans the first five runs of any statement for their values.
  CHECK(sql("SELECT statement FROM plans WHERE custom_plans > 5").empty());
  CHECK(sql("SELECT count(*) >= 3 FROM plans WHERE generic_plans >= 5") == "t|");
}

TEST_CASE("a batch may need more locks than one SELECT has terms") {
  support::SharedSql sql{"postgres"};
  const Club club = adopted(sql, "REFERENCES members");
  sql("INSERT INTO teams SELECT generate_series(2, 240), true");
  const Writes read_and_book = [&](Batch& batch) {
    for (std::int64_t id = -999; id <= 240; ++id) static_cast<void>(batch.find(club.teams, id));
    for (std::int64_t id = 1; id <= 240; ++id)
      batch.insert(club.bookings, {id, id, hour(0), hour(1)});
  };
  CHECK(transact(club.store, read_and_book).applied());
}

TEST_CASE("a Redis table that is deleted and made anew leaves no stale reference") {
  support::Database db{"redis"};
  const Club club = Club::created(db.store());
  const std::string url = db.url();
  const auto drop = [&](const std::string& table) {
    const std::unique_ptr<redisContext, void (*)(redisContext*)> connection{
        redisConnect("127.0.0.1", std::stoi(url.substr(url.rfind(':') + 1))), redisFree};
    const std::string key = fmt::format("{{{}}}:table::{}", db.name(), table);
    freeReplyObject(redisCommand(connection.get(), "DEL %s %s:rows %s:entries", key.c_str(),
                                 key.c_str(), key.c_str()));
  };
  REQUIRE(club.teams.insert({1}).applied());
  drop("members");
  CHECK(club.teams.erase(1).applied());
  club.members.create_table();
  CHECK_FALSE(club.bookings.verify_table().empty());
  club.bookings.create_table();
  REQUIRE(club.teams.insert({1}).applied());
  REQUIRE(club.members.insert({1, 1}).applied());
  REQUIRE(club.bookings.insert({.id = 1, .member = 1}).applied());
  CHECK(summary(club.members.erase(1)) == "conflict :constraint");
}

TEST_CASE("create_table gives a stored table its indexes and references, under live writes") {
  const std::string kind = GENERATE("memory", "redis");
  CAPTURE(kind);
  support::Database db{kind};
  const Club club{db.store()};
  club.members.create_table();
  REQUIRE(club.teams.insert({1}).applied());
  REQUIRE(club.members.insert({1, 1}).applied());
  const auto plain = support::created<PlainBooking>(db.store(), "bookings");
  std::vector<PlainBooking> old;
  old.reserve(1500);
  for (std::int64_t id = 0; id < 1500; ++id) old.push_back({id, 1, hour(id), hour(id + 1)});
  old.back().member = 1;
  REQUIRE(plain.insert_all(old).back().applied());
  CHECK_THROWS_AS(club.bookings.insert({5000}), validates::StoreError);
  CHECK_FALSE(club.bookings.verify_table().empty());

  auto writing = std::async(std::launch::async, [&] {
    for (std::int64_t id = 0; id < 200; ++id) {
      if (!plain.erase(7 * id).ok() || !plain.insert({2000 + id, 2, hour(id), hour(id + 1)}).ok())
        return false;
    }
    return true;
  });
  club.bookings.create_table();
  REQUIRE(writing.get());
  CHECK(club.bookings.verify_table().empty());
  for (std::int64_t at = 0; at < 200; ++at) {
    CAPTURE(at);
    CHECK(club.bookings.dry_run_insert({5000, 1, hour(7 * at), hour(7 * at + 1)}).ok());
    CHECK_FALSE(club.bookings.dry_run_insert({5000, 1, hour(7 * at + 1), hour(7 * at + 2)}).ok());
    CHECK_FALSE(club.bookings.dry_run_insert({5000, 2, hour(at), hour(at + 1)}).ok());
  }
  CHECK(summary(club.members.erase(1)) == "conflict :constraint");
  CHECK(summary(plain.insert({.id = 5000, .member = 9})) == "conflict :constraint");
  CHECK(plain.insert({5000, 1, hour(1), hour(2)}).applied());
}

TEST_CASE("a child's insert is one round trip, or two if rules read the parent") {
  const std::string kind = GENERATE("postgres", "redis");
  CAPTURE(kind);
  const support::RelayedStore relayed{kind};
  const support::Relay& relay = relayed.relay;
  const Club club = Club::created(*relayed.store);
  REQUIRE(club.teams.insert({1, true, 5}).applied());
  for (const std::int64_t id : {1, 2}) {
    const int before = relay.round_trips();
    REQUIRE(club.members.insert({id, 1}, {.key = std::to_string(id)}).applied());
    const int between = relay.round_trips();
    REQUIRE(club.bookings.insert({id, 1, hour(id), hour(id + 1), id}, {.key = std::to_string(id)})
                .applied());
    if (id == 1) continue;  // The first writes also read the catalogue.
    CHECK(between - before == 2);
    CHECK(relay.round_trips() - between == 1);
  }
}

}  // namespace adopted_relations_test
