#pragma once

#include <validates/impl/testing/conformance/fixture.hpp>
#include <validates/impl/testing/conformance/races.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

// These contracts are about references and limits.
namespace validates::store::detail::conformance {

using Positions = std::vector<std::size_t>;

/// A table of parents with the rows 1 and 2, and an empty table of children with a unique `seat`.
struct Family {
  Family(Fixture& given, OnErase on_erase)
      : fixture{given},
        parents{fixture.create_table({"parents", {{"id"}}, {0}}, {{1}, {2}})},
        children{fixture.with_prefix(
            {"children",
             {{"id"}, {"parent", Type::integer, true}, {"seat", Type::integer, true}},
             {0},
             {{.columns = {2}, .unique = true}, {.columns = {1}}}})},
        reference{&children, {1}, parents, on_erase} {
    fixture.store.prepare(children, references);
  }

  [[nodiscard]] Step child(std::int64_t id, Value parent, Value seat = {}) const {
    return insertion(children, {id, std::move(parent), std::move(seat)});
  }

  [[nodiscard]] std::optional<Failure> commit(Steps steps,
                                              std::vector<GroupLimit> limits = {}) const {
    return fixture.store.commit(
        {.steps = std::move(steps), .references = references, .limits = std::move(limits)});
  }

  [[nodiscard]] GroupLimit at_most(std::int64_t parent, std::int64_t count) const {
    return {.table = &children, .index = 1, .scope = {parent}, .limit = count};
  }

