// The rules that need `Repositories` hold for every way to write, and on adopted tables.

#include <validates/messaging/inbox.hpp>

#include "repositories/tracker_fixture.hpp"
#include "support/raw_sql.hpp"
#include "support/store_fault.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <string>
#include <vector>

namespace tracker_writes_test {

using namespace tracker;
using namespace std::chrono_literals;
using support::summary;
using validates::Batch;
using validates::Delivery;
using Writes = std::function<void(Batch&)>;

struct Invoice {
  BOOST_HANA_DEFINE_STRUCT(Invoice, (Id, id), (std::optional<Id>, number));
};
VALIDATES(Invoice, primary_key<&Invoice::id>, is::numbered<&Invoice::number>)

TEST_CASE_METHOD(Fixture, "an inbox's handler is judged, counted and followed up once") {
  const auto open_issue = [&](const validates::Message& message, Batch& batch) {
    Issue issue{.org = 7, .project = std::stoll(message.payload)};
    if (message.id == "assigned") issue.assignee = 5;
    batch.insert(issues, issue);
  };
  const validates::Inbox inbox{store, "tracker", open_issue};
  CHECK(inbox.receive({.id = "a", .payload = "1"}) == Delivery::handled);
  CHECK(inbox.receive({.id = "a", .payload = "1"}) == Delivery::duplicate);
  CHECK(inbox.receive({.id = "assigned", .payload = "1"}) == Delivery::dead);
  CHECK(summary(inbox.dead().at(0).report) == "assignee:not_a_member");
  CHECK(projects.find(1).value().issues == 1);
  CHECK(events_of(issues.find_by<&Issue::number, &Issue::project>(1, 1).value().id) == "opened ");

  // A parent without a foreign key is waited for like any other.
  CHECK(inbox.receive({.id = "early", .payload = "4"}) == Delivery::parked);
  REQUIRE(projects.insert({4, 7}).applied());
  CHECK(inbox.drain() == 1);
  CHECK(projects.find(4).value().issues == 1);
}

TEST_CASE_METHOD(Fixture, "a stale fence or a passed deadline stops all that follows a write") {
  const Issue issue{.org = 7, .project = 1};
  const auto fence = [](Id number) { return validates::Fence{"lock", "issuer", number, "a"}; };
  const Id id = issues.insert(issue, {.fence = fence(2)}).record().id;
  CHECK(summary(issues.insert(issue, {.fence = fence(1)})) == "conflict :stale_fence");
  CHECK(summary(projects.erase(1, {.fence = fence(1)})) == "conflict :stale_fence");
  support::fault(validates::StoreError::Cause::busy, [&] {
    static_cast<void>(projects.erase(1, {.deadline = std::chrono::steady_clock::now()}));
  });
  CHECK(events_of(id) == "opened ");
  CHECK(projects.find(1).value().issues == 1);
  CHECK(issues.insert(issue, {.deadline = std::chrono::steady_clock::now() + 1h}).record().number ==
        2);

  for (const char* status : {"applied", "replayed"})
    CHECK(summary(projects.erase(1, {.key = "k", .fence = fence(2)})) == status);
  CHECK(events_of(id) == "opened erased ");
}

TEST_CASE_METHOD(Fixture, "a batch outside within does not use up a tenant's key") {
  const auto join = [&](const App& as, const Member& member) {
    return summary(transact(store, Writes{[&](Batch& batch) {
                              // Reading the project outside `within` does not hide the tenant.
                              static_cast<void>(batch.find(projects, member.project));
                              batch.insert(as.of<Member>(), member);
                            }},
                            {.key = "k", .request = "join"}));
  };
  for (const char* status : {"applied", "replayed"}) {
    CHECK(join(app, {1, 5, 7}) == status);
    CHECK(join(app.within(8), {3, 5}) == status);
  }
  CHECK(members.find({3, 5}));
}

TEST_CASE_METHOD(Fixture, "a batch that had nothing to write does not use up a tenant's key") {
  const auto join = [&](Id tenant, const std::vector<Member>& all) {
    const auto own = app.within(tenant).of<Member>();
    const Writes insert_each = [&](Batch& batch) {
      for (const Member& member : all) batch.insert(own, member);
    };
    return summary(transact(store, insert_each, {.key = "k", .request = std::to_string(tenant)}));
  };
  for (const char* status : {"applied", "replayed"}) {
    CHECK(join(7, {}) == status);
    CHECK(join(8, {{3, 5}}) == status);
  }
}

TEST_CASE_METHOD(Fixture, "a dry run judges the limits of the writes that would follow") {
  const Id id = open(1);
  for (const char* errors : {"", "", "", "issue:too_many"}) {
    Issue toggled = issues.find(id).value();
    Toggle{}(toggled);
    CHECK(summary(issues.dry_run_update(toggled)) == errors);
    CHECK(summary(issues.modify(id, Toggle{}).report()) == errors);
  }
}

TEST_CASE("the caller's own transaction holds all that follows a write") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  const Tracker tracker{sql.store()};
  if (sql.schema() == "main") sql("PRAGMA foreign_keys = ON");
  const auto borrowing = sql.borrowing();
  const App app = app_on(*borrowing);
  const std::string state =
      "SELECT (SELECT max(number) FROM issues), (SELECT count(*) FROM journals), sum(issues) FROM "
      "projects";
  for (const char* end : {"ROLLBACK", "COMMIT"}) {
    CHECK(sql(state) == "NULL|0|0|");
    sql("BEGIN");
    const Id top = app.of<Issue>().insert({.org = 7, .project = 2}).record().id;
    CHECK(app.of<Issue>().insert({.org = 7, .project = 1, .parent = top}).applied());
    CHECK(summary(app.of<Issue>().modify(top, AssignTo{5})) == "invalid assignee:not_a_member");
    CHECK(app.of<Issue>().insert({.org = 7, .project = 1}).applied());
    CHECK(app.of<Project>().erase(2).applied());
    sql(end);
  }
  CHECK(sql(state) == "2|5|1|");
}

