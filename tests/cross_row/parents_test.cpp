#include <validates/json/problem.hpp>
#include <validates/messaging/inbox.hpp>
#include <validates/store/memory.hpp>

#include "cross_row/club.hpp"
#include "support/forwarding_store.hpp"
#include "support/rival.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace parents_test {

/// Another program's model of the teams, which knows of no members.
struct BareTeam {
  std::int64_t id = 0;
};
VALIDATES(BareTeam, primary_key<&BareTeam::id>)

struct Node {
  std::int64_t id = 0;
  std::optional<std::int64_t> above{};
};

VALIDATES(Node, primary_key<&Node::id>, is::child_of<Node, &Node::above>(is::cascade))

struct Post;

struct Poll {
  std::string site{};
  std::int64_t number = 0;
  std::int64_t post = 0;
  std::int64_t options = 2;
};

struct Plan {
  std::int64_t most_options = 0;
};

struct Post {
  std::int64_t id = 0;
  std::optional<std::string> poll_site{};
  std::optional<std::int64_t> poll{};
  std::int64_t version = 0;
};

// clang-format off
VALIDATES(Poll, primary_key<&Poll::site, &Poll::number>,
    is::child_of<Post, &Poll::post>(
        is::cascade,
        field<&Poll::options>(less_than_or_equal_to<input<&Plan::most_options>>),
        rule<"edited">([](const Poll&, const Post& post, const Plan&) { return post.version < 3; })))
VALIDATES(Post, primary_key<&Post::id>, lock_version<&Post::version>,
    is::child_of<Poll, &Post::poll_site, &Post::poll>(is::nullify))
// clang-format on

}  // namespace parents_test

BOOST_HANA_ADAPT_STRUCT(parents_test::BareTeam, id);
BOOST_HANA_ADAPT_STRUCT(parents_test::Node, id, above);
BOOST_HANA_ADAPT_STRUCT(parents_test::Poll, site, number, post, options);
BOOST_HANA_ADAPT_STRUCT(parents_test::Post, id, poll_site, poll, version);

namespace parents_test {

using namespace club;
using Catch::Contains;
using support::summary;
using validates::Batch;
using validates::parent;
using validates::Repository;
using Writes = std::function<void(Batch&)>;

TEST_CASE("a child needs its parent") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Club club = Club::created(db.store());
  validates::Store& store = club.store;
  const auto& teams = club.teams;
  const auto& members = club.members;
  const auto& bookings = club.bookings;
  CHECK(bookings.verify_table().empty());
  CHECK(members.verify_table().empty());
  REQUIRE(teams.insert({1}).applied());
  REQUIRE(members.insert({1, 1}).applied());

  SECTION("a missing parent is required, before anything is taken") {
    const auto orphan = bookings.insert({.id = 1, .member = 9});
    CHECK(summary(orphan) == "conflict member:required");
    CHECK(orphan.report()[0].full_message() == "Member must exist");
    CHECK(validates::http_status(orphan) == 409);
    CHECK(summary(bookings.dry_run_insert({.id = 1, .member = 9})) == "member:required");
    CHECK(bookings.insert({.id = 1}).applied());
    CHECK(summary(bookings.insert({.id = 1, .member = 9})) == "conflict member:required");
    CHECK(summary(bookings.modify(1, Become<Booking>{{.id = 1, .member = 9}})) ==
          "conflict member:required");
    CHECK(summary(members.insert({.id = 2, .team = 9, .mentor = 9})) ==
          "conflict team:required mentor:required");
    CHECK(members.insert({.id = 2, .team = 1, .mentor = 2}).applied());
  }

  SECTION("rules on the parent judge the child, after a missing parent") {
    REQUIRE(teams.modify(1, Become<Team>{{1, false}}).applied());
    CHECK(summary(members.insert({2, 1})) == "invalid :closed");
    CHECK(summary(members.dry_run_insert({2, 1})) == ":closed");
    CHECK(validates::validate<"create">(Member{2, 1}).ok());
    CHECK(summary(members.insert({.id = 2, .team = 1, .mentor = 9})) == "conflict mentor:required");
    CHECK(members.modify(1, Become<Member>{{1, 1, Role::admin}}).applied());
  }

