#include <validates/impl/write/receipt.hpp>

#include "support/models.hpp"
#include "support/rival.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace repository_test {

using support::Account;
using support::Add;
using support::created;
using support::order;
using support::Order;
using support::State;
using support::summary;

struct User {
  std::int64_t org = 1;
  std::int64_t id = 0;
  std::string email{};
  std::optional<std::string> phone{};
  bool admin = false;
  std::optional<std::int64_t> deleted_at{};
  std::string password = "open sesame";
};

VALIDATES(User, primary_key<&User::org, &User::id>, transient<&User::password>,
          on<"create">(field<&User::password>(presence)),
          on<"update">(field<&User::email>(presence)),
          uniqueness<&User::email>(ignore_case, where_null<&User::deleted_at>),
          uniqueness<&User::phone, &User::org>, uniqueness<&User::org>(where<&User::admin, true>))

struct Limits {
  std::int64_t largest = 100;
  std::int64_t without_review = 50;
};

struct Loan {
  std::int64_t id = 0;
  State state = State::open;
  std::int64_t amount = 0;
  std::int8_t version = 0;
};

inline constexpr auto within_limit = validates::rule<"too_large">(
    [](const Loan& loan, const Limits& limits) { return loan.amount <= limits.largest; });
inline constexpr auto needs_no_review = [](const Loan& loan, const Limits& limits) {
  return loan.amount <= limits.without_review;
};
inline constexpr auto is_repaid = [](const Loan& loan) { return loan.amount == 0; };
inline constexpr auto keeps_amount = [](const Loan& before, const Loan& after) {
  return before.amount == after.amount;
};

VALIDATES(Loan, primary_key<&Loan::id>, within_limit, lock_version<&Loan::version>,
          field<&Loan::version>(greater_than<0>),
          transitions<&Loan::state>(starts_at<State::open>,
                                    from_to<State::open, State::paid>(needs_no_review),
                                    from_to<State::paid, State::closed>(is_repaid),
                                    from_to<State::open, State::failed>(keeps_amount)))

}  // namespace repository_test

BOOST_HANA_ADAPT_STRUCT(repository_test::User, org, id, email, phone, admin, deleted_at);
BOOST_HANA_ADAPT_STRUCT(repository_test::Loan, id, state, amount, version);

namespace repository_test {

TEST_CASE("each write of a versioned record applies, or is refused and writes nothing") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto orders = created<Order>(db.store(), "orders");
  const Order first = orders.insert({.id = "o1", .number = "A", .version = 77}).record();
  REQUIRE(first == Order{"o1", 1, "A", State::open, 10, 1});
  orders.create_table();

  CHECK(summary(orders.insert({.id = "o2", .total = 0})) == "invalid total:greater_than");
  CHECK(summary(orders.insert({.id = "o2", .state = State::paid})) ==
        "conflict state:illegal_transition");
  CHECK(summary(orders.insert({.id = "o1", .number = "B"})) == "conflict id:taken");
  CHECK(summary(orders.insert({.id = "o2", .number = "A"})) == "conflict number:taken");
  CHECK(summary(orders.insert(first)) == "conflict id:taken number:taken");
  CHECK_THROWS_AS(orders.insert(first).record(), validates::ValidationError);
  CHECK_THROWS_AS(orders.insert(order("o2"), {.version = 1}), std::invalid_argument);
  CHECK(summary(orders.update(order("o2"))) == "conflict :not_found");
  CHECK(summary(orders.modify("o2", Add{1})) == "conflict :not_found");
  CHECK(summary(orders.transition("o2", State::paid)) == "conflict :not_found");
  CHECK(summary(orders.erase("o2")) == "conflict :not_found");
  CHECK(summary(orders.modify("o1", Add{-10})) == "invalid total:greater_than");
  CHECK(summary(orders.modify("o1", [](Order& o) { o.id = "o2"; })) == "invalid id:read_only");
  CHECK(summary(orders.modify("o1", [](Order& o) {
          o.total = 99;
          validates::Report report;
          report.add("total", "frozen");
          return report;
        })) == "invalid total:frozen");
  CHECK(summary(orders.transition("o1", State::open)) == "conflict state:illegal_transition");
  CHECK(summary(orders.transition("o1", State::closed)) == "conflict state:illegal_transition");
  CHECK(summary(orders.update({"o1", 1, "A", State::closed, 10, 1})) ==
        "conflict state:illegal_transition");
  CHECK(summary(orders.modify("o1", Add{1}, {.version = 2})) == "conflict version:stale_version");
  CHECK(summary(orders.update(first, {.version = 2})) == "conflict version:stale_version");
  CHECK(summary(orders.transition("o1", State::paid, {.version = 0})) ==
        "conflict version:stale_version");
  CHECK(summary(orders.erase("o1", {.version = 2})) == "conflict version:stale_version");
  CHECK(orders.find("o1") == first);
  CHECK_FALSE(orders.find("o2"));

