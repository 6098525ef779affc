#pragma once

#include <validates/impl/testing/conformance/fixture.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <latch>
#include <vector>

namespace validates::store::detail::conformance {

inline constexpr std::int64_t racers = 4;
inline constexpr std::int64_t rounds = 25;

/// Starts all the racers together in each round, and counts the calls that returned true.
inline std::int64_t race(const std::function<bool(std::int64_t racer, std::int64_t round)>& run) {
  std::int64_t wins = 0;
  for (std::int64_t round = 0; round < rounds; ++round) {
    std::latch start{racers};
    std::vector<std::future<bool>> results;
    results.reserve(racers);
    for (std::int64_t racer = 0; racer < racers; ++racer) {
      results.push_back(std::async(std::launch::async, [&, racer] {
        start.arrive_and_wait();
        return run(racer, round);
      }));
    }
    for (std::future<bool>& result : results) wins += result.get() ? 1 : 0;
  }
  return wins;
}

inline std::int64_t count_rows(Fixture& fixture, const Table& table) {
  return static_cast<std::int64_t>(fixture.store.scan(table, {.limit = unlimited}).size());
}

inline void one_racer_gets_a_unique_value(Fixture& fixture) {
  const Table table =
      fixture.with_prefix({"t", {{"id"}, {"seat"}}, {0}, {{.columns = {1}, .unique = true}}});
  const std::int64_t refused = race([&](std::int64_t racer, std::int64_t round) {
    fixture.store.prepare(table);
    return fixture.store.commit({{insertion(table, {round * racers + racer, round})}}) ==
           Failure{0, {{Kind::unique, 0}}};
  });
  fixture.expect(refused == rounds * (racers - 1), "every loser to be told why");
  fixture.expect(count_rows(fixture, table) == rounds, "one row a value");
}

inline void no_update_is_lost_or_seen_in_part(Fixture& fixture) {
  const Table table = fixture.create_table({"t", {{"id"}, {"count"}}, {0}}, {{0, 0}, {1, 0}});
  std::atomic<bool> torn = false;
  const std::int64_t raised = race([&](std::int64_t racer, std::int64_t /*round*/) {
    const Rows rows = fixture.store.scan(table, {.limit = 2});
    if (rows.at(0)[1] != rows.at(1)[1]) torn = true;
    const auto count = std::get<std::int64_t>(rows[0][1]);
    const auto raise = [&](std::int64_t id) {
      return updating(table, {id}, {{1, count + 1}}, {{1, Relation::equal, count}});
    };
    return !fixture.store.commit({{raise(racer % 2), raise(1 - racer % 2)}});
  });
  fixture.expect(!torn, "a scan to see all of a commit or none");
  fixture.expect(raised >= rounds, "a winner in every round");
  fixture.expect_rows(table, {{0, raised}, {1, raised}});
}

/// Each racer writes a row of its own, so only its checks on the other racers' rows can make its
/// commit fail.
inline void checks_prevent_write_skew(Fixture& fixture) {
  const Table table = fixture.create_table({"t", {{"round"}, {"racer"}}, {0, 1}});
  const auto wins_if_others_are = [&](Action check, Action write) {
    return race([&](std::int64_t racer, std::int64_t round) {
      Steps steps;
      for (std::int64_t other = 0; other < racers; ++other) {
        if (other != racer) steps.push_back({check, &table, {round, other}});
      }
      steps.push_back(write == Action::insert ? insertion(table, {round, racer})
                                              : erasing(table, {round, racer}));
      return !fixture.store.commit({steps});
    });
  };
  fixture.expect(wins_if_others_are(Action::check_absent, Action::insert) == rounds,
                 "one winner a round with check_absent");
  Steps refill;
  for (std::int64_t at = 0; at < rounds * racers; ++at) {
    const Row key{at / racers, at % racers};
    if (!fixture.store.read(table, key)) refill.push_back(insertion(table, key));
  }
  fixture.expect_success(refill);
  fixture.expect(wins_if_others_are(Action::check_present, Action::erase) == rounds,
                 "one winner a round with check_present");
}

}  // namespace validates::store::detail::conformance
