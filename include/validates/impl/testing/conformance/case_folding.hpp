#pragma once

#include <validates/impl/testing/conformance/fixture.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace validates::store::detail::conformance {

inline Table names_table() {
  return {"t",
          {{"id"}, {"name", Type::text}, {"scope"}, {"closed", Type::integer, true}},
          {0},
          {{.columns = {1, 2}, .unique = true, .ignore_case = true, .filters = {{3}}}}};
}

inline void ignore_case_uses_simple_case_folding(Fixture& fixture) {
  const Table table = fixture.create_table(names_table(), {});
  const std::pair<const char*, const char*> equal[] = {
      {"\u00c9mile", "\u00e9MILE"},
      {"\u039f\u0394\u039f\u03a3", "\u03bf\u03b4\u03bf\u03c2"},  // This has a final sigma.
      {"\u03c3", "\u03c2"},
      {"\u01c5", "\u01c4"},  // The first is in title case.
      {"\u00df", "\u1e9e"},
      {"\u00e9k", "\u00e9\u212a"},  // The Kelvin sign is longer than k.
      {"\u65e5\u017f", "\u65e5S"},
      {"mask", "ma\u017f\u212a"},
      {"\U00010400", "\U00010428"}};
  const std::pair<const char*, const char*> different[] = {
      {"\u00e9i", "\u00e9\u0131"}, {"\u00e9i", "\u00e9\u0130"}, {"\u00e9ss", "\u00e9\u00df"},
      {"\u00c9", "e\u0301"},       {"\u00c9a", "\u00e9"},       {"\u00c9", "\u00e9a"}};
  std::int64_t id = 0;
  for (const auto& [stored, other] : equal) {
    ++id;
    fixture.expect_success({insertion(table, {id, stored, id, Null{}})});
    fixture.expect_failure({insertion(table, {0, other, id, Null{}})}, {{Kind::unique, 0}});
    fixture.expect_scan(table, {.index = 0, .prefix = {other, id}}, {id});
  }
  for (const auto& [stored, other] : different) {
    ++id;
    fixture.expect_success({insertion(table, {id, stored, id, Null{}})});
    fixture.expect_scan(table, {.index = 0, .prefix = {other, id}}, {});
    fixture.expect_success({insertion(table, {-id, other, id, Null{}})});
  }
}

inline void every_new_entry_is_compared_in_all_spellings(Fixture& fixture) {
  const Table table = fixture.create_table(names_table(), {{1, "\u00c9t\u00e9", 1, Null{}},
                                                           {2, "\u00e9t\u00e9", 2, Null{}},
                                                           {3, "\u00e9t\u00c9", 1, 9},
                                                           {4, "other", 1, Null{}}});
  fixture.expect_failure({updating(table, {2}, {{2, 1}})}, {{Kind::unique, 0}});
  fixture.expect_failure({updating(table, {3}, {{3, Null{}}})}, {{Kind::unique, 0}});
  fixture.expect_failure({updating(table, {4}, {{1, "\u00c9T\u00c9"}})}, {{Kind::unique, 0}});
  fixture.expect_failure({insertion(table, {4, "\u00e9t\u00e9", 1, Null{}})},
                         {{Kind::row_exists}, {Kind::unique, 0}});
  fixture.expect_success({updating(table, {1}, {{1, "\u00e9T\u00c9"}})});
  fixture.expect_success({updating(table, {1}, {{3, 9}}), updating(table, {2}, {{2, 1}})});

  const auto twice = fixture.store.commit(
      {{insertion(table, {5, "\u00d6", 1, Null{}}), insertion(table, {6, "\u00f6", 1, Null{}})}});
  fixture.expect(twice == Failure{1, {{Kind::unique, 0}}}, "a commit to see its own spellings");
}

inline void a_guard_covers_all_spellings(Fixture& fixture) {
  const Table table = fixture.create_table(names_table(), {});
  const ListQuery query{.table = &table, .prefix = {"\u00e9", 1}, .wants_version = true};
  Row ids;
  const auto visit = [&](Row& row) { ids.push_back(row[0]); };
  const Commit guarded{.guards = {{query, fixture.store.list(query, visit).version}}};
  fixture.expect(!fixture.store.commit(guarded), "the guard to hold");
  fixture.expect_success({insertion(table, {1, "\u00c9", 1, Null{}})});
  fixture.expect(fixture.store.commit(guarded).has_value(), "another spelling to break the guard");
  static_cast<void>(fixture.store.list(query, visit));
  fixture.expect(ids == Row{1}, "the listing to find another spelling");
}

/// The text has more spellings than any store could try one by one.
inline void a_long_text_is_compared_in_all_spellings(Fixture& fixture) {
  std::string mixed;
  std::string small;
  while (small.size() < max_key_bytes - 4) {
    mixed += "\u0416\u0436";
    small += "\u0436\u0436";
  }
  const Table table = fixture.create_table(names_table(), {{1, mixed + "a", 1, Null{}}});
  fixture.expect_failure({insertion(table, {2, small + "A", 1, Null{}})}, {{Kind::unique, 0}});
  fixture.expect_success({insertion(table, {2, small + "b", 1, Null{}})});
}

}  // namespace validates::store::detail::conformance
