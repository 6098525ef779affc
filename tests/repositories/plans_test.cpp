// The less usual forms of the rules that need `Repositories`, on a key that includes the tenant.

#include <validates/json/parse.hpp>
#include <validates/write/repositories.hpp>

#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace plans_test {

using support::summary;
using validates::Batch;
using validates::Reader;
using Id = std::int64_t;
using Day = std::chrono::sys_days;

struct Plan {
  Id org = 0;
  std::string name{};
  Id budget = 100;
  Id seats_in_zone = 10;
  bool is_capped = false;
  Id cap = 1;
  int paying = 0;
  Id version = 0;
};

struct Account {
  Id id = 0;
  Id org = 0;
  std::optional<std::string> plan{};
  unsigned cost = 0;
  Id zone = 0;
  bool is_closed = false;
};

/// Its rules compare it with what a reader shows.
struct Probe {
  Id id = 0;
  Id org = 0;
  std::string plan{};
  std::string expected{};
  std::optional<Id> owner{};
  std::vector<Id> guests{};
};

/// These two need no more than lone repositories.
struct Room {
  Id org = 0;
  Id id = 0;
};

struct Stay {
  Id id = 0;
  Id org = 0;
  std::optional<Id> room{};
  Day from{};
  Day to{};
};

inline constexpr auto is_an_account = validates::is::reading<Account>(validates::rule<"unknown">(
    [](Id id, const Reader<Account>& reader) { return reader.find<Account>(id).has_value(); }));

struct SeesExpected {
  bool operator()(const Probe& probe, const Reader<Account>& reader) const;
};

// clang-format off
VALIDATES(Plan,
    primary_key<&Plan::org, &Plan::name>,
    lock_version<&Plan::version>,
    is::tenant<&Plan::org>,
    is::parent_of<Account>)

VALIDATES(Account,
    primary_key<&Account::id>,
    is::tenant<&Account::org>,
    is::normalized<&Account::plan>(is::trimmed),
    uniqueness<&Account::cost, &Account::org>(where<&Account::zone, 9>),
    is::indexed<&Account::zone, &Account::cost>,
    is::child_of<Plan, &Account::org, &Account::plan>(
        is::nullify,
        is::counted_in<&Plan::paying>(where<&Account::is_closed, false>, is::where_not<&Account::cost, 0U>),
        is::sum_at_most<&Account::cost, input<&Plan::budget>, &Account::org, &Account::plan>,
        is::reported_on<&Account::zone>(
            is::count_at_most<input<&Plan::seats_in_zone>, &Account::org, &Account::plan, &Account::zone>),
        when([](const Account& /*account*/, const Plan& plan) { return plan.is_capped; },
             is::count_at_most<input<&Plan::cap>, &Account::org, &Account::plan>)))

VALIDATES(Probe,
    primary_key<&Probe::id>,
    is::tenant<&Probe::org>,
    is::stored_as_json<&Probe::guests>,
    field<&Probe::owner>(is_an_account),
    field<&Probe::guests>(each(is_an_account)),
    is::child_of<Plan, &Probe::org, &Probe::plan>(is::reading<Account>(rule<"unused_plan">(
        [](const Probe& probe, const Reader<Account>& reader) {
          return reader.first<&Account::org, &Account::plan>(probe.org, probe.plan).has_value();
        }))),
    is::reading<Account>(rule<"unexpected">(SeesExpected{})))

VALIDATES(Room, primary_key<&Room::org, &Room::id>)

VALIDATES(Stay,
    primary_key<&Stay::id>,
    is::child_of<Room, &Stay::org, &Stay::room>(is::nullify),
    is::non_overlapping<&Stay::from, &Stay::to, &Stay::org, &Stay::room>(is::inclusive_ends))
// clang-format on

}  // namespace plans_test

BOOST_HANA_ADAPT_STRUCT(plans_test::Plan, org, name, budget, seats_in_zone, is_capped, cap, paying,
                        version);
BOOST_HANA_ADAPT_STRUCT(plans_test::Account, id, org, plan, cost, zone, is_closed);
BOOST_HANA_ADAPT_STRUCT(plans_test::Probe, id, org, plan, expected, owner, guests);
BOOST_HANA_ADAPT_STRUCT(plans_test::Room, org, id);
BOOST_HANA_ADAPT_STRUCT(plans_test::Stay, id, org, room, from, to);

