#include <validates/store/sqlite.hpp>
#include <validates/validates.hpp>
#include <validates/write/repository.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <string>

struct User {
  std::int64_t id{};
  std::string email{};
  std::int64_t team{};
};
VALIDATES(User, primary_key<&User::id>, uniqueness<&User::email>, is::count_at_most<1, &User::team>)

int main() try {
  validates::SqliteStore store{"users.db"};
  validates::Repository<User> users{store, "users"};
  users.create_table();

  const auto first = users.insert({.id = 1, .email = "ada@example.com", .team = 1});
  const auto second = users.insert({.id = 2, .email = "ada@example.com", .team = 2});
  const auto third = users.insert({.id = 3, .email = "bo@example.com", .team = 1});
  const bool refused =
      second.report().added("email", "taken") && third.report().added("team", "too_many");
  return first.applied() && refused ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
