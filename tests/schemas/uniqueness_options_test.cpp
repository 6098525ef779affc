#include <validates/write/repository.hpp>

#include "support/joining_thread.hpp"
#include "support/raw_sql.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace uniqueness_options_test {

struct Contact {
  int id = 0;
  std::optional<std::string> phone{};
  int account = 0;
};

struct Category {
  int id = 0;
  std::string name{};
  std::optional<int> parent{};
};

struct Setting {
  int id = 0;
  std::optional<std::string> role{};
  std::optional<int> project{};
};

struct Comment {
  int id = 0;
  std::string body{};
  int author = 0;
};

// clang-format off
VALIDATES(Contact, primary_key<&Contact::id>,
    uniqueness<&Contact::phone, &Contact::account>(is::unless_blank))
VALIDATES(Category, primary_key<&Category::id>,
    uniqueness<&Category::name, &Category::parent>(is::nulls_collide, ignore_case))
VALIDATES(Setting, primary_key<&Setting::id>,
    uniqueness<&Setting::role, &Setting::project>(is::nulls_collide))
VALIDATES(Comment, primary_key<&Comment::id>,
    uniqueness<&Comment::body, &Comment::author>(is::by_digest))
// clang-format on

}  // namespace uniqueness_options_test

BOOST_HANA_ADAPT_STRUCT(uniqueness_options_test::Contact, id, phone, account);
BOOST_HANA_ADAPT_STRUCT(uniqueness_options_test::Category, id, name, parent);
BOOST_HANA_ADAPT_STRUCT(uniqueness_options_test::Setting, id, role, project);
BOOST_HANA_ADAPT_STRUCT(uniqueness_options_test::Comment, id, body, author);

namespace uniqueness_options_test {

using support::summary;
using validates::Repository;

/// Returns a text that does not compress, as one that is too long for an index would.
std::string long_text(std::size_t size) {
  std::string text = "back\\slash \xC3\xA9 ";
  for (unsigned state = 1; text.size() < size; state = (state * 1'103'515'245U) + 12'345U)
    text += static_cast<char>('!' + ((state >> 16U) % 90));
  return text;
}

void check_contacts(validates::Store& store) {
  const Repository<Contact> contacts{store, "contacts"};
  contacts.create_table();
  CHECK(contacts.verify_table().empty());
  for (const Contact& blank : {Contact{1, ""}, Contact{2, ""}, Contact{3}, Contact{4}})
    CHECK(summary(contacts.insert(blank)) == "applied");
  CHECK(summary(contacts.insert({5, "123"})) == "applied");
  CHECK(summary(contacts.insert({6, "123"})) == "conflict phone:taken");
  CHECK(summary(contacts.insert({6, "123", 1})) == "applied");
  CHECK(summary(contacts.dry_run_insert({7, ""})).empty());
  CHECK(!contacts.find_by<&Contact::phone>("", 0));
  CHECK(contacts.find_by<&Contact::phone>("123", 0).value().id == 5);
  const auto dial = [&](int id, const char* phone) {
    return summary(contacts.modify(id, [&](Contact& contact) { contact.phone = phone; }));
  };
  CHECK(dial(1, "123") == "conflict phone:taken");
  CHECK(dial(5, "") == "applied");
  CHECK(dial(1, "123") == "applied");
}

void check_categories(validates::Store& store) {
  const Repository<Category> categories{store, "categories"};
  categories.create_table();
  CHECK(summary(categories.insert({1, "News"})) == "applied");
  CHECK(summary(categories.insert({2, "NEWS"})) == "conflict name:taken");
  CHECK(summary(categories.dry_run_insert({2, "news"})) == "name:taken");
  CHECK(summary(categories.insert({2, "News", 0})) == "applied");
  CHECK(summary(categories.insert({3, "news", 0})) == "conflict name:taken");
  CHECK(summary(categories.modify(2, [](Category& moved) { moved.parent.reset(); })) ==
        "conflict name:taken");
  CHECK(summary(categories.insert({4, "\xC3\x89t\xC3\xA9"})) == "applied");
  CHECK(summary(categories.insert({5, "\xC3\xA9t\xC3\x89"})) == "conflict name:taken");
  CHECK(summary(categories.insert({5, "\xC3\xA9t\xC3\x89", 1})) == "applied");
  CHECK(categories.find_by<&Category::name>("nEWS", std::nullopt).value().id == 1);
  CHECK(categories.find_by<&Category::name>("nEWS", 0).value().id == 2);
  const auto batch = validates::transact(store, [&](validates::Batch& writes) {
    CHECK(!writes.find_by<&Category::name>(categories, "Sport", std::nullopt));
    writes.insert(categories, {6, "Sport"});
    CHECK(writes.find_by<&Category::name>(categories, "sport", std::nullopt).value().id == 6);
  });
  CHECK(summary(batch) == "applied");
}

void check_comments(validates::Store& store) {
  const Repository<Comment> comments{store, "comments"};
  comments.create_table();
  CHECK(comments.verify_table().empty());
  const std::string body = long_text(30'000);
  CHECK(summary(comments.insert({1, body})) == "applied");
  CHECK(summary(comments.insert({2, body})) == "conflict body:taken");
  CHECK(summary(comments.insert({2, body + "."})) == "applied");
  CHECK(summary(comments.insert({3, body, 1})) == "applied");
  CHECK(summary(comments.insert({4, "\\101"})) == "applied");
  CHECK(summary(comments.insert({5, "A"})) == "applied");
  CHECK(comments.find_by<&Comment::body>(body, 1).value().id == 3);
}

TEST_CASE("the options of uniqueness hold in new tables") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  check_contacts(db.store());
  check_categories(db.store());
  check_comments(db.store());
}

TEST_CASE("nulls collide in any member, and in all at once") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const Repository<Setting> settings{db.store(), "settings"};
  settings.create_table();
  CHECK(settings.verify_table().empty());
  int id = 0;
  for (Setting setting : {Setting{}, Setting{0, ""}, Setting{0, {}, 0}, Setting{0, "", 0}}) {
    setting.id = ++id;
    CHECK(summary(settings.insert(setting)) == "applied");
    CHECK(settings.find_by<&Setting::role>(setting.role, setting.project).value().id == id);
    setting.id += 100;
    CHECK(summary(settings.insert(setting)) == "conflict role:taken");
  }
  CHECK(summary(settings.erase(1)) == "applied");
  CHECK(summary(settings.insert({9})) == "applied");
}

TEST_CASE("one of many racers gets a name without a parent", "[threads]") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const Repository<Category> categories{db.store(), "categories"};
  categories.create_table();
  std::atomic<int> applied = 0;
  {
    std::vector<support::JoiningThread> racers;
    racers.reserve(8);
    for (int id = 0; id < 8; ++id)
      racers.emplace_back(
          [&, id] { applied += categories.insert({id, "News"}).applied() ? 1 : 0; });
  }
  CHECK(applied == 1);
}

