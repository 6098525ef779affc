#include <validates/store/forwarding_store.hpp>
#include <validates/store/postgres.hpp>

#include "support/models.hpp"
#include "support/processes.hpp"
#include "support/rival.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <barrier>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace race_test {

using support::Account;
using support::Add;
using support::created;
using support::order;
using support::Order;
using support::Say;
using support::State;
using support::summary;
using support::Tally;
using validates::Batch;
using validates::Repository;
using Writes = std::function<void(Batch&)>;

/// Enough that no write of these tests ends as `contended`.
const validates::RepositoryOptions patient{.retry = {.attempts = 10'000}};

/// Counts what `write(thread, round)` returns.
Tally race_threads(int threads, int rounds, const std::function<std::string(int, int)>& write) {
  std::vector<std::future<Tally>> running;
  running.reserve(static_cast<std::size_t>(threads));
  for (int thread = 0; thread < threads; ++thread) {
    running.push_back(std::async(std::launch::async, [&, thread] {
      Tally own;
      for (int round = 0; round < rounds; ++round) ++own[write(thread, round)];
      return own;
    }));
  }
  Tally all;
  for (auto& thread : running) {
    for (const auto& [result, count] : thread.get()) all[result] += count;
  }
  return all;
}

/// Invites a rival in between a write's read and its commit.
void linger() { std::this_thread::sleep_for(std::chrono::microseconds{50}); }

TEST_CASE("threads that share a repository", "[threads]") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  validates::Store& store = db.store();
  const auto accounts = created<Account>(store, "accounts", patient);
  for (int id = 0; id < 3; ++id) REQUIRE(accounts.insert({id, 1000}).applied());
  const auto balance = [&](int id) { return accounts.find(id).value().balance; };
  const auto add_one = [](Account& account) {
    linger();
    ++account.balance;
  };

  SECTION("lose no change") {
    CHECK(race_threads(4, 50, [&](int, int) { return summary(accounts.modify(0, add_one)); }) ==
          Tally{{"applied", 200}});
    CHECK(balance(0) == 1200);
  }

  SECTION("apply each key once") {
    CHECK(race_threads(4, 50, [&](int, int round) {
            return summary(
                accounts.modify(0, add_one, {.key = std::to_string(round), .request = "same"}));
          }) == Tally{{"applied", 50}, {"replayed", 150}});
    CHECK(balance(0) == 1050);
  }

  SECTION("keep the sum of their transfers, and never see another") {
    const auto transfer = [&](int thread, int round) {
      std::int64_t sum = 0;
      const Writes writes = [&](Batch& batch) {
        batch.modify(accounts, (thread + round) % 3, Add{-thread});
        linger();
        batch.modify(accounts, (thread + round + 1 + thread % 2) % 3, Add{thread});
        sum = 0;
        for (int id = 0; id < 3; ++id) sum += batch.find(accounts, id).value().balance;
      };
      const std::string result = summary(validates::transact(store, writes));
      return fmt::format("{} {}", result, sum);
    };
    CHECK(race_threads(4, 40, transfer) == Tally{{"applied 3000", 160}});
    CHECK(balance(0) + balance(1) + balance(2) == 3000);
  }

  SECTION("cannot both act on a row that the other changes") {
    // Each empties its own account only if the other's is full. Both read before either commits.
    std::barrier both_have_read{2};
    const auto withdraw = [&](int own, int) {
      bool first_run = true;
      const Writes writes = [&](Batch& batch) {
        const bool covered = batch.find(accounts, 1 - own).value().balance == 1000;
        if (std::exchange(first_run, false)) both_have_read.arrive_and_wait();
        if (covered) batch.modify(accounts, own, Add{-1000});
      };
      return summary(validates::transact(store, writes));
    };
    CHECK(race_threads(2, 1, withdraw) == Tally{{"applied", 2}});
    CHECK(balance(0) + balance(1) == 1000);
  }
}

TEST_CASE("under the default retry policy, racing threads lose no change", "[threads]") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto accounts = created<Account>(db.store(), "accounts");
  REQUIRE(accounts.insert({1, 0}).applied());
  // In each round all four read before any commits, so three of them must retry. None can lose
  // more than three races, which the default policy outlasts.
  std::barrier together{4};
  const auto add_one = [&](int /*thread*/, int /*round*/) {
    together.arrive_and_wait();
    int runs = 0;
    const auto outcome = accounts.modify(1, [&](Account& account) {
      if (++runs == 1) together.arrive_and_wait();
      ++account.balance;
    });
    return summary(outcome) + (runs == 1 ? " at once" : " after a retry");
  };
  CHECK(race_threads(4, 25, add_one) ==
        Tally{{"applied at once", 25}, {"applied after a retry", 75}});
  CHECK(accounts.find(1).value().balance == 100);
}

TEST_CASE("the default retry policy gives up after 100 lost races", "[long]") {
  support::Database db{"memory"};
  const auto accounts = created<Account>(db.store(), "accounts");
  REQUIRE(accounts.insert({1, 0}).applied());
  // A store of its own keeps the rival from waiting for the loser's turn.
  validates::ForwardingStore rivals_store{db.store()};
  const validates::Repository<Account> rivals{rivals_store, "accounts"};
  const auto always_losing = [&](Account& account) {
    support::as_rival([&] { REQUIRE(rivals.modify(1, Add{1}).applied()); });
    account.balance = 0;
  };
  CHECK(summary(accounts.modify(1, always_losing)) == "conflict :contended");
  CHECK(accounts.find(1).value().balance == 100);
}

