// Writers race for each rule that needs `Repositories`. Each race has a control, in which the same
// writes break the rule once their commits have lost their guards.

#include "repositories/tracker.hpp"
#include "support/barrier.hpp"
#include "support/forwarding_store.hpp"
#include "support/processes.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <functional>
#include <future>
#include <set>
#include <string>
#include <vector>

namespace tracker_races_test {

using namespace tracker;
using support::summary;
using support::Tally;

/// Unlike an issue, it has no generated key and no count, so only its number makes writers meet.
struct Ticket {
  Id id = 0;
  Id queue = 0;
  Id number = 0;
};
VALIDATES(Ticket, primary_key<&Ticket::id>, is::numbered<&Ticket::number, &Ticket::queue>)

}  // namespace tracker_races_test

BOOST_HANA_ADAPT_STRUCT(tracker_races_test::Ticket, id, queue, number);

namespace tracker_races_test {
namespace {

using support::Barrier;

enum class Guards { kept, removed };

/// Holds back a round's first commit until every writer has made its reads, so that each round is
/// a race. The writers that are late also wait until the others have finished.
class RacingStore final : public support::ForwardingStore {
 public:
  RacingStore(Store& inner, const Barrier& barrier, Guards guards)
      : ForwardingStore{inner}, barrier_{barrier}, guards_{guards} {}

  void start_round(bool is_late) {
    barrier_.wait();
    is_late_ = is_late;
    waits_left_ = 2;
  }

  void end_round() { wait_until(0); }

 private:
  std::optional<Failure> commit(const Commit& commit, Deadline deadline) override {
    wait_until(is_late_ ? 0 : 1);
    return guards_ == Guards::kept ? ForwardingStore::commit(commit, deadline)
                                   : commit_unguarded(commit, deadline);
  }

  std::optional<Failure> commit_unguarded(Commit commit, Deadline deadline) {
    using namespace validates::store;
    commit.guards.clear();
    commit.on_altered_row = nullptr;
    for (Step& step : commit.steps) step.conditions.clear();
    // The checks of the reads come first.
    const std::size_t checks = std::erase_if(commit.steps, [](const Step& step) {
      return step.action == Action::check_present || step.action == Action::check_absent;
    });
    std::optional<Failure> failure = ForwardingStore::commit(commit, deadline);
    if (failure && failure->step != at_commit) failure->step += checks;
    return failure;
  }

  void wait_until(int left) {
    for (; waits_left_ > left; --waits_left_) barrier_.wait();
  }

  const Barrier& barrier_;
  Guards guards_;
  bool is_late_ = false;
  int waits_left_ = 0;
};

struct Service {
  validates::Store& store;
  App app = app_on(store);
  validates::Repositories<Ticket> desk{store, validates::table<Ticket>("tickets")};
  const validates::Repository<Project>& projects = app.of<Project>();
  const validates::Repository<Member>& members = app.of<Member>();
  const validates::Repository<Issue>& issues = app.of<Issue>();
  const validates::Repository<Star>& stars = app.of<Star>();
  const validates::Repository<Ticket>& tickets = desk.of<Ticket>();
};

/// Each round has a project with three seats and the member 1, which has three issues. The last of
/// them is below an issue of another project.
struct Round {
  Id project = 0;
  Id first = 0;
  Id second = 0;
  Id third = 0;

