#include "repositories/reference_tracker.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <iterator>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace random_tracker_test {
namespace {

using namespace tracker;
using validates::Batch;
using validates::Repository;

constexpr Id project_ids = 4;
constexpr Id user_ids = 3;
constexpr Id star_ids = 8;

class RandomOperations {
 public:
  Id below(Id bound) { return static_cast<Id>(engine_() % static_cast<unsigned>(bound)); }

  /// Most operations are of the tenant whose project they name, so that they get far.
  Operation next(const Tables& tables) {
    using enum Verb;
    constexpr std::array verbs{add_project, add_project, set_seats, set_seats, erase_project,
                               join,        join,        leave,     open,      open,
                               open,        move,        move,      assign,    toggle,
                               erase_issue, star,        star,      move_star, unstar};
    Operation op{verbs.at(static_cast<std::size_t>(below(std::ssize(verbs))))};
    op.project = below(project_ids);
    op.org = (op.project == 0) == (below(12) == 0) ? 7 : 8;
    op.tenant = below(2) == 0 ? 0 : op.org;
    if (op.tenant != 0) op.org = 7 + below(2);
    op.user = below(user_ids);
    op.issue = any_issue(tables);
    if (below(4) != 0) op.seats = below(user_ids + 1);
    if (below(3) != 0) op.parent = any_issue(tables);
    if (below(3) == 0) op.assignee = below(user_ids);
    op.star = below(3) == 0 ? Star{below(star_ids), "Project", below(2)}
                            : Star{below(star_ids), below(9) == 0 ? "User" : "Issue", op.issue};
    // A full journal would keep its issue, and so its project, from ever being erased.
    const auto events = tables.journals.find(op.issue);
    if (op.verb == toggle && events != tables.journals.end() && events->second.size() > 2)
      op.verb = assign;
    return op;
  }

 private:
  Id any_issue(const Tables& tables) {
    if (tables.issues.empty() || below(15) == 0) return -1;
    return std::next(tables.issues.begin(), below(std::ssize(tables.issues)))->first;
  }

  std::mt19937 engine_{26};
};

struct Become {
  Star wanted;
  void operator()(Star& star) const { star = wanted; }
};

std::string code_of(const auto& outcome) {
  return outcome.ok() ? "" : std::string{outcome.report()[0].code()};
}

/// Has the writes of a `Batch`, but commits each by itself.
struct Alone {
  template <class T>
  void insert(const Repository<T>& repository, const T& record) {
    const auto outcome = repository.insert(record);
    code = code_of(outcome);
    if constexpr (std::is_same_v<T, Issue>) {
      if (outcome.ok()) new_issue = outcome.record().id;
    }
  }

  template <class T>
  void modify(const Repository<T>& repository, Id key, auto change) {
    code = code_of(repository.modify(key, change));
  }

  template <class T>
  void erase(const Repository<T>& repository, const typename Repository<T>::Key& key) {
    code = code_of(repository.erase(key));
  }

  std::string code;
  std::optional<Id> new_issue;
};

Issue new_issue(const Operation& op) { return {0, op.org, op.project, 0, op.parent, op.assignee}; }

App as_tenant(const App& app, Id tenant) { return tenant == 0 ? app : app.within(tenant); }

void write(auto& writes, const App& app, const Operation& op) {
  const auto& projects = app.of<Project>();
  const auto& issues = app.of<Issue>();
  // clang-format off
  switch (op.verb) {
    case Verb::add_project:   writes.insert(projects, Project{op.project, op.org, op.seats}); break;
    case Verb::set_seats:     writes.modify(projects, op.project, SetSeats{op.seats}); break;
    case Verb::erase_project: writes.erase(projects, op.project); break;
    case Verb::join:          writes.insert(app.of<Member>(), Member{op.project, op.user, op.org}); break;
    case Verb::leave:         writes.erase(app.of<Member>(), {op.project, op.user}); break;
    case Verb::open:          writes.insert(issues, new_issue(op)); break;
    case Verb::move:          writes.modify(issues, op.issue, MoveUnder{op.parent}); break;
    case Verb::assign:        writes.modify(issues, op.issue, AssignTo{op.assignee}); break;
    case Verb::toggle:        writes.modify(issues, op.issue, Toggle{}); break;
    case Verb::erase_issue:   writes.erase(issues, op.issue); break;
    case Verb::star:          writes.insert(app.of<Star>(), op.star); break;
    case Verb::move_star:     writes.modify(app.of<Star>(), op.star.id, Become{op.star}); break;
    case Verb::unstar:        writes.erase(app.of<Star>(), op.star.id); break;
  }
  // clang-format on
}

/// Makes each write both in a store and in the reference, which takes its issues' ids from the
/// store.
class Comparison {
 public:
  explicit Comparison(validates::Store& store) : store_{store} { app_.create_tables(); }

