#pragma once

#include "checks.hpp"
#include "follow_ups.hpp"
#include "tables.hpp"

#include <chrono>
#include <map>
#include <string>
#include <utility>

// The rules of Redmine's issues, relations and time entries.
namespace redmine {

inline constexpr auto with_crlf = [](std::string& text) {
  std::string lines;
  char last = 0;
  for (const char next : text) {
    if (next != '\r' && next != '\n') lines += next;
    if (next == '\r' || (next == '\n' && last != '\r')) lines += "\r\n";
    last = next;
  }
  text = lines;
};

/// Stores "B follows A" as "A precedes B", which alone has a delay.
inline constexpr auto point_forward = [](Relation& relation) {
  static const std::map<std::string, std::string> opposites{{"blocked", "blocks"},
                                                            {"copied_from", "copied_to"},
                                                            {"duplicated", "duplicates"},
                                                            {"follows", "precedes"}};
  if (const auto found = opposites.find(relation.relation_type); found != opposites.end()) {
    relation.relation_type = found->second;
    std::swap(relation.issue_from_id, relation.issue_to_id);
  }
  relation.delay = relation.relation_type == "precedes" ? relation.delay.value_or(0) : Ref{};
};

inline constexpr auto split_date = [](TimeEntry& entry) {
  using namespace std::chrono;
  const year_month_day date{entry.spent_on};
  const Date thursday = entry.spent_on - (weekday{entry.spent_on} - Monday) + days{3};
  const Date new_year = year_month_day{thursday}.year() / January / 1;
  entry.tyear = int{date.year()};
  entry.tmonth = static_cast<int>(unsigned{date.month()});
  entry.tweek = static_cast<int>((thursday - new_year) / weeks{1}) + 1;
};

template <auto Member, validates::FixedString Field>
inline constexpr auto present_if_required = validates::is::reported_on<Member>(
    validates::rule<"blank", "is required">([](const Issue& issue, const Rows& rows) {
      return !shown(issue.*Member).value_or("").empty() || !is_required(rows, issue, Field.view());
    }));

// clang-format off
VALIDATES(Issue,
    primary_key<&Issue::id>,
    lock_version<&Issue::lock_version>,
    transient<&Issue::editor, &Issue::copy_of>,
    is::created_at<&Issue::created_on>,
    is::updated_at<&Issue::updated_on>,
    is::normalized<&Issue::description>(with_crlf),

    field<&Issue::subject>(presence, max_length<255>),
    field<&Issue::done_ratio>(between<0, 100>),
    field<&Issue::estimated_hours>(greater_than_or_equal_to<0>),
    when(is::changed<&Issue::start_date, &Issue::due_date>,
         field<&Issue::due_date>(greater_than_or_equal_to<&Issue::start_date>)),

    is::child_of<Project, &Issue::project_id>(is::without_foreign_key),
    is::child_of<Tracker, &Issue::tracker_id>(is::without_foreign_key),
    is::child_of<Status, &Issue::status_id>(is::without_foreign_key),
    is::child_of<Priority, &Issue::priority_id>(is::without_foreign_key),
    is::child_of<User, &Issue::author_id>(is::without_foreign_key),
    is::child_of<Issue, &Issue::parent_id>(is::without_foreign_key, is::acyclic, is::cascade),
    is::parent_of<Relation, TimeEntry, CommitLink, Journal>,

    reading(
        when(is::changed<&Issue::start_date>,
             is::reported_on<&Issue::start_date>(rule<"too_early">(starts_in_time))),
        when(is::changed<&Issue::tracker_id, &Issue::project_id>,
             is::reported_on<&Issue::tracker_id>(rule<"not_enabled">(has_enabled_tracker))),
        is::reported_on<&Issue::fixed_version_id>(
            when(is::changed<&Issue::fixed_version_id>, rule<"not_open">(has_open_version)),
            when(is::changed<&Issue::fixed_version_id, &Issue::project_id>,
                 rule<"not_shared">(has_shared_version))),
        when(is::changed<&Issue::status_id>, rule<"version_closed">(may_reopen)),
        when(is::changed<&Issue::parent_id>,
             is::reported_on<&Issue::parent_id>(rule<"too_far">(has_parent_nearby),
                                                rule<"related">(has_unrelated_parent))),
        present_if_required<&Issue::description, "description">,
        present_if_required<&Issue::parent_id, "parent_issue_id">,
        present_if_required<&Issue::assigned_to_id, "assigned_to_id">,
        present_if_required<&Issue::category_id, "category_id">,
        present_if_required<&Issue::fixed_version_id, "fixed_version_id">,
        present_if_required<&Issue::start_date, "start_date">,
        present_if_required<&Issue::due_date, "due_date">,
        present_if_required<&Issue::estimated_hours, "estimated_hours">),

    writing(fill_in), writing(close_duplicates), writing(follow_move), writing(move_successors),
    writing(roll_up), writing(finish_copy), writing(journal_edit))

VALIDATES(Relation,
    primary_key<&Relation::id>,
    transient<&Relation::editor>,
    is::normalizing(point_forward),
    field<&Relation::relation_type>(
        presence, inclusion<"relates", "duplicates", "blocks", "precedes", "copied_to">),
    field<&Relation::issue_to_id>(other_than<&Relation::issue_from_id>),
    uniqueness<&Relation::issue_to_id, &Relation::issue_from_id>,
    is::child_of<Issue, &Relation::issue_from_id>(is::without_foreign_key, is::cascade),
    is::child_of<Issue, &Relation::issue_to_id>(is::without_foreign_key, is::cascade),
    reading(is::reported_on<&Relation::issue_to_id>(rule<"other_project">(stays_in_project)),
            rule<"circular">(closes_no_circle),
            rule<"same_family">(leaves_family)),
    writing(move_successor), writing(journal_link))

VALIDATES(TimeEntry,
    primary_key<&TimeEntry::id>,
    is::normalizing(split_date),
    field<&TimeEntry::hours>(greater_than_or_equal_to<0>, less_than<1000>),
    field<&TimeEntry::comments>(max_length<255>),
    is::child_of<Project, &TimeEntry::project_id>(is::without_foreign_key),
    is::child_of<Issue, &TimeEntry::issue_id>(
        is::without_foreign_key, is::cascade,
        field<&TimeEntry::project_id>(equals<input<&Issue::project_id>>)))

VALIDATES(Journal,
    primary_key<&Journal::id>,
    transient<&Journal::details>,
    is::created_at<&Journal::created_on>,
    is::child_of<Issue, &Journal::journalized_id>(where<&Journal::journalized_type, "Issue">, is::cascade),
    is::parent_of<Detail>,
    is::writing<Detail>(store_details))

VALIDATES(Detail, primary_key<&Detail::id>,
    is::child_of<Journal, &Detail::journal_id>(is::without_foreign_key, is::cascade))
VALIDATES(CommitLink, primary_key<&CommitLink::changeset_id, &CommitLink::issue_id>,
    is::child_of<Issue, &CommitLink::issue_id>(is::without_foreign_key, is::cascade))

VALIDATES(Project, primary_key<&Project::id>, is::parent_of<Issue, TimeEntry>)
VALIDATES(Tracker, primary_key<&Tracker::id>, is::parent_of<Issue>)
VALIDATES(Status, primary_key<&Status::id>, is::parent_of<Issue>)
VALIDATES(Priority, primary_key<&Priority::id>, is::parent_of<Issue>)
VALIDATES(User, primary_key<&User::id>, is::parent_of<Issue>)
VALIDATES(Category, primary_key<&Category::id>)
VALIDATES(Version, primary_key<&Version::id>)
VALIDATES(Setting, primary_key<&Setting::id>, is::indexed<&Setting::name>)
VALIDATES(ProjectTracker, primary_key<&ProjectTracker::project_id, &ProjectTracker::tracker_id>)
VALIDATES(Member, primary_key<&Member::id>, uniqueness<&Member::user_id, &Member::project_id>)
VALIDATES(MemberRole, primary_key<&MemberRole::id>, is::indexed<&MemberRole::member_id>)
VALIDATES(Workflow, primary_key<&Workflow::id>,
    is::indexed<&Workflow::role_id, &Workflow::tracker_id, &Workflow::old_status_id>)
// clang-format on

template <class T>
auto plain(const char* name) {
  return validates::table<T>(name, {.schema = "redmine"});
}

template <class T>
auto serial(const char* name) {
  return validates::table<T>(name, {.schema = "redmine",
                                    .columns = {validates::column<&T::id>({.generated = true})},
                                    .first_version = 0});
}

inline auto repositories_in(validates::Store& store) {
  return validates::Repositories{store,
                                 serial<Issue>("issues"),
                                 serial<Relation>("issue_relations"),
                                 serial<TimeEntry>("time_entries"),
                                 serial<Journal>("journals"),
                                 serial<Detail>("journal_details"),
                                 plain<CommitLink>("changesets_issues"),
                                 serial<Project>("projects"),
                                 serial<Tracker>("trackers"),
                                 serial<Status>("issue_statuses"),
                                 serial<Priority>("enumerations"),
                                 serial<User>("users"),
                                 serial<Category>("issue_categories"),
                                 serial<Version>("versions"),
                                 serial<Setting>("settings"),
                                 plain<ProjectTracker>("projects_trackers"),
                                 serial<Member>("members"),
                                 serial<MemberRole>("member_roles"),
                                 serial<Workflow>("workflows")};
}

}  // namespace redmine