  [[nodiscard]] Id other_project() const { return project + 1; }
  /// Returns an id that no other round has.
  [[nodiscard]] Id id(int own) const { return project * 10 + own; }
};

Round new_round(const Service& service, Id project) {
  const auto outcome = transact(service.store, [&](validates::Batch& batch) {
    batch.insert(service.projects, {project, 7, 3});
    batch.insert(service.projects, {project + 1, 7});
    batch.insert(service.members, {project, 1, 7});
    const Id above = batch.next_id(service.issues);
    batch.insert(service.issues, {.org = 7, .project = project + 1});
    batch.insert(service.issues, {.org = 7, .project = project});
    batch.insert(service.issues, {.org = 7, .project = project});
    batch.insert(service.issues, {.org = 7, .project = project, .parent = above});
  });
  return {project, outcome.key(service.issues, 4), outcome.key(service.issues, 5),
          outcome.key(service.issues, 6)};
}

struct Race {
  const char* name;
  int writers;
  void (*set_up)(const Service&, const Round&);
  std::string (*write)(const Service&, const Round&, int writer);
  bool (*holds)(const Service&, const Round&);
  /// With guards, these are all the outcomes that some order of the writers can give.
  std::set<std::string> outcomes;
};

void nothing_more(const Service& /*service*/, const Round& /*round*/) {}

struct Retarget {
  Id issue;
  void operator()(Star& star) const { star.target = issue; }
};

Race closing_a_cycle() {
  return {"two moves that together close a cycle",
          2,
          nothing_more,
          [](const Service& service, const Round& round, int writer) {
            return summary(writer == 0
                               ? service.issues.modify(round.first, MoveUnder{round.second})
                               : service.issues.modify(round.second, MoveUnder{round.first}));
          },
          [](const Service& service, const Round& round) {
            return service.issues.find(round.first).value().parent.has_value() !=
                   service.issues.find(round.second).value().parent.has_value();
          },
          {"applied", "conflict parent:cyclic"}};
}

Race removing_an_assignee() {
  return {"a member removed while being assigned",
          2,
          nothing_more,
          [](const Service& service, const Round& round, int writer) {
            return writer == 0 ? summary(service.issues.modify(round.first, AssignTo{1}))
                               : summary(service.members.erase({round.project, 1}));
          },
          [](const Service& service, const Round& round) {
            return service.issues.find(round.first).value().assignee.has_value() ==
                   service.members.find({round.project, 1}).has_value();
          },
          {"applied", "invalid :has_issues", "invalid assignee:not_a_member"}};
}

Race erasing_a_restricted_parent() {
  return {"a parent without a foreign key erased against a child that refuses that",
          2,
          nothing_more,
          [](const Service& service, const Round& round, int writer) {
            return writer == 0
                       ? summary(service.stars.insert({round.id(0), "Project", round.project}))
                       : summary(service.projects.erase(round.project));
          },
          [](const Service& service, const Round& round) {
            return service.stars.find(round.id(0)).has_value() ==
                   service.projects.find(round.project).has_value();
          },
          {"applied", "conflict :constraint", "conflict target:required"}};
}

Race erasing_a_cascading_parent() {
  return {"a parent without a foreign key erased against a child that goes with it",
          2,
          nothing_more,
          [](const Service& service, const Round& round, int writer) {
            return writer == 0 ? summary(service.stars.insert({round.id(0), "Issue", round.third}))
                               : summary(service.projects.erase(round.other_project()));
          },
          [](const Service& service, const Round& round) {
            return !service.issues.find(round.third) && !service.stars.find(round.id(0));
          },
          {"applied", "conflict target:required"}};
}

std::string move_a_count(const Service& service, const Round& round, int writer) {
  switch (writer) {
    case 0: return summary(service.stars.insert({round.id(0), "Issue", round.first}));
    case 1: return summary(service.stars.modify(round.id(1), Retarget{round.first}));
    case 2: return summary(service.stars.erase(round.id(2)));
    case 3: return summary(service.projects.erase(round.other_project()));
    default: return summary(service.issues.insert({.org = 7, .project = round.project}));
  }
}

Race counting() {
  return {"counts under inserts, moves, erases and cascades",
          6,
          [](const Service& service, const Round& round) {
            for (const int star : {1, 2})
              REQUIRE(service.stars.insert({round.id(star), "Issue", round.second}).applied());
          },
          move_a_count,
          [](const Service& service, const Round& round) {
            return service.issues.find(round.first).value().stars == 2 &&
                   service.issues.find(round.second).value().stars == 0 &&
                   service.projects.find(round.project).value().issues == 4 &&
                   service.issues.find_by<&Issue::number, &Issue::project>(5, round.project);
          },
          {"applied"}};
}

/// One writer erases its ticket again, so that the unique index alone would let its number recur.
Race numbering() {
  return {"numbers in one scope",
          6,
          [](const Service& service, const Round& round) {
            REQUIRE(service.tickets.insert({round.id(8), round.project}).applied());
          },
          [](const Service& service, const Round& round, int writer) {
            const auto outcome = service.tickets.insert({round.id(writer), round.project});
            return writer == 0 && outcome.ok() ? summary(service.tickets.erase(round.id(0)))
                                               : summary(outcome);
          },
          [](const Service& service, const Round& round) {
            return service.tickets.insert({round.id(9), round.project}).record().number == 8;
          },
          {"applied"}};
}

Race lowering_a_limit() {
  return {
      "a limit lowered against inserts",
      3,
      nothing_more,
      [](const Service& service, const Round& round, int writer) {
        return writer == 0 ? summary(service.projects.modify(round.project, SetSeats{1}))
                           : summary(service.members.insert({round.project, writer + 1, 7}));
      },
      [](const Service& service, const Round& round) {
        return std::ssize(service.members.list<&Member::project>(round.project).page().records) ==
               service.projects.find(round.project).value().seats;
      },
      {"applied", "conflict project:too_many", "conflict seats:too_many"}};
}

/// Runs the writers as processes, or as threads on the memory store.
class Arena {
 public:
  explicit Arena(const std::string& kind) : is_memory_{kind == "memory"}, db_{kind} {
    with_service([](const Service& service) {
      service.app.create_tables();
      service.desk.create_tables();
    });
  }

