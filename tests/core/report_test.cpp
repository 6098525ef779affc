#include "support/verdicts.hpp"

#include <string>
#include <vector>

namespace report_test {

using support::summary;
using validates::Report;

struct User {
  std::string first_name;
  int team_id = 0;
  std::string password;
};
VALIDATES(User, field<&User::first_name>(presence, min_length<2>),
          field<&User::team_id>(greater_than<0>), field<&User::password>(max_length<3>))

TEST_CASE("a report answers the questions that Rails users ask") {
  const Report report = validates::validate(User{"", 0, "hunter2"});
  CHECK(summary(report.on("first_name")) == "first_name:blank first_name:too_short");
  CHECK(report.added("team_id", "greater_than"));
  CHECK_FALSE(report.added("team_id", "blank"));
  CHECK(report.full_messages() ==
        std::vector<std::string>{
            "First name must not be blank", "First name is too short (the minimum length is 2)",
            "Team must be more than 0", "Password is too long (the maximum length is 3)"});
  CHECK(report[1].params() == std::vector<validates::Param>{{"count", 2}});
  CHECK(fmt::format("{}", report[0]) == "First name must not be blank");
}

TEST_CASE("a report takes the user's own errors, and other reports below a path") {
  Report report;
  report.add("rooms[1].name", std::string{"own"}, "keeps %{count} and {}");
  report.merge(validates::validate(User{"Al", 0, ""}), "owners[0]");
  CHECK(summary(report) == "rooms[1].name:own owners[0].team_id:greater_than");
  CHECK(report[0].full_message() == "Rooms[1] name keeps %{count} and {}");
  CHECK(report[0].path_steps().size() == 3);
}

TEST_CASE("any text is a path") {
  const std::string path = GENERATE("", ".", "a.", ".a", "a..b", "]", "[", "[]", "a]", "a[b.c].d",
                                    "a[[0]]", "a[0]b", "a.[0]");
  CHECK(validates::Error{path, "code", "message"}.path() == path);
}

TEST_CASE("accessors on temporaries return values") {
  std::string seen;
  for (const validates::Error& error : validates::validated(User{"Al", 0, ""}).report())
    seen += error.code();
  const auto& code = validates::validate(User{})[0].code();
  CHECK(seen + " " + code == "greater_than blank");
}

TEST_CASE("the throwing form carries the report") {
  CHECK_NOTHROW(validates::validate_or_throw(User{"Al", 1, ""}));
  CHECK_THROWS_MATCHES(validates::validate_or_throw(User{"Al", 0, ""}), validates::ValidationError,
                       Catch::Predicate<validates::ValidationError>([](const auto& error) {
                         return error.report().added("team_id", "greater_than");
                       }));
}

}  // namespace report_test
