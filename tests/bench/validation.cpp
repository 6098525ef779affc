#include "compare.hpp"
#include "signup.hpp"
#include "signup_by_hand.hpp"
#include "signups.hpp"

#include <algorithm>
#include <string>
#include <thread>
#include <vector>

namespace validation {

using namespace bench;

struct Items {
  std::vector<std::string> tags;
};
VALIDATES(Items, field<&Items::tags>(each(presence, length<1, 20>)))

namespace {

template <bool Whole>
validates::Report by_rules(const Signup& form) {
  return Whole ? validates::validate(form) : validates::validator_for<Signup, "plain">(form);
}

template <bool Whole, bool Spoiled>
void against_hand(benchmark::State& state) {
  const std::vector<Signup> forms = signups(Spoiled);
  for (const Signup& form : forms) {
    const validates::Report report = by_rules<Whole>(form);
    const auto code = [](const validates::Error& error) { return error.code(); };
    require(report.size() == (Spoiled ? 3 : 0) &&
                std::ranges::equal(report, by_hand::check<Whole>(form), {}, code),
            "the same errors");
  }
  compare(state, on_each(forms, by_rules<Whole>), on_each(forms, by_hand::check<Whole>));
}

void two_threads(benchmark::State& state) {
  const std::vector<Signup> forms = signups();
  const Side alone = on_each(forms, by_rules<false>, 2000);
  compare(state, alone, [&] {
    return timed(forms.size() * 2000 * 2, [&] {
      const std::jthread other{alone};
      alone();
    });
  });
}

void container_size(benchmark::State& state) {
  // Both sides walk a million items, so that neither fits a cache that the other does not.
  const auto per_item = [](std::size_t size) -> Side {
    return
        [all = std::vector(1'000'000 / size, Items{std::vector<std::string>(size, "some tag")})] {
          return timed(1'000'000, [&] {
            for (const Items& items : all) require(validates::validate(items).ok(), "valid items");
          });
        };
  };
  compare(state, per_item(1'000'000), per_item(100'000));
}

}  // namespace

BENCHMARK(against_hand<false, false>)->Name("validate/plain: ours : hand")->Iterations(1001);
BENCHMARK(against_hand<true, false>)->Name("validate/whole: ours : hand")->Iterations(501);
BENCHMARK(against_hand<false, true>)
    ->Name("validate/three errors, plain: ours : hand")
    ->Iterations(501);
BENCHMARK(against_hand<true, true>)
    ->Name("validate/three errors, whole: ours : hand")
    ->Iterations(501);
BENCHMARK(two_threads)->Name("validate/threads: one : two")->Iterations(31);
BENCHMARK(container_size)->Name("validate/an item: of 10^6 : of 10^5")->Iterations(51);

}  // namespace validation
