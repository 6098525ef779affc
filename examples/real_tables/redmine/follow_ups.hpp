#pragma once

#include "checks.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <boost/hana/accessors.hpp>
#include <boost/hana/for_each.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// The writes that follow a write of an issue or a relation, in the same commit.
namespace redmine {

using Writes =
    validates::Writer<Issue, Relation, Project, ProjectTracker, Status, Version, Setting, Member,
                      MemberRole, Workflow, Priority, Category, TimeEntry, Journal>;
inline constexpr auto writing =
    validates::is::writing<Issue, Relation, Project, ProjectTracker, Status, Version, Setting,
                           Member, MemberRole, Workflow, Priority, Category, TimeEntry, Journal>;

/// Writes the issue only if `change` changes it, so that every chain of follow-ups ends.
inline void amend(Writes& writes, Ref id, const std::function<void(Issue&)>& change) {
  const std::optional<Issue> stored = writes.find<Issue>(id);
  if (!stored) return;
  Issue changed = *stored;
  change(changed);
  if (changed != *stored) writes.modify<Issue>(id, [&](Issue& issue) { issue = changed; });
}

template <auto... Members>
bool is_edit_of(const Issue* before, const Issue* after) {
  return before != nullptr && after != nullptr && ((before->*Members != after->*Members) || ...);
}

inline std::optional<int> ratio_of_status(const Rows& rows, const Issue& issue) {
  if (setting(rows, "issue_done_ratio", "issue_field") != "issue_status") return std::nullopt;
  return rows.find<Status>(issue.status_id).value_or(Status{}).default_done_ratio;
}

inline bool is_closing(const Rows& rows, const Issue* before, const Issue* after) {
  return after != nullptr && is_closed(rows, *after) &&
         (before == nullptr || !is_closed(rows, *before));
}

/// Sets the members that come from other rows: the assignee, the ratio and the time of closing.
inline constexpr auto fill_in = [](const Issue* before, const Issue* after, Writes& writes) {
  if (after == nullptr) return;
  amend(writes, after->id, [&](Issue& issue) {
    if (before == nullptr && !issue.assigned_to_id)
      issue.assigned_to_id =
          writes.find<Category>(issue.category_id).value_or(Category{}).assigned_to_id;
    issue.done_ratio = ratio_of_status(writes, issue).value_or(issue.done_ratio);
    if (is_closing(writes, before, after)) issue.closed_on = after->updated_on;
  });
};

inline constexpr auto close_duplicates = [](const Issue* before, const Issue* after,
                                            Writes& writes) {
  if (!is_closing(writes, before, after)) return;
  for (const Relation& relation : writes.list<&Relation::issue_to_id>(after->id)) {
    if (relation.relation_type != "duplicates") continue;
    amend(writes, relation.issue_from_id, [&](Issue& duplicate) {
      if (is_closed(writes, duplicate)) return;
      duplicate.status_id = after->status_id;
      duplicate.editor = after->editor;
    });
  }
};

/// Erases those relations of an issue that their rules would now refuse.
inline void drop_broken_relations(Writes& writes, int id) {
  std::vector<Relation> relations = writes.list<&Relation::issue_from_id>(id);
  for (Relation& incoming : writes.list<&Relation::issue_to_id>(id))
    relations.push_back(std::move(incoming));
  for (const Relation& each : relations) {
    if (!stays_in_project(each, writes) || !leaves_family(each, writes) ||
        !closes_no_circle(each, writes))
      writes.erase<Relation>(each.id);
  }
}

inline constexpr auto follow_move = [](const Issue* before, const Issue* after, Writes& writes) {
  if (is_edit_of<&Issue::parent_id>(before, after)) {
    for (const int id : subtree(writes, after->id)) drop_broken_relations(writes, id);
  }
  if (!is_edit_of<&Issue::project_id>(before, after)) return;
  const auto move = [&](auto& record) { record.project_id = after->project_id; };
  for (const TimeEntry& entry : writes.list<&TimeEntry::issue_id>(after->id))
    writes.modify<TimeEntry>(entry.id, move);
  drop_broken_relations(writes, after->id);
  for (const Issue& child : writes.list<&Issue::parent_id>(after->id)) {
    if (child.project_id == before->project_id) amend(writes, child.id, move);
  }
};

/// Moves an issue to start on `day`. One that has subtasks is moved by moving them.
inline void reschedule(Writes& writes, const Issue& moved, Date day) {
  const std::vector<Issue> children = writes.list<&Issue::parent_id>(moved.id);
  for (const Issue& child : children) {
    if (child.start_date < day || child.start_date == moved.start_date)
      reschedule(writes, child, day);
  }
  if (!children.empty()) return;
  amend(writes, moved.id, [&](Issue& issue) {
    const Date start = std::max(day, first_day_of(writes, issue).value_or(day));
    issue.due_date =
        issue.start_date && issue.due_date ? start + (*issue.due_date - *issue.start_date) : start;
    issue.start_date = start;
  });
}

inline constexpr auto move_successor = [](const Relation* /*before*/, const Relation* after,
                                          Writes& writes) {
  if (after == nullptr) return;
  const auto day = first_day_after(writes, *after);
  const auto successor = writes.find<Issue>(after->issue_to_id);
  if (day && successor) reschedule(writes, *successor, *day);
};

inline constexpr auto move_successors = [](const Issue* before, const Issue* after,
                                           Writes& writes) {
  if (!is_edit_of<&Issue::start_date, &Issue::due_date>(before, after)) return;
  for (const Relation& relation : writes.list<&Relation::issue_from_id>(after->id))
    move_successor(nullptr, &relation, writes);
};

/// A parent has its children's highest priority, and spans their dates.
inline void span_children(Writes& writes, Issue& parent) {
  std::optional<int> highest;
  parent.start_date = parent.due_date = std::nullopt;
  for (const Issue& child : writes.list<&Issue::parent_id>(parent.id)) {
    const auto position = writes.find<Priority>(child.priority_id).value_or(Priority{}).position;
    if (position > highest) parent.priority_id = child.priority_id;
    highest = std::max(highest, position);
    if (child.start_date)
      parent.start_date = std::min(*child.start_date, parent.start_date.value_or(Date::max()));
    parent.due_date = std::max(parent.due_date, child.due_date);
  }
  if (parent.due_date && parent.due_date < parent.start_date)
    std::swap(parent.start_date, parent.due_date);
}

/// A parent's estimate is the sum of its leaves', which also weigh their progress.
inline void add_up_leaves(Writes& writes, Issue& parent) {
  std::vector<Issue> leaves;
  double hours = 0;
  double estimates = 0;
  for (const int id : subtree(writes, parent.id)) {
    if (id == parent.id || writes.first<&Issue::parent_id>(id)) continue;
    const double own =
        leaves.emplace_back(writes.find<Issue>(id).value_or(Issue{})).estimated_hours.value_or(0);
    hours += own;
    estimates += own > 0 ? 1 : 0;
  }
  parent.estimated_hours = hours > 0 ? std::optional{hours} : std::nullopt;
  if (leaves.empty() || ratio_of_status(writes, parent)) return;
  const double usual = hours > 0 ? hours / estimates : 1;
  double done = 0;
  for (const Issue& leaf : leaves) {
    const double own = leaf.estimated_hours.value_or(0);
    done += (own > 0 ? own : usual) * (is_closed(writes, leaf) ? 100 : leaf.done_ratio);
  }
  parent.done_ratio =
      static_cast<int>(std::lround(done / usual / static_cast<double>(leaves.size())));
}

inline constexpr auto roll_up = [](const Issue* before, const Issue* after, Writes& writes) {
  for (const Issue* state : {before, after}) {
    if (state == nullptr) continue;
    amend(writes, state->parent_id, [&](Issue& parent) {
      span_children(writes, parent);
      add_up_leaves(writes, parent);
    });
  }
};

/// Links a copy to its original, and copies the subtasks.
inline constexpr auto finish_copy = [](const Issue* before, const Issue* after, Writes& writes) {
  const auto original = before == nullptr ? writes.find<Issue>(after->copy_of) : std::nullopt;
  if (!original) return;
  const Relation link{0, original->id, after->id, "copied_to"};
  if (stays_in_project(link, writes)) writes.insert(link);
  for (Issue child : writes.list<&Issue::parent_id>(original->id)) {
    child.copy_of = child.id;
    child.parent_id = after->id;
    child.project_id = after->project_id;
    child.author_id = after->author_id;
    child.created_on = child.updated_on = std::nullopt;
    writes.insert(child);
  }
};

template <class Value>
Text shown(const Value& value) {
  if constexpr (requires { value.has_value(); }) {
    return value ? shown(*value) : std::nullopt;
  } else if constexpr (requires { value.time_since_epoch(); }) {
    return fmt::format("{:%F}", fmt::gmtime(std::chrono::system_clock::to_time_t(value)));
  } else {
    return fmt::to_string(value);
  }
}

inline constexpr auto journal_edit = [](const Issue* before, const Issue* after, Writes& writes) {
  if (before == nullptr || after == nullptr || !after->editor) return;
  Journal journal{.journalized_id = after->id, .user_id = *after->editor};
  boost::hana::for_each(boost::hana::accessors<Issue>(), [&](auto member) {
    const std::string name = boost::hana::first(member).c_str();
    const auto value_in = boost::hana::second(member);
    if (value_in(*before) != value_in(*after) && name != "lock_version" && !name.ends_with("_on"))
      journal.details.push_back(
          {0, 0, "attr", name, shown(value_in(*before)), shown(value_in(*after))});
  });
  if (!journal.details.empty()) writes.insert(journal);
};

inline constexpr auto journal_link = [](const Relation* before, const Relation* after,
                                        Writes& writes) {
  if (before != nullptr || !after->editor) return;
  const int from = after->issue_from_id;
  const int to = after->issue_to_id;
  for (const auto& [own, other] : {std::pair{from, to}, std::pair{to, from}}) {
    const Detail detail{0, 0, "relation", after->relation_type, {}, shown(other)};
    writes.insert(Journal{.journalized_id = own, .user_id = *after->editor, .details = {detail}});
  }
};

/// A journal stores its own details, since only its own function learns its id.
inline constexpr auto store_details = [](const Journal* before, const Journal* after,
                                         validates::Writer<Detail>& writer) {
  if (before != nullptr) return;
  for (Detail detail : after->details) {
    detail.journal_id = after->id;
    writer.insert(detail);
  }
};

}  // namespace redmine
