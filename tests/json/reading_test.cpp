#include <validates/json/parse.hpp>

#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace reading_test {

using nlohmann::json;
using support::summary;
using validates::JsonOptions;
using validates::parse_json;
using validates::to_json;
using Instant = std::chrono::sys_time<std::chrono::milliseconds>;

enum class Role { member, admin };

struct Room {
  BOOST_HANA_DEFINE_STRUCT(Room, (std::string, name), (std::uint8_t, beds),
                           (std::optional<int>, guests), (std::optional<int>, cots));
};
VALIDATES(Room, field<&Room::name, "title">(presence), field<&Room::beds>(greater_than<0>),
          field<&Room::guests>(in_turn(less_than_or_equal_to<&Room::beds>, even)))

struct House {
  using Prices = std::map<std::int8_t, std::vector<int>>;
  using Visits = std::map<Instant, int>;
  using Corner = std::array<double, 2>;
  BOOST_HANA_DEFINE_STRUCT(House, (std::string, owner), (Role, role), (std::vector<Room>, rooms),
                           (std::optional<std::string>, pin), (std::optional<Room>, annex),
                           (std::optional<std::int64_t>, id), (std::optional<bool>, open),
                           (std::optional<Instant>, seen),
                           (std::optional<std::chrono::year_month_day>, built),
                           (std::optional<Prices>, prices), (std::optional<Visits>, visits),
                           (std::optional<std::set<int>>, floors), (std::optional<Corner>, corner));

  [[nodiscard]] std::size_t letters() const { return owner.size(); }
};
VALIDATES(House, transient<&House::pin>, field<&House::owner>(presence),
          field<&House::letters>(between<1, 20>), field<&House::rooms>(nested),
          field<&House::pin>(exact_length<4>),
          field<&House::annex>(is::at_least_one_of<&Room::guests, &Room::cots>, is::unchecked),
          field<&House::id>(as_warning(other_than<13>),
                            when([](const House& house) { return house.role == Role::member; },
                                 odd)),
          field<&House::prices>(each(each(greater_than<0>), distinct)),
          field<&House::visits>(each(greater_than<0>)),
          rule<"crowded">([](const House& house) { return house.open != false; }))

/// A valid house, with these members added or in place of its own.
std::string house(const std::string& members) {
  std::string text = "{" + members;
  for (const std::string usual : {R"("owner":"Ann")", R"("role":"admin")", R"("rooms":[])"}) {
    if (members.find(usual.substr(0, usual.find(':'))) == std::string::npos)
      text += (text.size() > 1 ? "," : "") + usual;
  }
  return text + "}";
}

validates::Report report_of(const std::string& text, const JsonOptions& options = {}) {
  return parse_json<House>(text, options).report();
}