TEST_CASE("on PostgreSQL, an erase that has waited for a rival judges the rival's write") {
  support::SharedSql sql{"postgres"};
  const Tracker tracker{sql.store()};
  const Id issue = tracker.open(1);
  REQUIRE(tracker.members.insert({1, 5, 7}).applied());
  const auto borrowing = sql.borrowing();
  const App rival = app_on(*borrowing);
  const auto after_commit = [&](const std::function<std::string()>& erase) {
    auto erasing = std::async(std::launch::async, erase);
    while (sql("SELECT count(*) FROM pg_locks WHERE NOT granted") == "0|" &&
           erasing.wait_for(1ms) == std::future_status::timeout) {
    }
    sql("COMMIT");
    return erasing.get();
  };

  sql("BEGIN");
  REQUIRE(rival.of<Issue>().modify(issue, AssignTo{5}).applied());
  CHECK(after_commit([&] { return summary(tracker.members.erase({1, 5})); }) ==
        "invalid :has_issues");
  sql("BEGIN");
  REQUIRE(rival.of<Star>().insert({1, "Project", 2}).applied());
  CHECK(after_commit([&] { return summary(tracker.projects.erase(2)); }) == "conflict :constraint");
}

TEST_CASE("adopted tables need no foreign key where the library holds the reference") {
  const std::string kind = GENERATE("sqlite", "postgres");
  support::SharedSql sql{kind};
  const char* key = kind == "sqlite" ? "INTEGER PRIMARY KEY" : "bigserial PRIMARY KEY";
  sql(fmt::format(
      "CREATE TABLE issues (id {}, org bigint NOT NULL, project bigint NOT NULL, number bigint NOT "
      "NULL, parent bigint REFERENCES issues ON DELETE CASCADE, assignee bigint, state bigint NOT "
      "NULL, stars bigint NOT NULL, UNIQUE (project, number));"
      "CREATE TABLE stars (id bigint PRIMARY KEY, kind text NOT NULL, target bigint);"
      "INSERT INTO issues VALUES (50, 7, 1, 8, NULL, NULL, 0, 0), (51, 7, 9, 1, NULL, NULL, 0, 0);"
      "INSERT INTO stars VALUES (1, 'Issue', 50), (2, 'Wiki', 50), (3, 'Issue', 99)",
      key));
  const Tracker tracker{sql.store()};
  CHECK(summary(tracker.issues.insert({.org = 7, .project = 9})) == "conflict project:required");
  CHECK(tracker.issues.find(tracker.open(1)).value().number == 9);
  CHECK(tracker.issues.recount(50).record().stars == 1);

  // The orphans that others have left can be changed and erased.
  CHECK(summary(tracker.issues.modify(51, Toggle{})) == "applied");
  CHECK(summary(tracker.issues.erase(51)) == "applied");
  CHECK(summary(tracker.stars.erase(3)) == "applied");

  CHECK(summary(tracker.projects.erase(1)) == "applied");
  CHECK(sql("SELECT (SELECT count(*) FROM issues), kind FROM stars") == "0|Wiki|");
}

TEST_CASE("numbers go on from the highest, though adopted rows may have none") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  sql("CREATE TABLE invoices (id bigint PRIMARY KEY, number bigint UNIQUE);"
      "INSERT INTO invoices VALUES (1, NULL), (2, 4), (3, NULL)");
  const validates::Repositories books{sql.store(), validates::table<Invoice>("invoices")};
  books.create_tables();
  CHECK(books.of<Invoice>().insert({4, std::nullopt}).record().number == 5);
}

}  // namespace tracker_writes_test
