#pragma once

#include <validates/write/repositories.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

// Redmine's tables, which have no foreign keys. Only the columns that a rule uses are here.
namespace redmine {

inline constexpr const char* schema = R"(
CREATE SCHEMA redmine;
SET search_path = redmine;
CREATE TABLE settings (id serial PRIMARY KEY, name varchar(255) NOT NULL, value text);
CREATE TABLE users (id serial PRIMARY KEY);
CREATE TABLE projects (id serial PRIMARY KEY, parent_id integer);
CREATE TABLE trackers (id serial PRIMARY KEY);
CREATE TABLE projects_trackers (project_id integer NOT NULL, tracker_id integer NOT NULL,
  UNIQUE (project_id, tracker_id));
CREATE TABLE issue_statuses (id serial PRIMARY KEY, is_closed boolean NOT NULL,
  default_done_ratio integer);
CREATE TABLE enumerations (id serial PRIMARY KEY, position integer);
CREATE TABLE issue_categories (id serial PRIMARY KEY, assigned_to_id integer);
CREATE TABLE versions (id serial PRIMARY KEY, project_id integer NOT NULL, status varchar(255),
  sharing varchar(255) NOT NULL);
CREATE TABLE members (id serial PRIMARY KEY, user_id integer NOT NULL, project_id integer NOT NULL,
  UNIQUE (user_id, project_id));
CREATE TABLE member_roles (id serial PRIMARY KEY, member_id integer NOT NULL,
  role_id integer NOT NULL);
CREATE TABLE workflows (id serial PRIMARY KEY, role_id integer NOT NULL, tracker_id integer NOT NULL,
  old_status_id integer NOT NULL, field_name varchar(30), rule varchar(30));
CREATE TABLE issues (id serial PRIMARY KEY, project_id integer NOT NULL, tracker_id integer NOT NULL,
  status_id integer NOT NULL, priority_id integer NOT NULL, author_id integer NOT NULL,
  subject varchar(255) NOT NULL, description text, parent_id integer, assigned_to_id integer,
  category_id integer, fixed_version_id integer, start_date date, due_date date,
  done_ratio integer NOT NULL, estimated_hours float, lock_version integer NOT NULL,
  created_on timestamp, updated_on timestamp, closed_on timestamp);
CREATE TABLE issue_relations (id serial PRIMARY KEY, issue_from_id integer NOT NULL,
  issue_to_id integer NOT NULL, relation_type varchar(255) NOT NULL, delay integer,
  UNIQUE (issue_from_id, issue_to_id));
CREATE TABLE time_entries (id serial PRIMARY KEY, project_id integer NOT NULL, issue_id integer,
  user_id integer NOT NULL, activity_id integer NOT NULL, hours float NOT NULL,
  spent_on date NOT NULL, comments varchar(255), tyear integer NOT NULL, tmonth integer NOT NULL,
  tweek integer NOT NULL);
CREATE TABLE changesets_issues (changeset_id integer NOT NULL, issue_id integer NOT NULL,
  UNIQUE (changeset_id, issue_id));
CREATE TABLE journals (id serial PRIMARY KEY, journalized_id integer NOT NULL,
  journalized_type varchar(30) NOT NULL, user_id integer NOT NULL, created_on timestamp NOT NULL);
CREATE TABLE journal_details (id serial PRIMARY KEY, journal_id integer NOT NULL,
  property varchar(30) NOT NULL, prop_key varchar(30) NOT NULL, old_value text, value text);
)";

using Ref = std::optional<int>;
using Text = std::optional<std::string>;
using Date = std::chrono::sys_days;
using Time = std::optional<validates::Timestamp>;

// clang-format off
struct Setting { int id; std::string name; Text value; };
struct User { int id; };
struct Project { int id; Ref parent_id; };
struct Tracker { int id; };
struct ProjectTracker { int project_id, tracker_id; };
struct Status { int id; bool is_closed; std::optional<int> default_done_ratio; };
struct Priority { int id; std::optional<int> position; };
struct Category { int id; Ref assigned_to_id; };
struct Version { int id, project_id; Text status; std::string sharing; };
struct Member { int id, user_id, project_id; };
struct MemberRole { int id, member_id, role_id; };
struct Workflow { int id, role_id, tracker_id, old_status_id; Text field_name, rule; };
struct CommitLink { int changeset_id, issue_id; };
struct Detail { int id, journal_id; std::string property, prop_key; Text old_value, value; };
// clang-format on

struct Journal {
  int id = 0;
  int journalized_id = 0;
  std::string journalized_type = "Issue";
  int user_id = 0;
  validates::Timestamp created_on{};
  std::vector<Detail> details{};
};

struct Issue {
  int id = 0;
  int project_id = 0;
  int tracker_id = 0;
  int status_id = 0;
  int priority_id = 0;
  int author_id = 0;
  std::string subject{};
  Text description{};
  Ref parent_id{};
  Ref assigned_to_id{};
  Ref category_id{};
  Ref fixed_version_id{};
  std::optional<Date> start_date{};
  std::optional<Date> due_date{};
  int done_ratio = 0;
  std::optional<double> estimated_hours{};
  int lock_version = 0;
  Time created_on{};
  Time updated_on{};
  Time closed_on{};
  /// These two describe the write, and are not stored.
  Ref editor{};
  Ref copy_of{};

  bool operator==(const Issue&) const = default;
};

struct Relation {
  int id = 0;
  int issue_from_id = 0;
  int issue_to_id = 0;
  std::string relation_type = "relates";
  std::optional<int> delay{};
  Ref editor{};
};

struct TimeEntry {
  int id = 0;
  int project_id = 0;
  Ref issue_id{};
  int user_id = 0;
  int activity_id = 0;
  double hours = 0;
  Date spent_on{};
  Text comments{};
  int tyear = 0;
  int tmonth = 0;
  int tweek = 0;
};

}  // namespace redmine

// The library needs no list of members. This one is for `journal_edit`, which loops over them.
BOOST_HANA_ADAPT_STRUCT(redmine::Issue, id, project_id, tracker_id, status_id, priority_id,
                        author_id, subject, description, parent_id, assigned_to_id, category_id,
                        fixed_version_id, start_date, due_date, done_ratio, estimated_hours,
                        lock_version, created_on, updated_on, closed_on);
