#include <validates/impl/messaging/wait_list.hpp>
#include <validates/messaging/inbox.hpp>

#include "messaging/shop.hpp"
#include "support/stores.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace parking_test {

using namespace shop;
using validates::Delivery;

/// An inbox whose payloads are scripts, and which counts its work. In a script, "?x" writes to
/// order x and so waits for it, "+x" inserts it, "!x" closes it and so waits until it is paid, and
/// "~x" waits for order x in a way that the inbox cannot see.
struct Consumer {
  explicit Consumer(const std::string& kind, const validates::InboxOptions& options = {})
      : database{kind},
        inbox{store, "parking", std::bind_front(&Consumer::handle, this), options} {}

  support::Database database;
  SteeredStore store{database.store()};
  validates::Repository<Order> orders = support::created<Order>(store, "orders");
  std::atomic<int> runs{0};
  validates::Inbox inbox;

  void handle(const Message& message, validates::Batch& batch) {
    ++runs;
    std::istringstream script{message.payload};
    for (std::string word; script >> word;) {
      const std::string id = word.substr(1);
      if (word[0] == '?') batch.modify(orders, id, support::Add{1});
      if (word[0] == '+') batch.insert(orders, support::order(id));
      if (word[0] == '!') batch.transition(orders, id, State::closed);
      if (word[0] == '~' && !batch.find(orders, id)) batch.modify(orders, "never", support::Add{1});
    }
  }

  void expect(Delivery fate, const Message& message) const {
    REQUIRE(inbox.receive(message) == fate);
  }

  /// Inserts an order as another program would, without the inbox.
  void insert(const std::string& id) const { REQUIRE(orders.insert(support::order(id)).ok()); }

  [[nodiscard]] int parked() const { return static_cast<int>(inbox.counts().parked); }
  [[nodiscard]] int drain() const { return static_cast<int>(inbox.drain()); }

  void reset_counts() { runs = store.calls = store.attempt_commits = 0; }

  /// Checks the work that was done since the last check or reset.
  void check_work(int most_runs, int most_calls) {
    CHECK(runs <= most_runs);
    CHECK(store.calls <= most_calls);
    CHECK(store.attempt_commits <= 2 * most_runs + 1);
    reset_counts();
  }
};

/// The memory store's backlog is large enough for quadratic work to break the bounds. The other
/// stores get small backlogs, because each of their commits is durable.
int backlog(const std::string& kind, int in_memory = 40, int elsewhere = 6) {
  return kind == "memory" ? in_memory : elsewhere;
}

std::string any_store() { return GENERATE(from_range(support::store_kinds())); }

/// Names sort as their numbers do.
std::string name(const std::string& prefix, int number) {
  return fmt::format("{}{:05}", prefix, number);
}

Message unordered(std::string id, std::string script, std::string stream = "s") {
  return {.id = std::move(id), .stream = std::move(stream), .payload = std::move(script)};
}

Message at_second(int second, std::string id, std::string script) {
  Message message = timed("s", second, std::move(script));
  message.id = std::move(id);
  return message;
}

Message at_one_instant(std::string id, std::string script) {
  return at_second(1, std::move(id), std::move(script));
}

/// The script of a chain's link. Order "o0" starts the chain.
std::string link(int number, char wait = '?') {
  return fmt::format("{}o{} +o{}", wait, number, number + 1);
}

/// Lists the links of a chain in the order in which a pass meets them.
std::vector<int> links(int count, const std::string& order) {
  std::vector<int> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  std::mt19937 random{static_cast<unsigned>(count)};
  if (order == "backward") std::ranges::reverse(numbers);
  if (order == "shuffled") std::ranges::shuffle(numbers, random);
  return numbers;
}