std::string times(std::size_t count, const std::string& text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_CASE("JSON: missing members, wrong types and broken rules come together") {
  const auto [members, errors] = GENERATE(table<std::string, std::string>({
      {"", ""},
      {R"("rooms":[{"name":" ","beds":274},3,{"beds":0}],"role":"boss","pin":"1")",
       "role:wrong_type rooms[0].beds:wrong_type rooms[1]:wrong_type rooms[2].title:missing "
       "rooms[0].title:blank rooms[2].beds:greater_than pin:wrong_length"},
      {R"("rooms":[{"name":"a","beds":255},{"name":"a","beds":18.0},{"name":"a","beds":1e2}])", ""},
      {R"("rooms":[{"name":"a","beds":18.5},{"name":"a","beds":-1},{"name":"a","beds":"1"}])",
       "rooms[0].beds:wrong_type rooms[1].beds:wrong_type rooms[2].beds:wrong_type"},
      {R"("owner":null,"open":0,"rooms":{})", "owner:wrong_type rooms:wrong_type open:wrong_type"},
      {R"("id":9223372036854775808)", "id:wrong_type"},
      {R"("built":"2023-02-29")", "built:wrong_type"},
      {R"("seen":"2024-01-01T00:00:00.Z")", "seen:wrong_type"},
      {R"("seen":"2016-12-31T23:59:60Z")", "seen:wrong_type"},
      {R"("prices":{"128":[],"01":[],"1.0":[]})",
       "prices[01]:wrong_type prices[1.0]:wrong_type prices[128]:wrong_type"},
      {R"("visits":{"2024-01-01T00:00:00Z":1,"2024-01-01T01:00:00+01:00":2})",
       "visits[2024-01-01T01:00:00+01:00]:duplicate_member"},
      {R"("floors":[1,2,1],"corner":[1])", "floors[2]:taken corner:wrong_type"},
      {R"("unknown":[1],"pin":null)", ""},
      // In pairs: a rule finds its error, but not where it would judge what was never read.
      {R"("owner":"")", "owner:blank letters:in"},
      {R"("owner":1)", "owner:wrong_type"},
      {R"("rooms":[{"name":"a","beds":1,"guests":3}])", "rooms[0].guests:less_than_or_equal_to"},
      {R"("rooms":[{"name":"a","guests":3}])", "rooms[0].beds:missing"},
      {R"("role":"member","id":2)", "id:odd"},
      {R"("role":0,"id":2)", "role:wrong_type"},
      {R"("open":false)", ":crowded"},
      {R"("open":false,"pin":1)", "pin:wrong_type"},
      {R"("annex":{"name":"a","beds":1})", "annex:at_least_one_of"},
      {R"("annex":{"name":"a","beds":1,"cots":"1"})", "annex.cots:wrong_type"},
      {R"("prices":{"1":[0,0]})",
       "prices[1][0]:greater_than prices[1][1]:greater_than prices[1][1]:taken"},
      {R"("prices":{"1":["x",0]})", "prices[1][0]:wrong_type prices[1][1]:greater_than"},
      {R"("visits":{"2024-01-01T00:00:00Z":0})", "visits[0]:greater_than"},
      {R"("visits":{"2024-01-01T00:00:00Z":"x"})", "visits[2024-01-01T00:00:00Z]:wrong_type"},
  }));
  CAPTURE(members);
  CHECK(summary(report_of(house(members))) == errors);
  CHECK(summary(parse_json<House>(json::parse(house(members))).report()) == errors);
}

TEST_CASE("JSON: whole numbers are read exactly") {
  CHECK(parse_json<House>(house(R"("id":9007199254740993.0)")).value()->id == 9007199254740993);
  CHECK(summary(report_of(house(R"("id":1.00000000000000000001)"))) == "id:wrong_type");
  const json rounded = json::parse(house(R"("id":9007199254740993.0)"));
  CHECK(summary(parse_json<House>(rounded).report()) == "id:wrong_type");
}

TEST_CASE("JSON: the whole document, unknown members and warnings") {
  CHECK(summary(report_of("{}")) == "owner:missing role:missing rooms:missing");
  CHECK(report_of("[]").to_string() == "the document must be an object");
  CHECK(summary(report_of(house(R"("x":1,"rooms":[{"name":"","beds":1,"y":2}])"),
                          {.unknown_members = validates::UnknownMembers::report})) ==
        "rooms[0].y:unknown_member x:unknown_member rooms[0].title:blank");
  CHECK(summary(report_of(house(R"("id":13)")).warnings()) == "id:other_than");
  CHECK(summary(parse_json<std::vector<Room>>(R"([{"name":"","beds":1},{"name":"a"}])").report()) ==
        "[1].beds:missing [0].title:blank");
}

TEST_CASE("JSON: a syntax error gives its line and column, and no message quotes a value") {
  const auto [text, line, column] = GENERATE(table<std::string, std::string, std::string>({
      {"", "1", "1"},
      {"{\r\n \"é\": secret }", "2", "7"},
      {"\xEF\xBB\xBF{,}", "1", "2"},
      {"{\"pin\":\"secret\n\"}", "1", "15"},
      {"{\"pin\":\"secret", "1", "15"},
      {"{}\n\n x", "3", "2"},
      {"[1e999]", "1", "6"},
      {std::string{"{}\0secret", 9}, "1", "3"},
  }));
  const validates::Report report = report_of(text);
  CAPTURE(text);
  REQUIRE(summary(report) == ":syntax");
  CHECK(report[0].param("line") == line);
  CHECK(report[0].param("column") == column);
  CHECK_THAT(report.to_string(), !Catch::Contains("secret") && !Catch::Contains("999"));
}

TEST_CASE("JSON: a wrong type's message says what is expected") {
  CHECK(report_of(house(R"("role":"secret","rooms":[{"name":"a","beds":274}])")).to_string() ==
        "Role must be a known name, such as member, admin; "
        "Rooms[0] beds must be a whole number from 0 to 255");
}

TEST_CASE("JSON: limits") {
  const std::string plain = house("");
  CHECK(report_of(plain, {.max_bytes = plain.size(), .max_depth = 2}).ok());
  CHECK(summary(report_of(plain, {.max_bytes = plain.size() - 1})) == ":too_large");
  CHECK(summary(report_of(plain, {.max_depth = 1})) == ":too_deep");
  CHECK(summary(parse_json<House>(json::parse(plain), {.max_depth = 1}).report()) ==
        "rooms:too_deep");
  CHECK(summary(report_of(std::string(1'000'000, '['))) == ":too_deep");
  CHECK(summary(report_of(R"({"rooms":[{},{"a":1,"a":2}]})")) == "rooms[1].a:duplicate_member");

  CHECK(report_of(house('"' + std::string(1024, 'k') + "\":1")).ok());
  const std::string long_name = house(R"("prices":{")" + std::string(1025, 'k') + "\":[]}");
  CHECK(summary(report_of(long_name)) == ":name_too_long");
  CHECK(summary(parse_json<House>(json::parse(long_name)).report()) == "prices:name_too_long");

  CHECK(summary(report_of("{}", {.max_errors = 3})) == "owner:missing role:missing rooms:missing");
  CHECK(summary(report_of("{}", {.max_errors = 1})) == "owner:missing :too_many_errors");
  for (const char* item : {"null,", "0,", "1,"}) {  // the reader's errors, each's and distinct's
    const validates::Report report =
        report_of(house(R"("prices":{"1":[)" + times(2000, item) + "1]}"));
    REQUIRE(report.size() == 101);
    CHECK(report[100].code() == "too_many_errors");
  }
}