  struct Result {
    std::set<std::string> outcomes;
    int broken_rounds = 0;
  };

  Result run(const Race& race, Guards guards, int count) {
    std::vector<Round> rounds;
    with_service([&](const Service& service) {
      for (int round = 0; round < count; ++round)
        race.set_up(service, rounds.emplace_back(new_round(service, last_project_ += 2)));
    });
    const Barrier barrier{race.writers};
    Result result{each_writer(race.writers, [&](auto& store, int writer, const auto& say) {
      RacingStore racing{store, barrier, guards};
      write_rounds(race, rounds, racing, writer, say);
    })};
    with_service([&](const Service& service) {
      for (const Round& round : rounds) result.broken_rounds += race.holds(service, round) ? 0 : 1;
    });
    return result;
  }

 private:
  using Work = std::function<void(validates::Store&, int writer, const support::Say&)>;

  /// Writer 0 commits first in the first round and last in the second. After that, none waits.
  static void write_rounds(const Race& race, const std::vector<Round>& rounds, RacingStore& store,
                           int writer, const support::Say& say) {
    const Service service{store};
    for (std::size_t at = 0; at < rounds.size(); ++at) {
      store.start_round(at == (writer == 0 ? 1 : 0));
      try {
        say(race.write(service, rounds[at], writer));
      } catch (const std::exception& error) {
        say(error.what());
      }
      store.end_round();
    }
  }

  /// The store is closed again before any process is forked.
  void with_service(const std::function<void(const Service&)>& use) {
    const auto own = is_memory_ ? nullptr : db_.open();
    use(Service{own ? *own : db_.store()});
  }

  /// Returns all that the writers have said.
  std::set<std::string> each_writer(int writers, const Work& work) {
    std::set<std::string> said;
    if (!is_memory_) {
      const Tally tally = support::race_processes(
          writers, [&](int writer, const support::Say& say) { work(*db_.open(), writer, say); });
      for (const auto& [line, count] : tally) said.insert(line);
      return said;
    }
    std::vector<std::future<std::set<std::string>>> threads(static_cast<std::size_t>(writers));
    for (int writer = 0; auto& thread : threads) {
      thread = std::async(std::launch::async, [&, own = writer++] {
        std::set<std::string> lines;
        work(db_.store(), own, [&](const std::string& line) { lines.insert(line); });
        return lines;
      });
    }
    for (auto& thread : threads) said.merge(thread.get());
    return said;
  }

  bool is_memory_;
  support::Database db_;
  Id last_project_ = 0;
};

void check_races(const std::string& kind) {
  Arena arena{kind};
  for (const Race& race :
       {closing_a_cycle(), removing_an_assignee(), erasing_a_restricted_parent(),
        erasing_a_cascading_parent(), counting(), numbering(), lowering_a_limit()}) {
    CAPTURE(kind, race.name);
    const Arena::Result guarded = arena.run(race, Guards::kept, 12);
    CHECK(guarded.outcomes == race.outcomes);
    CHECK(guarded.broken_rounds == 0);
    CHECK(arena.run(race, Guards::removed, 1).broken_rounds == 1);
  }
}

}  // namespace

TEST_CASE("the rules of Repositories hold between processes, and only by their guards") {
  check_races(GENERATE(from_range(support::persistent_store_kinds())));
}

TEST_CASE("the rules of Repositories hold between threads, and only by their guards", "[threads]") {
  check_races("memory");
}

}  // namespace tracker_races_test
