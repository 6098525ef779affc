#include <validates/messaging/inbox.hpp>
#include <validates/messaging/outbox.hpp>
#include <validates/store/memory.hpp>

#include "messaging/shop.hpp"
#include "support/processes.hpp"
#include "support/stores.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace delivery_test {

using namespace shop;

enum class Mode { by_sequence, by_time, held_back };
constexpr std::array streams{"a", "b", "c"};

validates::InboxOptions options_of(Mode mode) {
  return {.hold_back = mode == Mode::held_back ? 1h : 0h};
}

/// In order. Without a window, time reveals only the gaps that the state machine shows.
std::vector<Message> history(Mode mode, std::mt19937& random) {
  std::vector<Message> messages;
  for (const std::string stream : streams) {
    std::vector<std::string> verbs{"open", "paid", "closed"};
    if (random() % 3 == 0) verbs = {"open", "failed"};
    for (int mixes = mode == Mode::by_time ? 0 : 4; mixes > 0; --mixes)
      verbs.insert(verbs.begin() + 1 + static_cast<int>(random() % verbs.size()), "mix");
    std::int64_t position = 0;
    for (const std::string& verb : verbs)
      messages.push_back((mode == Mode::by_sequence ? numbered : timed)(stream, ++position, verb));
  }
  return messages;
}

/// Each message one to three times.
std::vector<Message> scrambled(const std::vector<Message>& messages, std::mt19937& random) {
  std::vector<Message> deliveries;
  for (const Message& message : messages)
    deliveries.insert(deliveries.end(), 1 + random() % 3, message);
  std::shuffle(deliveries.begin(), deliveries.end(), random);
  return deliveries;
}

std::string state_of(Shop& shop) {
  const validates::Inbox inbox = shop.inbox();
  std::string state = fmt::format("kept {} {} {} {}", inbox.counts().parked, inbox.counts().dead,
                                  inbox.parked().size(), inbox.dead().size());
  for (const std::string stream : streams) {
    const Order order = shop.orders.find(stream).value_or(Order{});
    state += fmt::format(", {} {} {} {}", order.id, static_cast<int>(order.state), order.total,
                         order.version);
  }
  return state;
}

/// What one delivery in order leaves, and the journal of it.
std::pair<std::string, std::string> reference(const std::vector<Message>& messages) {
  validates::MemoryStore store;
  Shop shop{store};
  const validates::Inbox inbox = shop.inbox();
  for (const Message& message : messages)
    REQUIRE(inbox.receive(message) == validates::Delivery::handled);
  return {state_of(shop), shop.journal()};
}

/// What a broker gets from relays. A repeat must be the same message, and none may come early.
struct Broker {
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> firsts;
  std::set<std::string> ids;
  int faults = 0;

  static std::string line(const Message& message) {
    return fmt::format("{} {} {} {}", message.stream, message.sequence.value(), message.id,
                       message.payload);
  }

  void take(const std::string& line) {
    std::string stream;
    std::size_t sequence = 0;
    std::pair<std::string, std::string> sent;
    std::istringstream{line} >> stream >> sequence >> sent.first >> sent.second;
    auto& known = firsts[stream];
    if (sequence == known.size() + 1 && ids.insert(sent.first).second)
      known.push_back(sent);
    else if (sequence == 0 || sequence > known.size() || known[sequence - 1] != sent)
      ++faults;
  }

  [[nodiscard]] std::string journal() const {
    std::string text;
    for (const auto& [stream, known] : firsts) {
      for (const auto& [id, payload] : known) text += (text.empty() ? "" : " ") + payload;
    }
    return text;
  }
};

void in_parallel(const std::function<void()>& work) {
  std::array<std::future<void>, 4> workers;
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) worker.get();
}

TEST_CASE("shuffled, repeated, parallel deliveries equal one in order", "[threads]") {
  const std::string kind = GENERATE(from_range(support::store_kinds()));
  const Mode mode = GENERATE(Mode::by_sequence, Mode::by_time, Mode::held_back);
  for (unsigned seed = 1; seed <= (kind == "memory" ? 10U : 2U); ++seed) {
    CAPTURE(kind, mode, seed);
    std::mt19937 random{seed};
    const std::vector<Message> messages = history(mode, random);
    const std::vector<Message> deliveries = scrambled(messages, random);
    support::Database database{kind};
    Shop shop{database.store()};
    const validates::Inbox inbox = shop.inbox(options_of(mode));

    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> firsts = 0;
    in_parallel([&] {
      for (std::size_t at = next++; at < deliveries.size(); at = next++)
        firsts += inbox.receive(deliveries[at]) == validates::Delivery::duplicate ? 0 : 1;
    });
    CHECK(firsts == messages.size());
    if (mode == Mode::held_back) {  // the other modes must need no sweep
      shop.store.ahead = 1h;
      std::atomic<std::size_t> drained = 0;
      in_parallel([&] { drained += inbox.drain(); });
      CHECK(drained == messages.size());
    }

    Broker broker;
    std::mutex mutex;
    in_parallel([&] {
      while (!shop.outbox.empty()) {
        shop.outbox.relay([&](const Message& message) {
          const std::scoped_lock lock{mutex};
          broker.take(Broker::line(message));
        });
        std::this_thread::sleep_for(1ms);
      }
    });
    CHECK(broker.faults == 0);
    CHECK(std::pair{state_of(shop), broker.journal()} == reference(messages));
  }
}

