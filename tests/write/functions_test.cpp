#include <validates/write/repository.hpp>

#include "support/models.hpp"
#include "support/rival.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <functional>
#include <stdexcept>
#include <vector>

// A write cannot see into its function: neither the values that it uses, nor the calls that it
// makes.
namespace functions_test {

using Catch::Contains;
using support::Account;
using support::Add;
using support::created;
using support::Order;
using support::summary;
using validates::Batch;

TEST_CASE("a keyed write that takes a function needs a request") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto orders = created<Order>(db.store(), "orders");
  REQUIRE(orders.insert(support::order("a")).applied());
  const auto add_five = [&](Batch& batch) { batch.modify(orders, "a", Add{5}); };
  CHECK_THROWS_WITH(orders.modify("a", Add{5}, {.key = "k"}), Contains("request"));
  CHECK_THROWS_AS(orders.transition("a", support::State::paid, Add{5}, {.key = "k"}),
                  std::invalid_argument);
  CHECK_THROWS_AS(transact(db.store(), add_five, {.key = "k"}), std::invalid_argument);
  CHECK(orders.find("a").value().version == 1);

  CHECK(summary(orders.modify("a", Add{5}, {.key = "m", .request = "5"})) == "applied");
  CHECK(summary(orders.modify("a", Add{500}, {.key = "m", .request = "500"})) ==
        "conflict :key_reused");
}

TEST_CASE("a retry that brings a request replays a receipt that has none") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto orders = created<Order>(db.store(), "orders");
  REQUIRE(orders.insert(support::order("a"), {.key = "k"}).applied());
  CHECK(summary(orders.insert(support::order("a"), {.key = "k", .request = "a"})) == "replayed");
  CHECK(summary(orders.insert({.id = "a", .total = 11}, {.key = "k", .request = "a"})) ==
        "conflict :key_reused");
}

TEST_CASE("a write through a repository inside another write throws, and nothing is written") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto accounts = created<Account>(db.store(), "accounts");
  REQUIRE(accounts.insert({1, 10}).applied());
  const std::vector<Account> more{{2, 0}};
  const std::vector<std::function<void()>> stray_calls{
      [&] { static_cast<void>(accounts.modify(1, Add{5})); },
      [&] { static_cast<void>(accounts.insert({2, 0})); },
      [&] { static_cast<void>(accounts.insert_all(more)); },
      [&] { static_cast<void>(accounts.erase(1)); },
      [&] { static_cast<void>(accounts.dry_run_insert({2, 0})); },
      [&] {
        static_cast<void>(transact(db.store(), [&](Batch& inner) { inner.erase(accounts, 1); }));
      }};
  for (const auto& stray : stray_calls) {
    CHECK_THROWS_WITH(transact(db.store(), [&](Batch& /*batch*/) { stray(); }),
                      Contains("inside another write"));
    CHECK_THROWS_AS(accounts.modify(1, [&](Account& /*account*/) { stray(); }),
                    std::invalid_argument);
  }
  CHECK(accounts.find(1) == Account{1, 10});
  CHECK(!accounts.find(2));
  CHECK(accounts.modify(1, Add{5}).applied());
}

TEST_CASE("a repository's read inside another write is guarded", "[threads]") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto orders = created<Order>(db.store(), "orders");
  REQUIRE((orders.insert(support::order("a")).ok() && orders.insert(support::order("b")).ok()));
  const bool by_number = GENERATE(false, true);
  int runs = 0;
  const auto copy_total = [&](Order& to) {
    to.total =
        (by_number ? orders.find_by<&Order::number>("a", 1) : orders.find("a")).value().total;
    if (++runs == 1) support::as_rival([&] { CHECK(orders.modify("a", Add{5}).applied()); });
  };
  const auto in_batch = [&](Batch& batch) { batch.modify(orders, "b", copy_total); };
  CHECK((GENERATE(false, true) ? transact(db.store(), in_batch).applied()
                               : orders.modify("b", copy_total).applied()));
  CHECK(orders.find("b").value().total == 15);
}

}  // namespace functions_test
