#include <validates/lock/lock.hpp>
#include <validates/messaging/inbox.hpp>
#include <validates/store/memory.hpp>
#include <validates/write/observer.hpp>

#include "support/models.hpp"
#include "support/rival.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <catch2/catch.hpp>

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace observer_test {

using namespace std::chrono_literals;
using support::Account;
using support::Add;
using Change = std::function<void(Account&)>;
using Lines = std::vector<std::string>;

/// Notes each event and then throws, which must change nothing.
class Recorder final : public validates::StoreObserver {
 public:
  void on_write(const validates::WriteEvent& event) override {
    last_duration = event.duration;
    note(fmt::format("{}/{} {} [{}] {}", event.table, event.operation,
                     event.status ? to_string(*event.status) : "threw", fmt::join(event.codes, " "),
                     event.attempts));
  }
  void on_inbox(const validates::InboxEvent& event) override {
    note(fmt::format("{} {} [{}]", event.inbox, to_string(event.kind), event.reason));
  }
  void on_lock(const validates::LockEvent& event) override {
    note(fmt::format("{} {}", event.name, to_string(event.kind)));
  }

  Lines take() { return std::exchange(lines_, {}); }

  std::chrono::nanoseconds last_duration{};

 private:
  void note(std::string line) {
    lines_.push_back(std::move(line));
    throw std::runtime_error{"the observer is broken"};
  }

  Lines lines_;
};

struct Observed {
  Observed() { store.set_observer(&recorder); }

  Recorder recorder;
  validates::MemoryStore store;
  validates::Repository<Account> accounts = support::created<Account>(store, "accounts");
};

TEST_CASE_METHOD(Observed, "an observer hears how each write ends") {
  CHECK(accounts.insert({1, 0}, {.key = "k"}).applied());
  CHECK(accounts.insert({1, 0}, {.key = "k"}).ok());
  CHECK(!accounts.insert({1, 0}).ok());
  CHECK(!accounts.modify(1, Add{-1}).ok());
  CHECK(validates::transact(store, [](validates::Batch& /*batch*/) {}).applied());
  CHECK(recorder.take() == Lines{"accounts/insert applied [] 1", "accounts/insert replayed [] 1",
                                 "accounts/insert conflict [taken] 1",
                                 "accounts/modify invalid [greater_than_or_equal_to] 1",
                                 "/transact applied [] 1"});

  int runs = 0;
  const Change loses_then_throws = [&](Account& /*account*/) {
    if (++runs == 2) throw std::domain_error{"the function failed"};
    std::this_thread::sleep_for(1ms);
    support::as_rival([&] { CHECK(accounts.modify(1, Add{1}).applied()); });
  };
  CHECK_THROWS_AS(accounts.modify(1, loses_then_throws), std::domain_error);
  CHECK(recorder.take() == Lines{"accounts/modify applied [] 1", "accounts/modify threw [] 2"});
  CHECK(recorder.last_duration >= 1ms);

  store.set_observer(nullptr);
  CHECK(accounts.erase(1).applied());
  CHECK(recorder.take().empty());
}

TEST_CASE_METHOD(Observed, "an observer hears of each record of a bulk insert once") {
  const std::vector<Account> records{{1, 1}, {2, -1}, {1, 3}, {4, 4}, {5, 5}};
  const validates::BulkOptions<Account> options{
      .key = [](const Account& account) { return std::to_string(account.balance); }};
  for (const std::string written : {"applied", "replayed"}) {
    CHECK(accounts.insert_all(records, options).size() == records.size());
    const std::string line = "accounts/insert " + written + " [] 1";
    CHECK(recorder.take() == Lines{line, "accounts/insert invalid [greater_than_or_equal_to] 1",
                                   "accounts/insert conflict [taken] 1", line, line});
  }
}

TEST_CASE_METHOD(Observed, "an observer hears what becomes of each message") {
  const validates::Inbox inbox{store, "mail",
                               [](const validates::Message& /*message*/, validates::Batch&) {}};
  for (const auto& [id, sequence] : {std::pair{"b", 2}, {"a", 1}, {"a", 1}, {"c", 1}})
    inbox.receive({id, "s", sequence});
  CHECK(recorder.take() == Lines{"mail parked [gap]", "mail handled []", "mail handled []",
                                 "mail duplicate []", "mail dead [sequence_taken]"});
}

TEST_CASE_METHOD(Observed, "an observer hears of locks", "[threads]") {
  validates::StoreLeases leases{store};
  validates::Lock lock = validates::LockFactory{leases}.make("job");
  lock.lock();
  CHECK(!validates::LockFactory{leases}.make("job").try_lock());
  lock.unlock();
  CHECK(recorder.take() == Lines{"job acquired", "job refused", "job released"});

  Recorder own;
  lock =
      validates::LockFactory{leases, {.ttl = 100ms, .renew = false, .observer = &own}}.make("job");
  lock.lock();
  while (!lock.lost()) std::this_thread::sleep_for(5ms);
  lock.unlock();
  CHECK(own.take() == Lines{"job acquired", "job lost"});
  CHECK(recorder.take().empty());
}

}  // namespace observer_test
