// Adopts tables shaped like those of Redmine and Forem, and races writes on them.
// VALIDATES_POSTGRES holds the connection string of an empty database. README.md has the details.

#include <validates/store/postgres.hpp>

#include "forem/models.hpp"
#include "redmine/models.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libpq-fe.h>

#include <chrono>
#include <cstdlib>
#include <exception>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;
using validates::Report;

/// The connection of the application that owns the tables.
class Owner {
 public:
  explicit Owner(const char* conninfo) : connection_{PQconnectdb(conninfo), PQfinish} {}

  /// Returns the first value that the last statement selects.
  std::string run(const std::string& sql) {
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result{
        PQexec(connection_.get(), sql.c_str()), PQclear};
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR)
      throw std::runtime_error{PQerrorMessage(connection_.get())};
    return PQntuples(result.get()) == 0 ? "" : PQgetvalue(result.get(), 0, 0);
  }

  /// Adds the indexes and the library's own tables, which is all that the repositories may ask for.
  void fix(const std::vector<validates::store::Mismatch>& mismatches) {
    for (const auto& [problem, sql] : mismatches) {
      if (!sql.starts_with("CREATE ")) throw std::runtime_error{problem};
      run(sql);
    }
  }

 private:
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
};

void expect(const std::string& what, const std::string& found, const std::string& wanted) {
  fmt::print("{}: {}\n", what, found);
  if (found != wanted) throw std::runtime_error{"expected " + wanted};
}

std::string codes_of(const Report& report) {
  std::vector<std::string> codes;
  for (const validates::Error& error : report)
    codes.push_back(fmt::format("{}:{}", error.path(), error.code()));
  return report.ok() ? "ok" : fmt::format("{}", fmt::join(codes, " "));
}

template <class T>
std::string codes_of(const validates::Outcome<T>& outcome) {
  return codes_of(outcome.report());
}

/// Runs `write(n)` for each n below `count` on a thread of its own, and counts the outcomes.
std::string race(int count, const std::function<Report(int)>& write) {
  std::vector<std::future<Report>> racers;
  racers.reserve(static_cast<std::size_t>(count));
  for (int n = 0; n < count; ++n) racers.push_back(std::async(std::launch::async, write, n));
  std::map<std::string, int> outcomes;
  for (std::future<Report>& racer : racers) ++outcomes[codes_of(racer.get())];
  std::vector<std::string> parts;
  parts.reserve(outcomes.size());
  for (const auto& [codes, times] : outcomes) parts.push_back(fmt::format("{} {}", times, codes));
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// Projects 1 and 2 are one tree. Status 2 is closed, and user 2 must give tracker 2 a due date.
constexpr const char* redmine_rows = R"(
INSERT INTO users VALUES (1), (2);
INSERT INTO projects VALUES (1, NULL), (2, 1), (3, NULL);
INSERT INTO trackers VALUES (1), (2);
INSERT INTO projects_trackers VALUES (1, 1), (2, 1), (3, 1);
INSERT INTO issue_statuses VALUES (1, false), (2, true);
INSERT INTO enumerations VALUES (1, 1), (2, 2);
INSERT INTO issue_categories VALUES (1, 2);
INSERT INTO versions VALUES (1, 3, 'locked', 'none');
INSERT INTO members VALUES (1, 2, 1);
INSERT INTO member_roles VALUES (1, 1, 1);
INSERT INTO workflows VALUES (1, 1, 2, 1, 'due_date', 'required');
)";

redmine::Issue new_issue(redmine::Ref parent = {}) {
  return {.project_id = 1,
          .tracker_id = 1,
          .status_id = 1,
          .priority_id = 1,
          .author_id = 1,
          .subject = "A task",
          .parent_id = parent};
}

void judge_issues(const auto& app) {
  using namespace redmine;
  const auto& issues = app.template of<Issue>();
  const auto& relations = app.template of<Relation>();

  Issue bad = new_issue();
  bad.tracker_id = 2;
  bad.fixed_version_id = 1;
  bad.author_id = 2;
  expect("a bad issue", codes_of(issues.insert(bad)),
         "tracker_id:not_enabled fixed_version_id:not_open fixed_version_id:not_shared "
         "due_date:blank");
  expect("an unknown parent", codes_of(issues.insert(new_issue(99))), "parent_id:required");

  std::vector<int> ring(8);
  const auto at = [&](int n) { return ring[static_cast<std::size_t>(n) % ring.size()]; };
  for (int& id : ring) id = issues.insert(new_issue()).record().id;
  expect("eight issues, each moved under the next",
         race(8,
              [&](int n) {
                return issues.modify(at(n), [&](Issue& issue) { issue.parent_id = at(n + 1); })
                    .report();
              }),
         "7 ok, 1 parent_id:cyclic");

  for (int& id : ring) id = issues.insert(new_issue()).record().id;
  expect("eight issues, each blocking the next",
         race(8, [&](int n) { return relations.insert({0, at(n), at(n + 1), "blocks"}).report(); }),
         "1 :circular, 7 ok");
}

