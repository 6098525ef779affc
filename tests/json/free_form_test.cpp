#include <validates/json/schema.hpp>
#include <validates/json/simdjson.hpp>

#include "support/models.hpp"
#include "support/raw_sql.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace free_form_test {

using nlohmann::json;
using support::summary;
using validates::to_json;

struct Event {
  std::int64_t id = 0;
  json data{};
  std::optional<json> extra{};
};
VALIDATES(Event, primary_key<&Event::id>, is::json_read_only<&Event::id>,
          is::stored_as_json<&Event::data, &Event::extra>)

struct Hook {
  BOOST_HANA_DEFINE_STRUCT(Hook, (json, payload), (std::vector<json>, tries));
};
VALIDATES(Hook, field<&Hook::payload>(presence))

}  // namespace free_form_test

BOOST_HANA_ADAPT_STRUCT(free_form_test::Event, id, data, extra);

namespace free_form_test {

const std::vector<std::string>& values() {
  static const std::vector<std::string> all{
      "{}",      "[]",
      "null",    "true",
      "-5",      "1.0",
      "1.5e+18", R"("é")",
      R"("5")",  R"({"a":[1,null,{"b":null}],"c":{},"d":18446744073709551615,"e":1e+300})"};
  return all;
}

TEST_CASE("JSON: a free-form member goes there and back with both parsers") {
  const std::string body =
      R"({"id":0,"data":)" + GENERATE(from_range(values())) + R"(,"extra":{}})";
  CHECK(to_json(validates::parse_json<Event>(body).value()) == body);
  CHECK(to_json(validates::parse_json<Event>(json::parse(body)).value()) == body);
  CHECK(to_json(validates::SimdJsonParser{}.parse<Event>(body).value()) == body);
}

TEST_CASE("JSON: a free-form member keeps to the limits") {
  const auto [data, errors] = GENERATE(table<std::string, std::string>({
      {R"({"a":1,"a":2})", "data.a:duplicate_member"},
      {"[[[1]]]", ":too_deep"},
      {R"({"longer":1})", ":name_too_long"},
  }));
  const std::string body = R"({"data":)" + data + "}";
  const validates::JsonOptions small{.max_depth = 3, .max_name_bytes = 5};
  CHECK(summary(validates::parse_json<Event>(body, small).report()) == errors);
  CHECK(summary(validates::SimdJsonParser{}.parse<Event>(body, small).report()) == errors);
}

TEST_CASE("JSON: a free-form member holds only what JSON text can") {
  for (const json& bad : {json(NAN), json::binary({1})}) {
    CHECK(summary(validates::parse_json<Event>(json{{"data", bad}}).report()) == "data:wrong_type");
    CHECK_THROWS_AS(to_json(Event{.data = bad}), std::range_error);
  }
}

TEST_CASE("JSON: a patch merges into a free-form member") {
  const std::string before = GENERATE(from_range(values()));
  const std::string patch =
      GENERATE(R"({"a":null,"c":{"x":{"y":null}},"d":[null]})", "null", "[1]");
  json expected = json::parse(before);
  expected.merge_patch(json::parse(patch));
  const Event event{.data = json::parse(before)};
  CHECK(validates::patch_json<&Event::data>(event, R"({"data":)" + patch + "}").value()->data ==
        expected);
}

TEST_CASE("JSON: a schema lets a free-form member be anything") {
  const json schema = json::parse(validates::json_schema<Event>());
  CHECK(schema["properties"]["data"] == json::object());
  CHECK(schema["properties"]["extra"] == json::object());
  CHECK(!schema.contains("required"));
  CHECK(validates::unexpressed_rules<Hook>() ==
        std::vector<validates::UnexpressedRule>{{"Hook.payload", "presence"}});
  CHECK(summary(validates::parse_json<Hook>(R"({"tries": [{}]})").report()) == "payload:blank");
}

void check_round_trips(const validates::Repository<Event>& events, bool holds_reals = true) {
  std::int64_t id = 0;
  for (const std::string& text : values()) {
    CAPTURE(text);
    if (!holds_reals && json::parse(text).is_number_float()) {
      CHECK(summary(events.insert({0, json::parse(text)})) == "invalid data:unstorable");
      continue;
    }
    const Event first = events.insert({++id, json::parse(text), json::object()}).record();
    CHECK(to_json(events.find(id)) == to_json(Event{id, json::parse(text), json::object()}));
    CHECK(summary(events.update(first, Event{id, json::array({1}), json::parse(text)})) ==
          "applied");
    CHECK(events.find(id).value().extra.value_or(json{}) == json::parse(text));
  }
  CHECK(summary(events.insert({0, json(NAN)})) == "invalid data:unstorable");
}

TEST_CASE("free-form JSON comes back from every store as it went") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  check_round_trips(support::created<Event>(db.store(), "events"));
}

TEST_CASE("free-form JSON adopts a json column, and keeps the digits that it does not change") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  support::SharedSql sql{kind};
  sql("CREATE TABLE events (id bigint PRIMARY KEY, data json NOT NULL, extra json)");
  const auto events = support::created<Event>(sql.store(), "events");
  // SQLite would turn a bare real in a json column into a number of its own, and may round it.
  check_round_trips(events, kind != "sqlite");

  sql(R"(UPDATE events SET data = '{"n": [123456789012345678901234567890], "gone": 1}')");
  REQUIRE(events.modify(1, [](Event& event) { event.data.erase("gone"); }).applied());
  CHECK(sql("SELECT data FROM events WHERE id = 1") ==
        R"({"n":[123456789012345678901234567890]}|)");
}

}  // namespace free_form_test