TEST_CASE("JSON: a document as people save it") {
  const std::string expected = to_json(parse_json<House>(house(R"("owner":"Зоя/李😀")")).value());
  CHECK_THAT(expected, Catch::StartsWith(R"({"owner":"Зоя/李😀","role":"admin","rooms":[],)"));
  for (
      const std::string& text : {
          "\xEF\xBB\xBF" + expected,
          std::string{"{\r\n\t\"rooms\": [ ],\r\n\t\"role\": \"admin\",\r\n\t\"owner\": "
                      "\"Зоя/李😀\"\r\n}\r\n"},
          std::string{
              R"({"\u006fwner":"\u0417\u043E\u044f\/\u674e\ud83d\ude00","role":"\u0061dmin","rooms":[]})"},
      }) {
    CHECK(to_json(parse_json<House>(text).value()) == expected);
  }
  CHECK_THAT(report_of({"\xFF\xFE{\0}\0", 6}).to_string(), Catch::Contains("UTF-16"));
  CHECK_THAT(report_of({"\0{\0}", 4}).to_string(), Catch::Contains("UTF-16"));
  CHECK_THAT(report_of("{\"owner\":\"Zo\xEB\"}").to_string(), Catch::Contains("UTF-8"));
}

TEST_CASE("JSON: records go there and back, without transient members") {
  const std::string text =
      R"({"owner":"\"A\"\u0000\n","role":"member","rooms":[{"name":"a","beds":2,"guests":2,"cots":null}],)"
      R"("annex":null,"id":-9223372036854775807,"open":true,"seen":"1969-12-31T23:59:59.25Z",)"
      R"("built":"0001-02-03","prices":{"-128":[1],"9":[]},"visits":{"2024-02-29T12:00:00Z":1},)"
      R"("floors":[1,2],"corner":[0.1,1e+300]})";
  House record = *parse_json<House>(R"({"pin":"1234",)" + text.substr(1)).value();
  CHECK(record.pin == "1234");
  CHECK(to_json(record) == text);

  std::mt19937_64 random{7};
  for (int round = 0; round < 200; ++round) {
    record.id = static_cast<std::int64_t>(random() | 1U);
    record.seen = Instant{std::chrono::milliseconds{std::uniform_int_distribution<std::int64_t>{
        -62'000'000'000'000, 253'000'000'000'000}(random)}};
    record.corner = {{std::uniform_real_distribution{-1e20, 1e20}(random), 1.0 / (round + 1)}};
    const House back = *parse_json<House>(to_json(record)).value();
    CHECK((back.id == record.id && back.seen == record.seen && back.corner == record.corner));
  }

  record.corner = {{std::numeric_limits<double>::quiet_NaN(), 0}};
  CHECK_THROWS_WITH(to_json(record), Catch::Contains("NaN"));
}

TEST_CASE("JSON: a merge patch gives what nlohmann's merge_patch gives") {
  const std::string before = house(
      R"("id":1,"annex":{"name":"a","beds":1,"cots":1},"prices":{"1":[1,2],"2":[3]},"rooms":[{"name":"a","beds":1,"cots":1}])");
  const auto patched = [&](const std::string& patch) {
    return validates::patch_json<&House::owner, &House::annex, &House::prices, &House::rooms,
                                 &House::id, &House::visits>(*parse_json<House>(before).value(),
                                                             patch);
  };
  for (const char* patch : {
           "{}",
           R"({"owner":"Bo","id":null})",
           R"({"annex":{"guests":0,"cots":null}})",
           R"({"annex":null,"prices":{"1":[9],"2":null,"3":[],"4":null}})",
           R"({"rooms":[{"name":"b","beds":2}]})",
           R"({"visits":{"2024-01-01T00:00:00Z":1,"2025-01-01T00:00:00Z":null}})",
       }) {
    json merged = json::parse(before);
    merged.merge_patch(json::parse(patch));
    CHECK(to_json(patched(patch).value()) == to_json(parse_json<House>(merged).value()));
  }
  CHECK(summary(patched(R"({"role":"member","owner":" ","open":null})").report()) ==
        "role:not_allowed open:not_allowed owner:blank");
  CHECK(summary(patched(R"({"owner":null,"annex":{"beds":274}})").report()) ==
        "owner:missing annex.beds:wrong_type");
  CHECK(summary(patched(R"({"rooms":[{"name":"b"}]})").report()) == "rooms[0].beds:missing");
  CHECK(summary(patched("null").report()) == ":wrong_type");
}

}  // namespace reading_test
