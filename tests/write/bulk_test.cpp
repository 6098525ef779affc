#include "support/models.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace bulk_test {

using namespace support;

TEST_CASE("a bulk insert gives the outcomes of single inserts, and again when repeated") {
  const std::string kind = GENERATE(from_range(store_kinds()));
  CAPTURE(kind);
  Database db{kind};
  const auto bulk = created<Order>(db.store(), "bulk");
  const auto single = created<Order>(db.store(), "single");

  std::mt19937 random{7};
  std::vector<Order> orders{order("first"), {.id = "mended", .total = 0}, order("mended")};
  for (int i = 0; i < 120; ++i) {
    Order next = order(std::to_string(i));
    if (random() % 20 == 0) next.total = 0;
    if (random() % 20 == 0) next.number = "same";
    if (random() % 20 == 0) next.id = "3";
    if (random() % 40 == 0) next.id = std::string(600, 'k');
    orders.push_back(random() % 20 == 0 && i > 0 ? orders.back() : next);
  }

  for (const char* first_outcome : {"applied", "replayed"}) {
    std::vector<std::size_t> progress;
    const auto outcomes = bulk.insert_all(
        orders, {.key = &Order::id, .group_size = 16, .progress = [&](std::size_t done) {
                   progress.push_back(done);
                 }});
    REQUIRE(outcomes.size() == orders.size());
    CHECK(summary(outcomes[0]) == first_outcome);
    for (std::size_t at = 0; at < orders.size(); ++at) {
      const auto expected = single.insert(orders[at], {.key = orders[at].id});
      CHECK(summary(outcomes[at]) == summary(expected));
      if (expected.ok()) CHECK(outcomes[at].record() == expected.record());
    }
    for (const Order& each : orders) CHECK(bulk.find(each.id) == single.find(each.id));
    CHECK(std::ranges::is_sorted(progress));
    CHECK(progress.back() == orders.size());
  }
}

TEST_CASE("a bulk insert commits in groups, with generated keys and under a fence") {
  const std::string kind = GENERATE(from_range(store_kinds()));
  CAPTURE(kind);
  Database db{kind};
  const auto accounts = created<Account>(
      db.store(), "accounts", {.columns = {validates::column<&Account::id>({.generated = true})}});
  const std::vector<Account> fresh{{0, 10}, {0, 20}, {0, 30}, {0, 40}, {0, 50}};
  std::vector<std::size_t> progress;
  validates::BulkOptions<Account> options{
      .key = [](const Account& account) { return std::to_string(account.balance); },
      .fence = validates::Fence{"import", "test", 2, "b"},
      .group_size = 3,
      .progress = [&](std::size_t done) { progress.push_back(done); }};
  CHECK(accounts.insert_all(fresh, options)[4].record() == Account{5, 50});
  CHECK(progress == std::vector<std::size_t>{3, 5});
  CHECK(accounts.insert_all(fresh, options)[3].record() == Account{4, 40});

  options.scope = "other";
  options.fence->number = 1;
  CHECK(summary(accounts.insert_all(fresh, options)[1]) == "conflict :stale_fence");
  CHECK_FALSE(accounts.find(6));
}

}  // namespace bulk_test
