#pragma once

#include <validates/impl/testing/conformance/fixture.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

namespace validates::store::detail::conformance {

inline Table seats() {
  return {
      "seats", {{"id"}, {"seat", Type::integer, true}}, {0}, {{.columns = {1}, .unique = true}}};
}

inline void each_action_needs_its_row_or_its_absence(Fixture& fixture) {
  const Table table = fixture.create_table(seats(), {{1, 10}});
  const std::vector<Condition> wrong{{1, Relation::equal, 11}};
  fixture.expect_success({});
  fixture.expect_failure({insertion(table, {1, 11})}, {{Kind::row_exists}});
  fixture.expect_failure({absent(table, {1})}, {{Kind::row_exists}});
  for (Step step : {updating(table, {2}, {{1, 12}}, wrong), erasing(table, {2}, wrong),
                    present(table, {2}, wrong)}) {
    fixture.expect_failure({step}, {{Kind::row_missing}});
    step.key = {1};
    fixture.expect_failure({step}, {{Kind::condition, 0}});
  }
  fixture.expect_success({absent(table, {2}), present(table, {1}), updating(table, {1}, {})});
  fixture.expect_rows(table, {{1, 10}});
  fixture.expect_success({updating(table, {1}, {{1, 11}})});
  fixture.expect_rows(table, {{1, 11}});
  fixture.expect_success({erasing(table, {1}, wrong)});
  fixture.expect_rows(table, {});
}

inline void every_failed_condition_is_named(Fixture& fixture) {
  using enum Relation;
  const Table table = fixture.create_table(seats(), {{1, 10}, {2, Null{}}});
  const auto failing = [&](std::int64_t id, const Value& operand,
                           const std::vector<Relation>& relations,
                           SourceLocation where = SourceLocation::current()) {
    std::vector<Condition> all;
    for (const Relation relation :
         {equal, not_equal, less, less_or_equal, greater, greater_or_equal}) {
      all.push_back({1, relation, operand});
    }
    std::vector<Violation> violations;
    violations.reserve(relations.size());
    for (const Relation relation : relations) {
      violations.push_back({Kind::condition, static_cast<std::size_t>(relation)});
    }
    fixture.expect_failure({present(table, {id}, all)}, violations, where);
  };
  failing(1, 9, {equal, less, less_or_equal});
  failing(1, 10, {not_equal, less, greater});
  failing(1, 11, {equal, greater, greater_or_equal});
  failing(1, Null{}, {equal, less, less_or_equal, greater, greater_or_equal});
  failing(2, 10, {equal, less, less_or_equal, greater, greater_or_equal});
  failing(2, Null{}, {not_equal, less, less_or_equal, greater, greater_or_equal});
}

inline void a_condition_can_have_alternatives(Fixture& fixture) {
  const Table table = fixture.create_table(seats(), {{1, 10}, {2, Null{}}});
  const auto one_of = [](const Value& first, const Row& others) {
    return std::vector<Condition>{{1, Relation::equal, first, others}};
  };
  fixture.expect_success(
      {present(table, {1}, one_of(10, {11})), present(table, {2}, one_of(9, {Null{}}))});
  fixture.expect_failure({present(table, {1}, one_of(9, {11, Null{}}))}, {{Kind::condition, 0}});
  fixture.expect_failure({present(table, {2}, one_of(9, {10}))}, {{Kind::condition, 0}});
  fixture.expect_success({updating(table, {1}, {{1, 12}}, one_of(8, {9, 10}))});
  fixture.expect_rows(table, {{1, 12}, {2, Null{}}});
}

inline void a_blind_update_keeps_its_conditions(Fixture& fixture) {
  const Table table = fixture.create_table(seats(), {{1, 10}, {2, 20}});
  const auto applies = [&](const Value& from, const Value& to) {
    return !fixture.store.commit(
        {.steps = {updating(table, {1}, {{1, to}}, {{1, Relation::equal, from}})},
         .blind_update = true});
  };
  fixture.expect(!applies(11, 11), "a failed condition to refuse");
  fixture.expect(!applies(10, 20), "a unique index to refuse");
  const std::int64_t seat = applies(10, 30) ? 30 : 10;
  fixture.expect_rows(table, {{1, seat}, {2, 20}});
  fixture.expect_scan(table, {.index = 0, .prefix = {seat}}, {1});
}

inline void steps_see_those_before_them(Fixture& fixture) {
  const Table table = fixture.create_table(seats(), {{1, 10}, {2, 20}});
  fixture.expect_success(
      {insertion(table, {3, 30}), present(table, {3}, {{1, Relation::equal, 30}}),
       updating(table, {3}, {{1, 31}}), erasing(table, {3}, {{1, Relation::equal, 31}}),
       absent(table, {3}), insertion(table, {3, 30})});
  fixture.expect_success({updating(table, {1}, {{1, Null{}}}), updating(table, {2}, {{1, 10}}),
                          updating(table, {1}, {{1, 20}})});
  fixture.expect_success({erasing(table, {3}), insertion(table, {4, 30})});
  fixture.expect_failure({insertion(table, {5, 50}), insertion(table, {5, 51})},
                         {{Kind::row_exists}});
  fixture.expect_failure({insertion(table, {5, 50}), insertion(table, {6, 50})},
                         {{Kind::unique, 0}});
  fixture.expect_failure({erasing(table, {1}), present(table, {1})}, {{Kind::row_missing}});
  fixture.expect_result({updating(table, {1}, {{1, 10}}), erasing(table, {2})},
                        Failure{0, {{Kind::unique, 0}}});
  fixture.expect_rows(table, {{1, 20}, {2, 10}, {4, 30}});
}

inline void a_commit_is_all_or_nothing(Fixture& fixture) {
  const Rows rows{{1, 10}, {2, 20}};
  const Table table = fixture.create_table(seats(), rows);
  const Table other = fixture.create_table({"other", {{"id"}}, {0}});
  const Table missing = fixture.with_prefix({"missing", {{"id"}}, {0}});
  Steps steps{insertion(other, {1}),
              erasing(table, {1}),
              updating(table, {2}, {{1, 10}}),
              insertion(table, {1, 30}),
              updating(table, {2}, {{1, 40}}),
              present(other, {2}),
              absent(other, {1})};
  fixture.expect_result(steps, Failure{5, {{Kind::row_missing}}});
  steps[5] = insertion(missing, {1});
  fixture.expect_schema_error(missing.name, [&] { std::ignore = fixture.store.commit({steps}); });
  fixture.expect_rows(table, rows);
  fixture.expect_rows(other, {});
  fixture.expect_scan(table, {.index = 0, .limit = unlimited}, {1, 2});
  fixture.expect_failure({insertion(table, {3, 20})}, {{Kind::unique, 0}});
  fixture.expect_success({insertion(table, {3, 30}), insertion(table, {4, 40})});
}

inline void the_clock_is_read_once_a_commit(Fixture& fixture) {
  using namespace std::chrono_literals;
  const Table table =
      fixture.create_table({"t", {{"id"}, {"at", Type::timestamp}}, {0}, {{.columns = {1}}}});
  const auto time_of = [&](std::int64_t id) {
    const Row row = fixture.store.read(table, {id}).value();
    return Timestamp{std::chrono::microseconds{std::get<std::int64_t>(row[1])}};
  };
  const Timestamp before = fixture.store.now();
  fixture.expect_success({{Action::insert, &table, {1}, {}, {{0, 1}, {1, Now{}}}},
                          {Action::insert, &table, {2}, {}, {{0, 2}, {1, Now{1h}}}},
                          insertion(table, {3, 0}),
                          updating(table, {3}, {{1, Now{-1us}}}),
                          present(table, {1}, {{1, Relation::equal, Now{}}})});
  fixture.expect(before <= time_of(1) && time_of(1) <= fixture.store.now(),
                 "Now to agree with now()");
  fixture.expect(time_of(2) - time_of(1) == 1h && time_of(1) - time_of(3) == 1us, "one reading");
  fixture.expect(std::chrono::abs(before - std::chrono::system_clock::now()) < 24h, "Unix time");
  fixture.expect_scan(table, {.index = 0, .limit = unlimited}, {3, 1, 2});
  fixture.expect_failure(
      {present(table, {3}, {{1, Relation::less, Now{}}}),
       present(table, {2}, {{1, Relation::less, Now{2h}}, {1, Relation::less, Now{}}})},
      {{Kind::condition, 1}});
}

}  // namespace validates::store::detail::conformance