  SECTION("a parent that changes before the commit is judged again") {
    int runs = 0;
    const auto outcome =
        transact(store, Writes{[&](Batch& batch) {
                   batch.insert(members, {2, 1});
                   if (++runs == 1)
                     support::as_rival(
                         [&] { REQUIRE(teams.modify(1, Become<Team>{{1, false}}).applied()); });
                 }});
    CHECK(summary(outcome) == "invalid :closed");
  }

  SECTION("children refuse an erase, even through a cascade and for a program without them") {
    REQUIRE(bookings.insert({.id = 1, .member = 1}).applied());
    for (const validates::Report& refused : {members.erase(1).report(), teams.erase(1).report()}) {
      REQUIRE(summary(refused) == ":constraint");
      CHECK(refused[0].param("table") == "bookings");
      CHECK_FALSE(refused[0].param("name").empty());
    }
    support::ForwardingStore plain{store};
    CHECK(summary(Repository<BareTeam>{plain, "teams"}.erase(1)) == "conflict :constraint");
    CHECK(members.find(1));
    REQUIRE(bookings.erase(1).applied());
    CHECK(Repository<BareTeam>{plain, "teams"}.erase(1).applied());
    CHECK_FALSE(members.find(1));
  }
}

TEST_CASE("a batch sees its own cascades, and is judged after each write") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Club club = Club::created(db.store());
  for (const std::int64_t id : {1, 2}) REQUIRE(club.teams.insert({id}).applied());
  REQUIRE(club.members.insert({1, 1, Role::admin}).applied());
  REQUIRE(club.members.insert({2, 2, Role::admin, 0, 1}).applied());

  const auto erased =
      transact(club.store, Writes{[&](Batch& batch) {
                 CHECK(batch.find(club.members, 2).value().mentor == 1);
                 batch.erase(club.teams, 1);
                 CHECK_FALSE(batch.find(club.members, 1));
                 CHECK_FALSE(batch.find(club.members, 2).value().mentor);
                 batch.modify(club.members, 2, Become<Member>{{2, 2, Role::admin, 5}});
                 batch.insert(club.teams, {1});
                 CHECK_FALSE(batch.find(club.members, 1));
               }});
  CHECK(summary(erased) == "applied");
  CHECK(club.members.find(2) == Member{2, 2, Role::admin, 5});

  CHECK_THROWS_WITH(transact(club.store, Writes{[&](Batch& batch) {
                               batch.modify(club.members, 2,
                                            [&](Member&) { batch.erase(club.teams, 2); });
                             }}),
                    Contains("its own record"));

  const auto too_early = transact(club.store, Writes{[&](Batch& batch) {
                                    batch.insert(club.bookings, {.id = 1, .member = 3});
                                    batch.insert(club.members, {3, 1});
                                  }});
  CHECK(summary(too_early) == "conflict member:required");
  CHECK(too_early.refused_write().value().position == 0);
}

TEST_CASE("a cascade runs through 1,000 levels, and around a cycle") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto nodes = support::created<Node>(db.store(), "nodes");
  std::vector<Node> chain{{1}};
  for (std::int64_t id = 2; id <= 1000; ++id) chain.push_back({id, id - 1});
  REQUIRE(nodes.insert_all(chain).back().applied());
  if (GENERATE(false, true)) REQUIRE(nodes.modify(1, Become<Node>{{1, 1000}}).applied());
  CHECK(summary(nodes.erase(1)) == "applied");
  CHECK_FALSE(nodes.find(1000));

  const auto outcomes = nodes.insert_all(std::vector<Node>{{1}, {2, 3}, {3, 1}, {4, 2}});
  CHECK(summary(outcomes[1]) == "conflict above:required");
  CHECK(outcomes[2].applied());
  CHECK(summary(outcomes[3]) == "conflict above:required");
}