void follow_issues(Owner& owner, const auto& app) {
  using namespace redmine;
  const auto& issues = app.template of<Issue>();
  const auto& relations = app.template of<Relation>();
  const auto& entries = app.template of<TimeEntry>();
  const auto select = [&](const char* columns, int id) {
    return owner.run(
        fmt::format("SELECT concat_ws(' ', {}) FROM issues WHERE id = {}", columns, id));
  };

  const int parent = issues.insert(new_issue()).record().id;
  const Date day = 2025y / 3 / 3;
  expect("subtasks",
         race(4,
              [&](int n) {
                Issue task = new_issue(parent);
                task.start_date = task.due_date = day + std::chrono::days{n};
                task.estimated_hours = 2;
                task.status_id = task.priority_id = n == 0 ? 2 : 1;
                return issues.insert(task).report();
              }),
         "4 ok");
  expect("their parent",
         select("start_date, due_date, estimated_hours, done_ratio, priority_id", parent),
         "2025-03-03 2025-03-06 8 25 2");

  Issue next = new_issue();
  next.category_id = 1;
  next.id = issues.insert(next).record().id;
  expect("a relation", codes_of(relations.insert({0, next.id, parent, "follows", 2, 1})), "ok");
  expect("the successor", select("start_date, assigned_to_id", next.id), "2025-03-09 2");

  Issue copy = new_issue();
  copy.copy_of = parent;
  expect("a copy", select("estimated_hours", issues.insert(copy).record().id), "8");

  expect("time in another project", codes_of(entries.insert({0, 2, parent, 1, 1, 1.5, day})),
         "project_id:equal_to");
  expect("its week", std::to_string(entries.insert({0, 1, parent, 1, 1, 1.5, day}).record().tweek),
         "10");
  expect("a move",
         codes_of(issues.modify(parent,
                                [](Issue& issue) {
                                  issue.project_id = 2;
                                  issue.editor = 1;
                                })),
         "ok");
  const char* const left =
      R"(SELECT concat_ws(' ', (SELECT count(*) FROM issues WHERE project_id = 2),
    (SELECT count(*) FROM time_entries WHERE project_id = 2), count(*)) FROM journal_details)";
  expect("moved issues, moved time and journal lines", owner.run(left), "5 1 3");
  expect("an erase", codes_of(issues.erase(parent)), "ok");
  expect("what it leaves", owner.run(left), "0 0 1");
}

void run_redmine(Owner& owner, validates::Store& store) {
  owner.run(redmine::schema);
  owner.run(redmine_rows);
  const auto app = redmine::repositories_in(store);
  owner.fix(app.verify_tables());
  judge_issues(app);
  follow_issues(owner, app);
}

void run_forem(Owner& owner, validates::Store& store) {
  using namespace forem;
  owner.run(schema);
  owner.run(R"(
    INSERT INTO users VALUES (1, 0, now()), (2, 0, NULL);
    INSERT INTO articles VALUES (1, true), (2, false), (3, true);
    INSERT INTO podcast_episodes VALUES (1);
    INSERT INTO discussion_locks VALUES (1, 3))");
  const auto app = repositories_in(store);
  owner.fix(app.verify_tables());
  const auto& comments = app.of<Comment>();
  const auto post = [&](const char* type, Id id, const std::string& body,
                        const Text& ancestry = {}) {
    return comments.insert({0, 1, type, id, body, "<p>" + body + "</p>", ancestry});
  };

  expect("on a draft", codes_of(post("Article", 2, "Hello")), "commentable_id:unpublished");
  expect("on a locked article", codes_of(post("Article", 3, "Hello")), "commentable_id:locked");
  expect("on a video", codes_of(post("Video", 1, "Hello")), "commentable_id:required");
  expect("only a line", codes_of(post("Article", 1, "<hr>")), "body_markdown:shows_nothing");

  const Comment root = post("PodcastEpisode", 1, "See http://a.example").record();
  expect("a new user's link",
         std::to_string(comments.find(root.id).value_or(root).score.value_or(0)), "-3");
  expect(
      "four long comments, each sent three times",
      race(12,
           [&](int n) {
             return post("Article", 1, std::string(20'000, 'a') + std::to_string(n % 4)).report();
           }),
      "8 body_markdown:taken, 4 ok");
  const Id reply = post("PodcastEpisode", 1, "Thanks", root.path()).record().id;
  expect("a mention", codes_of(app.of<Mention>().insert({0, reply, "Comment"})), "ok");

  const char* const counts =
      R"(SELECT concat_ws(' ', u.comments_count, a.comments_count, e.comments_count,
    (SELECT count(*) FROM mentions)) FROM users u, articles a, podcast_episodes e WHERE u.id = 1 AND a.id = 1)";
  expect("the counts of the user, the article and the episode, and the mentions", owner.run(counts),
         "6 4 2 1");
  expect("erasing a thread", codes_of(comments.erase(root.id)), "ok");
  expect("the counts", owner.run(counts), "4 4 0 0");
}

}  // namespace

int main() try {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
  const char* const conninfo = std::getenv("VALIDATES_POSTGRES");
  if (conninfo == nullptr) throw std::invalid_argument{"set VALIDATES_POSTGRES"};
  Owner owner{conninfo};
  validates::PostgresStore store{conninfo};
  owner.run(validates::library_ddl(store));
  run_redmine(owner, store);
  run_forem(owner, store);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
