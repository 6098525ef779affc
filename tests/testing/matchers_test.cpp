#include <validates/store/memory.hpp>
#include <validates/testing/matchers.hpp>
#include <validates/validates.hpp>
#include <validates/write/repository.hpp>

#include <catch2/catch.hpp>

#include <string>

namespace matchers_test {

struct Guest {
  BOOST_HANA_DEFINE_STRUCT(Guest, (std::string, name), (int, age));
};
VALIDATES(Guest, primary_key<&Guest::name>, field<&Guest::name>(presence),
          field<&Guest::age>(greater_than<0>, as_warning(greater_than<17>)))

using validates::Status;
using validates::testing::HasError;
using validates::testing::HasStatus;
using validates::testing::IsValid;

TEST_CASE("Matchers judge models, reports and whatever has a report") {
  const Guest child{"Ada", 9};
  const Guest nameless{"", 30};
  CHECK_THAT(child, IsValid());
  CHECK_THAT(child, !HasError("age", "greater_than"));  // a warning
  CHECK_THAT(child, !HasStatus(Status::applied));
  CHECK_THAT(nameless, !IsValid());
  CHECK_THAT(nameless, !HasError("name", "taken"));
  CHECK_THAT(nameless, !HasError("age", "blank"));
  CHECK_THAT(validates::validate(nameless), HasError("name", "blank"));
  CHECK_THAT(validates::ValidationError{validates::validate(nameless)}, HasError("name", "blank"));
}

TEST_CASE("Matchers judge outcomes, and describe the last that they saw") {
  validates::MemoryStore store;
  const validates::Repository<Guest> guests{store, "guests"};
  guests.create_table();
  CHECK_THAT(guests.insert({"Ada", 36}), HasStatus(Status::applied) && IsValid());
  CHECK_THAT(guests.insert({"Ada", 36}), HasStatus(Status::conflict) && HasError("name", "taken"));

  const HasStatus replayed{Status::replayed};
  CHECK_FALSE(replayed.match(guests.insert({"Bo", 36})));
  CHECK(replayed.toString() == "has the status replayed\n  status applied\n  no errors\n");
  CHECK_FALSE(replayed.match(guests.insert({"Bo", 36})));
  CHECK(replayed.toString() ==
        "has the status replayed\n  status conflict\n"
        "  error taken at \"name\": Name is already taken\n");
}

// CMakeLists.txt runs this and reads what it prints.
TEST_CASE("A matcher that fails", "[.]") { CHECK_THAT((Guest{"", 0}), IsValid()); }

}  // namespace matchers_test