TEST_CASE("ties cost linear work to park, and one arrival releases them all") {
  const std::string kind = any_store();
  const bool by_time = GENERATE(true, false);
  CAPTURE(kind, by_time);
  const auto tie = [&](const std::string& id, const std::string& script) {
    return by_time ? at_one_instant(id, script) : unordered(id, script);
  };
  const int n = backlog(kind);
  Consumer consumer{kind};
  for (int i = 0; i < n; ++i) consumer.expect(Delivery::parked, tie(name("m", i), "?x"));
  consumer.check_work(3 * n, 16 * n);
  consumer.expect(Delivery::handled, tie("opener", "+x"));
  consumer.check_work(n + 1, 5 * n);
  CHECK(consumer.parked() == 0);
}

TEST_CASE("ties that are held back cost linear store calls") {
  const std::string kind = any_store();
  CAPTURE(kind);
  const int n = backlog(kind);
  Consumer consumer{kind, {.hold_back = 1h}};
  for (int i = 0; i < n; ++i) consumer.expect(Delivery::parked, at_one_instant(name("m", i), ""));
  consumer.check_work(0, 10 * n);
  consumer.store.ahead = 1h;
  CHECK(consumer.drain() == n);
  consumer.check_work(n, 5 * n);
}

TEST_CASE("one drain finishes a chain in linear work, whatever its order") {
  const std::string kind = any_store();
  const bool one_stream = GENERATE(false, true);
  CAPTURE(kind, one_stream);
  const int n = backlog(kind);
  for (const std::string order : {"forward", "backward", "shuffled"}) {
    if (kind != "memory" && order != "backward") continue;
    CAPTURE(order);
    Consumer consumer{kind};
    int place = 0;
    for (const int number : links(n, order)) {
      const std::string id = name("m", place++);
      consumer.expect(Delivery::parked,
                      one_stream ? unordered(id, link(number)) : numbered(id, 1, link(number)));
    }
    consumer.insert("o0");
    consumer.reset_counts();
    CHECK(consumer.drain() == n);
    consumer.check_work(2 * n, 16 * n);
  }
}

TEST_CASE("a drain passes stuck ties once for all the ties that can go") {
  const std::string kind = any_store();
  CAPTURE(kind);
  const int n = backlog(kind);
  Consumer consumer{kind};
  for (int i = 0; i < n; ++i) {
    consumer.expect(Delivery::parked, unordered(name("a", i), "?never"));
    consumer.expect(Delivery::parked, unordered(name("b", i), "?x"));
  }
  consumer.insert("x");
  consumer.reset_counts();
  CHECK(consumer.drain() == n);
  consumer.check_work(3 * n, 11 * n);
  CHECK(consumer.drain() == 0);
  consumer.check_work(n, 3 * n);
}

TEST_CASE("arrivals and duplicates do bounded work beside stuck ties") {
  const std::string kind = any_store();
  CAPTURE(kind);
  const int n = backlog(kind, 80, 12);
  Consumer consumer{kind};
  for (int i = 0; i < n; ++i)
    consumer.expect(Delivery::parked, unordered(name("m", i), "?" + name("o", i)));
  consumer.reset_counts();
  consumer.expect(Delivery::handled, unordered("free", ""));
  consumer.check_work(9, 25);
  consumer.expect(Delivery::duplicate, unordered("free", ""));
  consumer.check_work(8, 25);
  consumer.expect(Delivery::dead, numbered("s", 1));
  consumer.check_work(2, 12);
  CHECK(consumer.inbox.discard("s1"));
  consumer.check_work(8, 25);

  // A duplicate reaches its own message, however many ties lie before it.
  consumer.insert(name("o", n - 1));
  consumer.reset_counts();
  consumer.expect(Delivery::duplicate, unordered(name("m", n - 1), "?" + name("o", n - 1)));
  consumer.check_work(17, 50);
  CHECK(consumer.parked() == n - 1);

  // The next drain finds the message that this call does not reach.
  consumer.expect(Delivery::handled, unordered("opener", "+" + name("o", n - 2)));
  CHECK(consumer.drain() == 1);
  CHECK(consumer.parked() == n - 2);
}

