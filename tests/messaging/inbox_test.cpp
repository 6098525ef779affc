#include <validates/messaging/inbox.hpp>

#include "messaging/listing.hpp"
#include "messaging/shop.hpp"
#include "support/stores.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

namespace inbox_test {

using namespace shop;
using validates::Inbox;
using validates::InboxOptions;

/// Each test runs on every kind of store.
#define ON_EVERY_STORE(shop)                                             \
  const std::string kind = GENERATE(from_range(support::store_kinds())); \
  CAPTURE(kind);                                                         \
  support::Database database{kind};                                      \
  Shop shop { database.store() }

TEST_CASE("an inbox orders by sequence, and knows each id") {
  ON_EVERY_STORE(shop);
  const Inbox inbox = shop.inbox();
  CHECK(deliver(inbox, {numbered("a", 3, "closed"), numbered("a", 2, "paid"),
                        numbered("a", 3, "closed"), with_id("twin", numbered("a", 2)),
                        numbered("b", 1)}) == "parked parked duplicate dead handled");
  CHECK(listed(inbox.parked()) == "a2:gap@1 a3:gap@1");
  CHECK(inbox.parked().at(0).message == numbered("a", 2, "paid"));
  CHECK(deliver(inbox, {numbered("a", 1, "open"), numbered("a", 2, "paid"),
                        with_id("twin", numbered("a", 2)), with_id("old", numbered("a", 3)),
                        timed("a", 9), with_id("b1", numbered("c", 1))}) ==
        "handled duplicate duplicate dead dead dead");
  CHECK(listed(inbox.dead()) ==
        "a9:mixed_ordering twin:sequence_taken old:sequence_taken b1:id_reused");
  CHECK(shop.orders.find("a").value().state == State::closed);
  CHECK(shop.journal() == "a1 a2 a3 b1");

  CHECK(deliver(shop.inbox({}, "another"), {numbered("b", 1)}) == "handled");
  CHECK(deliver(inbox, {{.id = "x", .stream = "loose", .payload = "paid"},
                        {.id = "y", .stream = "loose"},
                        {.id = "z"},
                        {.id = "z"}}) == "parked handled handled duplicate");
}

TEST_CASE("an inbox orders by time") {
  ON_EVERY_STORE(shop);
  const Inbox inbox = shop.inbox();
  CHECK(deliver(inbox, {timed("a", 5, "closed"), timed("a", 6), timed("a", 1, "open")}) ==
        "parked parked handled");
  CHECK(listed(inbox.parked()) == "a5:illegal_transition a6:behind");
  CHECK(deliver(inbox, {timed("a", 3, "paid"), timed("a", 2)}) == "handled dead");
  CHECK(listed(inbox.dead()) == "a2:late");
  CHECK(deliver(inbox, {with_id("b-closed", timed("b", 1, "closed")),
                        with_id("b-paid", timed("b", 1, "paid")), timed("b", 1, "open")}) ==
        "parked parked handled");
  CHECK(shop.journal() == "a1 a3 a5 a6 b1 b-paid b-closed");

  const Inbox patient = shop.inbox({.hold_back = 1h}, "patient");
  CHECK(deliver(patient, {timed("c", 2), timed("c", 1)}) == "parked parked");
  CHECK(patient.drain() == 0);
  CHECK(listed(patient.parked()) == "c1:held_back c2:held_back");
  shop.store.ahead = 1h;
  CHECK(patient.drain() == 2);
  CHECK(shop.journal() == "c1 c2");
}

TEST_CASE("paid waits for its order, and failed after paid is dead") {
  ON_EVERY_STORE(shop);
  for (const auto make : {numbered, timed}) {
    const std::string mode = make == numbered ? "n" : "t";
    const Inbox inbox = shop.inbox({}, mode);
    CHECK(deliver(inbox, {make(mode + "in", 2, "paid"), make(mode + "in", 1, "open"),
                          make(mode, 1, "paid")}) == "parked handled parked");
    CHECK(shop.orders.find(mode + "in").value().state == State::paid);
    CHECK(inbox.drain() == 0);
    CHECK(listed(inbox.parked()) == mode + "1:not_found");
    REQUIRE(shop.orders.insert(support::order(mode)).ok());
    if (make == numbered)
      CHECK(inbox.drain() == 1);
    else
      CHECK(deliver(inbox, {make(mode, 1, "paid")}) == "duplicate");
    CHECK(deliver(inbox, {make(mode, 2, "failed")}) == "dead");
    CHECK(listed(inbox.dead()) == mode + "2:illegal_transition");
    CHECK(shop.orders.find(mode).value().state == State::paid);
    CHECK(inbox.parked().empty());
  }

  // The order comes from a stream that the sweep reaches later.
  const Inbox inbox = shop.inbox({.hold_back = 1h});
  CHECK(deliver(inbox, {numbered("a", 1, "paid"), timed("z", 1, "open a")}) == "parked parked");
  shop.store.ahead = 1h;
  CHECK(inbox.drain() == 2);
}

TEST_CASE("a handler that throws is retried, and one that refuses is not") {
  ON_EVERY_STORE(shop);
  const Inbox inbox =
      shop.inbox({.retry = {.attempts = 3, .first_pause = 1h, .longest_pause = 9h}});
  CHECK(deliver(inbox, {numbered("a", 1, "throw"), numbered("a", 2)}) == "parked parked");
  CHECK(listed(inbox.parked()) == "a1:handler_failed a2:gap@1");
  for (const auto& [ahead, runs] : {std::pair{0min, 1}, {60min, 2}, {100min, 2}, {180min, 4}}) {
    shop.store.ahead = ahead;
    inbox.drain();
    CHECK(shop.runs == runs);
  }
  CHECK(deliver(inbox, {numbered("a", 3, "refuse")}) == "dead");
  CHECK(shop.runs == 5);
  const auto dead = inbox.dead();
  REQUIRE(listed(dead) == "a1:handler_failed a3:too_dear");
  CHECK(dead[0].attempts == 3);
  CHECK(dead[0].report[0].message() == "no {} luck");
  CHECK(dead[1].report[0] == validates::Error{"lines[1].price", "too_dear", "is {} or %{count}"});
  CHECK(shop.journal() == "a2");

  CHECK(inbox.redrive("a3") == validates::Delivery::dead);
  CHECK(inbox.redrive("a1") == validates::Delivery::parked);
  CHECK(inbox.parked().at(0).attempts == 1);
  CHECK_FALSE(inbox.redrive("a2"));
  CHECK_FALSE(inbox.redrive("unknown"));

  shop.runs = 0;
  CHECK(deliver(shop.inbox({.retry = {4, 0s, 0s}}, "hasty"), {numbered("a", 1, "throw")}) ==
        "dead");
  CHECK(shop.runs == 4);
}

TEST_CASE("a store's fault is not the message's, and holds up no other stream") {
  ON_EVERY_STORE(shop);
  const Inbox inbox = shop.inbox({.hold_back = 1h});
  CHECK_THROWS_AS(inbox.receive(numbered("c", 1, "outage")), validates::StoreError);
  CHECK(deliver(inbox, {timed("a", 1, "outage"), timed("b", 1)}) == "parked parked");
  shop.store.ahead = 1h;
  CHECK_THROWS_WITH(inbox.drain(), "outage");
  CHECK(shop.journal() == "b1");
  shop.broken = false;
  CHECK(inbox.drain() == 1);
  CHECK(deliver(inbox, {numbered("c", 1, "outage")}) == "handled");
}

TEST_CASE("a dead message blocks its stream only if it is told to") {
  ON_EVERY_STORE(shop);
  for (const auto make : {numbered, timed}) {
    const std::string mode = make == numbered ? "n" : "t";
    shop.broken = true;
    CHECK(deliver(shop.inbox({}, mode), {make("a", 1, "refuse"), make("a", 2, "")}) ==
          "dead handled");
    const Inbox inbox = shop.inbox({.dead_blocks_stream = true}, mode + " blocking");
    CHECK(deliver(inbox, {make("b", 1, "refuse"), make("b", 2, ""), make("c", 1, "refuse"),
                          make("c", 2, "")}) == "dead parked dead parked");
    CHECK(inbox.drain() == 0);
    CHECK_FALSE(inbox.discard("unknown"));
    CHECK(inbox.discard("b1"));
    shop.broken = false;
    CHECK(inbox.redrive("c1") == validates::Delivery::handled);
    CHECK(deliver(inbox, {make("b", 1, "refuse")}) == "duplicate");
    CHECK(shop.journal() == "a2 b2 c1 c2");
    CHECK(inbox.counts().parked + inbox.counts().dead == 0);
  }
}

TEST_CASE("a message parked past its deadline is dead, wherever it waits") {
  ON_EVERY_STORE(shop);
  const Inbox inbox = shop.inbox({.park_for = 2h, .dead_blocks_stream = true});
  CHECK(deliver(inbox, {numbered("a", 2), numbered("a", 3), timed("b", 1, "paid"),
                        numbered("c", 1, "refuse"), numbered("c", 2), numbered("d", 1, "paid")}) ==
        "parked parked parked dead parked parked");
  shop.store.ahead = 1h;
  inbox.drain();
  CHECK(inbox.counts().parked == 5);
  CHECK(inbox.counts().oldest_parked >= 1h);
  REQUIRE(shop.orders.insert(support::order("d")).ok());
  shop.store.ahead = 2h;
  CHECK(inbox.drain() == 1);
  CHECK(listed(inbox.dead()) == "a2:expired a3:expired b1:expired c1:too_dear c2:expired");
  CHECK(inbox.dead().at(2).report.added("", "not_found"));
  const validates::InboxCounts counts = inbox.counts();
  CHECK((counts.parked == 0 && counts.oldest_parked == 0s && counts.dead == 5 &&
         counts.oldest_dead >= 2h));

  // One that is discarded before its turn leaves no gap.
  shop.store.ahead = 0h;
  CHECK(inbox.discard("a2"));
  CHECK(inbox.redrive("a3") == validates::Delivery::parked);
  CHECK(deliver(inbox, {numbered("a", 1)}) == "handled");
  CHECK(shop.journal() == "a1 a3 d1");
}

TEST_CASE("an operator skips gaps, starts streams, pages and prunes") {
  ON_EVERY_STORE(shop);
  const Inbox inbox = shop.inbox();
  CHECK(deliver(inbox, {numbered("a", 3), numbered("a", 6), timed("t", 1, "paid")}) ==
        "parked parked parked");
  CHECK(inbox.skip_gap("a"));
  CHECK(listed(inbox.parked()) == "a6:gap@4 t1:not_found");
  CHECK_FALSE((inbox.skip_gap("t") || inbox.skip_gap("unknown") || inbox.start_at("t", 5) ||
               inbox.start_at("a", 2)));
  CHECK(inbox.start_at("a", 9));
  CHECK(inbox.start_at("b", 0));
  CHECK(deliver(inbox, {numbered("a", 9), numbered("b", 0), numbered("a", 1), numbered("a", 2),
                        numbered("a", 4), numbered("b", -1)}) ==
        "handled handled dead dead dead dead");
  CHECK(shop.journal() == "a3 a6 a9 b0");

  const auto page = inbox.dead(2);
  REQUIRE(listed(page) == "a1:sequence_taken a2:sequence_taken");
  CHECK(inbox.redrive("a2") == validates::Delivery::handled);
  CHECK(inbox.prune(1h) == 0);
  CHECK(inbox.prune(0s) == 5);
  CHECK(listed(inbox.dead(9, page.back())) == "a4:sequence_taken b-1:sequence_taken");
  CHECK(inbox.parked(9, inbox.parked().at(0)).empty());
  CHECK(deliver(inbox, {numbered("a", 9), numbered("a", 1), numbered("a", 10)}) ==
        "dead duplicate handled");
}

TEST_CASE("an inbox refuses what is past its limits, and loses nothing") {
  ON_EVERY_STORE(shop);
  const Inbox inbox = shop.inbox({.max_parked_per_stream = 1});
  const std::vector<std::pair<Message, Message>> fitting_and_not{
      {numbered("a", 2), numbered("a", 3)},
      {timed("b", 3, "closed"), timed("b", 2, "paid")},
      {{.id = "c1", .stream = "c", .payload = "paid"},
       {.id = "c2", .stream = "c", .payload = "throw"}}};
  for (const auto& [fitting, excess] : fitting_and_not) {
    CHECK(deliver(inbox, {fitting}) == "parked");
    CHECK_THROWS_AS(inbox.receive(excess), std::length_error);
  }
  CHECK(inbox.counts().parked == 3);
  CHECK(deliver(inbox, {numbered("a", 1), numbered("a", 3), timed("b", 1, "open"),
                        timed("b", 2, "paid")}) == "handled handled handled handled");
  CHECK(shop.journal() == "a1 a2 a3 b1 b2 b3");

  const Inbox patient = shop.inbox({.hold_back = 1h, .max_parked_per_stream = 1}, "patient");
  CHECK(deliver(patient, {timed("d", 2, "paid")}) == "parked");
  CHECK_THROWS_WITH(patient.receive(timed("d", 1, "open")),
                    "stream 'd' has reached its limit of 1 parked messages");
  shop.store.ahead = 1h;
  CHECK(deliver(patient, {timed("d", 1, "open")}) == "handled");

  std::string payload(validates::max_payload_bytes + 1, '\xff');
  CHECK_THROWS_AS(inbox.receive(numbered("e", 2, payload)), std::length_error);
  // A server on a busy machine may not take the full size within its timeout.
  payload.resize(kind == "memory" ? validates::max_payload_bytes : 300'000);
  payload[1] = '\0';
  CHECK(deliver(inbox, {numbered("e", 2, payload)}) == "parked");
  CHECK((inbox.parked().back().message.payload == payload));

  for (const Message& bad : {Message{},
                             {.id = std::string(513, 'x')},
                             {.id = "x", .stream = "\xff"},
                             numbered("f", std::numeric_limits<std::int64_t>::max())})
    CHECK_THROWS_AS(inbox.receive(bad), std::invalid_argument);
  for (const InboxOptions& bad : {InboxOptions{.hold_back = -1s},
                                  {.park_for = 0s},
                                  {.park_for = std::chrono::milliseconds::max()},
                                  {.hold_back = 1h, .park_for = 1h},
                                  {.retry = {.attempts = 0}}})
    CHECK_THROWS_AS(shop.inbox(bad), std::invalid_argument);
  CHECK_THROWS_AS(shop.inbox({}, ""), std::invalid_argument);
  CHECK_THROWS_AS(inbox.start_at("a", -1), std::invalid_argument);
  CHECK_THROWS_AS(inbox.prune(-1s), std::invalid_argument);
}

TEST_CASE("a worker that is overtaken just before its commit decides again") {
  ON_EVERY_STORE(shop);
  const Inbox inbox = shop.inbox();
  const auto overtaken = [&](const Message& slow, const std::vector<Message>& fast) {
    std::string fates;
    shop.store.before_commit = [&] { fates = deliver(inbox, fast); };
    const std::string last = deliver(inbox, {slow});
    return fates + " " + last;
  };
  CHECK(overtaken(numbered("a", 1, "open"), {numbered("a", 1, "open")}) == "handled duplicate");
  CHECK(overtaken(numbered("a", 3), {numbered("a", 2)}) == "handled handled");
  CHECK(overtaken(numbered("a", 4), {numbered("a", 5)}) == "parked handled");
  CHECK(overtaken(numbered("a", 7), {with_id("twin", numbered("a", 7))}) == "parked dead");
  CHECK(deliver(inbox, {numbered("a", 6)}) == "handled");
  CHECK(shop.journal() == "a1 a2 a3 a4 a5 a6 twin");
  CHECK(inbox.counts().parked == 0);

  // A rival works through the whole backlog, and the slow worker leaves it to that one.
  for (int sequence = 20; sequence > 0; --sequence)
    inbox.receive(numbered("b", sequence, sequence == 1 ? "paid" : ""));
  REQUIRE(shop.orders.insert(support::order("b")).ok());
  shop.store.before_commit = [&] { CHECK(inbox.drain() == 20); };
  CHECK(inbox.drain() == 0);
}

TEST_CASE("an outbox numbers what commits, and relays it in order") {
  ON_EVERY_STORE(shop);
  const validates::Outbox outbox{shop.store, "out"};
  const auto send = [&](const std::vector<Message>& messages, const std::string& order) {
    return validates::transact(shop.store,
                               [&](validates::Batch& batch) {
                                 for (const Message& message : messages)
                                   outbox.send(batch, message);
                                 batch.insert(shop.orders, support::order(order));
                               })
        .ok();
  };
  Message whole = timed("b", 7, std::string{"\0\xff", 2});
  CHECK(send({{.stream = "a"}, whole}, "1"));
  CHECK_FALSE(send({{.stream = "a"}}, "1"));
  CHECK(send(std::vector(40, Message{.stream = "a"}), "2"));
  CHECK_THROWS_AS(send({numbered("a", 1)}, "3"), std::invalid_argument);
  CHECK_THROWS_AS(send({{.payload = std::string(validates::max_payload_bytes + 1, 'x')}}, "3"),
                  std::length_error);
  CHECK_THROWS_AS(validates::Outbox(shop.store, "out", {.takeover = 0s}), std::invalid_argument);
  CHECK_THROWS_AS(validates::transact(database.store(),
                                      [&](validates::Batch& batch) { outbox.send(batch, {}); }),
                  std::invalid_argument);
  CHECK(shop.outbox.empty());

  std::vector<Message> seen;
  CHECK_THROWS_WITH(outbox.relay([&](const Message& message) {
    seen.push_back(message);
    if (message.sequence == 2) throw std::runtime_error{"the broker is down"};
  }),
                    "the broker is down");
  whole.sequence = 1;
  REQUIRE(seen.size() == 3);
  CHECK(seen[2] == whole);
  CHECK_FALSE(outbox.empty());

  std::int64_t expected = 2;
  const auto in_order = [&](const Message& message) {
    CHECK(message.sequence == expected);
    ++expected;
    CHECK((message.id == seen[1].id) == (message.sequence == 2));
    if (message.sequence == 2)
      CHECK(outbox.relay([](const Message&) {}) == 0);  // the stream is taken
  };
  CHECK(outbox.relay(in_order) == 40);
  CHECK(outbox.empty());
}

#undef ON_EVERY_STORE

}  // namespace inbox_test
