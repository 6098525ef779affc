#include <validates/json/problem.hpp>
#include <validates/json/schema.hpp>
#include <validates/json/simdjson.hpp>

#include "support/models.hpp"
#include "support/raw_sql.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace safe_defaults_test {

using Catch::Contains;
using nlohmann::json;
using support::summary;
using validates::parse_json;
using validates::Timestamp;
using validates::to_json;

struct Post {
  BOOST_HANA_DEFINE_STRUCT(Post, (Timestamp, created_at), (Timestamp, updated_at), (int, version));
};
VALIDATES(Post, is::created_at<&Post::created_at>, is::updated_at<&Post::updated_at>,
          lock_version<&Post::version>)

struct ImportedPost : Post {};
VALIDATES(ImportedPost, rules_of<Post>, is::json_writable<&Post::created_at>)

struct Person {
  std::string first_name{};
  std::string url{};
  std::string password{};
  std::string token{};
};
VALIDATES(Person, is::json_camel_case, is::json_name<&Person::url, "homepage">,
          transient<&Person::password>, field<&Person::first_name>(presence),
          field<&Person::url>(presence))

struct Member : Person {};
VALIDATES(Member, is::json_write_only<&Member::token>)

struct Admin : Member {
  int level = 0;
};

struct Line {
  BOOST_HANA_DEFINE_STRUCT(Line, (int, qty));
};
VALIDATES(Line, field<&Line::qty>(greater_than<0>))

struct Draft {
  BOOST_HANA_DEFINE_STRUCT(Draft, (std::vector<Line>, lines));
};
VALIDATES(Draft, field<&Draft::lines>(is::unchecked))

}  // namespace safe_defaults_test

BOOST_HANA_ADAPT_STRUCT(safe_defaults_test::ImportedPost, created_at, updated_at, version);
BOOST_HANA_ADAPT_STRUCT(safe_defaults_test::Admin, first_name, url, password, token, level);

namespace safe_defaults_test {

TEST_CASE("JSON: a client sets no time unless the model lets it") {
  const std::string body =
      R"({"created_at": "2001-01-01T00:00:00Z", "updated_at": "2001-01-01T00:00:00Z", "version": 1})";
  for (const Post& post :
       {*parse_json<Post>(body).value(), *validates::SimdJsonParser{}.parse<Post>(body).value()})
    CHECK((post.created_at == Timestamp{} && post.updated_at == Timestamp{}));
  CHECK(summary(validates::patch_json<&Post::created_at, &Post::version>(Post{}, body).report()) ==
        "created_at:not_allowed updated_at:not_allowed");
  CHECK(json::parse(validates::json_schema<Post>())["properties"]["created_at"]["readOnly"] ==
        true);

  CHECK(to_json(parse_json<ImportedPost>(body).value()) ==
        R"({"created_at":"2001-01-01T00:00:00Z","updated_at":"1970-01-01T00:00:00Z","version":1})");
  CHECK(parse_json<ImportedPost>(R"({"version": 1})").ok());
}

TEST_CASE("JSON: a body needs no version to create a record") {
  CHECK(parse_json<Post, "create">("{}").ok());
  CHECK(parse_json<std::vector<Post>, "create">("[{}]").ok());
  CHECK(validates::SimdJsonParser{}.parse<Post, "create">("{}").ok());
  CHECK(!json::parse(validates::json_schema<Post, "create">()).contains("required"));

  CHECK(summary(parse_json<Post>("{}").report()) == "version:missing");
  CHECK(summary(parse_json<Post, "update">("{}").report()) == "version:missing");
  CHECK(json::parse(validates::json_schema<Post>())["required"] == json::array({"version"}));
}

TEST_CASE("JSON: a time may be spelled as databases and strftime spell it") {
  const auto read = [](const char* text) {
    const auto parsed = parse_json<Timestamp>(json(text));
    return parsed.ok() ? to_json(parsed.value()) : summary(parsed.report());
  };
  for (const char* text :
       {"2025-03-04 09:30:00Z", "2025-03-04T09:30:00+0000", "2025-03-04T04:00:00.0-0530",
        "2025-03-04 10:30:00+01", "2025-03-04 09:30:00 +0000"})
    CHECK(read(text) == R"("2025-03-04T09:30:00Z")");
  for (const char* text : {"2025-03-04 09:30:00", "2025-03-04 09:30:00 ", "2025-03-04T09:30:00+000",
                           "2025-03-04T09:30:00+00:", "2025-03-04T09:30:00+0060"})
    CHECK(read(text) == ":wrong_type");
}

TEST_CASE("JSON: members are selected by the names that a body gives them") {
  CHECK(summary(validates::validate_members(Person{}, {"firstName"})) == "first_name:blank");
  CHECK(summary(validates::validate_members(Person{}, {"homepage", "first_name"})) ==
        "first_name:blank url:blank");
  CHECK(validates::validate_members(Person{}, {"first", "firstNames", ""}).ok());
}

TEST_CASE("JSON: what any base keeps secret is not written") {
  Admin admin;
  admin.password = admin.token = "secret";
  CHECK(to_json(admin) == R"({"first_name":"","url":"","level":0})");
}

TEST_CASE("JSON: an unchecked member's rules do not run") {
  CHECK(parse_json<Draft>(R"({"lines": [{"qty": -1}]})").ok());
  CHECK(validates::unexpressed_rules<Draft>().empty());
}

/// Stands for a locale whose message quotes every parameter.
struct Quoting {
  static std::string message(const validates::Error& error) { return error.param("name"); }
  static std::string full_message(const validates::Error& error) { return error.full_message(); }
};

TEST_CASE("JSON: a trigger's text is in the report, but not in the problem document") {
  const auto [kind, trigger] = GENERATE(table<std::string, std::string>({
      {"sqlite", "BEGIN SELECT RAISE(ABORT, 'fraud score 97'); END"},
      {"postgres", "EXECUTE FUNCTION refuse('P0001')"},
      {"postgres", "EXECUTE FUNCTION refuse('23505')"},
  }));
  CAPTURE(trigger);
  support::SharedSql sql{kind};
  const auto accounts = support::created<support::Account>(sql.store(), "accounts");
  if (kind == "postgres") {
    sql("CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN RAISE 'fraud score 97' USING ERRCODE = TG_ARGV[0]; END $$");
  }
  sql("CREATE TRIGGER screen BEFORE INSERT ON accounts FOR EACH ROW " + trigger);
  const auto refused = accounts.insert({1, 5});
  REQUIRE(refused.report().size() == 1);
  CHECK(refused.report()[0].param("name") == "fraud score 97");
  CHECK_THAT(validates::problem_json(refused),
             !Contains("fraud") && !Contains("%{") && Contains(R"("status":409)"));
  CHECK_THAT(validates::problem_json(refused, Quoting{}), !Contains("fraud"));
}

}  // namespace safe_defaults_test
