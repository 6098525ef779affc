#pragma once

// The rules of tracker.hpp, written again as plain code over maps.

#include "repositories/tracker.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace tracker {

enum class Verb {
  add_project,
  set_seats,
  erase_project,
  join,
  leave,
  open,
  move,
  assign,
  toggle,
  erase_issue,
  star,
  move_star,
  unstar,
};

/// Each verb uses only some of the members.
struct Operation {
  Verb verb = Verb::open;
  /// This is the tenant that writes, or 0 outside `within`.
  Id tenant = 0;
  /// This is the tenant that a new record claims to have.
  Id org = 0;
  Id project = 0;
  Id user = 0;
  Id issue = 0;
  std::optional<Id> seats{};
  std::optional<Id> parent{};
  std::optional<Id> assignee{};
  Star star{};
};

/// Every project has the version 0 here, since the stores may start them differently.
struct Tables {
  std::map<Id, Project> projects;
  std::map<std::tuple<Id, Id>, Member> members;
  std::map<Id, Issue> issues;
  std::map<Id, Star> stars;
  /// This has the events of each issue that there has ever been.
  std::map<Id, std::vector<std::string>> journals;
  bool operator==(const Tables&) const = default;
};

class ReferenceTracker {
 public:
  [[nodiscard]] const Tables& tables() const { return tables_; }

  /// Applies all the operations or none, and returns the code of the refusal or "". An `open` gives
  /// its issue the operation's `issue` as its id.
  std::string commit(const std::vector<Operation>& operations) {
    ReferenceTracker draft = *this;
    for (const Operation& operation : operations) {
      draft.tenant_ = operation.tenant;
      if (std::string code = draft.apply(operation); !code.empty()) return code;
    }
    if (!draft.meets_limits()) return "too_many";
    draft.recount();
    tables_ = std::move(draft.tables_);
    numbers_ = std::move(draft.numbers_);
    return "";
  }

 private:
  static Id count_in(const auto& map, const auto& test) {
    return std::ranges::count_if(map, [&](const auto& entry) { return test(entry.second); });
  }

  /// Returns null for a record that is missing or is not of the tenant `org`. 0 stands for any.
  template <class Key, class T>
  static T* find(std::map<Key, T>& map, const Key& key, Id org) {
    const auto found = map.find(key);
    return found != map.end() && (org == 0 || found->second.org == org) ? &found->second : nullptr;
  }

  std::string apply(const Operation& op) {
    const Id org = tenant_ != 0 ? tenant_ : op.org;
    switch (op.verb) {
      case Verb::add_project:
        return tables_.projects.emplace(op.project, Project{op.project, org, op.seats}).second
                   ? ""
                   : "taken";
      case Verb::set_seats:
      case Verb::erase_project: return change_project(op);
      case Verb::join: return join({op.project, op.user, org});
      case Verb::leave: return leave(op.project, op.user);
      case Verb::open: return open({op.issue, org, op.project, 0, op.parent, op.assignee});
      case Verb::star:
      case Verb::move_star:
      case Verb::unstar: return change_star(op.verb, op.star);
      default: return change_issue(op);
    }
  }

  std::string change_project(const Operation& op) {
    Project* const project = find(tables_.projects, op.project, tenant_);
    if (project == nullptr) return "not_found";
    if (op.verb == Verb::erase_project) return erase_project(op.project);
    const bool was_lowered = lowered_seats_.erase(op.project) > 0;
    if (op.seats && (was_lowered || !project->seats || op.seats < project->seats))
      lowered_seats_[op.project] = *op.seats;
    project->seats = op.seats;
    return "";
  }

  std::string erase_project(Id project) {
    for (const auto& [id, issue] : tables_.issues) {
      if (issue.project == project && issue.assignee) return "has_issues";
    }
    if (stars_of("Project", project) > 0) return "constraint";
    erase_issues([&](const Issue& issue) { return issue.project == project; });
    std::erase_if(tables_.members,
                  [&](const auto& each) { return each.second.project == project; });
    tables_.projects.erase(project);
    return "";
  }

  std::string join(const Member& member) {
    const Project* const project = find(tables_.projects, member.project, member.org);
    if (project == nullptr) return "required";
    if (project->seats) seats_at_joins_.emplace_back(project->id, *project->seats);
    return tables_.members.emplace(std::tuple{member.project, member.user}, member).second
               ? ""
               : "taken";
  }

