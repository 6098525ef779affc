// The writers of one row take turns.

#include <validates/messaging/inbox.hpp>
#include <validates/messaging/outbox.hpp>

#include "support/models.hpp"
#include "support/rival.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <vector>

namespace busy_rows_test {

using namespace std::chrono_literals;
using support::Account;
using support::Add;
using validates::Batch;
using Change = std::function<void(Account&)>;
using Work = std::function<void(Batch&)>;

constexpr int thread_count = 8;
constexpr int writes_each = 12;

/// A writer that has its turn can lose only to those that began before there was a queue, and to
/// each of them once for each row. Without queues, these attempts run out.
constexpr validates::RetryPolicy few_attempts{2 * thread_count + 2, 0us, 0us};

/// Returns how many calls of `write` gave false.
int failures_among_threads(const std::function<bool(int thread)>& write) {
  std::atomic<int> failures = 0;
  std::vector<std::future<void>> threads;
  threads.reserve(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      for (int done = 0; done < writes_each; ++done) failures += write(thread) ? 0 : 1;
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
  return failures;
}

/// Lets the other threads read the same state.
void dawdle() { std::this_thread::sleep_for(500us); }

TEST_CASE("threads that write one row take turns, and none is contended", "[threads]") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto accounts = support::created<Account>(db.store(), "accounts", {.retry = few_attempts});
  const validates::Outbox outbox{db.store(), "events"};
  REQUIRE(accounts.insert({1, 0}).applied());
  REQUIRE(accounts.insert({2, 0}).applied());
  const auto transact = [&](const Work& work) {
    return validates::transact(db.store(), work).applied();
  };
  const Change slow_deposit = [](Account& account) {
    dawdle();
    ++account.balance;
  };
  std::function<bool(int)> write;

  SECTION("through modify") {
    write = [&](int /*thread*/) { return accounts.modify(1, slow_deposit).applied(); };
  }
  SECTION("through find and update") {
    write = [&](int /*thread*/) {
      return transact([&](Batch& batch) {
        const Account before = batch.find(accounts, 1).value_or(Account{});
        Account after = before;
        slow_deposit(after);
        batch.update(accounts, before, after);
      });
    };
  }
  SECTION("in batches that take two rows and a stream in opposite orders") {
    write = [&](int thread) {
      return transact([&](Batch& batch) {
        if (thread % 4 < 2) outbox.send(batch, {.stream = "s"});
        batch.modify(accounts, 1 + thread % 2, slow_deposit);
        batch.modify(accounts, 2 - thread % 2, slow_deposit);
        if (thread % 4 >= 2) outbox.send(batch, {.stream = "s"});
      });
    };
  }
  CHECK(failures_among_threads(write) == 0);
  CHECK(accounts.find(1) == Account{1, std::int64_t{thread_count} * writes_each});
}

TEST_CASE("an inbox's handler takes its turn on a busy row", "[threads]") {
  support::Database db{"memory"};
  const auto accounts = support::created<Account>(db.store(), "accounts");
  REQUIRE(accounts.insert({1, 0}).applied());
  std::atomic<int> runs = 0;
  const validates::Inbox inbox{db.store(), "deposits",
                               [&](const validates::Message& /*message*/, Batch& batch) {
                                 ++runs;
                                 batch.modify(accounts, 1, Add{1});
                                 dawdle();
                               }};
  std::atomic<int> next_id = 0;
  CHECK(failures_among_threads([&](int thread) {
          return inbox.receive({std::to_string(++next_id), std::to_string(thread)}) ==
                 validates::Delivery::handled;
        }) == 0);
  CHECK(runs < 3 * thread_count * writes_each / 2);
}

TEST_CASE("a writer that stalls in its turn holds others up only for a while", "[threads]") {
  support::Database db{"memory"};
  const auto accounts = support::created<Account>(db.store(), "accounts");
  REQUIRE(accounts.insert({1, 0}).applied());
  std::promise<void> has_turn;
  std::promise<void> may_go_on;
  int runs = 0;
  const Change stalling = [&](Account& account) {
    // The first run loses a race, so that the second has the row's turn.
    if (++runs == 1) support::as_rival([&] { static_cast<void>(accounts.modify(1, Add{1})); });
    if (runs == 2) {
      has_turn.set_value();
      may_go_on.get_future().wait();
    }
    account.balance += 100;
  };
  auto stalled = std::async(std::launch::async, [&] { return accounts.modify(1, stalling); });
  has_turn.get_future().wait();

  const validates::WriteOptions hurried{.deadline = std::chrono::steady_clock::now() + 20ms};
  CHECK_THROWS_WITH(accounts.modify(1, Add{1000}, hurried), Catch::Contains("deadline"));
  CHECK(accounts.modify(1, Add{10}).applied());
  may_go_on.set_value();
  CHECK(stalled.get().record() == Account{1, 111});
}

}  // namespace busy_rows_test
