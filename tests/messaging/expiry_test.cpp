#include <validates/messaging/inbox.hpp>
#include <validates/store/forwarding_store.hpp>

#include "messaging/shop.hpp"
#include "support/rival.hpp"
#include "support/stores.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <cstddef>
#include <string>
#include <thread>

namespace expiry_test {

using namespace shop;
using validates::Batch;
using validates::Delivery;
using validates::Inbox;

std::string any_store() { return GENERATE(from_range(support::store_kinds())); }

TEST_CASE("a drain ends and enforces the deadline under steady traffic") {
  const std::string kind = any_store();
  const bool heavy = GENERATE(false, true);
  const bool one_stream = GENERATE(false, true);
  CAPTURE(kind, heavy, one_stream);
  support::Database database{kind};
  const auto orders = support::created<Order>(database.store(), "orders");

  // This handle holds back all that it receives, so the drain has to handle the traffic.
  // Its own store keeps it from waiting for the drain's turns.
  validates::ForwardingStore entrances_store{database.store()};
  const Inbox entrance{entrances_store, "busy", [](const Message&, Batch&) {}, {.hold_back = 1h}};
  constexpr int endless = 300;
  int arrivals = 0;
  const auto arrive = [&] {
    if (arrivals == endless) return;
    ++arrivals;
    support::as_rival([&] {
      entrance.receive(timed(one_stream ? "z" : fmt::format("z{:03}-", arrivals), arrivals));
    });
  };
  // A message arrives in every round. In heavy traffic, another follows each that is handled.
  const auto handle = [&](const Message& message, Batch& batch) {
    const bool stuck = message.payload == "stuck";
    if (stuck) batch.modify(orders, "never", support::Add{1});
    if (message.stream == "a" || (heavy && !stuck)) arrive();
  };
  const Inbox inbox{database.store(), "busy", handle, {.park_for = 5ms}};

  for (const char* stream : {"a", "b", "c", "d", "e", "f"})
    REQUIRE(entrance.receive(timed(stream, 1, "stuck")) == Delivery::parked);
  std::this_thread::sleep_for(20ms);
  arrive();

  inbox.drain();
  CHECK((arrivals > 1 && arrivals < endless));
  const auto dead = inbox.dead();
  CHECK(dead.size() == 6);
  for (const auto& entry : dead) CHECK(entry.message.payload == "stuck");
}

TEST_CASE("a stream that is left to a rival does not stop expiry in the others") {
  const std::string kind = any_store();
  CAPTURE(kind);
  support::Database database{kind};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox({.park_for = 1h});
  for (int i = 1; i <= 18; ++i) inbox.receive(numbered("a", i, "mix"));
  inbox.receive(numbered("b", 1, "paid"));
  REQUIRE(shop.orders.insert(support::order("a")).ok());
  shop.store.ahead = 1h;
  shop.store.before_commit = [&] { inbox.receive(numbered("a", 1, "mix")); };

  CHECK(inbox.drain() == 0);
  CHECK(inbox.counts().parked == 0);
  const auto dead = inbox.dead();
  REQUIRE(dead.size() == 1);
  CHECK(dead[0].message.id == "b1");
}

TEST_CASE("overdue messages whose record appears late in a drain are handled") {
  const std::string kind = any_store();
  CAPTURE(kind);
  support::Database database{kind};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox({.park_for = 1h});
  inbox.receive(numbered("a", 2));
  inbox.receive(numbered("b", 2, "closed"));
  inbox.receive(numbered("b", 1, "paid"));
  shop.store.ahead = 1h;
  bool inserted = false;
  // The record appears with the first commit after the sweep has tried "b1", which expires "a2".
  const Inbox drainer{shop.store,
                      "shop",
                      [&](const Message& message, Batch& batch) {
                        CHECK(shop.handle(message, batch).ok());
                        if (inserted) return;
                        inserted = true;
                        shop.store.before_commit = [&] {
                          REQUIRE(shop.orders.insert(support::order("b")).ok());
                        };
                      },
                      {.park_for = 1h}};

  CHECK(drainer.drain() == 2);
  CHECK(shop.journal() == "b1 b2");
  CHECK(inbox.counts().dead == 1);
}

}  // namespace expiry_test
