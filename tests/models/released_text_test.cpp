#include <validates/impl/write/listing/cursor.hpp>
#include <validates/json/parse.hpp>

#include "support/models.hpp"
#include "support/raw_sql.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// Rows that were cleaned when the steps knew only A to Z and white space.
namespace released_text_test {

using support::summary;
using validates::Batch;
using Writes = std::function<void(Batch&)>;

struct Person {
  std::int64_t id = 0;
  std::string name{};
  std::string city{};
  int team = 0;
  int version = 0;
};
VALIDATES(Person, primary_key<&Person::id>, lock_version<&Person::version>,
          uniqueness<&Person::name, &Person::team>, is::indexed<&Person::city, &Person::team>,
          is::normalized<&Person::name>(is::trimmed, is::downcased, is::nfc),
          is::normalized<&Person::city>(is::squished,
                                        [](std::string& city) { validates::is::downcased(city); }),
          field<&Person::name>(presence))

/// This model writes the same table, and cleans nothing.
struct Stored {
  std::int64_t id = 0;
  std::string name{};
  std::string city{};
  int team = 0;
  int version = 1;
};
VALIDATES(Stored, primary_key<&Stored::id>, uniqueness<&Stored::name, &Stored::team>,
          is::indexed<&Stored::city, &Stored::team>)

}  // namespace released_text_test

BOOST_HANA_ADAPT_STRUCT(released_text_test::Person, id, name, city, team, version);
BOOST_HANA_ADAPT_STRUCT(released_text_test::Stored, id, name, city, team, version);

namespace released_text_test {

struct Town {
  Town(const std::string& kind, const std::vector<Stored>& rows) : db{kind} {
    const auto stored = support::created<Stored>(db.store(), "people");
    for (const Stored& row : rows) REQUIRE(stored.insert(row).applied());
  }

  [[nodiscard]] std::int64_t id_of(const std::string& name) {
    std::optional<Person> in_batch;
    CHECK(transact(db.store(), Writes{[&](Batch& batch) {
                     in_batch = batch.find_by<&Person::name>(people, name, 0);
                   }})
              .ok());
    const std::int64_t id = people.find_by<&Person::name>(name, 0).value_or(Person{}).id;
    CHECK(in_batch.value_or(Person{}).id == id);
    return id;
  }

  support::Database db;
  validates::Repository<Person> people{db.store(), "people"};
};

std::string ids_of(const auto& records) {
  std::string ids;
  for (const Person& person : records) ids += std::to_string(person.id);
  return ids;
}

TEST_CASE("a row that the released steps cleaned is found by the text that found it") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  Town town{kind, {{1, "Émile"}, {2, "émile"}, {3, "kit\u200b"}, {4, "kit"}, {5, "zoe\u0308"}}};
  CHECK(town.id_of(" ÉMILE") == 1);
  CHECK(town.id_of("éMILE") == 2);
  CHECK(town.id_of("Kit\u200b ") == 3);
  CHECK(town.id_of("Kit\ufeff") == 4);
  CHECK(town.id_of("Zoe\u0308") == 5);
  CHECK(town.id_of("Åsa") == 0);
  CHECK(town.people.insert({6, "ÅSA"}).record().name == "åsa");
  CHECK(town.id_of("Åsa") == 6);
}

TEST_CASE("a row that the released steps cleaned still blocks its text") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  Town town{
      kind,
      {{1, "Émile"}, {2, "kit\u200b"}, {3, "ann"}, {4, "Иван Петров"}, {5, "zoË"}, {6, "İbrahim"}}};
  const auto& people = town.people;
  for (const std::string name :
       {"ÉMILE", "Kit\u200b", "émile", "иван петров", "zoë", "i\u0307brahim"}) {
    CAPTURE(name);
    CHECK(summary(people.insert({9, name})) == "conflict name:taken");
    CHECK(summary(people.insert({3, name})) == "conflict id:taken name:taken");
    CHECK(summary(people.dry_run_insert({9, name})) == "name:taken");
    CHECK(summary(people.update({3, name, "", 0, 1})) == "conflict name:taken");
    CHECK(summary(people.dry_run_update({3, name, "", 0, 1})) == "name:taken");
  }
  const auto body = validates::parse_json<Person>(
      R"({"id": 9, "name": "ÉMILE", "city": "", "team": 0, "version": 0})");
  CHECK(summary(people.insert(*body.value())) == "conflict name:taken");

  const std::vector<Person> all{{10, "Åsa"}, {11, "Émile"}, {12, "Émile", "", 1}, {13, "åsa"}};
  std::string outcomes;
  for (const auto& outcome : people.insert_all(all)) outcomes += summary(outcome) + ";";
  CHECK(outcomes == "applied;conflict name:taken;applied;conflict name:taken;");
  CHECK(summary(people.update({1, "Émile", "", 1, 1})) == "conflict name:taken");
}

