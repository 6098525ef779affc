// What a client sees of the rules that need `Repositories`.

#include <validates/i18n/locale.hpp>
#include <validates/json/parse.hpp>
#include <validates/json/problem.hpp>
#include <validates/store/memory.hpp>

#include "repositories/tracker_fixture.hpp"
#include "support/summary.hpp"
#include "support/temp_dir.hpp"

#include <catch2/catch.hpp>

#include <fstream>
#include <string>

namespace tracker_answers_test {

using namespace tracker;
using Catch::Contains;
using support::summary;
using validates::http_status;
using validates::parse_json;

struct Span {
  BOOST_HANA_DEFINE_STRUCT(Span, (int, low), (int, top_end));
};
VALIDATES(Span, is::json_camel_case, field<&Span::low, "start">(greater_than<0>),
          is::reported_on<&Span::top_end>(rule<"before_start">([](const Span& span) {
            return span.low <= span.top_end;
          })),
          is::reported_on<&Span::low>(rule<"too_far">([](const Span& span) {
            return span.top_end - span.low < 10;
          })))

namespace {

struct InMemory {
  validates::MemoryStore memory;
};

struct Answers : InMemory, Tracker {
  Answers() : Tracker{memory} {}
};

std::string spelled(const validates::Description& node) {
  std::string text{node.name};
  for (const validates::Param& param : node.params) {
    if (param.name != "type") text += fmt::format(" {}={}", param.name, param.value.to_string());
  }
  for (const validates::Description& inner : node.rules)
    text += fmt::format(" ({})", spelled(inner));
  return text;
}

}  // namespace

TEST_CASE("reported_on puts an error where a rule on that member would") {
  CHECK(summary(validates::validate(Span{1, 2})).empty());
  CHECK(summary(validates::validate(Span{2, 1})) == "top_end:before_start");
  CHECK(summary(validates::validate(Span{0, 20})) == "start:greater_than start:too_far");
  CHECK_FALSE(validates::is_valid(Span{2, 1}));
  CHECK_THAT(validates::problem_json(parse_json<Span>(R"({"low": 2, "topEnd": 1})")),
             Contains("/topEnd\"") && Contains("before_start"));
}

TEST_CASE_METHOD(Answers, "a body sets no tenant, number or count, and needs none to update") {
  const auto body = parse_json<Issue>(
      R"({"id": 0, "org": 8, "number": 5, "project": 1, "state": "open", "stars": 3})");
  INFO(summary(body.report()));
  REQUIRE(body.ok());
  const Issue parsed = body.value().get();
  CHECK((parsed.org == 0 && parsed.number == 0));
  const auto mine = app.within(7).of<Issue>();
  const Issue stored = mine.insert(parsed).record();
  CHECK(stored == Issue{stored.id, 7, 1, 1});

  Issue replacement = parsed;
  replacement.id = stored.id;
  CHECK(mine.update(stored, replacement).record() == stored);
  CHECK(summary(parse_json<Issue>(R"({"id": 0, "project": 1, "state": "open", "stars": 0,
                                      "assignee": 5})")
                    .report())
            .empty());
}

TEST_CASE_METHOD(Answers, "each refusal across rows has its status, and a message to replace") {
  const Id id = open(1);
  REQUIRE(members.insert({1, 5, 7}).applied());
  const auto cyclic = issues.modify(id, MoveUnder{id});
  const auto lowered = projects.modify(1, SetSeats{0});
  CHECK(http_status(cyclic) == 409);
  CHECK(http_status(lowered) == 409);
  CHECK(http_status(issues.dry_run_update({id, 7, 1, 1, id})) == 409);
  CHECK(http_status(issues.modify(id, AssignTo{6})) == 422);
  CHECK(http_status(stars.insert({1, "User", 1})) == 409);
  CHECK(http_status(app.within(8).of<Issue>().erase(id)) == 404);

  const support::TempDir directory;
  const auto file = directory.path() / "de.yml";
  std::ofstream{file} << "de:\n  errors:\n    messages:\n      cyclic: ergäbe einen Kreis\n"
                         "    attributes:\n      seats:\n        too_many: sind zu wenige\n";
  const auto german = validates::Locale::load(file);
  CHECK(cyclic.report()[0].message() == "would form a cycle");
  CHECK(german.message(cyclic.report()[0]) == "ergäbe einen Kreis");
  CHECK(german.message(lowered.report()[0]) == "sind zu wenige");
}

TEST_CASE("describe shows the rules that need Repositories") {
  const std::string issue = spelled(validates::describe<Issue>());
  for (const char* rule :
       {"(tenant member=org)", "(without_foreign_key) (cascade) (counted_in count=issues)",
        "(acyclic)", "(parent_of model=Star)", "(numbered member=number member=project)",
        "(reading model=Member (reported_on name=assignee", "(writing model=Journal)"})
    CHECK_THAT(issue, Contains(rule));
  CHECK_THAT(spelled(validates::describe<Star>()), Contains("(where member=kind value=Issue)"));
}

}  // namespace tracker_answers_test
