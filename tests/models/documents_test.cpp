#include <validates/json/problem.hpp>
#include <validates/json/schema.hpp>
#include <validates/json/write.hpp>

#include "models/profile.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// These tests cover normalising, changes and decimals in bodies, patches and schemas.
namespace documents_test {

using namespace profile;
using Catch::Contains;
using support::summary;
using validates::parse_json;
using validates::patch_json;

constexpr const char* body = R"({"id": 1, "email": " A@b.c ", "name": "a", "slug": "", "tenant": 1,
  "tags": [], "version": 0, "address": {"city": " a  b", "floor": 1, "notes": {}, "keys": []}})";

TEST_CASE("a body is normalised before it is judged, and needs no times") {
  const User user = parse_json<User>(body).value().get();
  CHECK((user.email == "a@b.c" && user.slug == "u-a" && user.address.value().city == "a b"));
  CHECK(parse_json<std::vector<User>>("[" + std::string{body} + "]").value().get().at(0).email ==
        "a@b.c");
  CHECK(summary(parse_json<Address>(R"({"city": "x"})").report()) ==
        "floor:missing notes:missing keys:missing");
}

TEST_CASE("a patch is compared with the object that it changes") {
  const User old{.email = "OLD@b.c", .slug = "custom", .note = "far too long"};
  const auto patched = [&](const char* patch) {
    return patch_json<&User::email, &User::note, &User::tenant, &User::tags>(old, patch);
  };
  const User user = patched(R"({"tags": ["a"], "tenant": 0})").value().get();
  CHECK((user.email == old.email && user.slug == "custom"));
  CHECK(patched(R"({"email": " NEW@b.c"})").value().get().email == "new@b.c");
  CHECK(summary(patched(R"({"note": "still too long", "tenant": 2})").report()) ==
        "note:too_long tenant:read_only");
  CHECK(validates::http_status(patched(R"({"tenant": 2})")) == 422);
}

struct Owner {
  BOOST_HANA_DEFINE_STRUCT(Owner, (std::string, name), (std::vector<std::unique_ptr<int>>, parts));
};
VALIDATES(Owner, is::normalized<&Owner::name>(is::trimmed))

TEST_CASE("a model that cannot be copied is normalised too") {
  CHECK(parse_json<Owner>(R"({"name": " a", "parts": [1]})").value()->name == "a");
  CHECK(patch_json<&Owner::name>(Owner{}, R"({"name": " b"})").value()->name == "b");
}

TEST_CASE("a schema does not refuse what normalising would fix") {
  const auto schema = nlohmann::json::parse(validates::json_schema<User>());
  CHECK(schema["properties"]["email"] == nlohmann::json{{"type", "string"}});
  CHECK(schema["required"] ==
        nlohmann::json{"id", "email", "name", "slug", "tenant", "tags", "version"});
  CHECK_THAT(schema["$comment"].get<std::string>(),
             Contains("email on User.email") && !Contains("created_at"));
}

TEST_CASE("a decimal is a number or a string, and is never rounded") {
  const auto read = [](const std::string& number) {
    const auto parsed =
        parse_json<std::map<std::string, std::vector<Money>>>(R"({"a/~": [)" + number + "]}");
    return parsed.ok() ? parsed.value().get().at("a/~").at(0).to_string()
                       : std::string{parsed.report()[0].code()};
  };
  for (const char* same : {"19.99", "\"19.99\"", "1999e-2", "19.990000000000000000000000"})
    CHECK(read(same) == "19.99");
  CHECK(read("20") == "20.00");
  CHECK(read("0.0") == "0.00");
  CHECK(read("-92233720368547758.08") == "-92233720368547758.08");
  for (const char* bad : {"19.999", "19.99000000000000000001", "1e-400", "92233720368547758.08",
                          "1e17", "1e300", "\"\"", "\" 1\"", "\"1,5\"", "true", "null", "[1]"}) {
    CAPTURE(bad);
    CHECK(read(bad) == "wrong_type");
  }
  CHECK(parse_json<std::vector<Money>>(nlohmann::json{19.99}).value().get().at(0) ==
        Money{"19.99"});
  CHECK(!parse_json<std::vector<Money>>(nlohmann::json{1234567890123456.78}).ok());
  CHECK(validates::to_json(Line{1, 2, Money{5}}) == R"({"id":1,"cart":2,"price":"5.00"})");
  CHECK_THAT(validates::problem_json(validates::validate(Line{1, 2, Money{"1e16"}})),
             Contains(R"("count":"10000000000000000.00")"));
}

}  // namespace documents_test