/// Kills a child that says "ready", once it has said up to `most` more lines and a random moment
/// has passed. Returns those lines.
std::vector<std::string> cut_short(support::Child& child, unsigned most, std::mt19937& random) {
  REQUIRE(child.next_line() == "ready");
  std::vector<std::string> lines;
  const auto listen = [&] {
    const auto line = child.next_line();
    if (line) lines.push_back(*line);
    return line.has_value();
  };
  for (auto wanted = 1 + random() % most; wanted > 0 && listen();) --wanted;
  std::this_thread::sleep_for(std::chrono::microseconds{random() % 2000});
  child.kill();
  while (listen()) continue;
  return lines;
}

TEST_CASE("workers and relays that are killed lose and double nothing", "[processes]") {
  const std::string kind = GENERATE(from_range(support::persistent_store_kinds()));
  const Mode mode = GENERATE(Mode::by_sequence, Mode::by_time, Mode::held_back);
  CAPTURE(kind, mode);
  std::mt19937 random{static_cast<unsigned>(kind.size() * 3) + static_cast<unsigned>(mode)};
  const std::vector<Message> messages = history(mode, random);
  const std::vector<Message> deliveries = scrambled(messages, random);
  support::Database database{kind};  // opened here only after the last fork

  using Work = std::function<void(Shop&, const validates::Inbox&, const support::Say&)>;
  const auto start = [&](std::deque<support::Child>& children, const Work& work) {
    children.emplace_back([&](const support::Say& say) {
      const auto store = database.open();
      Shop shop{*store};
      const validates::Inbox inbox = shop.inbox(options_of(mode));
      say("ready");
      work(shop, inbox, say);
    });
  };

  // As with a broker, only what was not acknowledged is delivered again.
  std::set<std::size_t> unacknowledged;
  for (std::size_t at = 0; at < deliveries.size(); ++at) unacknowledged.insert(at);
  while (!unacknowledged.empty()) {
    std::deque<support::Child> workers;
    for (const std::size_t share : {0U, 1U}) {
      start(workers, [&](Shop&, const validates::Inbox& inbox, const support::Say& say) {
        for (const std::size_t at : unacknowledged) {
          if (at % 2 != share) continue;
          inbox.receive(deliveries[at]);
          say(std::to_string(at));
        }
      });
    }
    for (support::Child& worker : workers) {
      for (const std::string& line : cut_short(worker, 4, random)) {
        CAPTURE(line);
        REQUIRE(unacknowledged.erase(std::stoul(line)) == 1);
      }
    }
  }
  for (int round = 0; mode == Mode::held_back && round < 3; ++round) {
    std::deque<support::Child> sweepers;
    start(sweepers, [](Shop& shop, const validates::Inbox& inbox, const support::Say& say) {
      shop.store.ahead = 1h;
      shop.store.before_commit = [&] { say("draining"); };
      inbox.drain();
    });
    for (const std::string& line : cut_short(sweepers[0], 1, random)) CHECK(line == "draining");
  }

  // The first relay stops for good while it holds a stream, so a takeover is certain.
  Broker broker;
  for (int round = 0; round < 3; ++round) {
    std::deque<support::Child> relays;
    start(relays, [&](Shop& shop, const validates::Inbox&, const support::Say& say) {
      shop.outbox.relay([&](const Message& message) {
        say(Broker::line(message));
        if (round == 0) ::pause();
      });
    });
    for (const std::string& line : cut_short(relays[0], round == 0 ? 1 : 3, random))
      broker.take(line);
  }

  Shop shop{database.store()};
  if (mode == Mode::held_back) {
    shop.store.ahead = 1h;
    shop.inbox(options_of(mode)).drain();
  }
  while (!shop.outbox.empty()) {
    shop.outbox.relay([&](const Message& message) { broker.take(Broker::line(message)); });
    std::this_thread::sleep_for(1ms);
  }
  CHECK(broker.faults == 0);
  CHECK(std::pair{state_of(shop), broker.journal()} == reference(messages));
}

TEST_CASE("processes that receive one message make one commit", "[processes]") {
  const std::string kind = GENERATE(from_range(support::persistent_store_kinds()));
  CAPTURE(kind);
  support::Database database{kind};
  const support::Tally fates = support::race_processes(3, [&](int, const support::Say& say) {
    const auto store = database.open();
    Shop shop{*store};
    const validates::Inbox inbox = shop.inbox();
    for (int sequence = 1; sequence <= 5; ++sequence)
      say(std::string{to_string(inbox.receive(numbered("a", sequence)))});
  });
  CHECK(fates == support::Tally{{"handled", 5}, {"duplicate", 10}});
  CHECK(Shop{database.store()}.journal() == "a1 a2 a3 a4 a5");
}

}  // namespace delivery_test
