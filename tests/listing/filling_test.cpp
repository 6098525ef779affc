#include <validates/store/redis.hpp>

#include "listing/books.hpp"
#include "support/relayed_store.hpp"
#include "support/store_fault.hpp"
#include "support/stores.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace filling_test {

using namespace books;
using Cause = validates::StoreError::Cause;

constexpr int count = 3000;

/// Returns the ids of the books that `find` sees on the shelf.
Ids found_on(const Books& books, int shelf) {
  Ids ids;
  for (std::int64_t id = -count; id <= count; ++id) {
    if (books.find(id).value_or(Book{}).shelf == shelf) ids.push_back(id);
  }
  return ids;
}

Ids listed_on(const Books& books, int shelf) {
  Ids ids = ids_of(on_shelf(books, shelf));
  std::ranges::sort(ids);
  return ids;
}

TEST_CASE("create_table fills a missing index under live writes", "[threads]") {
  const std::string kind = GENERATE("memory", "redis");
  CAPTURE(kind);
  support::Database db{kind};
  const auto old = support::created<OldBook>(db.store(), "books");
  const Books books{db.store(), "books"};
  REQUIRE(books.insert_all(shelf_of(1, count)).back().applied());
  CHECK_THAT(support::fault(Cause::schema, [&] { ids_of(on_shelf(books, 1)); }),
             Catch::Contains("index on 'shelf', 'title' does not exist"));
  CHECK(books.verify_table().size() == 1);

  std::atomic<int> written = 0;
  std::atomic<bool> is_filled = false;
  auto writer = std::async(std::launch::async, [&] {
    bool all_applied = true;
    for (int id = 1; id < count / 2 && !is_filled; written = ++id) {
      all_applied = all_applied && old.insert({-id, 1}).applied() &&
                    books.erase(count - id).applied() &&
                    old.modify(id, [](OldBook& book) { book.shelf = 2; }).applied();
    }
    return all_applied;
  });
  while (written == 0) std::this_thread::yield();
  books.create_table();
  is_filled = true;
  CHECK(writer.get());
  CHECK(books.verify_table().empty());
  for (const int shelf : {1, 2}) CHECK(listed_on(books, shelf) == found_on(books, shelf));
}

TEST_CASE("an interrupted fill on Redis is never read, and resumes") {
  support::RelayedStore relayed_store{"redis"};
  support::Database& db = relayed_store.db;
  support::Relay& relay = relayed_store.relay;
  validates::Store& relayed = *relayed_store.store;
  const auto old = support::created<OldBook>(db.store(), "books");
  const Books books{db.store(), "books"};
  REQUIRE(books.insert_all(shelf_of(1, count)).back().applied());

  support::created<Book>(relayed, "warm_up");
  const int before_idle = relay.round_trips();
  support::created<Book>(relayed, "warm_up");
  const int without_rows = relay.round_trips() - before_idle;

  // The fill takes 500 rows at a time, and is cut off after its fourth step.
  validates::RedisStore impatient{
      fmt::format("redis://127.0.0.1:{}", relay.port()),
      {.key_namespace = db.name(), .timeout = std::chrono::seconds{1}, .accept_data_loss = true}};
  support::created<Book>(impatient, "warm_up");
  relay.plan({.harm = support::Relay::Harm::stall, .spared = without_rows + 2});
  CHECK_THROWS_AS((Books{impatient, "books"}.create_table()), validates::StoreError);
  support::fault(Cause::schema, [&] { ids_of(on_shelf(books, 1)); });
  support::fault(Cause::schema, [&] {
    run(db.store(), [&](validates::Batch& batch) { on_shelf(batch, books, 1); });
  });
  // These writes reach rows on both sides of the place where the fill has stopped.
  for (int id = 1; id <= count; id += 100)
    REQUIRE((old.erase(id).applied() && books.insert({-id, 1}).applied()));

  const int before = relay.round_trips();
  support::created<Book>(relayed, "books");
  CHECK(relay.round_trips() - before < without_rows + count / 500 - 1);
  CHECK(listed_on(books, 1) == found_on(books, 1));
}

}  // namespace filling_test
