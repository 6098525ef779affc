#include <validates/store/memory.hpp>

#include <catch2/catch.hpp>

#include <chrono>

namespace memory_test {

using namespace validates::store;
using Catch::Contains;

TEST_CASE("a table in memory gains nullable columns", "[store]") {
  validates::MemoryStore store;
  const Table old{"t", {{"id"}, {"n"}}, {0}};
  Table wider{"t", {{"note", Type::text, true}, {"id"}, {"n"}}, {1}};
  store.prepare(old);
  REQUIRE(!store.commit({{insertion(old, {1, 1})}}));
  store.prepare(wider);
  CHECK(store.read(wider, {1}) == Row{Null{}, 1, 1});
  REQUIRE(!store.commit({{{Action::update, &wider, {1}, {}, {{0, "kept"}}},
                          {Action::update, &old, {1}, {}, {{1, 2}}}}}));
  CHECK(store.read(wider, {1}) == Row{"kept", 1, 2});

  wider.columns.push_back({"code", Type::text, true});
  wider.indexes.push_back({.columns = {3}, .unique = true});
  CHECK_THROWS_WITH(store.read(wider, {1}), "table 't': column 'code' does not exist");
  store.prepare(wider);
  CHECK(store.read(wider, {1}) == Row{"kept", 1, 2, Null{}});
}

TEST_CASE("a malformed table, range or time is an invalid argument", "[store]") {
  validates::MemoryStore store;
  const auto [bad, why] = GENERATE(table<Table, std::string>({
      {{"t", {{"a"}, {"a"}}, {0}}, "two columns are named 'a'"},
      {{"t", {{"a"}}, {}}, "no primary key"},
      {{"t", {{"a"}}, {1}}, "no column 1"},
      {{"t", {{"a", Type::text, true}}, {0}}, "'a' is nullable"},
      {{"t", {{"a"}}, {0}, {{}}}, "an index has no columns"},
      {{"t", {{"a"}}, {0}, {{{0}, true, true}}}, "'a' is not text"},
      {{"t", {{"a", Type::text}}, {0}, {{{0}, true, false, {{0, "\xFF"}}}}}, "UTF-8"},
  }));
  CHECK_THROWS_WITH(store.prepare(bad), Contains(why));

  const Table good{"t", {{"at", Type::timestamp}}, {0}};
  store.prepare(good);
  CHECK_THROWS_AS(store.scan(good, {.prefix = {1}, .after = {1}}), std::invalid_argument);
  const Step far{Action::insert, &good, {0}, {}, {{0, Now{std::chrono::microseconds::max()}}}};
  CHECK_THROWS_AS(store.commit({{insertion(good, {1}), far}}), std::invalid_argument);
  CHECK(!store.read(good, {1}));
}

}  // namespace memory_test