TEST_CASE("a redriven message is tried ahead of stuck ties") {
  const std::string kind = any_store();
  CAPTURE(kind);
  Consumer consumer{kind, {.park_for = 1h}};
  consumer.expect(Delivery::parked, unordered("z", "?x"));
  consumer.store.ahead = 1h;
  CHECK(consumer.drain() == 0);
  consumer.store.ahead = 0h;
  for (int i = 0; i < backlog(kind, 40, 9); ++i)
    consumer.expect(Delivery::parked, unordered(name("m", i), "?never"));
  consumer.insert("x");
  consumer.reset_counts();
  CHECK(consumer.inbox.redrive("z") == Delivery::handled);
  consumer.check_work(17, 55);
}

TEST_CASE("two streams play ping-pong without a sweep of the others for each move") {
  const std::string kind = any_store();
  const bool by_sequence = GENERATE(true, false);
  CAPTURE(kind, by_sequence);
  const int n = backlog(kind);
  Consumer consumer{kind};
  for (int i = 0; i < n; ++i) {
    const std::string stream = i % 2 == 0 ? "pong" : "ping";
    consumer.expect(Delivery::parked, by_sequence ? numbered(stream, i / 2 + 1, link(i))
                                                  : unordered(name("m", n - i), link(i), stream));
    // Half of the other streams wait for a record, and half for a sequence.
    consumer.expect(Delivery::parked, numbered(name("idle", i), 1 + i % 2, "?never"));
  }
  consumer.insert("o0");
  consumer.reset_counts();
  CHECK(consumer.drain() == n);
  consumer.check_work(3 * n, 22 * n);
}

TEST_CASE("messages that are stuck on a busy row do not hold up a chain that writes it") {
  const std::string kind = any_store();
  CAPTURE(kind);
  const int n = backlog(kind);
  Consumer consumer{kind};
  consumer.insert("busy");
  for (int i = 0; i < n; ++i) {
    consumer.expect(Delivery::parked, unordered(name("a", i), "!busy"));
    consumer.expect(Delivery::parked, unordered(name("b", n - i), link(i) + " ?busy"));
  }
  consumer.insert("o0");
  consumer.reset_counts();
  CHECK(consumer.drain() == n);
  consumer.check_work(6 * n, 30 * n);
}

TEST_CASE("one drain tries all the ties that a woken message uncovers") {
  const std::string kind = any_store();
  CAPTURE(kind);
  const int n = backlog(kind);
  Consumer consumer{kind};
  consumer.expect(Delivery::parked, at_second(1, "head", link(1)));
  for (int i = 0; i < n; ++i)
    consumer.expect(Delivery::parked, at_second(2, name("m", n - i), link(i + 2)));
  consumer.expect(Delivery::parked, numbered("z", 1, link(0)));
  consumer.insert("o0");
  consumer.reset_counts();
  CHECK(consumer.drain() == n + 2);
  consumer.check_work(2 * n + 4, 16 * n);
}

TEST_CASE("a hidden chain takes several bounded drains, and none of it expires") {
  const std::string kind = any_store();
  CAPTURE(kind);
  const int n = backlog(kind, 64);
  Consumer consumer{kind, {.park_for = 1h}};
  for (int i = 0; i < n; ++i)
    consumer.expect(Delivery::parked, numbered(name("m", n - i), 1, link(i, '~')));
  consumer.expect(Delivery::parked, numbered("stuck", 1, "?never"));
  consumer.insert("o0");
  consumer.store.ahead = 1h;
  for (int parked = n + 1; parked > 0; parked = consumer.parked()) {
    consumer.reset_counts();
    const int handled = consumer.drain();
    REQUIRE(consumer.parked() < parked);
    // Each parked message has a stream of its own, and each of the two allows five tries.
    const int tries = 10 * parked + 9 * handled;
    consumer.check_work(tries, 6 * tries);
  }
  const auto dead = consumer.inbox.dead();
  REQUIRE(dead.size() == 1);
  CHECK(dead[0].message.id == "stuck1");
}

