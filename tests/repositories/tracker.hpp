#pragma once

// The models of an issue tracker, which between them declare every rule that needs `Repositories`.

#include <validates/write/repositories.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace tracker {

using Id = std::int64_t;

struct Project {
  Id id = 0;
  Id org = 0;
  std::optional<Id> seats{};
  Id issues = 0;
  Id version = 0;
  bool operator==(const Project&) const = default;
};

struct Member {
  Id project = 0;
  Id user = 0;
  Id org = 0;
  bool operator==(const Member&) const = default;
};

enum class State { open, closed };

struct Issue {
  Id id = 0;
  Id org = 0;
  Id project = 0;
  Id number = 0;
  std::optional<Id> parent{};
  std::optional<Id> assignee{};
  State state = State::open;
  Id stars = 0;
  bool operator==(const Issue&) const = default;
};

/// It refers to no issue, so that it outlives one.
struct Journal {
  Id id = 0;
  Id issue = 0;
  std::string event{};
  bool operator==(const Journal&) const = default;
};

/// It has no tenant of its own.
struct Star {
  Id id = 0;
  std::string kind{};
  std::optional<Id> target{};
  bool operator==(const Star&) const = default;
};

// clang-format off
VALIDATES(Project,
    primary_key<&Project::id>,
    lock_version<&Project::version>,
    is::tenant<&Project::org>,
    is::indexed<&Project::id>,
    is::parent_of<Member, Issue, Star>)

VALIDATES(Member,
    primary_key<&Member::project, &Member::user>,
    is::tenant<&Member::org>,
    is::child_of<Project, &Member::project>(is::cascade, is::count_at_most<input<&Project::seats>, &Member::project>),
    on<"erase">(is::reading<Issue>(rule<"has_issues">(
        [](const Member& member, const validates::Reader<Issue>& reader) {
          return !reader.first<&Issue::project, &Issue::assignee>(member.project, member.user);
        }))))

VALIDATES(Issue,
    primary_key<&Issue::id>,
    is::tenant<&Issue::org>,
    is::child_of<Project, &Issue::project>(is::without_foreign_key, is::cascade, is::counted_in<&Project::issues>),
    is::child_of<Issue, &Issue::parent>(is::acyclic, is::cascade),
    is::parent_of<Star>,
    is::numbered<&Issue::number, &Issue::project>,
    is::indexed<&Issue::project, &Issue::assignee>,
    when(is::changed<&Issue::assignee, &Issue::project>,
         is::reading<Member>(is::reported_on<&Issue::assignee>(rule<"not_a_member">(
             [](const Issue& issue, const validates::Reader<Member>& reader) {
               return !issue.assignee || reader.find<Member>(issue.project, issue.assignee).has_value();
             })))),
    is::writing<Journal>([](const Issue* before, const Issue* after, validates::Writer<Journal>& writer) {
      if (before == nullptr) {
        writer.insert(Journal{.issue = after->id, .event = "opened"});
      } else if (after == nullptr) {
        writer.insert(Journal{.issue = before->id, .event = "erased"});
      } else if (before->state != after->state) {
        writer.insert(Journal{.issue = after->id, .event = "moved"});
      }
    }))

VALIDATES(Journal,
    primary_key<&Journal::id>,
    is::indexed<&Journal::issue>,
    is::count_at_most<4, &Journal::issue>)

VALIDATES(Star,
    primary_key<&Star::id>,
    is::child_of<Issue, &Star::target>(where<&Star::kind, "Issue">, is::cascade, is::counted_in<&Issue::stars>),
    is::child_of<Project, &Star::target>(where<&Star::kind, "Project">, is::count_at_most<2, &Star::target>))
// clang-format on

}  // namespace tracker

BOOST_HANA_ADAPT_STRUCT(tracker::Project, id, org, seats, issues, version);
BOOST_HANA_ADAPT_STRUCT(tracker::Member, project, user, org);
BOOST_HANA_ADAPT_STRUCT(tracker::Issue, id, org, project, number, parent, assignee, state, stars);
BOOST_HANA_ADAPT_STRUCT(tracker::Journal, id, issue, event);
BOOST_HANA_ADAPT_STRUCT(tracker::Star, id, kind, target);

namespace tracker {

using App = validates::Repositories<Star, Journal, Issue, Member, Project>;

/// The children come first, so that the order of the tables is left to the library.
inline App app_on(validates::Store& store) {
  using validates::column;
  using validates::table;
  return App{store,
             table<Star>("stars"),
             table<Journal>("journals", {.columns = {column<&Journal::id>({.generated = true})}}),
             table<Issue>("issues", {.columns = {column<&Issue::id>({.generated = true})}}),
             table<Member>("members"),
             table<Project>("projects")};
}

/// Changes for `modify`. Each is one type, and so is compiled once.
struct MoveUnder {
  std::optional<Id> parent;
  void operator()(Issue& issue) const { issue.parent = parent; }
};

struct AssignTo {
  std::optional<Id> user;
  void operator()(Issue& issue) const { issue.assignee = user; }
};

struct Toggle {
  void operator()(Issue& issue) const {
    issue.state = issue.state == State::open ? State::closed : State::open;
  }
};

struct SetSeats {
  std::optional<Id> seats;
  void operator()(Project& project) const { project.seats = seats; }
};

}  // namespace tracker
