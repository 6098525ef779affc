#include <validates/write/repository.hpp>

#include "support/models.hpp"
#include "support/raw_sql.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// These tests are about the values that the database or the library decides, and not the caller.
namespace stored_record_test {

struct Post {
  std::int64_t id = 0;
  std::string title{};
  std::string slug{};
  std::string token{};
  int version = 0;
  validates::Timestamp created_at{};
  validates::Timestamp updated_at{};
  bool operator==(const Post&) const = default;
};
VALIDATES(Post, primary_key<&Post::id>, lock_version<&Post::version>,
          is::created_at<&Post::created_at>, is::updated_at<&Post::updated_at>)

struct Limits {
  int most = 0;
};

/// Its table has only the key.
struct Grown {
  std::int64_t id = 0;
  bool active = true;
  int quota = 100;
  std::optional<std::string> theme = "dark";
  validates::FixedDecimal<2> fee{"1.50"};
  int checked = 7;
  std::string name{};
  std::string handle = "same";
  int limited = 1;
  int ceiling = 2;
};
VALIDATES(Grown, primary_key<&Grown::id>, field<&Grown::quota>(between<1, 1000>),
          field<&Grown::checked>(rule<"lucky">([](int it) { return it == 7; })),
          field<&Grown::name>(presence), uniqueness<&Grown::handle>,
          field<&Grown::limited>(less_than<input<&Limits::most>>),
          field<&Grown::id>(less_than_or_equal_to<&Grown::ceiling>))

}  // namespace stored_record_test

BOOST_HANA_ADAPT_STRUCT(stored_record_test::Post, id, title, slug, token, version, created_at,
                        updated_at);
BOOST_HANA_ADAPT_STRUCT(stored_record_test::Grown, id, active, quota, theme, fee, checked, name,
                        handle, limited, ceiling);

