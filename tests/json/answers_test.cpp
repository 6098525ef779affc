#include <validates/json/parse.hpp>
#include <validates/json/problem.hpp>
#include <validates/json/schema.hpp>
#include <validates/store/memory.hpp>
#include <validates/write/repository.hpp>

#include <catch2/catch.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace answers_test {

struct Limit {
  BOOST_HANA_DEFINE_STRUCT(Limit, (int, low), (int, high));
};
VALIDATES(Limit, field<&Limit::low>(greater_than<0>))

/// Its JSON is a `Limit`.
struct Span {
  int start = 0;
  int size = 0;
};
VALIDATES(Span, field<&Span::size>(less_than<10>))

}  // namespace answers_test

template <>
struct validates::Codec<answers_test::Span> {
  static answers_test::Limit to_column(answers_test::Span span) {
    return {span.start, span.start + span.size};
  }
  static answers_test::Span from_column(answers_test::Limit limit) {
    if (limit.high < limit.low) throw std::range_error{"ends before it starts"};
    return {limit.low, limit.high - limit.low};
  }
};

namespace answers_test {

using nlohmann::json;
using validates::http_status;
using validates::parse_json;

struct Form {
  using Marks = std::map<std::string, std::vector<int>>;
  using Counts = std::map<std::uint8_t, int>;
  BOOST_HANA_DEFINE_STRUCT(Form, (std::optional<std::string>, name), (std::optional<Marks>, marks),
                           (std::optional<Span>, span), (std::optional<Limit>, limit),
                           (std::optional<Counts>, counts), (std::optional<float>, share),
                           (std::optional<std::chrono::sys_time<std::chrono::minutes>>, at));
};
VALIDATES(Form,
          field<&Form::name, "title">(
              min_length<3>, on<"publish">(presence), with_code<"not_found">(other_than<"none">),
              rule<"syntax">([](const std::string& name) { return name != "((("; })),
          field<&Form::marks>(each(distinct)), field<&Form::span>(nested),
          field<&Form::limit>(when(holds<&Form::name>, nested)),
          field<&Form::share>(less_than<1>, greater_than<0.1F>))

enum class State { open, closed };
struct Ticket {
  BOOST_HANA_DEFINE_STRUCT(Ticket, (std::int64_t, id), (std::string, code), (State, state),
                           (std::int64_t, version));
};
VALIDATES(Ticket, primary_key<&Ticket::id>, lock_version<&Ticket::version>,
          uniqueness<&Ticket::code>, field<&Ticket::code>(presence),
          transitions<&Ticket::state>(starts_at<State::open>, from_to<State::open, State::closed>))

TEST_CASE("JSON: a problem document has a pointer, code, parameters and message for each error") {
  const auto parsed =
      parse_json<Form>(R"({"name":"x","marks":{"a/b~\"":[1,1]},"span":{"low":2,"high":1}})");
  CHECK(json::parse(validates::problem_json(parsed)) == json::parse(R"json({
    "type": "about:blank", "title": "Unprocessable Content", "status": 422,
    "errors": [
      {"pointer": "/span", "code": "wrong_type", "params": {"reason": "ends before it starts"},
       "message": "ends before it starts", "detail": "Span ends before it starts"},
      {"pointer": "/name", "code": "too_short", "params": {"count": 3},
       "message": "is too short (the minimum length is 3)",
       "detail": "Title is too short (the minimum length is 3)"},
      {"pointer": "/marks/a~1b~0\"/1", "code": "taken", "params": {},
       "message": "is listed more than once", "detail": "Marks[a/b~\"][1] is listed more than once"}
    ]})json"));
}

TEST_CASE("JSON: the status of a document, whatever codes its rules have") {
  CHECK(http_status(parse_json<Form>("{}")) == 200);
  CHECK(http_status(parse_json<Form>("{")) == 400);
  CHECK(http_status(parse_json<Form>(R"({"a":1,"a":1})")) == 400);
  CHECK(http_status(parse_json<Form>("{}", {.max_depth = 0})) == 400);
  CHECK(http_status(parse_json<Form>("{}", {.max_bytes = 1})) == 413);
  for (const char* text : {R"({"name":"none"})", R"({"name":"((("})", R"({"marks":{"a":[1,1]}})"})
    CHECK(http_status(parse_json<Form>(text)) == 422);
}

TEST_CASE("JSON: the status of each outcome") {
  validates::MemoryStore store;
  validates::Repository<Ticket> tickets{store, "tickets"};
  tickets.create_table();
  const validates::WriteOptions keyed{.key = "k"};
  CHECK(http_status(tickets.insert({1, "a", State::open, 0}, keyed)) == 200);
  CHECK(http_status(tickets.insert({1, "a", State::open, 0}, keyed)) == 200);
  CHECK(http_status(tickets.insert({2, "b", State::open, 0}, keyed)) == 422);
  CHECK(http_status(tickets.insert({2, "", State::open, 0})) == 422);
  CHECK(http_status(tickets.insert({2, "a", State::open, 0})) == 409);
  CHECK(http_status(tickets.insert({2, "b", State::closed, 0})) == 409);
  CHECK(http_status(tickets.update({9, "z", State::open, 1})) == 404);
  CHECK(http_status(tickets.update({1, "a", State::closed, 1})) == 200);
  CHECK(http_status(tickets.update({1, "c", State::closed, 1})) == 412);
  CHECK(http_status(tickets.update({1, "a", State::open, 2})) == 409);

  // These need a rival or a database to happen.
  using namespace validates::detail;
  CHECK(http_status(report_of(invalid_key)) == 400);
  CHECK(http_status(report_of(broken_constraint)) == 409);
  CHECK(http_status(report_of(stale_fence)) == 409);
  CHECK(http_status(report_of(stale_record)) == 412);
  CHECK(http_status(report_of(contended)) == 503);
}

TEST_CASE("JSON: a merge patch reaches into a type with a Codec") {
  Form form{};
  form.span = Span{2, 3};
  CHECK(validates::patch_json<&Form::span>(form, R"({"span":{"high":9}})").value()->span->size ==
        7);
}

TEST_CASE("JSON: a schema lists what it cannot express") {
  std::string listed;
  for (const auto& [where, rule] : validates::unexpressed_rules<Form>())
    listed += fmt::format("{}:{} ", where, rule);
  CHECK(listed ==
        "Form.name:syntax Form.span:codec Form.span:nested Form.limit:when Form.counts:key_range "
        "Form.share:greater_than Form.at:time_range ");

  const json schema = json::parse(validates::json_schema<Form>());
  CHECK(schema["$schema"] == "https://json-schema.org/draft/2020-12/schema");
  CHECK_THAT(schema["$comment"].get<std::string>(), Catch::Contains("syntax on Form.name"));
  CHECK(schema["$defs"]["LimitShape"]["properties"]["low"].count("exclusiveMinimum") == 0);
  CHECK(schema.count("required") == 0);
  CHECK(json::parse(validates::json_schema<Form, "publish">())["required"] ==
        json::array({"name"}));
}

}  // namespace answers_test