  std::string leave(Id project, Id user) {
    if (find(tables_.members, {project, user}, tenant_) == nullptr) return "not_found";
    for (const auto& [id, issue] : tables_.issues) {
      if (issue.project == project && issue.assignee == user) return "has_issues";
    }
    tables_.members.erase({project, user});
    return "";
  }

  std::string open(Issue issue) {
    if (find(tables_.projects, issue.project, issue.org) == nullptr) return "required";
    if (std::string code = judge(issue); !code.empty()) return code;
    issue.number = ++numbers_[issue.project];
    tables_.issues[issue.id] = issue;
    tables_.journals[issue.id].emplace_back("opened");
    return "";
  }

  std::string judge(const Issue& issue) {
    if (issue.parent && find(tables_.issues, *issue.parent, issue.org) == nullptr)
      return "required";
    if (issue.assignee && !tables_.members.contains({issue.project, *issue.assignee}))
      return "not_a_member";
    for (auto above = issue.parent; above; above = tables_.issues.at(*above).parent) {
      if (above == issue.id) return "cyclic";
    }
    return "";
  }

  std::string change_issue(const Operation& op) {
    Issue* const issue = find(tables_.issues, op.issue, tenant_);
    if (issue == nullptr) return "not_found";
    if (op.verb == Verb::erase_issue) {
      erase_issues([&](const Issue& each) { return each.id == op.issue; });
      return "";
    }
    if (op.verb == Verb::move) issue->parent = op.parent;
    if (op.verb == Verb::assign) issue->assignee = op.assignee;
    if (op.verb == Verb::toggle) {
      Toggle{}(*issue);
      tables_.journals[op.issue].emplace_back("moved");
    }
    return judge(*issue);
  }

  void erase_issues(const std::function<bool(const Issue&)>& is_chosen) {
    for (const auto& [id, issue] : std::map{tables_.issues}) {
      if (!is_chosen(issue) || tables_.issues.erase(id) == 0) continue;
      const Id gone = id;
      tables_.journals[gone].emplace_back("erased");
      std::erase_if(tables_.stars, [&](const auto& each) {
        return each.second.kind == "Issue" && each.second.target == gone;
      });
      erase_issues([&](const Issue& child) { return child.parent == gone; });
    }
  }

  bool sees_target(const Star& star) {
    if (star.kind == "Issue") return find(tables_.issues, star.target.value(), tenant_) != nullptr;
    return star.kind == "Project" &&
           find(tables_.projects, star.target.value(), tenant_) != nullptr;
  }

  std::string change_star(Verb verb, const Star& star) {
    const auto stored = tables_.stars.find(star.id);
    const bool exists = stored != tables_.stars.end();
    if (verb != Verb::star && (!exists || !sees_target(stored->second))) return "not_found";
    if (verb == Verb::unstar) {
      tables_.stars.erase(stored);
      return "";
    }
    if (!sees_target(star)) return "required";
    if (verb == Verb::star && exists) return "taken";
    tables_.stars[star.id] = star;
    return "";
  }

  [[nodiscard]] Id stars_of(const char* kind, Id target) const {
    return count_in(tables_.stars,
                    [&](const Star& star) { return star.kind == kind && star.target == target; });
  }

  /// Limits are judged on the state that the whole commit leaves.
  [[nodiscard]] bool meets_limits() const {
    const auto seats_suffice = [&](const auto& limit) {
      return count_in(tables_.members, [&](const Member& member) {
               return member.project == limit.first;
             }) <= limit.second;
    };
    return std::ranges::all_of(seats_at_joins_, seats_suffice) &&
           std::ranges::all_of(lowered_seats_, seats_suffice) &&
           count_in(tables_.journals, [](const auto& events) { return events.size() > 4; }) == 0 &&
           count_in(tables_.projects,
                    [&](const Project& each) { return stars_of("Project", each.id) > 2; }) == 0;
  }

  void recount() {
    for (auto& [id, issue] : tables_.issues) issue.stars = stars_of("Issue", id);
    for (auto& [id, project] : tables_.projects) project.issues = 0;
    for (const auto& [id, issue] : tables_.issues) ++tables_.projects.at(issue.project).issues;
  }

  Tables tables_;
  /// This has the highest number that each project's id has been given.
  std::map<Id, Id> numbers_;
  Id tenant_ = 0;
  std::vector<std::pair<Id, Id>> seats_at_joins_;
  std::map<Id, Id> lowered_seats_;
};

}  // namespace tracker
