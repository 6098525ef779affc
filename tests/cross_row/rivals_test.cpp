#include "cross_row/club.hpp"
#include "support/barrier.hpp"
#include "support/look_first_store.hpp"
#include "support/processes.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <cstdint>
#include <functional>
#include <future>
#include <string>
#include <vector>

namespace rivals_test {

using namespace club;
using support::summary;
using support::Tally;
using validates::Batch;

constexpr int writers = 8;
constexpr int rounds = 100;

/// Takes the round, which is also the id of its team, and a record's id that no other write has.
using Write = std::function<std::string(const Club&, std::int64_t round, std::int64_t id)>;

/// Says when writers judge a group. Only judging it in the commit is safe.
enum class Judging { in_commit, before_commit };

/// Runs the writers as processes, or as threads on the memory store.
class Arena {
 public:
  explicit Arena(std::string kind, Judging judging = Judging::in_commit)
      : kind_{std::move(kind)}, judging_{judging} {}

  /// Runs the function on a store that is closed again before any process is forked.
  void with_club(const std::function<void(const Club&)>& use) {
    const auto own = kind_ == "memory" ? nullptr : db_.open();
    validates::Store& store = own ? *own : db_.store();
    support::LookFirstStore looking_first{store};
    use(Club::created(judging_ == Judging::in_commit ? store : looking_first));
  }

  /// Makes one write of the first round without a rival, and returns its summary.
  std::string alone(const Write& write) {
    std::string result;
    with_club([&](const Club& club) { result = write(club, 0, -writers); });
    return result;
  }

  /// Makes one write for each round and writer, one after the other.
  void set_up(const Write& write) {
    with_club([&](const Club& club) {
      for (std::int64_t id = 0; id < std::int64_t{rounds} * writers; ++id)
        REQUIRE(write(club, id / writers, id) == "applied");
    });
  }

  Tally race(const Write& write) {
    const support::Barrier start{writers};
    const auto work = [&](validates::Store& store, int writer, const support::Say& say) {
      support::LookFirstStore looking_first{store};
      const Club club{judging_ == Judging::in_commit ? store : looking_first};
      for (std::int64_t round = 0; round < rounds; ++round) {
        start.wait();
        try {
          say(write(club, round, round * writers + writer));
        } catch (const std::exception& error) {
          say(error.what());
        }
      }
    };
    if (kind_ != "memory") {
      return support::race_processes(
          writers, [&](int writer, const support::Say& say) { work(*db_.open(), writer, say); });
    }
    std::vector<std::future<Tally>> threads(writers);
    for (int writer = 0; std::future<Tally> & thread : threads) {
      thread = std::async(std::launch::async, [&, own = writer++] {
        Tally said;
        work(db_.store(), own, [&](const std::string& line) { ++said[line]; });
        return said;
      });
    }
    Tally all;
    for (std::future<Tally>& thread : threads) {
      for (const auto& [line, count] : thread.get()) all[line] += count;
    }
    return all;
  }