  // One order is loaded twice, and each copy is paid.
  Order copy = first;
  copy.state = State::paid;
  CHECK(orders.update(copy).record() == Order{"o1", 1, "A", State::paid, 10, 2});
  CHECK(summary(orders.update(copy)) == "conflict version:stale_version");
  CHECK(summary(orders.update(first, copy)) == "conflict version:stale_version");
  CHECK(summary(orders.transition("o1", State::paid)) == "conflict state:illegal_transition");

  CHECK(orders.modify("o1", Add{5}, {.version = 2}).record().version == 3);
  const Order last{"o1", 1, "A", State::closed, 16, 4};
  CHECK(orders.transition("o1", State::closed, Add{1}).record() == last);
  CHECK(summary(orders.insert({.id = "o2", .org = 2, .number = "A"})) == "applied");
  CHECK(summary(orders.update({"o2", 1, "A", State::open, 10, 1})) == "conflict number:taken");
  CHECK(orders.find_by<&Order::number, &Order::org>("A", 1) == last);
  CHECK_FALSE(orders.find_by<&Order::number, &Order::org>("a", 1));
  CHECK(orders.erase("o1", {.version = 4}).record() == last);
  CHECK_FALSE(orders.find("o1"));
  CHECK(summary(orders.insert(first)) == "applied");
}

TEST_CASE("without a version, update is conditional on the values that were read") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto accounts = created<Account>(db.store(), "accounts");
  const Account before = accounts.insert({1, 10}).record();
  CHECK(summary(accounts.update(before, before)) == "applied");
  CHECK(summary(accounts.update(before, Account{2, 10})) == "invalid id:read_only");
  CHECK(summary(accounts.update(before, Account{1, 20})) == "applied");
  CHECK(summary(accounts.update(before, Account{1, 30})) == "conflict :stale_version");
  CHECK_THROWS_AS(accounts.modify(1, Add{1}, {.version = 1}), std::invalid_argument);
  CHECK(accounts.find(1) == Account{1, 20});
}

TEST_CASE("verify_table misses no table, also of a model without an index") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  CHECK(created<Account>(db.store(), "accounts").verify_table().empty());
  const auto mismatches = validates::Repository<Account>{db.store(), "missing"}.verify_table();
  REQUIRE(mismatches.size() == 1);
  CHECK_THAT(mismatches[0].problem, Catch::Contains("missing"));
}

