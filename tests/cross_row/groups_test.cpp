#include <validates/json/problem.hpp>

#include "cross_row/club.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace groups_test {

struct Entry {
  std::int64_t id = 0;
  std::optional<std::string> account{};
  std::optional<std::int64_t> amount{};
};

struct Quota {
  std::optional<int> entries{};
  bool exempt = false;
};

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

// clang-format off
VALIDATES(Entry,
    primary_key<&Entry::id>,
    on<"create">(with_code<"full">(with_message<"holds only %{count}">(is::count_at_most<input<&Quota::entries>>))),
    unless([](const Entry&, const Quota& quota) { return quota.exempt; },
           is::sum_at_most<&Entry::amount, largest, &Entry::account>,
           is::sum_at_least<&Entry::amount, 0, &Entry::account>))
// clang-format on

}  // namespace groups_test

BOOST_HANA_ADAPT_STRUCT(groups_test::Entry, id, account, amount);

namespace groups_test {

using namespace club;
using support::summary;
using validates::Batch;
using Writes = std::function<void(Batch&)>;

TEST_CASE("counts and sums hold in the state that a commit leaves") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Club club = Club::created(db.store());
  const auto& members = club.members;
  const auto become = [&](const Member& wanted) {
    return summary(members.modify(wanted.id, Become<Member>{wanted}));
  };
  REQUIRE(club.teams.insert({1, true, 2}).applied());
  REQUIRE(members.insert({1, 1, Role::admin, 60}, {.key = "first"}).applied());
  REQUIRE(members.insert({2, 1}).applied());

  SECTION("every broken limit is reported, after uniqueness") {
    const auto refused = members.insert({3, 1, Role::regular, 41});
    REQUIRE(summary(refused) == "conflict team:too_many points:sum_too_large");
    CHECK(refused.report()[0].param("count") == "2");
    CHECK(refused.report()[1].full_message() == "Points may add up to at most 100");
    CHECK(summary(members.dry_run_insert({3, 1, Role::regular, 41})) == summary(refused.report()));
    CHECK(summary(members.insert({2, 1})) == "conflict id:taken");
    CHECK(summary(members.insert({1, 1, Role::admin, 60}, {.key = "first"})) == "replayed");
    CHECK(members.insert({3, 1, Role::retired, 40}).applied());
    CHECK(become({3, 1, Role::regular, 40}) == "conflict team:too_many");
  }

  SECTION("a dry run of an update does not count the record twice") {
    CHECK(members.dry_run_update({1, 1, Role::admin, 100}).ok());
    CHECK(summary(members.dry_run_update({1, 1, Role::regular, -21})) ==
          "team:too_few points:sum_too_small");
  }

  SECTION("a group over its limit can be edited and shrunk") {
    // No model lowers the seats so far, but another program may.
    const validates::store::Table teams{
        .name = "teams",
        .columns = {{"id"}, {"seats", validates::store::Type::integer, true}},
        .primary_key = {0},
        .scans_by_key = false};
    REQUIRE_FALSE(club.store.commit({{{validates::store::Action::update,
                                       &teams,
                                       {1},
                                       {},
                                       {{1, validates::store::Value{0}}}}}}));
    CHECK(become({2, 1, Role::regular, 5}) == "applied");
    CHECK(members.erase(2).applied());
    CHECK(summary(members.insert({2, 1})) == "conflict team:too_many");
  }

  SECTION("the last admin hands over in either order, or goes with the team") {
    CHECK(summary(members.erase(1)) == "conflict team:too_few");
    CHECK(transact(club.store, Writes{[&](Batch& batch) {
                     batch.modify(members, 1, Become<Member>{{1, 1}});
                     batch.modify(members, 2, Become<Member>{{2, 1, Role::admin}});
                   }})
              .applied());
    CHECK(transact(club.store, Writes{[&](Batch& batch) {
                     batch.erase(members, 2);
                     batch.erase(club.teams, 1);
                   }})
              .applied());
  }
}

