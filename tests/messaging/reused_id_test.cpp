#include <validates/messaging/inbox.hpp>

#include "messaging/listing.hpp"
#include "messaging/shop.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <future>
#include <stdexcept>
#include <string>

namespace reused_id_test {

using namespace shop;
using validates::Delivery;
using validates::Inbox;

std::string any_store() { return GENERATE(from_range(support::store_kinds())); }

Message loose(std::string id, std::string stream, std::string payload = "") {
  return {.id = std::move(id), .stream = std::move(stream), .payload = std::move(payload)};
}

TEST_CASE("another message under a known id is kept once, whatever became of the first") {
  support::Database database{any_store()};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox();
  const auto [payload, fate] = GENERATE(table<std::string, std::string>(
      {{"", "handled"}, {"paid", "parked"}, {"refuse", "dead"}, {"refuse", "discarded"}}));
  CAPTURE(fate);
  const Message first = loose("m", "a", payload);
  REQUIRE(deliver(inbox, {first}) == (fate == "discarded" ? "dead" : fate));
  if (fate == "discarded") REQUIRE(inbox.discard("m"));

  const Message other_stream = loose("m", "b", payload);
  const Message other_payload = loose("m", "a", "other");
  CHECK(deliver(inbox, {other_stream, other_payload}) == "dead dead");
  CHECK(deliver(inbox, {other_stream, other_payload, first}) == "duplicate duplicate duplicate");
  std::vector<Message> reused;
  for (const auto& kept : inbox.dead()) {
    if (kept.reason() == "id_reused") reused.push_back(kept.message);
  }
  CHECK(reused == std::vector{other_payload, other_stream});
  CHECK(inbox.counts().dead == (fate == "dead" ? 3 : 2));
  CHECK(shop.journal() == (fate == "handled" ? "m" : ""));
}

TEST_CASE("another sequence makes another message, and another time does not") {
  support::Database database{any_store()};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox();
  CHECK(deliver(inbox, {numbered("a", 1), with_id("a1", numbered("a", 2)), timed("t", 1),
                        with_id("t1", timed("t", 2))}) == "handled dead handled duplicate");
}

TEST_CASE("a reused id blocks no stream, and takes no other message's place") {
  support::Database database{any_store()};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox({.dead_blocks_stream = GENERATE(false, true)});
  const auto reused = [](const Message& message) { return with_id("a1", message); };
  REQUIRE(deliver(inbox, {numbered("a", 1)}) == "handled");
  CHECK(deliver(inbox, {reused(numbered("b", 1)), numbered("b", 2)}) == "dead handled");
  CHECK(deliver(inbox, {reused(numbered("c", 1)), numbered("c", 1)}) == "dead handled");
  CHECK(deliver(inbox, {numbered("d", 2), reused(numbered("d", 1))}) == "parked dead");
  CHECK(deliver(inbox, {reused(timed("e", 2)), timed("e", 1), timed("e", 3)}) ==
        "dead handled handled");
  CHECK(deliver(inbox, {reused(numbered("f", 1))}) == "dead");
  CHECK(shop.journal() == "a1 b2 c1 d2 e1 e3");
}

TEST_CASE("a dead message still blocks its stream beside a reused id") {
  support::Database database{any_store()};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox({.dead_blocks_stream = true});
  for (const auto make : {numbered, timed}) {
    const std::string stream = make == numbered ? "x" : "z";
    CHECK(deliver(inbox, {make(stream, 1, "refuse"), make(stream, 1, ""), make(stream, 2, "")}) ==
          "dead dead parked");
  }
  CHECK(inbox.drain() == 0);
}

TEST_CASE("an id stays known for as long as a message that reused it") {
  support::Database database{any_store()};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox();
  CHECK(deliver(inbox, {loose("m", "a"), loose("m", "b"), loose("n", "a")}) ==
        "handled dead handled");
  CHECK(inbox.prune(0s) == 1);
  CHECK(deliver(inbox, {loose("m", "b")}) == "duplicate");
  CHECK(inbox.redrive("m") == Delivery::handled);
  CHECK(deliver(inbox, {loose("m", "b")}) == "duplicate");
  CHECK(inbox.prune(0s) == 2);
  CHECK(shop.journal() == "m n m");
}

TEST_CASE("of the messages that race under one id, one is handled and none is lost", "[threads]") {
  support::Database database{any_store()};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox();
  std::array<std::future<void>, 6> senders;
  for (std::size_t at = 0; at < senders.size(); ++at) {
    senders.at(at) = std::async(std::launch::async,
                                [&, at] { inbox.receive(loose("m", std::to_string(at % 3))); });
  }
  for (auto& sender : senders) sender.get();
  CHECK(shop.journal() == "m");
  CHECK(listed(inbox.dead()) == "m:id_reused m:id_reused");
}

TEST_CASE("an operator judges each message of an id apart") {
  support::Database database{any_store()};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox();
  const std::string id(512, 'm');
  REQUIRE(deliver(inbox, {loose(id, "a", "refuse"), loose(id, "b", "open"), loose(id, "b")}) ==
          "dead dead dead");
  CHECK_THROWS_WITH(inbox.discard(id), Catch::Contains("several"));
  CHECK_THROWS_AS(inbox.redrive(id), std::invalid_argument);

  auto page = inbox.dead(2);
  page.push_back(inbox.dead(9, page.back()).at(0));
  for (const auto& kept : page) {
    if (kept.message.payload == "open") CHECK(inbox.redrive(kept) == Delivery::handled);
    if (kept.message.payload.empty()) CHECK(inbox.discard(kept));
  }
  CHECK(shop.orders.find("b"));
  CHECK(shop.journal() == id);
  CHECK(listed(inbox.dead()) == id + ":too_dear");
  CHECK(inbox.discard(id));
  CHECK_THROWS_AS(inbox.receive(loose("validates:reused:1:m:", "a")), std::invalid_argument);
}

TEST_CASE("an option serves senders that serialise a retry anew") {
  support::Database database{any_store()};
  Shop shop{database.store()};
  const Inbox inbox = shop.inbox({.compare_payloads = false});
  CHECK(deliver(inbox, {loose("m", "a", "1"), loose("m", "a", "2"), loose("m", "b", "3"),
                        loose("m", "b", "4")}) == "handled duplicate dead duplicate");
}

}  // namespace reused_id_test