TEST_CASE("a row that the released steps cleaned blocks neither itself nor its successor") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  Town town{kind, {{1, "Émile"}, {2, "émile"}, {3, "Åsa"}, {4, "kit\u200b"}}};
  const auto& people = town.people;
  CHECK(people.update({1, "Émile", "Nice", 0, 1}).record().name == "Émile");
  CHECK(people.update({2, "émile", "Nice", 0, 1}).applied());
  CHECK(people.update({3, "ÅSA", "", 0, 1}).record().name == "åsa");
  CHECK(transact(town.db.store(), Writes{[&](Batch& batch) {
                   batch.erase(people, 4);
                   batch.insert(people, {5, "kit\u200b"});
                 }})
            .applied());
  CHECK(town.id_of("kit") == 5);
}

TEST_CASE("a listing has the rows of every spelling, in one order") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  Town town{kind,
            {{1, "a", "Évry", 1},
             {3, "c", "Évry", 2},
             {4, "d", "Évry", 2},
             {6, "f", "Évry\u200b", 3},
             {9, "z", "nice", 2}}};
  const auto& people = town.people;
  for (const Person& person : {Person{2, "b", "ÉVRY", 2}, {5, "e", "évry", 3}, {7, "g", "Évry", 4}})
    REQUIRE(people.insert(person).record().city == "évry");

  const auto listing = people.list<&Person::city, &Person::team>("ÉVRY\u200b");
  CHECK(ids_of(listing) == "1234567");
  CHECK(ids_of(listing.descending()) == "7654321");
  CHECK(ids_of(people.list<&Person::city, &Person::team>("Évry", 2)) == "234");

  for (const std::size_t size : {1U, 2U, 3U, 7U}) {
    CAPTURE(size);
    std::string seen;
    validates::ListPage<Person> page;
    do {
      page = listing.page({.size = size, .after = page.next});
      seen += ids_of(page.records);
      if (page.next) {
        CHECK(ids_of(listing.page({.after = page.next, .descending = true}).records) ==
              std::string(seen.rbegin() + 1, seen.rend()));
      }
    } while (page.next);
    CHECK(seen == "1234567");
  }

  CHECK(transact(town.db.store(), Writes{[&](Batch& batch) {
                   batch.erase(people, 3);
                   batch.insert(people, {8, "h", "Évry", 1});
                   CHECK(ids_of(batch.list<&Person::city, &Person::team>(people, "Évry")) ==
                         "182457");
                 }})
            .applied());
}

TEST_CASE("a cursor from before the steps changed still leads on") {
  Town town{"memory", {{1, "a", "Évry"}, {2, "b", "Évry"}}};
  const validates::Repository<Stored> stored{town.db.store(), "people"};
  const auto cursor = stored.list<&Stored::city, &Stored::team>("Évry").page({.size = 1}).next;
  REQUIRE(town.people.insert({3, "c", "Évry"}).applied());
  const auto listing = town.people.list<&Person::city, &Person::team>("ÉVRY");
  CHECK(ids_of(listing.page({.after = cursor}).records) == "23");
}

TEST_CASE("a made-up position in a listing of several spellings is refused") {
  Town town{"memory", {{1, "a", "Évry"}, {2, "b", "évry"}}};
  const auto listing = town.people.list<&Person::city, &Person::team>("Évry");
  const auto mapping = validates::detail::mapping_of(town.people);
  const validates::store::ListQuery query{&mapping->table, 1, {std::string{"Évry"}}};
  const auto whole =
      validates::detail::decode_cursor(query, listing.page({.size = 1}).next.value());
  REQUIRE(whole.size() > 2);
  for (auto position = whole; position.size() > 1;) {
    for (const std::int64_t size : {1, 1'000'000}) {
      position.back() = size;
      const auto page = listing.page({.after = validates::detail::cursor_for(query, position)});
      CHECK(summary(page.report) == ":invalid_cursor");
    }
    position.pop_back();
  }
}

TEST_CASE("a collation that joins the spellings lists each row once") {
  support::SharedSql sql{"postgres"};
  sql("CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = "
      "false); CREATE TABLE people (id bigint PRIMARY KEY, name text NOT NULL, city text COLLATE "
      "any_case NOT NULL, team bigint NOT NULL, version bigint NOT NULL, UNIQUE (name, team));"
      "INSERT INTO people VALUES (1, 'a', 'Évry', 0, 1), (2, 'b', 'évry', 0, 1)");
  const validates::Repository<Person> people{sql.store(), "people"};
  CHECK(ids_of(people.list<&Person::city, &Person::team>("Évry")) == "12");
}

TEST_CASE("the CHECK for presence agrees with the rule on every character") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  support::SharedSql sql{kind};
  const validates::Repository<Person> people{sql.store(), "people"};
  sql(people.ddl() + "; INSERT INTO people VALUES (1, 'a', '', 0, 1)");
  const auto sql_accepts = [&](char32_t c) {
    try {
      sql(fmt::format("UPDATE people SET name = ' ' || {}({})", kind == "sqlite" ? "char" : "chr",
                      std::uint32_t{c}));
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  };
  CHECK_FALSE(sql_accepts(0x200B));
  for (const auto [first, last] : validates::detail::blank_characters) {
    for (const char32_t c : {char32_t{first - 1}, first, last, char32_t{last + 1}}) {
      CAPTURE(std::uint32_t{c});
      CHECK(sql_accepts(c) == !validates::detail::is_blank_character(c));
    }
  }
}

}  // namespace released_text_test