TEST_CASE("two models refer to each other, by a generated and a composite key") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  const bool polls_first = GENERATE(true, false);
  CAPTURE(kind, polls_first);
  support::Database db{kind};
  const Repository<Poll> polls{db.store(), "polls", {.parents = {parent<&Poll::post>("posts")}}};
  const Repository<Post> posts{db.store(),
                               "posts",
                               {.columns = {validates::column<&Post::id>({.generated = true})},
                                .parents = {parent<&Post::poll>(polls)}}};
  if (polls_first) polls.create_table();
  posts.create_table();
  CHECK(polls.verify_table().empty());
  CHECK(posts.verify_table().empty());

  std::int64_t id = 0;
  const Writes write_both = [&](Batch& batch) {
    batch.insert(posts, {});
    id = batch.next_id(posts);
    CHECK(batch.next_id(posts) == id);
    batch.insert(posts, {});
    batch.insert(polls, {"a", 7, id}, Plan{4});
    batch.update(posts, {id, "a", 7, 1});
  };
  const auto both = transact(db.store(), write_both, {.key = "k", .request = "same"});
  REQUIRE(summary(both) == "applied");
  CHECK(both.record(posts, 1).id == id);
  CHECK(both.record(posts, 0).id != id);
  CHECK(transact(db.store(), write_both, {.key = "k", .request = "same"}).record(posts, 1).id ==
        id);
  CHECK(posts.insert({}).record().id > id);

  CHECK(summary(posts.update({id, "a", 8, 2})) == "conflict poll_site:required");
  CHECK(summary(polls.insert({"a", 8, id, 5}, {}, Plan{4})) ==
        "invalid options:less_than_or_equal_to");
  REQUIRE(polls.erase({"a", 7}).applied());
  const Post nullified = posts.find(id).value();
  CHECK((!nullified.poll_site && !nullified.poll && nullified.version == 2));
  REQUIRE(posts.update(nullified).applied());
  CHECK(summary(polls.insert({"a", 8, id}, {}, Plan{4})) == "invalid :edited");
}

TEST_CASE("a message whose parent has yet to arrive waits for it") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Club club = Club::created(db.store());
  REQUIRE(club.teams.insert({1}).applied());
  validates::Inbox inbox{db.store(), "club", [&](const validates::Message& message, Batch& batch) {
                           if (message.payload == "join") {
                             batch.insert(club.members, {1, 1});
                           } else {
                             batch.insert(club.bookings, {.id = 1, .member = 1});
                           }
                         }};
  CHECK(inbox.receive({.id = "b", .stream = "b", .sequence = 1, .payload = "book"}) ==
        validates::Delivery::parked);
  CHECK(inbox.receive({.id = "j", .stream = "j", .sequence = 1, .payload = "join"}) ==
        validates::Delivery::handled);
  inbox.drain();
  CHECK(club.bookings.find(1));
}

TEST_CASE("a message that would overfill a group dies with the group's refusal") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Club club = Club::created(db.store());
  REQUIRE(club.teams.insert({.id = 1, .seats = 1}).applied());
  validates::Inbox inbox{db.store(), "club", [&](const validates::Message& message, Batch& batch) {
                           batch.insert(club.members, {std::stoi(message.id), 1});
                         }};
  CHECK(inbox.receive({.id = "1", .stream = "a", .sequence = 1}) == validates::Delivery::handled);
  CHECK(inbox.receive({.id = "2", .stream = "b", .sequence = 1}) == validates::Delivery::dead);
  CHECK(inbox.dead().at(0).report[0].code() == "too_many");
  CHECK(!club.members.find(2));

  REQUIRE(club.members.erase(1).applied());
  CHECK(inbox.redrive("2") == validates::Delivery::handled);
  CHECK(club.members.find(2));
}

TEST_CASE("a repository names what is wrong with its parents") {
  validates::MemoryStore store;
  const Club club{store};
  const auto bookings_with = [](validates::Store& on, const validates::RepositoryOptions& options) {
    return Repository<Booking>{on, "bookings", options};
  };
  CHECK_THROWS_WITH(bookings_with(store, {}), Contains("add parent<&Booking::member>"));
  CHECK_THROWS_WITH(bookings_with(store, {.parents = {parent<&Booking::member>(club.bookings)}}),
                    Contains("refers to a Member, but its parent is a repository of Booking"));
  CHECK_THROWS_WITH(bookings_with(store, {.parents = {parent<&Booking::member>(club.members),
                                                      parent<&Booking::court>(club.members)}}),
                    Contains("'court', which is in no child_of"));
  validates::MemoryStore other;
  CHECK_THROWS_WITH(bookings_with(other, {.parents = {parent<&Booking::member>(club.members)}}),
                    Contains("another store"));
  CHECK_THROWS_WITH(
      transact(store, Writes{[&](Batch& batch) { static_cast<void>(batch.next_id(club.teams)); }}),
      Contains("one generated integer"));
}

}  // namespace parents_test