TEST_CASE("a receive follows a short chain in its own stream, and leaves other streams") {
  const std::string kind = any_store();
  CAPTURE(kind);
  Consumer consumer{kind};
  for (int i = 0; i < 8; ++i)
    consumer.expect(Delivery::parked, unordered(name("m", 8 - i), link(i)));
  consumer.expect(Delivery::parked, unordered("elsewhere", link(8), "other"));
  consumer.reset_counts();
  consumer.expect(Delivery::handled, unordered("opener", "+o0"));
  consumer.check_work(16, 110);
  CHECK(consumer.parked() == 1);
}

TEST_CASE("a tie whose record appears while it is being parked is handled") {
  const std::string kind = any_store();
  CAPTURE(kind);
  Consumer consumer{kind};
  for (int i = 0; i < backlog(kind, 40, 9); ++i)
    consumer.expect(Delivery::parked, unordered(name("m", i), "?never"));
  consumer.store.before_commit = [&] {
    consumer.insert("x");
    CHECK(consumer.drain() == 0);
    consumer.reset_counts();
  };
  consumer.expect(Delivery::handled, unordered("z", "?x"));
  consumer.check_work(11, 40);
}

TEST_CASE("a drain that is overtaken by arrivals keeps its place among the ties") {
  const std::string kind = any_store();
  CAPTURE(kind);
  Consumer consumer{kind};
  for (int i = 0; i < backlog(kind, 40, 9); ++i)
    consumer.expect(Delivery::parked, unordered(name("m", i), "?never"));
  consumer.expect(Delivery::parked, unordered("z", "?x"));
  consumer.insert("x");
  consumer.store.before_commit = [&] {
    for (int i = 0; i < 20; ++i)
      consumer.expect(Delivery::parked, unordered(name("a", i), "?never"));
    consumer.reset_counts();
  };
  CHECK(consumer.drain() == 1);
  const int ties = backlog(kind, 40, 9) + 21;
  consumer.check_work(ties, 2 * ties + 18);
}

TEST_CASE("a drain picks up whatever parallel bounded calls leave", "[threads]") {
  const std::string kind = any_store();
  CAPTURE(kind);
  const int n = backlog(kind, 80, 8);
  Consumer consumer{kind};
  consumer.insert("o0");
  const std::vector<int> numbers = links(n, "shuffled");
  std::atomic<std::size_t> next = 0;
  std::array<std::future<void>, 3> workers;
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t at = next++; at < numbers.size(); at = next++) {
        const int number = numbers[at];
        consumer.inbox.receive(
            unordered(name("m", n - number), link(number), name("s", number % 2)));
        if (at % 40 == 3) consumer.inbox.drain();
      }
    });
  }
  for (auto& worker : workers) worker.get();
  // The calls' budgets add up to about 45 tries a message; the rest is room for lost races.
  CHECK(consumer.runs <= 60 * n);
  consumer.reset_counts();
  consumer.inbox.drain();
  consumer.check_work(2 * n, 16 * n);
  CHECK(consumer.parked() == 0);
  CHECK(consumer.inbox.dead().empty());
  CHECK(consumer.orders.find(fmt::format("o{}", n)).has_value());
}

TEST_CASE("a wait list that is full keeps its newest waiters") {
  using validates::detail::WaitList;
  const validates::detail::RowId row{.table = "orders"};
  WaitList waits;
  for (std::size_t i = 0; i < WaitList::capacity; ++i) waits.add(row, {.key = "old"});
  waits.add(row, {.key = "new"});
  waits.wake({row, row});
  CHECK(waits.take_woken().value().key == "new");
  CHECK_FALSE(waits.take_woken().has_value());
}

}  // namespace parking_test