  void write_alone() {
    Operation op = random_.next(reference_.tables());
    Alone alone;
    write(alone, as_tenant(app_, op.tenant), op);
    if (op.verb == Verb::open) op.issue = alone.new_issue.value_or(--unused_id_);
    CAPTURE(op.verb, op.tenant, op.project, op.issue);
    REQUIRE(alone.code == reference_.commit({op}));
    codes_.insert(alone.code);
  }

  /// The reference does not model which of a batch's refusals is found first.
  void write_batch() {
    std::vector<Operation> operations;
    const Id size = 2 + random_.below(4);
    // Random operations seldom all apply, so only the last may be one that fails by itself.
    for (ReferenceTracker trial = reference_; std::ssize(operations) < size;) {
      Operation op = random_.next(reference_.tables());
      if (op.verb == Verb::open) op.issue = --unused_id_;
      const std::string code = trial.commit({op});
      if (code.empty() || code == "too_many" || std::ssize(operations) == size - 1)
        operations.push_back(op);
    }
    const auto outcome = transact(store_, [&](Batch& batch) {
      for (const Operation& op : operations) write(batch, as_tenant(app_, op.tenant), op);
    });
    for (std::size_t at = 0; outcome.ok() && at < operations.size(); ++at) {
      if (operations[at].verb == Verb::open)
        operations[at].issue = outcome.key(app_.of<Issue>(), at);
    }
    const std::string expected = reference_.commit(operations);
    CAPTURE(support::summary(outcome), expected);
    REQUIRE((outcome.ok() == expected.empty() && code_of(outcome) != "contended"));
    codes_.insert(outcome.ok() ? "applied batch" : "refused batch");
  }

  void open_in_bulk() {
    std::vector<Operation> operations(3);
    std::vector<Issue> records;
    const Id tenant = random_.below(2) * 7;
    for (Operation& op : operations) {
      op = random_.next(reference_.tables());
      op.verb = Verb::open;
      op.tenant = tenant;
      records.push_back(new_issue(op));
    }
    const auto outcomes = as_tenant(app_, tenant).of<Issue>().insert_all(records);
    for (std::size_t at = 0; at < records.size(); ++at) {
      operations[at].issue = outcomes[at].ok() ? outcomes[at].record().id : --unused_id_;
      REQUIRE(code_of(outcomes[at]) == reference_.commit({operations[at]}));
    }
  }

  void compare_tables() const {
    const Tables stored = stored_tables();
    const Tables& expected = reference_.tables();
    REQUIRE((stored.projects == expected.projects && stored.members == expected.members));
    REQUIRE((stored.issues == expected.issues && stored.stars == expected.stars));
    REQUIRE((stored.journals == expected.journals));
  }

  [[nodiscard]] const std::set<std::string>& codes() const { return codes_; }

 private:
  [[nodiscard]] Tables stored_tables() const {
    Tables tables;
    for (Id id = 0; id < project_ids; ++id) {
      if (const auto found = app_.of<Project>().find(id))
        tables.projects[id] = {id, found->org, found->seats, found->issues};
      for (const Member& member : app_.of<Member>().list<&Member::project>(id))
        tables.members[{id, member.user}] = member;
      for (const Issue& issue : app_.of<Issue>().list<&Issue::project>(id))
        tables.issues[issue.id] = issue;
    }
    for (Id id = 0; id < star_ids; ++id) {
      if (const auto star = app_.of<Star>().find(id)) tables.stars[id] = *star;
    }
    for (const Journal& journal : app_.of<Journal>().list<&Journal::issue>())
      tables.journals[journal.issue].push_back(journal.event);
    return tables;
  }

  validates::Store& store_;
  App app_ = app_on(store_);
  ReferenceTracker reference_;
  RandomOperations random_;
  Id unused_id_ = -1;
  std::set<std::string> codes_;
};

}  // namespace

TEST_CASE("random writes to a tracker agree with a plain reference") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  support::Database db{kind};
  Comparison comparison{db.store()};
  for (int round = 1; round <= (kind == "memory" ? 2000 : 700); ++round) {
    CAPTURE(kind, round);
    if (round % 20 == 0) {
      comparison.open_in_bulk();
    } else if (round % 4 == 0) {
      comparison.write_batch();
    } else {
      comparison.write_alone();
    }
    if (round % 25 == 0) comparison.compare_tables();
  }
  CHECK(comparison.codes() == std::set<std::string>{"", "applied batch", "constraint", "cyclic",
                                                    "has_issues", "not_a_member", "not_found",
                                                    "refused batch", "required", "taken",
                                                    "too_many"});
}

}  // namespace random_tracker_test