TEST_CASE("intervals are half-open, and an empty end is unbounded") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto bookings = Club::created(db.store()).bookings;
  std::int64_t id = 0;
  const auto book = [&](Time from, Time to) {
    const Booking booking{++id, 1, from, to};
    const std::string foreseen = summary(bookings.dry_run_insert(booking));
    CHECK(summary(bookings.insert(booking).report()) == foreseen);
    return foreseen;
  };
  CHECK(book(hour(10), hour(12)).empty());
  CHECK(book(hour(12), hour(13)).empty());
  CHECK(book(hour(9), hour(10)).empty());
  CHECK(book(hour(11), hour(11)).empty());
  CHECK(book(hour(12), hour(10)).empty());
  CHECK(book(hour(8), hour(14)) == "from:overlaps");
  CHECK(book(hour(12), {}) == "from:overlaps");
  CHECK(book(hour(100), {}).empty());
  CHECK(book(hour(500), hour(501)) == "from:overlaps");
  CHECK(book({}, hour(0)).empty());
  CHECK(book(hour(-500), hour(-499)) == "from:overlaps");
  CHECK(bookings.insert({20, {}, hour(10), hour(12)}).applied());
  CHECK(bookings.insert({21, 1, hour(10), hour(12), {}, true}).applied());
  CHECK(summary(bookings.modify(21, Become<Booking>{{21, 1, hour(10), hour(12)}})) ==
        "conflict from:overlaps");
  CHECK(bookings.dry_run_update({2, 1, hour(12), hour(14)}).ok());
  CHECK(bookings.modify(2, Become<Booking>{{2, 1, hour(12), hour(14)}}).applied());
}

TEST_CASE("limits take conditions, inputs and wording, and sums are exact") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto entries = support::created<Entry>(db.store(), "entries");
  const auto add = [&](const Entry& entry, Quota quota = {}) {
    return entries.insert(entry, {}, quota);
  };
  REQUIRE(add({1, "a", largest}).applied());
  CHECK(summary(add({2, "a", 1})) == "conflict amount:sum_too_large");
  CHECK(add({2, "a", largest}, {.exempt = true}).applied());
  CHECK(add({3, "a", -largest}).applied());
  CHECK(summary(entries.erase(3)) == "conflict amount:sum_too_large");
  CHECK(add({4, "a", -largest}).applied());
  CHECK(summary(add({5, "a", -1})) == "conflict amount:sum_too_small");
  CHECK(add({5, {}, -1}).applied());
  CHECK(add({6, "a"}).applied());

  const auto refused = add({7}, {6});
  REQUIRE(summary(refused) == "conflict :full");
  CHECK(refused.report()[0].message() == "holds only 6");
  CHECK(validates::http_status(refused) == 409);
  CHECK(add({7}, {7}).applied());
}

TEST_CASE("a bulk insert is judged record by record") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto entries = support::created<Entry>(db.store(), "entries");
  const auto refused_among = [&](const std::vector<Entry>& records, Quota quota = {}) {
    std::string refused;
    const auto outcomes = entries.insert_all(records, {}, quota);
    for (std::size_t at = 0; at < records.size(); ++at) {
      if (!outcomes[at].ok()) refused += std::to_string(records[at].id) + " ";
    }
    return refused;
  };
  CHECK(refused_among({{1, "a", 5}, {2, "a", -6}, {3, "a", 10}, {4, "a", -15}}) == "2 ");
  CHECK(refused_among(
            {{5, "b", largest}, {6, "b", -largest}, {7, "b", largest}, {8, "b", largest}}) == "8 ");
  std::vector<Entry> many;
  for (std::int64_t id = 100; id < 400; ++id) many.push_back({id, std::to_string(id), 1});
  CHECK(refused_among(many, {304}) == "398 399 ");
}

TEST_CASE("rules across rows describe themselves") {
  const auto& rules = validates::describe<Member>().rules;
  CHECK(rules[1].name == "child_of");
  CHECK(rules[1].param("parent").text == "Team");
  CHECK(rules[1].rules[0].name == "cascade");
  CHECK(rules[1].rules[2].rules[0].name == "where_not");
  CHECK(rules[4].name == "sum_at_most");
  CHECK(rules[4].param("amount").text == "points");
  CHECK(rules[4].param("count").integer == 100);
  CHECK(rules[4].param("member").text == "team");
}

}  // namespace groups_test