namespace plans_test {

/// The text has the ids of the zone 9 by cost, then its first and its last, and then the one that
/// costs 5.
bool SeesExpected::operator()(const Probe& probe, const Reader<Account>& reader) const {
  std::string seen;
  for (const Account& account : reader.list<&Account::zone, &Account::cost>(9))
    seen += std::to_string(account.id);
  for (const auto& account : {reader.first<&Account::zone, &Account::cost>(9),
                              reader.last<&Account::zone, &Account::cost>(9),
                              reader.find_by<&Account::cost, &Account::org>(5U, probe.org)})
    seen += account ? fmt::format(" {}", account->id) : " -";
  return probe.expected.empty() || seen == probe.expected;
}

namespace {

struct Become {
  Account wanted;
  void operator()(Account& account) const { account = wanted; }
};

/// The tenants 7 and 8 each have the plan "a".
struct Plans {
  Plans() {
    app.create_tables();
    for (const Id org : {7, 8}) REQUIRE(app.of<Plan>().insert({org, "a"}).applied());
  }

  void add(const std::vector<Account>& all) const {
    for (const Account& account : all) REQUIRE(summary(accounts.insert(account)) == "applied");
  }

  [[nodiscard]] Plan plan() const { return plans.find({7, "a"}).value(); }

  /// Returns the errors of the update, which its dry run must have foretold.
  [[nodiscard]] std::string change_plan(const std::function<void(Plan&)>& change) const {
    Plan changed = plan();
    change(changed);
    const std::string foretold = summary(plans.dry_run_update(changed));
    CHECK(summary(plans.update(changed).report()) == foretold);
    return foretold;
  }