TEST_CASE("of the threads that update one version, one wins", "[threads]") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto orders = created<Order>(db.store(), "orders", patient);
  REQUIRE(orders.insert(order("o1")).applied());
  std::barrier together{4};
  const auto add_one = [&](int thread, int round) {
    Order read = orders.find("o1").value();
    ++read.total;
    together.arrive_and_wait();
    const auto outcome = orders.update(read, {.key = fmt::format("{} {}", thread, round)});
    together.arrive_and_wait();
    return summary(outcome);
  };
  CHECK(race_threads(4, 25, add_one) ==
        Tally{{"applied", 25}, {"conflict version:stale_version", 75}});
  CHECK(orders.find("o1").value().total == 35);
}

TEST_CASE("no keyed write is lost at PostgreSQL's stricter isolation levels", "[threads]") {
  const support::Database db{"postgres"};
  const std::string level = GENERATE(R"(repeatable\\ read)", "serializable");
  CAPTURE(level);
  validates::PostgresStore store{
      fmt::format("{} options='-c search_path={} -c default_transaction_isolation={}'",
                  db.conninfo(), db.name(), level)};
  const auto accounts = created<Account>(store, "accounts", patient);
  REQUIRE(accounts.insert({1, 0}).applied());
  CHECK(race_threads(4, 25, [&](int thread, int round) {
          return summary(accounts.modify(
              1, Add{1}, {.key = fmt::format("{} {}", thread, round), .request = "same"}));
        }) == Tally{{"applied", 100}});
  CHECK(accounts.find(1).value().balance == 100);
}

TEST_CASE("eight processes race through the same 300 writes", "[processes][long]") {
  const auto kind = GENERATE(from_range(support::persistent_store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  constexpr int writes = 300;
  using Write = std::function<validates::Outcome<Order>(const Repository<Order>&,
                                                        const std::string& id, int process)>;
  const auto race = [&](const std::string& table, const Write& write) {
    return support::race_processes(8, [&](int process, const Say& say) {
      const auto store = db.open();
      const auto orders = created<Order>(*store, table, patient);
      for (int id = 0; id < writes; ++id) say(summary(write(orders, std::to_string(id), process)));
    });
  };
  // The parent holds no connection while it forks.
  const auto stored = [&](const std::string& table) {
    const auto store = db.open();
    const auto mapping = *validates::detail::map_model<Order>(*store, table, {});
    Tally rows;
    for (const auto& row : store->scan(mapping.table, {.index = 0, .limit = 10'000})) {
      const auto found = validates::detail::from_row<Order>(row, mapping);
      ++rows[fmt::format("total {} version {}", found.total, found.version)];
    }
    return rows;
  };

  CHECK(race("unique", [](const Repository<Order>& orders, const std::string& id, int process) {
          return orders.insert({.id = fmt::format("{}-{}", process, id), .number = id});
        }) == Tally{{"applied", 300}, {"conflict number:taken", 2100}});
  CHECK(stored("unique") == Tally{{"total 10 version 1", 300}});

  CHECK(race("orders", [](const Repository<Order>& orders, const std::string& id, int) {
          return orders.insert(order(id), {.key = id});
        }) == Tally{{"applied", 300}, {"replayed", 2100}});

  CHECK(race("orders", [](const Repository<Order>& orders, const std::string& id, int) {
          return orders.transition(id, State::paid, [](Order& paid) {
            linger();
            ++paid.total;
          });
        }) == Tally{{"applied", 300}, {"conflict state:illegal_transition", 2100}});
  CHECK(stored("orders") == Tally{{"total 11 version 2", 300}});

  CHECK(race("orders", [](const Repository<Order>& orders, const std::string& id, int) {
          return orders.modify(id, Add{1}, {.key = "add " + id, .request = "same"});
        }) == Tally{{"applied", 300}, {"replayed", 2100}});
  CHECK(stored("orders") == Tally{{"total 12 version 3", 300}});
}

TEST_CASE("writers that are killed and retried lose and repeat nothing", "[processes]") {
  const auto kind = GENERATE(from_range(support::persistent_store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  constexpr std::int64_t funds = 1'000'000;
  const auto transfer = [](validates::Store& store, int number) {
    const Repository<Account> accounts{store, "accounts"};
    const Writes writes = [&](Batch& batch) {
      batch.modify(accounts, 0, Add{-1});
      batch.modify(accounts, 1, Add{1});
    };
    return summary(
        validates::transact(store, writes, {.key = std::to_string(number), .request = "same"}));
  };
  {
    const auto store = db.open();
    const auto accounts = created<Account>(*store, "accounts");
    REQUIRE(accounts.insert({0, funds}).applied());
    REQUIRE(accounts.insert({1, 0}).applied());
  }

  std::mt19937 random{7};
  int confirmed = 0;  // the transfer of this number was in flight, and is the next to be sent
  for (int kill = 0; kill < 30; ++kill) {
    support::Child writer{[&](const Say& say) {
      const auto store = db.open();
      for (int number = confirmed; number < funds; ++number) say(transfer(*store, number));
    }};
    REQUIRE_THAT(writer.next_line().value(), Catch::Matches("applied|replayed"));
    std::this_thread::sleep_for(std::chrono::microseconds{random() % 5000});
    REQUIRE(writer.kill());
    for (++confirmed; const auto line = writer.next_line(); ++confirmed)
      REQUIRE(*line == "applied");
  }

  const auto store = db.open();
  CHECK_THAT(transfer(*store, confirmed), Catch::Matches("applied|replayed"));
  const int sent = confirmed + 1;
  Tally repeats;
  for (int number = 0; number < sent; ++number) ++repeats[transfer(*store, number)];
  CHECK(repeats == Tally{{"replayed", sent}});
  const Repository<Account> accounts{*store, "accounts"};
  CHECK(accounts.find(0) == Account{0, funds - sent});
  CHECK(accounts.find(1) == Account{1, sent});
}

}  // namespace race_test