 private:
  std::string kind_;
  Judging judging_;
  support::Database db_{kind_};
};

Tally winners(int each_round, const std::string& refusal) {
  return {{"applied", each_round * rounds}, {refusal, (writers - each_round) * rounds}};
}

std::string add_team(const Club& club, std::int64_t team, std::optional<std::int64_t> seats) {
  return club.teams.find(team) ? "applied" : summary(club.teams.insert({team, true, seats}));
}

using Id = std::int64_t;

std::string join(const Club& club, Id round, Id id) {
  return summary(club.members.insert({id, round}, {.key = std::to_string(id)}));
}

std::string bring_40_points(const Club& club, Id round, Id id) {
  return summary(club.members.insert({id, round, Role::regular, 40}));
}

std::string book_until_evening(const Club& club, Id round, Id id) {
  return summary(club.bookings.insert({id, round, hour(id % writers), hour(20)}));
}

std::string add_admin(const Club& club, Id round, Id id) {
  add_team(club, round, {});
  return summary(club.members.insert({id, round, Role::admin}));
}

void check_races(const std::string& kind) {
  CAPTURE(kind);
  Arena arena{kind};

  SECTION("at most three children, and a retry into the full group is replayed") {
    arena.set_up([](const Club& club, Id round, Id) { return add_team(club, round, 3); });
    CHECK(arena.race(join) == winners(3, "conflict team:too_many"));
    CHECK(arena.race(join) ==
          Tally{{"replayed", 3 * rounds}, {"conflict team:too_many", 5 * rounds}});
  }

  SECTION("a sum of at most 100") {
    arena.set_up([](const Club& club, Id round, Id) { return add_team(club, round, {}); });
    CHECK(arena.race(bring_40_points) == winners(2, "conflict points:sum_too_large"));
  }

  SECTION("no overlapping bookings") {
    arena.with_club([](const Club&) {});
    CHECK(arena.race(book_until_evening) == winners(1, "conflict from:overlaps"));
  }

  SECTION("all the admins leave at once, and one stays") {
    arena.set_up(add_admin);
    CHECK(arena.race([](const Club& club, Id round, Id id) {
      return id % 2 == 0 ? summary(club.members.erase(id))
                         : summary(club.members.modify(id, Become<Member>{{id, round}}));
    }) == winners(writers - 1, "conflict team:too_few"));
  }

  SECTION("rows swap between two full groups without a deadlock or an excess") {
    arena.set_up([](const Club& club, Id round, Id id) {
      add_team(club, 2 * round + id % 2, writers / 2);
      return summary(club.members.insert({id, 2 * round + id % 2}));
    });
    // Each pair of writers swaps the same two rows, in opposite orders.
    CHECK(arena.race([](const Club& club, Id round, Id id) {
      return summary(transact(club.store, std::function<void(Batch&)>{[&](Batch& batch) {
                                for (const Id moved : {id, id ^ 1})
                                  batch.modify(club.members, moved,
                                               Become<Member>{{moved, 2 * round + 1 - moved % 2}});
                              }}));
    }) == Tally{{"applied", writers * rounds}});
    CHECK(arena.race([](const Club& club, Id round, Id id) {
      return summary(club.members.modify(id, Become<Member>{{id, 2 * round + id % 2}}));
    }) == Tally{{"conflict team:too_many", writers * rounds}});
  }

  SECTION("no write skew through a batch's listings") {
    arena.set_up(
        [](const Club& club, Id round, Id id) { return add_team(club, 2 * round + id % 2, {}); });
    // Each writer joins one of two teams if both are empty.
    CHECK(arena.race([](const Club& club, Id round, Id id) {
      bool joins = false;
      const auto outcome =
          transact(club.store, std::function<void(Batch&)>{[&](Batch& batch) {
                     joins = batch.list<&Member::team>(club.members, 2 * round).empty() &&
                             batch.list<&Member::team>(club.members, 2 * round + 1).empty();
                     if (joins) batch.insert(club.members, {id, 2 * round + id % 2});
                   }});
      return joins ? summary(outcome) : "stays out";
    }) == winners(1, "stays out"));
    // Each writer joins one team if the other is empty, and so lists none of the rows that it
    // writes.
    arena.set_up([](const Club& club, Id round, Id id) {
      return add_team(club, -1 - (2 * round + id % 2), {});
    });
    CHECK(arena.race([](const Club& club, Id round, Id id) {
      return summary(
          transact(club.store, std::function<void(Batch&)>{[&](Batch& batch) {
                     if (batch.list<&Member::team>(club.members, -2 - 2 * round + id % 2).empty())
                       batch.insert(club.members, {-1 - id, -1 - (2 * round + id % 2)});
                   }}));
    }) == Tally{{"applied", writers * rounds}});
    arena.with_club([](const Club& club) {
      const auto is_empty = [&](Id team) {
        return club.members.list<&Member::team>(team).page().records.empty();
      };
      for (Id round = 0; round < rounds; ++round)
        CHECK(is_empty(-1 - 2 * round) != is_empty(-2 - 2 * round));
    });
  }

  SECTION("a parent's erase and a child's insert leave no orphan") {
    arena.set_up([](const Club& club, Id round, Id id) {
      add_team(club, round, {});
      return summary(club.members.insert({id, round}));
    });
    Tally tally = arena.race([](const Club& club, Id, Id id) {
      return id % 2 == 0 ? summary(club.members.erase(id))
                         : summary(club.bookings.insert({.id = id, .member = id - 1}));
    });
    CHECK(tally["applied"] == writers / 2 * rounds);
    CHECK(tally["conflict :constraint"] + tally["conflict member:required"] ==
          writers / 2 * rounds);
    arena.with_club([](const Club& club) {
      for (Id id = 0; id < Id{writers} * rounds; id += 2)
        CHECK(club.members.find(id).has_value() == club.bookings.find(id + 1).has_value());
    });
  }
}

TEST_CASE("rival threads never break a rule across rows") { check_races("memory"); }

TEST_CASE("rival processes never break a rule across rows", "[long]") {
  check_races(GENERATE(from_range(support::persistent_store_kinds())));
}

TEST_CASE("judging a group before the commit stops a lone writer, but not rivals", "[long]") {
  const std::string kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  Arena arena{kind, Judging::before_commit};

  SECTION("at most three children") {
    arena.set_up([](const Club& club, Id round, Id) { return add_team(club, round, 3); });
    CHECK(arena.race(join)["applied"] > 3 * rounds);
    CHECK(arena.alone(join) == "conflict team:too_many");
  }

  SECTION("a sum of at most 100") {
    arena.set_up([](const Club& club, Id round, Id) { return add_team(club, round, {}); });
    CHECK(arena.race(bring_40_points)["applied"] > 2 * rounds);
    CHECK(arena.alone(bring_40_points) == "conflict points:sum_too_large");
  }

  SECTION("no overlapping bookings") {
    arena.with_club([](const Club&) {});
    CHECK(arena.race(book_until_evening)["applied"] > rounds);
    CHECK(arena.alone(book_until_evening) == "conflict from:overlaps");
  }

  SECTION("one admin stays") {
    arena.set_up(add_admin);
    CHECK(arena.race([](const Club& club, Id, Id id) {
      return summary(club.members.erase(id));
    })["applied"] > (writers - 1) * rounds);
    CHECK(arena.alone([](const Club& club, Id, Id id) {
      add_admin(club, rounds, id);
      return summary(club.members.erase(id));
    }) == "conflict team:too_few");
  }
}

}  // namespace rivals_test
