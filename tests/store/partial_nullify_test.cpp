// A reference can empty its nullable columns and keep the others, also for plain SQL.

#include "support/raw_sql.hpp"
#include "support/redis_admin.hpp"
#include "support/servers.hpp"

#include <validates/impl/store/postgres/foreign_keys.hpp>
#include <validates/store/redis.hpp>

#include <catch2/catch.hpp>

#include <string>
#include <vector>

namespace partial_nullify_test {

using namespace validates::store;
using Catch::Contains;
using validates::Store;

Table key_of(const std::string& name) { return {name, {{"tenant"}, {"id"}}, {0, 1}}; }

/// A table whose rows refer to a row of the same tenant.
struct Child {
  Child(const std::string& name, const std::string& parent)
      : table{name,
              {{"tenant"}, {"id"}, {"other", Type::integer, true}},
              {0, 1},
              {{.columns = {0, 2}}}},
        reference{&table, {0, 2}, key_of(parent), OnErase::nullify} {}

  Table table;
  Reference reference;
  std::vector<const Reference*> references{&reference};
};

TEST_CASE("plain SQL empties only the nullable columns of a reference") {
  const std::string kind = GENERATE("sqlite", "postgres");
  const bool by_ddl = GENERATE(false, true);
  CAPTURE(kind, by_ddl);
  support::SharedSql sql{kind};
  const Child users{"users", "plans"};
  sql.store().prepare(key_of("plans"));
  if (by_ddl) sql(sql.store().ddl(users.table, users.references));
  sql.store().prepare(users.table, users.references);
  CHECK(sql.store().verify(users.table, users.references).empty());
  if (kind == "sqlite") sql("PRAGMA foreign_keys = ON");
  sql("INSERT INTO plans VALUES (1, 7), (2, 7); INSERT INTO users VALUES (1, 1, 7), (2, 1, 7);"
      "DELETE FROM plans WHERE tenant = 1");
  CHECK(sql("SELECT * FROM users ORDER BY 1") == "1|1|NULL|2|1|7|");

  const Reference refusing{&users.table, {0, 2}, key_of("plans")};
  CHECK(sql.store().verify(users.table, std::vector{&refusing}).size() == 1);
}

TEST_CASE("tables that refer to each other keep their tenant") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  support::SharedSql sql{kind};
  Store& store = sql.store();
  const Child users{"users", "teams"};
  const Child teams{"teams", "users"};
  store.prepare(users.table, users.references);
  CHECK_THROWS(sql("INSERT INTO users VALUES (1, 1, NULL)"));
  store.prepare(teams.table, std::vector{&teams.reference, &users.reference});
  CHECK(store.verify(users.table, users.references).empty());
  CHECK(store.verify(teams.table, teams.references).empty());

  sql("INSERT INTO users VALUES (1, 1, NULL); INSERT INTO teams VALUES (1, 5, 1), (1, 6, 1);"
      "INSERT INTO users VALUES (1, 2, 5)");
  CHECK_FALSE(store.commit(
      {{{Action::erase, &users.table, {1, 1}}, {Action::erase, &teams.table, {1, 5}}}}));
  CHECK(sql("SELECT * FROM users UNION ALL SELECT * FROM teams") == "1|2|NULL|1|6|NULL|");
}

TEST_CASE("an adopted foreign key must empty exactly the nullable columns") {
  struct Case {
    std::string kind, action, trigger;
    bool fits;
  };
  const std::string emptying =
      "CREATE TRIGGER mine AFTER DELETE ON plans BEGIN UPDATE users SET other = NULL "
      "WHERE OLD.id = other AND OLD.tenant = tenant";
  const auto [kind, action, trigger, fits] = GENERATE_COPY(values<Case>({
      {"postgres", "SET NULL (other)", "", true},
      {"postgres", "SET NULL", "", false},
      {"postgres", "SET NULL (tenant)", "", false},
      {"postgres", "SET DEFAULT (other)", "", false},
      {"sqlite", "NO ACTION", emptying + "; END", true},
      {"sqlite", "NO ACTION", emptying + " AND id > 5; END", false},
      {"sqlite", "RESTRICT", emptying + "; END", false},
      {"sqlite", "NO ACTION", "", false},
      {"sqlite", "SET NULL", "", false},
  }));
  CAPTURE(kind, action, trigger);
  support::SharedSql sql{kind};
  sql.store().prepare(key_of("plans"));
  sql("CREATE TABLE users (tenant bigint NOT NULL, id bigint NOT NULL, other bigint, "
      "PRIMARY KEY (tenant, id), FOREIGN KEY (other, tenant) REFERENCES plans (id, tenant) "
      "ON DELETE " +
      action + ");" + trigger);
  const Child users{"users", "plans"};
  if (fits) {
    CHECK_NOTHROW(sql.store().prepare(users.table, users.references));
  } else {
    CHECK_THROWS_WITH(sql.store().prepare(users.table, users.references),
                      Contains("ON DELETE SET NULL (\"other\")"));
  }
}

TEST_CASE("a Redis table that keeps some columns of a reference has a format of its own") {
  const support::RedisServer server;
  validates::RedisStore store{server.url(), {.accept_data_loss = true}};
  const auto format_of = [&](const std::string& name) {
    return support::admin(server, {"HGET", "{validates}:table::" + name, "format"}).at(0);
  };
  const Child users{"users", "plans"};
  Child posts{"posts", "users"};
  posts.reference.on_erase = OnErase::cascade;
  store.prepare(key_of("plans"));
  store.prepare(users.table, users.references);
  store.prepare(posts.table, posts.references);
  CHECK(format_of("users") == "3");
  CHECK(format_of("plans") == "2");
  CHECK(format_of("posts") == "2");
}

TEST_CASE("PostgreSQL before 15 refuses only a reference that keeps some columns") {
  using detail::postgres::require_supported_references;
  Child users{"users", "plans"};
  CHECK_THROWS_WITH(require_supported_references(14'00'20, users.references),
                    Contains("PostgreSQL 15"));
  CHECK_NOTHROW(require_supported_references(15'00'00, users.references));
  users.table.columns[0].nullable = true;
  CHECK_NOTHROW(require_supported_references(14'00'20, users.references));
}

}  // namespace partial_nullify_test
