#include "support/verdicts.hpp"

#include <validates/rules/pattern.hpp>

#include <string>
#include <vector>

namespace pattern_test {

using namespace validates;
using namespace std::literals;
using support::errors_of;
using support::one;

TEST_CASE("matches needs the whole text, and never_matches no part") {
  CHECK(errors_of(one<matches<"[a-z]+">>("abc"s)).empty());
  CHECK(errors_of(one<matches<"[a-z]+">>("abc\n"s)) == "v:invalid");
  CHECK(errors_of(one<matches<"a|ab">>("ab"s)).empty());
  CHECK(errors_of(one<matches<"a*">>(std::string_view{})).empty());
  CHECK(errors_of(one<never_matches<"<">>("a\0\xFF\n<"s)) == "v:invalid");
}

TEST_CASE("long texts and nested repeats do no harm") {
  CHECK(is_valid(one<matches<"[a-z]+">>(std::string(100'000, 'a'))));
  CHECK_FALSE(is_valid(one<matches<"(a+)+">>(std::string(40, 'a') + "!")));
}

struct Part {
  std::string code;
  std::vector<Part> parts;
};
VALIDATES(Part, on<"rare">(field<&Part::code>(matches<"([a-z">)), field<&Part::parts>(nested))

TEST_CASE("a bad pattern is quoted, at its first use or by one call") {
  CHECK_THROWS_WITH(validate<"rare">(Part{}), Catch::Contains(R"("([a-z")"));
  CHECK_THROWS_WITH((check_patterns<support::One<Part, nested>>()), Catch::Contains(R"("([a-z")"));
  CHECK_NOTHROW(check_patterns<support::One<std::string, matches<"a">>>());
}

}  // namespace pattern_test
