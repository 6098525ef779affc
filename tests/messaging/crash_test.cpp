#include <validates/messaging/inbox.hpp>

#include "messaging/listing.hpp"
#include "messaging/shop.hpp"
#include "support/processes.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <csignal>
#include <functional>
#include <future>
#include <string>

namespace crash_test {

using namespace shop;
using validates::Batch;
using validates::Inbox;

/// Makes each call in a process of its own, whose handler dies on the payload "poison" once the
/// order "x" exists.
struct Deployment {
  using Call = std::function<std::string(Shop&, const Inbox&)>;

  /// Returns what the call returned, or "crash".
  std::string operator()(const Call& call) const {
    support::Child child{[&](const support::Say& say) {
      const auto store = database.open();
      Shop shop{*store};
      const auto handler = [&](const Message& message, Batch& batch) {
        if (message.payload != "poison") return shop.handle(message, batch);
        if (batch.find(shop.orders, "x")) static_cast<void>(std::raise(SIGKILL));
        batch.modify(shop.orders, "x", support::Add{1});
        return validates::Report{};
      };
      say(call(shop, Inbox{shop.store, "shop", handler, {.retry = {.attempts = 3}}}));
    }};
    return child.next_line().value_or("crash");
  }

  void park(const std::vector<Message>& messages) const {
    REQUIRE((*this)([&](Shop& shop, const Inbox& inbox) {
              deliver(inbox, messages);
              return support::summary(shop.orders.insert(support::order("x")));
            }) == "applied");
  }

  support::Database database{GENERATE(from_range(support::persistent_store_kinds()))};
};

std::string drain(Shop& /*shop*/, const Inbox& inbox) { return std::to_string(inbox.drain()); }

std::string attempts(Shop& /*shop*/, const Inbox& inbox) {
  return std::to_string(inbox.parked().at(0).attempts);
}

TEST_CASE("a crash of the handler counts as an attempt", "[processes]") {
  const Deployment in_process;
  in_process.park({numbered("a", 1, "poison"), numbered("a", 2), numbered("b", 1, "poison")});
  CHECK(in_process(attempts) == "0");
  for (const std::string crashes : {"1", "2", "3"}) {
    CHECK(in_process(drain) == "crash");
    CHECK(in_process(attempts) == crashes);
  }
  for (int crashes = 0; crashes < 3; ++crashes) CHECK(in_process(drain) == "crash");
  CHECK(in_process([](Shop& shop, const Inbox& inbox) {
          shop.store.ahead = 1min;
          inbox.drain();
          return listed(inbox.dead()) + " " + shop.journal();
        }) == "a1:handler_crashed b1:handler_crashed a2");

  CHECK(in_process([](Shop&, const Inbox& inbox) {
          return std::string{to_string(inbox.redrive("a1").value())};
        }) == "crash");
  CHECK(in_process(attempts) == "1");
}

TEST_CASE("an operator discards a parked message without running it", "[processes]") {
  const Deployment in_process;
  const bool behind_gap = GENERATE(false, true);
  const Message poison = numbered("a", behind_gap ? 2 : 1, "poison");
  in_process.park({poison, numbered("a", *poison.sequence + 1)});
  if (behind_gap) {
    CHECK(in_process([](Shop&, const Inbox& inbox) {
            return inbox.skip_gap("a") ? "yes" : "no";
          }) == "crash");
    CHECK(in_process(attempts) == "1");
  }
  CHECK(in_process([&](Shop& shop, const Inbox& inbox) {
          if (!inbox.discard(poison.id)) return std::string{"refused"};
          return shop.journal() + listed(inbox.parked()) + listed(inbox.dead());
        }) == (behind_gap ? "a3" : "a2"));
  CHECK(in_process([&](Shop&, const Inbox& inbox) { return deliver(inbox, {poison}); }) ==
        "duplicate");
}

TEST_CASE("a run that ends without an exception is no attempt") {
  support::Database database{GENERATE(from_range(support::store_kinds()))};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox({.hold_back = 1h, .retry = {.attempts = 1}});
  REQUIRE(deliver(inbox, {timed("a", 1, "paid"), timed("b", 1, "outage"), timed("c", 1, "refuse"),
                          timed("d", 1)}) == "parked parked parked parked");
  shop.store.ahead = 1h;
  for (int drains = 0; drains < 3; ++drains) CHECK_THROWS_WITH(inbox.drain(), "outage");
  CHECK(listed(inbox.parked()) == "a1:not_found b1:held_back");
  for (const auto& kept : inbox.parked()) CHECK(kept.attempts == 0);
  CHECK(inbox.dead().at(0).attempts == 0);
}

TEST_CASE("a run that is still under way is not taken for a crash") {
  support::Database database{GENERATE(from_range(support::store_kinds()))};
  Shop shop{database.store()};
  const validates::InboxOptions options{.retry = {.attempts = GENERATE(1, 2)}};
  const Inbox rival = shop.inbox(options);
  REQUIRE(deliver(rival, {numbered("a", 1, "paid")}) == "parked");
  bool is_first_run = true;
  const auto slow = [&](const Message& message, Batch& batch) {
    if (std::exchange(is_first_run, false)) {
      std::async(std::launch::async, [&] {
        rival.drain();
        rival.receive(numbered("a", 2));
        static_cast<void>(shop.orders.insert(support::order("a")));
      }).get();
    }
    return shop.handle(message, batch);
  };
  CHECK(Inbox{shop.store, "shop", slow, options}.drain() == 2);
  CHECK(shop.journal() == "a1 a2");
}

}  // namespace crash_test
