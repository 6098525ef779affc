#pragma once

#include <validates/impl/testing/conformance/fixture.hpp>

#include <cstdint>

namespace validates::store::detail::conformance {

inline void every_violated_index_is_named(Fixture& fixture) {
  const Table table = fixture.create_table({"t",
                                            {{"id"}, {"a"}, {"b"}, {"c"}},
                                            {0},
                                            {{.columns = {1}, .unique = true},
                                             {.columns = {2}},
                                             {.columns = {2, 3}, .unique = true},
                                             {.columns = {1}, .unique = true}}},
                                           {{1, 1, 1, 1}, {2, 2, 1, 2}, {3, 3, 3, 2}});
  const Violation a{Kind::unique, 0};
  const Violation b_and_c{Kind::unique, 2};
  const Violation a_again{Kind::unique, 3};
  fixture.expect_failure({insertion(table, {4, 4, 1, 2})}, {b_and_c});
  fixture.expect_failure({insertion(table, {4, 1, 1, 2})}, {a, b_and_c, a_again});
  fixture.expect_failure({insertion(table, {1, 1, 1, 1})},
                         {{Kind::row_exists}, a, b_and_c, a_again});
  fixture.expect_failure({updating(table, {3}, {{1, 1}})}, {a, a_again});
  fixture.expect_failure({updating(table, {3}, {{1, 1}, {2, 1}})}, {a, b_and_c, a_again});
  fixture.expect_failure({updating(table, {3}, {{1, 1}}, {{2, Relation::equal, 0}})},
                         {{Kind::condition, 0}});
  fixture.expect_success({updating(table, {3}, {{1, 3}, {2, 3}, {3, 9}})});
  fixture.expect_success({insertion(table, {4, 4, 3, 2})});
}

inline void nulls_are_in_no_index(Fixture& fixture) {
  const Table table = fixture.create_table(
      {"t",
       {{"id"}, {"a", Type::integer, true}, {"b", Type::integer, true}},
       {0},
       {{.columns = {1, 2}, .unique = true}, {.columns = {1}}}},
      {{1, 1, Null{}}, {2, 1, Null{}}, {3, Null{}, 1}, {4, Null{}, 1}, {5, 1, 1}});
  fixture.expect_scan(table, {.index = 0, .limit = unlimited}, {5});
  fixture.expect_scan(table, {.index = 0, .prefix = {1}, .limit = unlimited}, {5});
  fixture.expect_scan(table, {.index = 1, .before = {2}, .limit = unlimited}, {1, 2, 5});
  fixture.expect_scan(table, {.index = 1, .prefix = {Null{}}}, {});
  fixture.expect_failure({insertion(table, {1, 1, Null{}})}, {{Kind::row_exists}});
  fixture.expect_failure({updating(table, {1}, {{2, 1}})}, {{Kind::unique, 0}});
}

inline void filters_keep_rows_out_of_an_index(Fixture& fixture) {
  const Table table = fixture.create_table(
      {"t",
       {{"id"}, {"user"}, {"state", Type::text, true}, {"deleted", Type::date, true}},
       {0},
       {{.columns = {1}, .unique = true, .filters = {{2, "it's on"}, {3, Null{}}}}}},
      {{1, 7, "off", Null{}},
       {2, 7, "it's on", 5},
       {3, 7, "it's on", Null{}},
       {4, 7, Null{}, Null{}}});
  fixture.expect_scan(table, {.index = 0, .prefix = {7}, .limit = unlimited}, {3});
  fixture.expect_failure({insertion(table, {5, 7, "it's on", Null{}})}, {{Kind::unique, 0}});
  fixture.expect_failure({insertion(table, {1, 7, "off", Null{}})}, {{Kind::row_exists}});
  fixture.expect_failure({updating(table, {1}, {{2, "it's on"}})}, {{Kind::unique, 0}});
  fixture.expect_failure({updating(table, {2}, {{3, Null{}}})}, {{Kind::unique, 0}});
  fixture.expect_success({updating(table, {3}, {{3, 6}}), updating(table, {2}, {{3, Null{}}})});
  fixture.expect_scan(table, {.index = 0, .limit = unlimited}, {2});
}

inline void an_index_can_skip_empty_texts(Fixture& fixture) {
  const Table table =
      fixture.create_table({"t",
                            {{"id"}, {"phone", Type::text}},
                            {0},
                            {{.columns = {1}, .unique = true, .skips_empty = true}}},
                           {{1, ""}, {2, ""}, {3, " "}});
  fixture.expect_scan(table, {.index = 0, .limit = unlimited}, {3});
  fixture.expect_failure({updating(table, {1}, {{1, " "}})}, {{Kind::unique, 0}});
  fixture.expect_success({updating(table, {3}, {{1, ""}}), updating(table, {1}, {{1, " "}})});
}

inline void an_index_by_digest_takes_long_texts(Fixture& fixture) {
  std::string text;
  for (int number = 0; text.size() < 10 * max_key_bytes; ++number)
    text += fmt::format("{:x}\\", number * 7919);
  const Table table = fixture.create_table({"t",
                                            {{"id"}, {"body", Type::text}},
                                            {0},
                                            {{.columns = {1}, .unique = true, .by_digest = true}}},
                                           {{1, text}, {2, text + "."}});
  fixture.expect_failure({insertion(table, {3, text})}, {{Kind::unique, 0}});
  fixture.expect_scan(table, {.index = 0, .prefix = {text + "."}}, {2});
}

inline void an_index_without_columns_holds_one_row(Fixture& fixture) {
  const Table table = fixture.create_table({"t",
                                            {{"id"}, {"owner", Type::integer, true}},
                                            {0},
                                            {{.unique = true, .filters = {{1, Null{}}}}}},
                                           {{1, 7}, {2, 7}, {3, Null{}}});
  fixture.expect_scan(table, {.index = 0, .limit = unlimited}, {3});
  fixture.expect_failure({insertion(table, {4, Null{}})}, {{Kind::unique, 0}});
  fixture.expect_success({erasing(table, {3}), updating(table, {1}, {{1, Null{}}})});
}

inline void ignore_case_orders_the_first_column(Fixture& fixture) {
  const Table table =
      fixture.create_table({"t",
                            {{"id"}, {"name", Type::text}, {"scope", Type::text}},
                            {0},
                            {{.columns = {1, 2}, .unique = true, .ignore_case = true}}},
                           {{1, "Zed", "x"},
                            {2, "ann", "x"},
                            {3, "ANN", "X"},
                            {4, "\u00e9", "x"},
                            {5, "\u00c9a", "x"},
                            {6, "_", "x"}});
  fixture.expect_failure({insertion(table, {7, "zED", "x"})}, {{Kind::unique, 0}});
  fixture.expect_failure({updating(table, {1}, {{1, "Ann"}})}, {{Kind::unique, 0}});
  fixture.expect_failure({present(table, {1}, {{1, Relation::equal, "zed"}})},
                         {{Kind::condition, 0}});
  fixture.expect_success({updating(table, {1}, {{1, "ZED"}})});
  fixture.expect(fixture.store.read(table, {1}) == Row{1, "ZED", "x"}, "the case to be kept");
  fixture.expect_scan(table, {.index = 0, .limit = unlimited}, {6, 3, 2, 1, 5, 4});
  fixture.expect_scan(table, {.index = 0, .prefix = {"aNn"}, .limit = unlimited}, {3, 2});
  fixture.expect_scan(table, {.index = 0, .prefix = {"aNn"}, .after = {"X"}}, {2});
  fixture.expect_scan(table, {.index = 0, .after = {"ANN"}, .before = {"ZZ"}, .limit = unlimited},
                      {1});
}

inline void scans_are_ordered_and_bounded(Fixture& fixture) {
  const Table table = fixture.create_table(
      {"t", {{"id"}, {"a"}, {"b"}}, {1, 0}, {{.columns = {2}}}},
      {{6, 1, 20}, {5, 2, 10}, {4, 2, 20}, {3, 1, 10}, {2, 3, 10}, {1, 2, 10}});
  const auto finds = [&](Range range, const Row& ids,
                         SourceLocation where = SourceLocation::current()) {
    range.limit = unlimited;
    fixture.expect_scan(table, range, ids, where);
  };
  finds({}, {3, 6, 1, 4, 5, 2});
  finds({.prefix = {2}}, {1, 4, 5});
  finds({.prefix = {2, 4}}, {4});
  finds({.prefix = {4}}, {});
  finds({.after = {1}, .before = {3}}, {1, 4, 5});
  finds({.after = {1, 3}, .before = {2, 5}}, {6, 1, 4});
  finds({.after = {2, 1}, .before = {3}}, {4, 5});
  finds({.after = {3}, .before = {1}}, {});
  finds({.prefix = {2}, .after = {1}}, {4, 5});
  finds({.prefix = {2}, .before = {5}}, {1, 4});
  finds({.index = 0}, {3, 1, 5, 2, 6, 4});
  finds({.index = 0, .prefix = {10}, .after = {2, 1}}, {5, 2});
  finds({.index = 0, .after = {10}}, {6, 4});
  fixture.expect_scan(table, {.index = 0, .limit = 2}, {3, 1});
  fixture.expect_scan(table, {.limit = 0}, {});
}

inline void paging_meets_each_row_once(Fixture& fixture) {
  Rows rows;
  for (std::int64_t id = 0; id < 60; ++id) rows.push_back({59 - id, (59 - id) / 9});
  const Table table =
      fixture.create_table({"t", {{"id"}, {"rank"}}, {0}, {{.columns = {1}}}}, rows);
  Rows paged;
  Range range{.index = 0, .limit = 7};
  for (int pages = 0; pages < 10; ++pages) {
    for (const Row& row : fixture.store.scan(table, range)) {
      paged.insert(paged.begin(), row);
      range.after = {row[1], row[0]};
    }
  }
  fixture.expect(paged == rows, "every row once, in order");
}

}  // namespace validates::store::detail::conformance