  support::Database db{GENERATE(from_range(support::store_kinds()))};
  validates::Repositories<Plan, Account, Probe> app{db.store(), validates::table<Plan>("plans"),
                                                    validates::table<Account>("accounts"),
                                                    validates::table<Probe>("probes")};
  validates::Repository<Plan> plans = app.within(7).of<Plan>();
  validates::Repository<Account> accounts = app.within(7).of<Account>();
  validates::Repository<Probe> probes = app.within(7).of<Probe>();
};

}  // namespace

TEST_CASE_METHOD(Plans, "a count has only the children that pass its filters") {
  add({{1, 0, "a", 5}, {2, 0, "a", 0}, {3, 0, "a", 5, 0, true}, {4, 0, {}, 5}});
  CHECK(plan().paying == 1);
  REQUIRE(accounts.modify(2, Become{{2, 7, "a", 1}}).applied());
  CHECK(plan().paying == 2);
  REQUIRE(accounts.modify(1, Become{{1, 7, "a", 5, 0, true}}).applied());
  REQUIRE(accounts.erase(3).applied());
  CHECK(plan().paying == 1);
  CHECK(plans.recount({7, "a"}).record().paying == 1);
}

TEST_CASE_METHOD(Plans, "a parent's limit is judged on a sum, a wider scope and a condition") {
  add({{1, 0, "a", 30, 1}, {2, 0, "a", 30, 2}, {3, 0, "a", 0, 2}});
  CHECK(change_plan([](Plan& own) { own.budget = 59; }) == "budget:sum_too_large");
  CHECK(change_plan([](Plan& own) { own.budget = 60; }).empty());
  CHECK(change_plan([](Plan& own) { own.seats_in_zone = 1; }) == "seats_in_zone:too_many");
  CHECK(change_plan([](Plan& own) { own.seats_in_zone = 2; }).empty());
  CHECK(summary(accounts.insert({4, 0, "a", 0, 2})) == "conflict zone:too_many");
  CHECK(change_plan([](Plan& own) { own.cap = 0; }).empty());
  CHECK(change_plan([](Plan& own) { own.is_capped = true; }) == "cap:too_many");
  CHECK(change_plan([](Plan& own) { own.cap = 3; }).empty());
  CHECK(change_plan([](Plan& own) { own.is_capped = true; }).empty());
  CHECK(change_plan([](Plan& own) { own.cap = 2; }) == "cap:too_many");
}

TEST_CASE_METHOD(Plans, "a referring member is normalised before its parent is looked for") {
  CHECK(accounts.dry_run_insert({1, 0, " a ", 5}).ok());
  CHECK(accounts.insert({1, 0, " a ", 5}).record().plan == "a");
  CHECK(accounts.modify(1, Become{{1, 7, "a ", 5}}).record().plan == "a");
  CHECK(plan().paying == 1);
}

TEST_CASE_METHOD(Plans, "a tenant in the primary key is the caller's own") {
  CHECK(plans.insert({8, "b"}).record().org == 7);
  CHECK(summary(app.within(8).of<Plan>().insert({0, "b"})) == "applied");
  CHECK_FALSE(plans.find({8, "a"}));
  CHECK(summary(plans.erase({8, "a"})) == "conflict :not_found");
  CHECK(summary(plans.update({.org = 8, .name = "a", .version = 1})) == "conflict :not_found");
  CHECK(plans.update({.name = "a", .version = 1}).record().org == 7);
}

TEST_CASE_METHOD(Plans, "a nullify empties the plan and keeps the tenant") {
  add({{1, 0, "a", 5}});
  REQUIRE(app.of<Account>().insert({2, 8, "a", 5}).applied());
  CHECK(summary(plans.erase({7, "a"})) == "applied");
  CHECK_FALSE(accounts.find(1).value().plan);
  CHECK(app.of<Account>().find(2).value().plan == "a");
}

TEST_CASE_METHOD(Plans, "reading works inside field, each and child_of, and for one tenant") {
  REQUIRE(app.of<Account>().insert({2, 8, "a"}).applied());
  CHECK(summary(probes.insert({1, 0, "a"})) == "invalid :unused_plan");
  add({{1, 0, "a"}});
  const Probe strangers{1, 0, "a", "", 2, {1, 2}};
  CHECK(validates::is_valid(strangers));
  CHECK(summary(probes.insert(strangers)) == "invalid owner:unknown guests[1]:unknown");
  CHECK(summary(probes.insert({1, 0, "a", "", 1, {1}})) == "applied");
  CHECK(summary(probes.insert({2, 0, "a"})) == "applied");
}

TEST_CASE_METHOD(Plans, "a reader shows the batch's earlier writes") {
  add({{9, 0, "a"}});
  REQUIRE(app.of<Account>().insert({8, 8, "a", 5, 9}).applied());
  Id probe = 0;
  const auto sees = [&](const char* expected, const std::function<void(Batch&)>& writes) {
    ++probe;
    return transact(db.store(),
                    [&](Batch& batch) {
                      writes(batch);
                      batch.insert(probes, {probe, 0, "a", expected});
                    })
        .applied();
  };
  CHECK(sees(" - - -", [](Batch& /*batch*/) {}));
  CHECK_FALSE(sees("8 8 8 8", [](Batch& /*batch*/) {}));
  CHECK(sees("2143 2 3 1", [&](Batch& batch) {
    for (const Account& account : {Account{1, 0, {}, 5, 9}, Account{2, 0, {}, 4, 9},
                                   Account{3, 0, {}, 7, 9}, Account{4, 0, {}, 6, 9}})
      batch.insert(accounts, account);
  }));
  CHECK(sees("341 3 1 3", [&](Batch& batch) {
    batch.erase(accounts, 2);
    batch.modify(accounts, 1, Become{{1, 7, {}, 8, 9}});
    batch.modify(accounts, 3, Become{{3, 7, {}, 5, 9}});
  }));
  CHECK(sees("4 4 4 -", [&](Batch& batch) {
    batch.erase(accounts, 3);
    batch.modify(accounts, 1, Become{{1, 7, {}, 8, 1}});
  }));
}

TEST_CASE("lone repositories nullify part of a key, and keep ranges of days apart") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const validates::Repository<Room> rooms{db.store(), "rooms"};
  const validates::Repository<Stay> stays{
      db.store(), "stays", {.parents = {validates::parent<&Stay::room>(rooms)}}};
  stays.create_table();
  REQUIRE(rooms.insert({7, 1}).applied());
  const auto in_may = [](Id id, int from, int to) {
    const Day before_may{std::chrono::year{2026} / 4 / 30};
    return Stay{id, 7, 1, before_may + std::chrono::days{from}, before_may + std::chrono::days{to}};
  };
  REQUIRE(stays.insert(in_may(1, 2, 10)).applied());
  for (const Stay& stay : {in_may(2, 5, 5), in_may(2, 1, 2), in_may(2, 10, 12)}) {
    CHECK(summary(stays.dry_run_insert(stay)) == "from:overlaps");
    CHECK(summary(stays.insert(stay)) == "conflict from:overlaps");
  }
  CHECK(summary(stays.insert(in_may(2, 11, 11))) == "applied");
  CHECK(summary(stays.insert(in_may(3, 11, 11))) == "conflict from:overlaps");

  CHECK(summary(rooms.erase({7, 1})) == "applied");
  const Stay left = stays.find(1).value();
  CHECK((left.org == 7 && !left.room));
}

}  // namespace plans_test
