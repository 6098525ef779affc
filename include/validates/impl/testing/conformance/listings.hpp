#pragma once

#include <validates/impl/testing/conformance/fixture.hpp>
#include <validates/impl/testing/conformance/races.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// These contracts are about listings.
namespace validates::store::detail::conformance {

inline Table shelves() {
  return {"t", {{"id"}, {"shelf"}, {"title", Type::text}}, {0}, {{.columns = {1, 2}}}};
}

/// Returns the ids of all the pages, with a 0 after each page.
inline Row paged_ids(Fixture& fixture, ListQuery query) {
  Row ids;
  do {
    query.after = fixture.store.list(query, [&](Row& row) { ids.push_back(row.at(0)); }).next;
    ids.emplace_back(0);
  } while (!query.after.empty() && ids.size() < 20);
  return ids;
}

inline ListGuard guard_of(Fixture& fixture, const Table& table, std::int64_t shelf) {
  const ListQuery query{.table = &table, .prefix = {shelf}, .limit = 2, .wants_version = true};
  return {query, fixture.store.list(query, [](Row&) {}).version};
}

inline void listings_page_in_both_directions(Fixture& fixture) {
  const Table table = fixture.create_table(
      shelves(), {{1, 7, "b"}, {2, 7, "a"}, {3, 7, "b"}, {4, 7, "b"}, {5, 6, "z"}, {6, 8, "a"}});
  const auto ids = [&](Row prefix, bool descending, std::size_t limit) {
    return paged_ids(fixture, {&table, 0, std::move(prefix), {}, descending, limit});
  };
  fixture.expect(ids({7}, false, 2) == Row{2, 1, 0, 3, 4, 0},
                 "a full last page to end the listing");
  fixture.expect(ids({7}, true, 3) == Row{4, 3, 1, 0, 2, 0}, "ties to descend by key");
  fixture.expect(ids({}, true, 4) == Row{6, 4, 3, 1, 0, 2, 5, 0}, "no prefix to list every row");
  fixture.expect(ids({7, "b"}, false, 2) == Row{1, 3, 0, 4, 0}, "a whole prefix to order by key");
  fixture.expect(ids({9}, false, 1) == Row{0}, "an empty listing to have one page");
}

inline void many_reads_agree_with_single_ones(Fixture& fixture) {
  const Table table = fixture.create_table(shelves(), {{1, 7, "a"}, {2, 8, "b"}});
  const std::vector<Row> keys{{2}, {3}, {1}, {2}};
  std::vector<std::optional<Row>> singly;
  singly.reserve(keys.size());
  for (const Row& key : keys) singly.push_back(fixture.store.read(table, key));
  const auto rows = fixture.store.read_many(table, keys);
  fixture.expect(rows.empty() || rows == singly, "an answer for each key, in order, or none");
}

inline void a_position_is_checked(Fixture& fixture) {
  const Table table = fixture.create_table(shelves(), {{1, 7, "a"}, {2, 8, "b"}});
  for (const Row& after :
       std::vector<Row>{{"a"}, {1, 1}, {"a", 1, 1}, {"a", Null{}}, {"\xff", 1}}) {
    bool visited = false;
    const ListResult result =
        fixture.store.list({&table, 0, {7}, after}, [&](Row&) { visited = true; });
    fixture.expect(!result.position_is_valid && !visited,
                   "values that are no position to be refused");
  }
}

inline void a_guard_notices_every_change(Fixture& fixture) {
  const Table table = fixture.create_table(shelves(), {{1, 7, "a"}, {2, 8, "a"}});
  const auto holds_after = [&](Step change) {
    const Commit guarded{.guards = {guard_of(fixture, table, 7)}};
    fixture.expect_success({std::move(change)});
    const auto failure = fixture.store.commit(guarded);
    fixture.expect(!failure || (failure->step == at_commit &&
                                failure->violations.at(0).kind == Kind::condition),
                   "a stale guard to fail as a condition of the whole commit");
    return !failure;
  };
  fixture.expect(holds_after(updating(table, {2}, {{2, "b"}})), "other rows not to matter");
  fixture.expect(!holds_after(updating(table, {1}, {{2, "b"}})), "a changed row to be noticed");
  fixture.expect(!holds_after(updating(table, {2}, {{1, 7}})), "a row that moves in to be noticed");
  fixture.expect(!holds_after(insertion(table, {3, 7, "z"})), "a row past the limit to be noticed");
  fixture.expect(!holds_after(erasing(table, {1})), "an erased row to be noticed");
  fixture.expect(!fixture.store.commit(
                     {.steps = {erasing(table, {2})}, .guards = {guard_of(fixture, table, 7)}}),
                 "a commit's own steps not to count");
}

/// Each racer takes one of two shelves if it has seen the other one empty.
inline void racers_cannot_skew_listings(Fixture& fixture) {
  const Table table = fixture.create_table(shelves());
  race([&](std::int64_t racer, std::int64_t round) {
    const ListQuery query{
        .table = &table, .prefix = {2 * round + racer % 2}, .wants_version = true};
    bool is_empty = true;
    Row version = fixture.store.list(query, [&](Row&) { is_empty = false; }).version;
    const Step taking =
        insertion(table, {1 + round * racers + racer, 2 * round + 1 - racer % 2, "a"});
    const Commit guarded{.steps = {taking}, .guards = {{query, std::move(version)}}};
    return is_empty && !fixture.store.commit(guarded);
  });
  for (std::int64_t round = 0; round < rounds; ++round) {
    const auto is_empty = [&](std::int64_t shelf) {
      return fixture.store.scan(table, {.index = 0, .prefix = {shelf}}).empty();
    };
    fixture.expect(is_empty(2 * round) != is_empty(2 * round + 1),
                   "one shelf of each pair to be taken");
  }
}

}  // namespace validates::store::detail::conformance
