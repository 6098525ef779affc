#include <validates/store/memory.hpp>

#include "support/forwarding_store.hpp"
#include "support/models.hpp"
#include "support/raw_sql.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <random>
#include <string>

namespace update_without_read_test {

using support::created;
using support::Order;
using support::SharedSql;
using support::State;
using support::summary;

struct Visit {
  std::int64_t id = 0;
  std::chrono::sys_seconds at{};
  int pages = 0;
  int version = 0;
};

VALIDATES(Visit, primary_key<&Visit::id>, lock_version<&Visit::version>)

}  // namespace update_without_read_test

BOOST_HANA_ADAPT_STRUCT(update_without_read_test::Visit, id, at, pages, version);

namespace update_without_read_test {

/// Counts the blind updates that apply, each of which is an update that has skipped its read.
struct CountingStore final : support::ForwardingStore {
  using ForwardingStore::ForwardingStore;
  int updates_without_read = 0;

  std::optional<Failure> commit(const Commit& commit, Deadline deadline) override {
    std::optional<Failure> failure = ForwardingStore::commit(commit, deadline);
    if (commit.blind_update && !failure) ++updates_without_read;
    return failure;
  }
};

TEST_CASE("an update that skips the read ends as one that reads") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  validates::MemoryStore reference;
  CountingStore counting{db.store()};
  const auto unread = created<Order>(counting, "orders");
  const auto read = created<Order>(reference, "orders");

  std::mt19937 random{Catch::rngSeed()};
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  int applied = 0;
  for (int round = 0; round < 200; ++round) {
    const std::string id = std::to_string(below(4));
    const std::optional<Order> stored = read.find(id);
    const Order fresh{id, 1, std::to_string(below(6))};
    if (below(8) == 0) {
      REQUIRE(summary(stored ? unread.erase(id) : unread.insert(fresh)) ==
              summary(stored ? read.erase(id) : read.insert(fresh)));
    } else if (!stored) {
      REQUIRE(summary(unread.update(fresh)) == "conflict :not_found");
      REQUIRE(summary(unread.insert(fresh)) == summary(read.insert(fresh)));
    } else {
      const Order after{id,
                        1,
                        below(3) == 0 ? fresh.number : stored->number,
                        below(2) == 0 ? static_cast<State>(below(4)) : stored->state,
                        below(8),
                        stored->version - (below(6) == 0 ? 1 : 0)};
      const auto outcome = unread.update(after, {.key = std::to_string(round)});
      // A batch always reads.
      REQUIRE(summary(outcome) == summary(transact(reference, [&](validates::Batch& batch) {
                batch.update(read, after);
              })));
      if (outcome.applied()) {
        ++applied;
        CHECK(outcome.record() == read.find(id));
        CHECK(unread.update(after, {.key = std::to_string(round)}).record() == outcome.record());
      }
    }
    REQUIRE(unread.find(id) == read.find(id));
    REQUIRE(unread.find_by<&Order::number, &Order::org>(fresh.number, 1) ==
            read.find_by<&Order::number, &Order::org>(fresh.number, 1));
  }
  CHECK(applied > 20);
  CHECK(counting.updates_without_read == applied);
}

TEST_CASE("an update does not round a column that its member shows in part") {
  SharedSql sql{GENERATE("sqlite", "postgres")};
  const auto visits = created<Visit>(sql.store(), "visits");
  sql("INSERT INTO visits VALUES (1, '2024-01-01 10:00:00.25', 0, 1)");
  Visit visit = visits.find(1).value();
  ++visit.pages;
  REQUIRE(visits.update(visit).applied());
  CHECK(sql("SELECT pages FROM visits WHERE CAST(at AS text) LIKE '%.25%'") == "1|");
}

TEST_CASE("an update fires no trigger on a column that stays as it is") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  SharedSql sql{kind};
  const auto orders = created<Order>(sql.store(), "orders");
  sql(kind == "sqlite"
          ? "CREATE TRIGGER watch AFTER UPDATE OF number ON orders BEGIN UPDATE orders SET org = "
            "org + 1; END"
          : "CREATE FUNCTION watch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE orders SET "
            "org = org + 1; RETURN NULL; END'; CREATE TRIGGER watch AFTER UPDATE OF number ON "
            "orders EXECUTE FUNCTION watch()");
  REQUIRE(orders.verify_table().empty());
  Order order = orders.insert(support::order("o1")).record();
  order.total = 20;
  order = orders.update(order).record();
  CHECK(sql("SELECT org FROM orders") == "1|");
  order.number = "new";
  REQUIRE(orders.update(order).applied());
  CHECK(sql("SELECT org FROM orders") == "2|");
}

TEST_CASE("an update cannot respell a key whose column ignores case") {
  SharedSql sql{"sqlite"};
  sql("CREATE TABLE orders (id text COLLATE NOCASE PRIMARY KEY, org bigint NOT NULL, number text "
      "NOT NULL UNIQUE, state bigint NOT NULL, total bigint NOT NULL, version bigint NOT NULL)");
  const auto orders = created<Order>(sql.store(), "orders");
  Order order = orders.insert(support::order("a")).record();
  order.id = "A";
  CHECK(summary(orders.update(order)) == "invalid id:read_only");
}

}  // namespace update_without_read_test