TEST_CASE("uniqueness follows its options, and a dry run foresees the refusal") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto users = created<User>(db.store(), "users");
  const std::pair<User, std::string> inserts[] = {
      {{.id = 1, .email = "Ada@é", .phone = "1", .admin = true}, ""},
      {{.id = 2, .email = "aDA@é"}, "email:taken"},
      {{.id = 2, .email = "ada@É"}, "email:taken"},
      {{.id = 2, .email = "ada@è"}, ""},
      {{.id = 3, .email = "ada@é", .deleted_at = 5}, ""},
      {{.id = 4, .email = "ada@é", .deleted_at = 5}, ""},
      {{.id = 5, .email = "b", .phone = "1"}, "phone:taken"},
      {{.id = 5, .email = "b", .admin = true}, "org:taken"},
      {{.id = 5, .email = "ADA@é", .phone = "1", .admin = true},
       "email:taken phone:taken org:taken"},
      {{.org = 2, .id = 1, .email = "b", .phone = "1", .admin = true}, ""},
      {{.org = 2, .id = 1, .email = "c"}, "org:taken"},
  };
  for (const auto& [user, errors] : inserts) {
    CAPTURE(user.id, user.email);
    CHECK(summary(users.dry_run_insert(user)) == errors);
    CHECK(summary(users.insert(user)) == (errors.empty() ? "applied" : "conflict " + errors));
  }

  CHECK(users.find({2, 1}).value().email == "b");
  CHECK_FALSE(users.find({2, 2}));
  CHECK(users.find_by<&User::email>("ADA@é").value().email == "Ada@é");
  CHECK(users.find_by<&User::phone>("1", 2).value().email == "b");
  CHECK_FALSE(users.find_by<&User::phone>(std::nullopt, 1));

  const User deleted = users.find({1, 3}).value();
  User restored = deleted;
  restored.deleted_at.reset();
  CHECK(summary(users.dry_run_update(restored)) == "email:taken");
  CHECK(summary(users.update(deleted, restored)) == "conflict email:taken");
  CHECK(summary(users.dry_run_update(users.find({1, 1}).value())) == "");
  CHECK(summary(users.dry_run_update({.id = 9})) == ":not_found");
  CHECK(summary(users.erase({1, 1})) == "applied");
  CHECK(summary(users.update(deleted, restored)) == "applied");
  CHECK(summary(users.dry_run_insert({.id = 9, .email = "B", .password = ""})) ==
        "password:blank email:taken");
}

TEST_CASE("rules run in their context and see transient members, which are stored nowhere") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto users = created<User>(db.store(), "users");
  CHECK(summary(users.insert({.password = ""})) == "invalid password:blank");
  const User blank = users.insert({.password = "hunter2"}, {.key = "k"}).record();
  CHECK(blank.password == User{}.password);
  CHECK(summary(users.update(blank, blank)) == "invalid email:blank");
  CHECK(summary(users.update(blank, User{.email = "a", .password = ""})) == "applied");

  const auto receipt =
      db.store().read(validates::detail::receipts_table(), {"table users", std::string{}, "k"});
  const auto& bytes = std::get<validates::Bytes>(receipt.value().back());
  const std::string stored{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  CHECK_THAT(stored, Catch::Contains("email") && !Catch::Contains("password") &&
                         !Catch::Contains("hunter2"));
  CHECK(summary(users.insert({.password = "not in the fingerprint"}, {.key = "k"})) == "replayed");

  auto table = validates::detail::map_model<User>(db.store(), "users", {})->table;
  CHECK(table.columns.size() == 6);
  table.columns.push_back({"password", validates::store::Type::text});
  CHECK_THROWS_AS(db.store().prepare(table), validates::StoreError);
}

TEST_CASE("rules and the three forms of guard get the run-time inputs") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto loans = created<Loan>(db.store(), "loans");
  const Limits limits;
  const auto repay = [](Loan& loan) { loan.amount = 0; };
  const std::string illegal = "conflict state:illegal_transition";

  CHECK(summary(loans.insert({.id = 1, .amount = 60}, {}, Limits{.largest = 59})) ==
        "invalid :too_large");
  CHECK(summary(loans.dry_run_insert({.id = 1, .amount = 60}, limits)) == "");
  REQUIRE(loans.insert({.id = 1, .amount = 60}, {.key = "k"}, limits).applied());
  CHECK(summary(loans.insert({.id = 1, .amount = 60}, {.key = "k"}, Limits{.largest = 59})) ==
        "replayed");
  CHECK(summary(loans.transition(1, State::paid, {}, limits)) == illegal);
  CHECK(summary(loans.transition(1, State::paid, {}, Limits{.without_review = 60})) == "applied");
  CHECK(summary(loans.transition(1, State::closed, {}, limits)) == illegal);
  CHECK(summary(loans.transition(1, State::closed, repay, {}, limits)) == "applied");

  REQUIRE(loans.insert({.id = 2, .amount = 60}, {}, limits).applied());
  CHECK(summary(loans.transition(2, State::failed, repay, {}, limits)) == illegal);
  CHECK(summary(loans.transition(2, State::failed, {}, limits)) == "applied");

  REQUIRE(loans.insert({.id = 3, .amount = 60}, {}, limits).applied());
  CHECK(summary(loans.update({3, State::paid, 60, 1}, {}, limits)) == illegal);
  CHECK(summary(loans.update({3, State::failed, 0, 1}, {}, limits)) == illegal);
  CHECK(summary(loans.update({3, State::open, 50, 1}, {}, limits)) == "applied");
  CHECK(summary(loans.update({3, State::open, 50, 127}, {}, limits)) ==
        "conflict version:stale_version");
  CHECK(summary(loans.update({3, State::paid, 50, 2}, {}, limits)) == "applied");

  const auto wear_out = [&](validates::Batch& batch) {
    for (int write = 0; write < 200; ++write) batch.modify(loans, 2, repay, limits);
  };
  const auto worn = validates::transact(db.store(), wear_out);
  CHECK(worn.report().added("version", "unstorable"));
  CHECK(worn.refused_write().value().position == 125);
}

