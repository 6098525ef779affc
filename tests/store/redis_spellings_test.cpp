#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <optional>
#include <string>

// The conformance suite has the contract of `ignore_case`. These cases are about writes in which
// only the server knows the text or the index.
namespace redis_spellings_test {

using namespace std::string_literals;
using namespace validates::store;
using Kind = Violation::Kind;

/// A name must be unique among the people who are in no team.
struct People {
  People() {
    store.prepare(teams);
    store.prepare(people, references);
    REQUIRE(
        !store.commit({{insertion(teams, {1}), insertion(people, {1, "\u00c9 \u00e9", Null{}})}}));
  }

  std::optional<Failure> add(int id, const std::string& name, const Value& team = Null{}) {
    return store.commit({{insertion(people, {id, name, team})}});
  }

  support::Database db{"redis"};
  validates::Store& store = db.store();
  Table teams{"teams", {{"id"}}, {0}};
  Table people{"people",
               {{"id"}, {"name", Type::text}, {"team", Type::integer, true}},
               {0},
               {{.columns = {1}, .unique = true, .ignore_case = true, .filters = {{2, Null{}}}},
                {.columns = {2}}}};
  Reference reference{&people, {2}, teams, OnErase::nullify};
  std::array<const Reference*, 1> references{&reference};
};

TEST_CASE_METHOD(People, "Redis compares spellings for a view without the index",
                 "[store][redis]") {
  const Table bare{"people", people.columns, {0}};
  CHECK(store.commit({{insertion(bare, {2, "\u00e9 \u00c9", Null{}})}}) ==
        Failure{0, {{Kind::other_unique}}});
}

TEST_CASE_METHOD(People, "Redis compares spellings when an erase nullifies", "[store][redis]") {
  REQUIRE(!add(2, "\u00e9 \u00e9", 1));
  CHECK(store.commit({{{Action::erase, &teams, {1}}}}).value_or(Failure{}).children_table ==
        "people");
}

TEST_CASE_METHOD(People, "Redis compares the spellings of text with a NUL", "[store][redis]") {
  REQUIRE(!add(2, "\u00c9\0:\u00c9"s));
  CHECK(add(3, "\u00e9\0:\u00e9"s) == Failure{0, {{Kind::unique}}});
  CHECK(!add(3, "\u00e9"));
  CHECK(!add(4, "\u00e9\0:"s));
}

TEST_CASE_METHOD(People, "Redis frees all spellings within a commit", "[store][redis]") {
  CHECK(!store.commit({{{Action::erase, &people, {1}},
                        insertion(people, {2, "\u00e9 \u00e9", Null{}}),
                        {Action::erase, &people, {2}},
                        insertion(people, {3, "\u00c9 \u00c9", Null{}})}}));
}

}  // namespace redis_spellings_test
