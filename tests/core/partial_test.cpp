#include "support/verdicts.hpp"

#include <string>

namespace partial_test {

using support::summary;

struct Address {
  std::string city;
  std::string name;
};
VALIDATES(Address, field<&Address::city>(presence),
          rule<"whole">([](const Address&) { return false; }))

struct Person {
  std::string name;
  int age = 0;
  bool drives = true;
  Address home;
};
VALIDATES(Person, rule<"whole">([](const Person&) { return false; }),
          field<&Person::name, "full_name">(presence),
          when(holds<&Person::drives>, field<&Person::age>(greater_than<17>)),
          on<"strict">(field<&Person::age>(less_than<99>)), field<&Person::home>(nested))

TEST_CASE("chosen members are validated alone, with their children whole") {
  CHECK(summary(validates::validate_only<&Person::age>(Person{})) == "age:greater_than");
  CHECK(summary(validates::validate_members(Person{}, {"home", "full_name", "unknown"})) ==
        "full_name:blank home.city:blank home:whole");
  CHECK(validates::validate_members(Person{}, {}).ok());
}

TEST_CASE("a candidate is judged before it is assigned") {
  CHECK(validates::validate_candidate<&Person::age>(Person{}, 120).ok());
  CHECK(summary(validates::validate_candidate<&Person::age, "strict">(Person{}, 120)) ==
        "age:less_than");
  CHECK(summary(validates::validate_candidate<&Person::name>(Person{"Al", 3, true, {}}, " ")) ==
        "full_name:blank");
}

}  // namespace partial_test
