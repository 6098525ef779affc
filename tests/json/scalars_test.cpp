#include <validates/impl/json/schema_pattern.hpp>
#include <validates/json/parse.hpp>

#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace scalars_test {

enum class Status { ok = 200, not_found = 404 };
enum class Unlisted { ok = 200, not_found = 404 };
enum class Level { none = 0, low = 1, extreme = 1000 };
enum Plain { first = -5000, second };

struct Port {
  int number = 0;
};

struct Tree {
  BOOST_HANA_DEFINE_STRUCT(Tree, (std::vector<Tree>, c));
};

}  // namespace scalars_test

template <>
inline constexpr std::array validates::enumerators_of<scalars_test::Status>{
    scalars_test::Status::ok, scalars_test::Status::not_found};
template <>
inline constexpr std::array validates::enumerators_of<scalars_test::Plain>{scalars_test::first,
                                                                           scalars_test::second};

template <>
struct validates::Codec<scalars_test::Port> {
  static std::string to_column(scalars_test::Port port) { return std::to_string(port.number); }
  static scalars_test::Port from_column(const std::string& text) {
    if (text == "fault") throw std::runtime_error{"a fault of the server"};
    return {std::stoi(text)};
  }
};

namespace scalars_test {

using validates::parse_json;
using validates::to_json;

template <class T>
std::string message_for(const std::string& item) {
  return parse_json<std::vector<T>>("[" + item + "]").report()[0].message();
}

TEST_CASE("JSON: any enumerator can be named, and no error passes some names off as all") {
  CHECK(to_json(parse_json<Status>(R"("not_found")").value()) == R"("not_found")");
  CHECK(to_json(second) == R"("second")");
  CHECK(message_for<Status>("1") == "must be one of ok, not_found");
  CHECK(message_for<Unlisted>("1") == "must be a known name, such as ok");
  CHECK(message_for<Level>("1") == "must be a known name, such as none, low");
}

template <class Real, class Bits>
bool survives(Bits bits) {
  const auto number = std::bit_cast<Real>(bits);
  return !std::isfinite(number) ||
         std::bit_cast<Bits>(*parse_json<Real>(to_json(number)).value()) == bits;
}

TEST_CASE("JSON: every float and double survives a round trip") {
  CHECK(to_json(parse_json<float>("19.99").value()) == "19.99");
  CHECK(to_json(std::vector{5.0, -0.0, 1e21, 1e-7}) == "[5.0,-0.0,1e+21,1e-07]");
  for (const float edge : {7.038531e-26F, -0.0F, std::numeric_limits<float>::max(), 1e-45F})
    CHECK(survives<float>(std::bit_cast<std::uint32_t>(edge)));
  std::mt19937_64 random{3};
  for (int round = 0; round < 2000; ++round) {
    const std::uint64_t bits = random();
    CAPTURE(bits);
    REQUIRE((survives<double>(bits) && survives<float>(static_cast<std::uint32_t>(bits))));
  }
}

TEST_CASE("JSON: a time is cut down to its member's unit") {
  using namespace std::chrono;
  CHECK(to_json(
            parse_json<sys_time<microseconds>>(R"("2025-03-04T10:00:00.1234561+00:00")").value()) ==
        R"("2025-03-04T10:00:00.123456Z")");
  CHECK(to_json(parse_json<sys_time<minutes>>(R"("1969-12-31T23:59:59.9999999999Z")").value()) ==
        R"("1969-12-31T23:59:00Z")");
}

TEST_CASE("JSON: a Codec's exceptions tell a bad value from a fault") {
  CHECK(message_for<Port>(R"("secret")") == "is not valid");
  CHECK(message_for<Port>(R"("99999999999")") == "is out of range");
  CHECK_THROWS_WITH(message_for<Port>(R"("fault")"), "a fault of the server");
}

TEST_CASE("JSON: no option lets a document overflow the stack") {
  std::string text;
  for (int level = 0; level < 10'000; ++level) text += R"({"c":[)";
  for (int level = 0; level < 10'000; ++level) text += "]}";
  const validates::Report report = parse_json<Tree>(text, {.max_depth = 1'000'000}).report();
  CHECK((report[0].code() == "too_deep" && report[0].param("count") == "1000"));

  const std::string ignored = R"({"x":)" + std::string(400'000, '[') + R"({"a":1,"a":1})";
  CHECK(parse_json<Tree>(ignored, {.max_depth = 1'000'000}).report().added("", "too_deep"));
}

TEST_CASE("JSON: a syntax error names a common mistake") {
  const auto [text, cause] =
      GENERATE(table<std::string, std::string>({{"```json\n{}\n```", "code fence"},
                                                {"{}\n```", "code fence"},
                                                {"[1, // one\n]", "comment"},
                                                {"/* a */ 1", "comment"},
                                                {"[NaN]", "NaN"},
                                                {"[nan]", "NaN"},
                                                {"[-Infinity]", "infinity"},
                                                {"{'a': 1}", "quote"},
                                                {"[“a”]", "quote"},
                                                {"[None]", "null, true"},
                                                {"[nul]", "invalid literal"}}));
  CHECK_THAT(parse_json<Tree>(text).report().to_string(), Catch::Contains(cause));
}

TEST_CASE("JSON: a pattern that ECMAScript reads otherwise is not translated") {
  using validates::detail::portable_pattern;
  for (const char* pattern : {"^?", "a$*", R"(\b*)", R"(\B{2})", "a{01}", "a{1,02}", "a{1,2,3}"})
    CHECK(!portable_pattern(pattern));
  for (const char* pattern : {"^a?$", R"(\$*[$*^]+)", "a{0}b{10,}c{1,20}"})
    CHECK(portable_pattern(pattern) == pattern);
}

}  // namespace scalars_test
