// The House again, with its occupants as rows of their own. Eight threads move people in and out at
// once, and the house never has fewer than two or more than five.

#include <validates/store/memory.hpp>
#include <validates/write/repositories.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <future>
#include <map>
#include <string>
#include <vector>

struct House {
  std::int64_t id = 0;
  std::string address{};
  std::int64_t beds = 0;
};
struct Occupant;
VALIDATES(House, primary_key<&House::id>, is::parent_of<Occupant>,
          field<&House::address>(presence, length<5, 80>))

struct Occupant {
  std::int64_t id = 0;
  std::int64_t house = 0;
};

// clang-format off
VALIDATES(Occupant,
    primary_key<&Occupant::id>,
    is::child_of<House, &Occupant::house>(is::cascade, is::count_at_most<input<&House::beds>, &Occupant::house>),
    is::count_at_least<2, &Occupant::house>)
// clang-format on

namespace {

constexpr std::int64_t people = 8;

using Occupants = validates::Repository<Occupant>;

/// Makes one write for each person, all at once, and prints how they ended.
void race(const char* title, const Occupants& occupants,
          const std::function<validates::Outcome<Occupant>(std::int64_t)>& write) {
  std::vector<std::future<validates::Outcome<Occupant>>> threads;
  for (std::int64_t person = 1; person <= people; ++person)
    threads.push_back(std::async(std::launch::async, write, person));
  std::map<std::string, int> tally;
  for (auto& thread : threads) {
    const auto outcome = thread.get();
    ++tally[outcome.ok() ? "applied" : std::string{outcome.report()[0].code()}];
  }
  fmt::print("{}:", title);
  for (const auto& [result, count] : tally) fmt::print(" {} {}", count, result);
  int living = 0;
  for (std::int64_t person = 1; person <= people; ++person)
    living += occupants.find(person) ? 1 : 0;
  fmt::print("; {} live there\n", living);
}

}  // namespace

int main() try {
  validates::MemoryStore store;
  const validates::Repositories app{store, validates::table<House>("houses"),
                                    validates::table<Occupant>("occupants")};
  app.create_tables();
  const validates::Repository<House>& houses = app.of<House>();
  const Occupants& occupants = app.of<Occupant>();

  const House house = houses.insert({.id = 1, .address = "12 Elm Street", .beds = 5}).record();
  race("Moving in", occupants,
       [&](std::int64_t person) { return occupants.insert({.id = person, .house = house.id}); });
  race("Moving out", occupants, [&](std::int64_t person) { return occupants.erase(person); });
  fmt::print("Selling the house: {}\n", houses.erase(house.id).status());
  race("Moving in again", occupants,
       [&](std::int64_t person) { return occupants.insert({.id = person, .house = house.id}); });
} catch (const std::exception& error) {
  fmt::print(stderr, "occupants: {}\n", error.what());
  return 1;
}
