#pragma once

#include "tables.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// The questions that Redmine's rules ask of other rows.
namespace redmine {

using Rows = validates::Reader<Issue, Relation, Project, ProjectTracker, Status, Version, Setting,
                               Member, MemberRole, Workflow>;
inline constexpr auto reading =
    validates::is::reading<Issue, Relation, Project, ProjectTracker, Status, Version, Setting,
                           Member, MemberRole, Workflow>;

inline std::string setting(const Rows& rows, const std::string& name, const std::string& usual) {
  const auto found = rows.first<&Setting::name>(name);
  return found ? found->value.value_or(usual) : usual;
}

inline bool is_closed(const Rows& rows, const Issue& issue) {
  return rows.find<Status>(issue.status_id).value_or(Status{}).is_closed;
}

/// Returns the id of a project or an issue, and then those of its ancestors.
template <class Node>
std::vector<int> lineage(const Rows& rows, int id) {
  std::vector<int> ids{id};
  for (auto node = rows.find<Node>(id); node && node->parent_id;
       node = rows.find<Node>(node->parent_id)) {
    if (std::ranges::count(ids, *node->parent_id) > 0) break;
    ids.push_back(*node->parent_id);
  }
  return ids;
}

/// Returns the id of an issue, and then those of its descendants.
inline std::vector<int> subtree(const Rows& rows, int id) {
  std::vector<int> ids{id};
  for (std::size_t at = 0; at < ids.size(); ++at) {
    for (const Issue& child : rows.list<&Issue::parent_id>(ids[at])) {
      if (child.id != id) ids.push_back(child.id);
    }
  }
  return ids;
}

/// Returns an issue, its ancestors and its descendants.
inline std::set<int> family(const Rows& rows, int id) {
  std::set<int> ids;
  for (const int above : lineage<Issue>(rows, id)) ids.insert(above);
  for (const int below : subtree(rows, id)) ids.insert(below);
  return ids;
}

/// Returns whether a chain of relations leads from one issue's family to the other's.
inline bool leads_to(const Rows& rows, int start, int goal) {
  std::vector<int> reached{start};
  for (std::size_t at = 0; at < reached.size(); ++at) {
    for (const int kin : family(rows, reached[at])) {
      for (const Relation& relation : rows.list<&Relation::issue_from_id>(kin)) {
        const int next = relation.issue_to_id;
        if (family(rows, next).contains(goal)) return true;
        if (std::ranges::count(reached, next) == 0) reached.push_back(next);
      }
    }
  }
  return false;
}

/// Returns whether the project `owner` shares with `project` under this kind of sharing.
inline bool shares(const Rows& rows, int owner, int project, std::string_view sharing) {
  if (owner == project || sharing == "system") return true;
  const std::vector<int> owners = lineage<Project>(rows, owner);
  const std::vector<int> others = lineage<Project>(rows, project);
  if (sharing == "tree") return owners.back() == others.back();
  const bool is_below = std::ranges::count(others, owner) > 0;
  if (sharing == "hierarchy") return is_below || std::ranges::count(owners, project) > 0;
  return sharing == "descendants" && is_below;
}

/// Returns the first day on which a relation lets its second issue start.
inline std::optional<Date> first_day_after(const Rows& rows, const Relation& relation) {
  if (relation.relation_type != "precedes") return std::nullopt;
  const Issue first = rows.find<Issue>(relation.issue_from_id).value_or(Issue{});
  const std::optional<Date> end = first.due_date ? first.due_date : first.start_date;
  if (!end) return std::nullopt;
  return *end + std::chrono::days{1 + relation.delay.value_or(0)};
}

inline std::optional<Date> first_day_of(const Rows& rows, const Issue& issue) {
  std::vector<int> ids =
      issue.parent_id ? lineage<Issue>(rows, *issue.parent_id) : std::vector<int>{};
  ids.push_back(issue.id);
  std::optional<Date> day;
  for (const int id : ids) {
    for (const Relation& relation : rows.list<&Relation::issue_to_id>(id))
      day = std::max(day, first_day_after(rows, relation));
  }
  return day;
}

/// A field is required if each of the user's roles restricts it, and one of them requires it.
inline bool is_required(const Rows& rows, const Issue& issue, std::string_view field) {
  const Ref user = rows.find<Issue>(issue.id) ? issue.editor : issue.author_id;
  if (!user) return false;
  const auto member = rows.find_by<&Member::user_id, &Member::project_id>(*user, issue.project_id);
  if (!member) return false;
  bool required = false;
  for (const MemberRole& role : rows.list<&MemberRole::member_id>(member->id)) {
    const auto steps =
        rows.list<&Workflow::role_id, &Workflow::tracker_id, &Workflow::old_status_id>(
            role.role_id, issue.tracker_id, issue.status_id);
    const auto step = std::ranges::find(steps, Text{field}, &Workflow::field_name);
    if (step == steps.end()) return false;
    required = required || step->rule == "required";
  }
  return required;
}

inline constexpr auto starts_in_time = [](const Issue& issue, const Rows& rows) {
  return !issue.start_date || issue.start_date >= first_day_of(rows, issue);
};

inline constexpr auto has_enabled_tracker = [](const Issue& issue, const Rows& rows) {
  return rows.find<ProjectTracker>(issue.project_id, issue.tracker_id).has_value();
};

inline constexpr auto has_open_version = [](const Issue& issue, const Rows& rows) {
  const auto version = rows.find<Version>(issue.fixed_version_id);
  return !version || version->status == "open";
};

inline constexpr auto has_shared_version = [](const Issue& issue, const Rows& rows) {
  const auto version = rows.find<Version>(issue.fixed_version_id);
  return !version || shares(rows, version->project_id, issue.project_id, version->sharing);
};

inline constexpr auto may_reopen = [](const Issue& issue, const Rows& rows) {
  const auto stored = rows.find<Issue>(issue.id);
  const bool reopens = stored && is_closed(rows, *stored) && !is_closed(rows, issue);
  return !reopens ||
         rows.find<Version>(issue.fixed_version_id).value_or(Version{}).status != "closed";
};

inline constexpr auto has_parent_nearby = [](const Issue& issue, const Rows& rows) {
  const auto parent = rows.find<Issue>(issue.parent_id);
  return !parent || shares(rows, parent->project_id, issue.project_id,
                           setting(rows, "cross_project_subtasks", "tree"));
};

inline constexpr auto has_unrelated_parent = [](const Issue& issue, const Rows& rows) {
  return !issue.parent_id || !(leads_to(rows, issue.id, *issue.parent_id) ||
                               leads_to(rows, *issue.parent_id, issue.id));
};

inline constexpr auto stays_in_project = [](const Relation& relation, const Rows& rows) {
  const auto from = rows.find<Issue>(relation.issue_from_id);
  const auto to = rows.find<Issue>(relation.issue_to_id);
  return !from || !to || from->project_id == to->project_id ||
         setting(rows, "cross_project_issue_relations", "0") == "1";
};

inline constexpr auto closes_no_circle = [](const Relation& relation, const Rows& rows) {
  return !leads_to(rows, relation.issue_to_id, relation.issue_from_id);
};

inline constexpr auto leaves_family = [](const Relation& relation, const Rows& rows) {
  return !family(rows, relation.issue_from_id).contains(relation.issue_to_id);
};

}  // namespace redmine