namespace stored_record_test {

using namespace std::chrono_literals;
using Catch::Contains;
using validates::Batch;
using validates::Repository;

void create_posts(support::SharedSql& sql, const std::string& kind, bool computes_slug = false) {
  sql(validates::library_ddl(sql.store()) + "CREATE TABLE posts (id " +
      (kind == "sqlite" ? "integer" : "bigserial") +
      " PRIMARY KEY, title text NOT NULL, slug text NOT NULL" +
      (computes_slug ? " GENERATED ALWAYS AS (lower(title)) STORED" : "") +
      ", token text NOT NULL DEFAULT 'generated', version integer NOT NULL,"
      " created_at timestamp NOT NULL, updated_at timestamp NOT NULL)");
}

Repository<Post> posts_in(validates::Store& store, bool computes_slug = false) {
  using validates::column;
  return {store,
          "posts",
          {.columns = {column<&Post::id>({.generated = true}),
                       column<&Post::token>({.generated = true}),
                       column<&Post::slug>({.generated = computes_slug})}}};
}

void add_slug_trigger(support::SharedSql& sql, const std::string& kind) {
  const std::string fill = "UPDATE posts SET slug = lower(NEW.title) WHERE id = NEW.id;";
  if (kind == "sqlite") {
    sql("CREATE TRIGGER a AFTER INSERT ON posts BEGIN " + fill + " END;" +
        "CREATE TRIGGER b AFTER UPDATE OF title ON posts BEGIN " + fill + " END;");
  } else {
    sql("CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + fill +
        " RETURN NULL; END $$;"
        "CREATE TRIGGER a AFTER INSERT OR UPDATE OF title ON posts FOR EACH ROW EXECUTE FUNCTION "
        "fill()");
  }
}

TEST_CASE("record() is the row as stored, whatever a trigger or a computed column has done") {
  const std::string kind = GENERATE("sqlite", "postgres");
  const bool is_computed = GENERATE(false, true);
  const bool in_transaction = GENERATE(false, true);
  CAPTURE(kind, is_computed, in_transaction);
  support::SharedSql sql{kind};
  create_posts(sql, kind, is_computed);
  if (!is_computed) add_slug_trigger(sql, kind);
  const auto borrowed = sql.borrowing();
  validates::Store& store = in_transaction ? *borrowed : sql.store();
  const auto posts = posts_in(store, is_computed);
  if (in_transaction) sql("BEGIN");

  Post post = posts.insert({.title = "One"}, {.key = "insert"}).record();
  CHECK(post.slug == "one");
  CHECK(posts.insert({.title = "One"}, {.key = "insert"}).record() == post);
  CHECK(posts.update(post).record().slug == "one");

  post = posts.modify(post.id, [](Post& it) { it.title = "Two"; }).record();
  CHECK(post == posts.find(post.id));
  CHECK(post.slug == "two");

  const auto write = [&](Batch& batch) {
    batch.modify(posts, post.id, [](Post& it) { it.title = "Three"; });
    batch.modify(posts, post.id, [](Post& it) { it.title = "Four"; });
    batch.insert(posts, {.title = "Five"});
  };
  for (int repeat = 0; repeat < 2; ++repeat) {
    const auto outcome = transact(store, write, {.key = "batch", .request = ""});
    CHECK(outcome.record(posts, 0).title == "Three");
    CHECK(outcome.record(posts, 1).slug == "four");
    CHECK(outcome.record(posts, 2).slug == "five");
  }
  CHECK(posts.insert_all(std::vector<Post>{{.title = "A"}, {.title = "B"}}).at(1).record().slug ==
        "b");
}

TEST_CASE("an update from a body that lacks a generated member keeps the stored value") {
  const std::string kind = GENERATE("sqlite", "postgres");
  support::SharedSql sql{kind};
  create_posts(sql, kind);
  const auto posts = posts_in(sql.store());
  const Post first = posts.insert({.title = "a"}).record();
  const Post second = posts.update({.id = first.id, .title = "b", .version = 1}).record();
  CHECK(second.token == "generated");
  CHECK(posts.update(second, Post{.id = first.id, .title = "c"}).record().token == "generated");
  CHECK(posts.modify(first.id, [](Post& it) { it.token.clear(); }).record().token == "");
}

TEST_CASE("an update that changes the row sets the time, whatever time its copy has") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto posts = support::created<Post>(db.store(), "posts");
  const validates::Timestamp then{std::chrono::sys_days{std::chrono::year{2020} / 1 / 1} + 999us};
  Post post = posts.insert({.id = 1, .created_at = then, .updated_at = then}).record();
  post.updated_at = std::chrono::floor<std::chrono::milliseconds>(then);
  post = posts.update(post).record();
  CHECK(post.updated_at == then);

  post.title = "changed";
  post.updated_at = std::chrono::floor<std::chrono::milliseconds>(then);
  const auto assign = [&](Post& it) { it = post; };
  const auto outcome = GENERATE(false, true) ? posts.modify(1, assign) : posts.update(post);
  CHECK(outcome.record().updated_at > then + 24h);
}

TEST_CASE("verify_table gives new columns the members' defaults, and none that breaks a rule") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  sql(validates::library_ddl(sql.store()) +
      "CREATE TABLE grown (id bigint PRIMARY KEY); INSERT INTO grown VALUES (1), (2)");
  const Repository<Grown> grown{sql.store(), "grown"};
  std::string without_sql;
  for (const auto& [problem, fix] : grown.verify_table()) {
    if (fix.empty()) without_sql += problem;
    if (fix.find("ADD COLUMN") != std::string::npos) sql(fix);
  }
  CHECK_THAT(without_sql, Contains("'name'") && Contains("'handle'") && Contains("'limited'") &&
                              Contains("'ceiling'"));
  sql("ALTER TABLE grown ADD ceiling integer DEFAULT 9; ALTER TABLE grown ADD name text; ALTER "
      "TABLE grown ADD handle text;"
      "ALTER TABLE grown ADD limited integer; UPDATE grown SET name = 'n', handle = id, limited = "
      "0");
  const Grown row = grown.find(1).value();
  CHECK((row.active && row.quota == 100 && row.theme == "dark" && row.checked == 7));
  CHECK(row.fee == Grown{}.fee);
}

}  // namespace stored_record_test