TEST_CASE("a fence shuts out earlier acquisitions and other issuers") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto accounts = created<Account>(db.store(), "accounts");
  REQUIRE(accounts.insert({1, 0}).applied());
  const auto add = [&](const validates::Fence& fence, std::int64_t amount = 1,
                       const std::string& key = "") {
    return summary(
        accounts.modify(1, Add{amount}, {.key = key, .request = "same", .fence = fence}));
  };
  const std::string stale = "conflict :stale_fence";

  CHECK(add({"lock", "redis", 5, "a"}, 1, "k") == "applied");
  CHECK(add({"lock", "redis", 5, "a"}) == "applied");
  CHECK(add({"lock", "redis", 4, "z"}) == stale);
  CHECK(add({"lock", "redis", 5, "b"}) == stale);
  CHECK(add({"lock", "other", 9, "b"}) == stale);
  CHECK(add({"another lock", "other", 1, "b"}) == "applied");
  CHECK(add({"lock", "redis", 9, "c"}, -99) == "invalid balance:greater_than_or_equal_to");
  CHECK(add({"lock", "redis", 6, "d"}) == "applied");
  CHECK(add({"lock", "redis", 5, "a"}) == stale);
  CHECK(add({"lock", "redis", 5, "a"}, 1, "k") == "replayed");
  CHECK_THROWS_AS(add({"\xff", "redis", 1, "a"}), std::invalid_argument);

  const auto overtaken = [&](Account& account) {
    support::as_rival(
        [&] { CHECK(accounts.insert({2, 0}, {.fence = {{"lock", "redis", 7, "e"}}}).applied()); });
    account.balance = 99;
  };
  CHECK(summary(accounts.modify(1, overtaken, {.fence = {{"lock", "redis", 6, "d"}}})) == stale);
  CHECK(accounts.find(1) == Account{1, 4});
}

TEST_CASE("a write that loses races reruns its function, as often as its policy allows") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto orders = created<Order>(db.store(), "orders", {.retry = {.attempts = 3}});
  REQUIRE(orders.insert(order("o1")).applied());
  int runs = 0;
  const auto lose = [&](int races, const validates::WriteOptions& options) {
    runs = 0;
    const auto change = [&](Order& changed) {
      if (++runs <= races) support::as_rival([&] { CHECK(orders.modify("o1", Add{1}).applied()); });
      changed.total += 100;
    };
    return summary(orders.modify("o1", change, options));
  };

  CHECK(lose(1, {.version = 1}) == "conflict version:stale_version");
  CHECK(runs == 1);
  CHECK(lose(3, {.key = "k", .request = ""}) == "conflict :contended");
  CHECK(runs == 3);
  CHECK(lose(2, {.key = "k", .request = ""}) == "applied");
  CHECK(runs == 3);
  CHECK(lose(0, {.key = "k", .request = ""}) == "replayed");
  CHECK(runs == 0);
  CHECK(orders.find("o1").value().total == 10 + 6 + 100);

  using std::chrono::microseconds;
  for (const validates::RetryPolicy& bad : {validates::RetryPolicy{.attempts = 0},
                                            {.first_pause = microseconds{-1}},
                                            {.longest_pause = microseconds{-1}}}) {
    CHECK_THROWS_AS(created<Order>(db.store(), "orders", {.retry = bad}), std::invalid_argument);
  }
}

}  // namespace repository_test
