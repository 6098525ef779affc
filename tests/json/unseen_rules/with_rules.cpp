// Checks that a program refuses a struct whose rules one of its files does not see. It breaks the
// one-definition rule on purpose, so it is a program of its own.
#include "models.hpp"

#include <validates/json/parse.hpp>

#include <iostream>
#include <stdexcept>
#include <string_view>

VALIDATES(User, is::json_read_only<&User::id>, is::json_write_only<&User::digest>)
VALIDATES_AS(Point, "strict", field<&Point::x>(greater_than<0>))

namespace {

bool is_refused(std::string_view what, const auto& call) {
  try {
    static_cast<void>(call());
  } catch (const std::logic_error& error) {
    if (std::string_view{error.what()}.starts_with(
            "validates: a file uses User as JSON without seeing its VALIDATES"))
      return true;
  }
  std::cerr << what << " was not refused\n";
  return false;
}

}  // namespace

int main() try {
  const User user{1, "SECRET"};
  constexpr const char* body = R"({"id": 7, "digest": "x"})";
  const bool holds =
      is_refused("to_json without rules", [&] { return write_without_rules(user); }) &&
      is_refused("parse_json without rules", [&] { return parse_without_rules(body); }) &&
      is_refused("to_json with rules", [&] { return validates::to_json(user); }) &&
      is_refused("parse_json with rules", [&] { return validates::parse_json<User>(body); }) &&
      write_without_rules(Point{}) == R"({"x":0})";
  return holds ? 0 : 1;
} catch (...) {
  return 1;
}