  Fixture& fixture;
  Table parents;
  Table children;
  Reference reference;
  std::vector<const Reference*> references{&reference};
};

inline void a_child_needs_its_parent(Fixture& fixture) {
  const Family family{fixture, OnErase::refuse};
  fixture.expect(!family.commit({family.child(1, 1, 5), family.child(2, {})}), "children to fit");
  const auto orphan = family.commit({family.child(3, 9, 5), insertion(family.parents, {9})});
  fixture.expect(orphan && orphan->step == 0 && orphan->missing_parents == Positions{0},
                 "a missing parent to be named at its step, before a taken value");
  const auto moved = family.commit({updating(family.children, {1}, {{1, 9}})});
  fixture.expect(moved && moved->missing_parents == Positions{0}, "an update to need its parent");
  const auto plain = fixture.store.commit({{family.child(3, 9)}});
  fixture.expect(plain && plain->violations.at(0).kind == Kind::constraint,
                 "a commit without the rules to be bound too");
  const auto kept = family.commit({erasing(family.parents, {1})});
  fixture.expect(kept && kept->violations.at(0).kind == Kind::constraint &&
                     (kept->children_table.empty() || kept->children_table == family.children.name),
                 "children to refuse their parent's erase");
  fixture.expect_success({erasing(family.children, {1}), erasing(family.parents, {1})});
}

inline void a_reference_must_be_held(Fixture& fixture) {
  const Family family{fixture, OnErase::refuse};
  Store& store = fixture.store;
  fixture.expect(store.verify(family.children, family.references).empty(), "no mismatch");
  const Reference other{&family.children, {1}, family.parents, OnErase::cascade};
  const std::vector<const Reference*> references{&other};
  fixture.expect(!store.verify(family.children, references).empty(), "a mismatch");
  fixture.expect_schema_error("'parent'", [&] { store.prepare(family.children, references); });
  fixture.expect_schema_error("'parent'", [&] {
    static_cast<void>(store.commit({.steps = {family.child(1, 1)}, .references = references}));
  });
}

inline void an_erase_cascades(Fixture& fixture) {
  const Family family{fixture, OnErase::cascade};
  fixture.expect_success({family.child(1, 1, 5), family.child(2, 2)});
  fixture.expect_failure({erasing(family.parents, {1}), present(family.children, {1})},
                         {{Kind::row_missing}});
  fixture.expect_success({family.child(3, 1), erasing(family.parents, {1}), family.child(4, 2, 5)});
  fixture.expect_rows(family.children, {{2, 2, {}}, {4, 2, 5}});
}

inline void an_erase_nullifies(Fixture& fixture) {
  const Family family{fixture, OnErase::nullify};
  fixture.expect_success({family.child(1, 1, 5), family.child(2, 2), erasing(family.parents, {1})});
  fixture.expect_rows(family.children, {{1, {}, 5}, {2, 2, {}}});
  fixture.expect_scan(family.children, {.index = 1, .limit = unlimited}, {2});
}

/// Both references have the tenant as their first column, and one child has it as its whole key.
inline void an_erase_nullifies_only_nullable_columns(Fixture& fixture) {
  const Table plans =
      fixture.create_table({"plans", {{"tenant"}, {"id"}}, {0, 1}}, {{1, 7}, {1, 8}, {2, 7}});
  const std::vector<Column> columns{{"id"}, {"tenant"}, {"plan", Type::integer, true}};
  const Table users = fixture.with_prefix({"users", columns, {0}, {{.columns = {1, 2}}}});
  const Table accounts = fixture.with_prefix({"accounts", columns, {1}, {{.columns = {1, 2}}}});
  for (const Table* child : {&users, &accounts}) {
    const Reference reference{child, {1, 2}, plans, OnErase::nullify};
    const std::vector<const Reference*> references{&reference};
    fixture.store.prepare(*child, references);
    fixture.expect(fixture.store.verify(*child, references).empty(), "no mismatch");
    const Commit filling{.steps = {insertion(*child, {1, 1, 7}), insertion(*child, {2, 2, 7})},
                         .references = references};
    fixture.expect(!fixture.store.commit(filling), "children to fit");
  }
  fixture.expect_success(
      {insertion(users, {3, 1, 7}), insertion(users, {4, 1, 8}), erasing(plans, {1, 7})});
  fixture.expect_rows(users, {{1, 1, {}}, {2, 2, 7}, {3, 1, {}}, {4, 1, 8}});
  fixture.expect_rows(accounts, {{1, 1, {}}, {2, 2, 7}});
  fixture.expect(fixture.store.commit({{insertion(users, {5, 1, 7})}}).has_value(),
                 "an orphan to be refused");
}

inline void limits_judge_the_final_state(Fixture& fixture) {
  const Family family{fixture, OnErase::refuse};
  fixture.expect(
      !family.commit({family.child(1, 1), family.child(2, 1), erasing(family.children, {1})},
                     {family.at_most(1, 1)}),
      "only the final state to count");
  GroupLimit at_least = family.at_most(2, 1);
  at_least.at_most = false;
  const auto broken =
      family.commit({family.child(3, 1)}, {family.at_most(1, 1), family.at_most(1, 2), at_least});
  fixture.expect(broken && broken->step == at_commit && broken->broken_limits == Positions{0, 2},
                 "every broken limit to be named");
  fixture.expect_rows(family.children, {{2, 1, {}}});
}

inline void sums_are_exact(Fixture& fixture) {
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  const Family family{fixture, OnErase::refuse};
  fixture.expect_success({family.child(1, 1, largest), family.child(2, 1, largest - 1),
                          family.child(3, 1, -largest), family.child(4, 1)});
  Store& store = fixture.store;
  GroupLimit sum = family.at_most(1, largest - 1);
  sum.summed = 2;
  fixture.expect(store.meets(sum), "a sum to equal its limit");
  sum.extra = 1;
  fixture.expect(!store.meets(sum), "the extra amount to count");
  sum.excluded_key = {2};
  sum.limit = 1;
  fixture.expect(store.meets(sum), "the excluded row not to count");
  sum.excluded = {{2, -largest}};
  fixture.expect(!store.meets(sum), "a filter to exclude a row");
}

inline void intervals_are_half_open(Fixture& fixture) {
  const Table table = fixture.create_table(
      {"t",
       {{"id"}, {"start", Type::timestamp, true}, {"end", Type::timestamp, true}},
       {0},
       {{.columns = {2}}, {.columns = {0}, .filters = {{2, Null{}}}}}},
      {{1, {}, 0}, {2, 10, 20}, {3, 26, 24}, {4, 30, {}}});
  const auto is_free = [&](Value from, Value to) {
    return fixture.store.meets(
        {.table = &table, .overlap = Overlap{1, 2, std::move(from), std::move(to), 1}});
  };
  fixture.expect(is_free(0, 10) && is_free(20, 30), "touching and empty intervals not to count");
  fixture.expect(is_free(15, 15) && is_free(16, 14), "an empty interval to overlap nothing");
  fixture.expect(!is_free(19, 21) && !is_free(9, 11) && !is_free(0, 25), "overlaps to count");
  fixture.expect(!is_free(-9, -8) && !is_free(98, 99) && !is_free({}, 5) && !is_free(25, {}),
                 "a null to be unbounded");
}

inline void intervals_can_include_their_ends(Fixture& fixture) {
  for (const Type type : {Type::integer, Type::date, Type::timestamp}) {
    const Table table =
        fixture.create_table({fmt::format("t{}", static_cast<int>(type)),
                              {{"id"}, {"start", type, true}, {"end", type, true}},
                              {0},
                              {{.columns = {2}}, {.columns = {0}, .filters = {{2, Null{}}}}}},
                             {{1, {}, 0}, {2, 5, 5}, {3, 10, 20}, {4, 26, 24}, {5, 30, {}}});
    const auto at_most = [&](std::int64_t count, Value from, Value to) {
      return GroupLimit{.table = &table,
                        .overlap = Overlap{1, 2, std::move(from), std::move(to), 1, true},
                        .limit = count};
    };
    const auto overlaps = [&](std::int64_t count, const Value& from, const Value& to) {
      return fixture.store.meets(at_most(count, from, to)) &&
             !fixture.store.meets(at_most(count - 1, from, to));
    };
    fixture.expect(overlaps(1, 5, 5) && overlaps(1, 1, 9) && overlaps(1, 5, 9) &&
                       overlaps(1, 1, 5) && overlaps(1, 15, 15),
                   "a single point to be an interval");
    fixture.expect(overlaps(3, 0, 10) && overlaps(2, 20, 30), "touching intervals to count once");
    fixture.expect(overlaps(0, 6, 9) && overlaps(0, 21, 29) && overlaps(0, 16, 14),
                   "neighbours and reversed intervals not to count");
    fixture.expect(overlaps(2, {}, 5) && overlaps(2, 20, {}), "a null to be unbounded");
    const auto failure = fixture.store.commit(
        {.steps = {insertion(table, {6, 20, 20})}, .limits = {at_most(1, 20, 20)}});
    fixture.expect(failure && failure->broken_limits == Positions{0}, "a new row's end to count");
  }
}

inline void racers_cannot_exceed_a_limit(Fixture& fixture) {
  const Family family{fixture, OnErase::cascade};
  for (std::int64_t round = 0; round < rounds; ++round)
    fixture.expect_success({insertion(family.parents, {10 + round})});
  const std::int64_t wins = race([&](std::int64_t racer, std::int64_t round) {
    return !family.commit({family.child(round * racers + racer, 10 + round)},
                          {family.at_most(10 + round, 1)});
  });
  fixture.expect(wins == rounds, "one winner a round");
  race([&](std::int64_t racer, std::int64_t round) {
    return !family.commit({racer == 0 ? erasing(family.parents, {10 + round})
                                      : family.child(1000 + round * racers + racer, 10 + round)});
  });
  fixture.expect_rows(family.children, {});
}

inline void an_insert_can_take_the_next_key(Fixture& fixture) {
  const Table table = fixture.create_table({"t", {{"id", Type::integer, false, true}, {"n"}}, {0}});
  Store& store = fixture.store;
  const std::int64_t key = store.next_key(table, 1);
  Step chosen = insertion(table, {key, 2});
  chosen.assignments.push_back({0, key});
  fixture.expect(!store.commit({{insertion(table, {{}, 1}), chosen, insertion(table, {{}, 3})}}),
                 "generated keys to avoid the chosen one");
  fixture.expect(fixture.store.read(table, {key}) == Row{key, 2}, "the row to have that key");
}

}  // namespace validates::store::detail::conformance