TEST_CASE("an adopted index that skips empty texts is recognised") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  sql("CREATE TABLE contacts (id integer PRIMARY KEY, phone varchar(40), account integer NOT "
      "NULL)");
  sql(std::string{"CREATE UNIQUE INDEX phones ON contacts (account, phone) WHERE "} +
      GENERATE("phone <> ''", "phone IS NOT NULL AND phone != ''"));
  check_contacts(sql.store());
}

TEST_CASE("an adopted index that replaces nulls is recognised") {
  const std::string kind = GENERATE("sqlite", "postgres");
  support::SharedSql sql{kind};
  sql("CREATE TABLE categories (id integer PRIMARY KEY, name varchar NOT NULL, parent bigint)");
  SECTION("by COALESCE") {
    sql("CREATE UNIQUE INDEX names ON categories (COALESCE(parent, -1), lower(name))");
  }
  SECTION("by two partial indexes") {
    sql("CREATE UNIQUE INDEX roots ON categories (lower(name)) WHERE parent IS NULL");
    sql("CREATE UNIQUE INDEX others ON categories (parent, lower(name)) WHERE parent IS NOT NULL");
  }
  SECTION("by the database's own means") {
    sql(kind == "sqlite"
            ? "CREATE UNIQUE INDEX names ON categories (name COLLATE NOCASE, ifnull(parent, x''))"
            : "CREATE UNIQUE INDEX names ON categories (parent, lower(name)) NULLS NOT DISTINCT");
  }
  check_categories(sql.store());
}

TEST_CASE("an index that lets nulls repeat does not pass for one in which they collide") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  sql("CREATE TABLE categories (id integer PRIMARY KEY, name varchar NOT NULL, parent bigint)");
  sql(fmt::format("CREATE UNIQUE INDEX names ON categories ({}, lower(name))",
                  GENERATE("parent", "COALESCE(parent, id)", "COALESCE(parent, NULL)")));
  CHECK_THROWS_WITH(Repository<Category>(sql.store(), "categories").insert({1, "News"}),
                    Catch::Contains("uniqueness of 'name' where 'parent' is null"));
}

TEST_CASE("an adopted index on a digest is recognised, and lookups use it") {
  support::SharedSql sql{"postgres"};
  sql("CREATE TABLE comments (id integer PRIMARY KEY, body text NOT NULL, author integer NOT "
      "NULL)");
  sql(fmt::format("CREATE UNIQUE INDEX bodies ON comments ({}, author)",
                  GENERATE("md5(body)", "(md5(body)::uuid)")));
  check_comments(sql.store());

  sql("INSERT INTO comments SELECT n, n, 0 FROM generate_series(100, 5000) n; ANALYZE comments");
  const auto store = sql.borrowing();
  const Repository<Comment> comments{*store, "comments"};
  const std::string scans =
      "SELECT pg_stat_get_xact_tuples_fetched('bodies'::regclass) + "
      "pg_stat_get_xact_tuples_returned('comments'::regclass)";
  sql("BEGIN");
  const int before = std::stoi(sql(scans));
  CHECK(comments.find_by<&Comment::body>("700", 0).value().id == 700);
  CHECK(std::stoi(sql(scans)) == before + 1);
  sql("COMMIT");
}

}  // namespace uniqueness_options_test
