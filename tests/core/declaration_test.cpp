#include "support/verdicts.hpp"

#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace declaration_test {

struct Foreign {
  int level;
};

}  // namespace declaration_test

namespace validates {
VALIDATES(declaration_test::Foreign, field<&declaration_test::Foreign::level>(greater_than<0>));
}  // namespace validates

namespace declaration_test {

using support::errors_of;
using support::summary;

struct House {
  std::string address;
  std::vector<std::string> occupants;
};

template <std::size_t N>
inline constexpr auto min_occupants =
    validates::rule<"too_few_occupants">([](const House& h) { return h.occupants.size() >= N; });

VALIDATES(House, min_occupants<2>, field<&House::address>(presence, length<5, 80>))
VALIDATES_AS(House, "listing", rules_of<House>, field<&House::occupants>(max_length<2>))

TEST_CASE("a declaration in the model's namespace reports every error in order") {
  CHECK(errors_of(House{"1 Main Street", {"Ann", "Bo"}}).empty());
  CHECK(errors_of(House{" ", {"Ann"}}) == ":too_few_occupants address:blank address:too_short");
}

TEST_CASE("a validator is one empty constant") {
  constexpr auto validator = validates::validator_for<House>;
  static_assert(std::is_empty_v<decltype(validator)>);
  CHECK(validator(House{}) == validates::validate(House{}));
  CHECK_FALSE(validator.is_valid(House{}));
}

TEST_CASE("a named rule set stands beside the first") {
  const House crowded{"Hut", {"Ann", "Bo", "Cy"}};
  CHECK(errors_of(crowded) == "address:too_short");
  CHECK(summary(validates::validator_for<House, "listing">.validate(crowded)) ==
        "address:too_short occupants:too_long");
}

template <class Amount>
class Tank {
 public:
  constexpr Tank(Amount size, Amount fill) : length(size), fill_(fill) {}
  [[nodiscard]] constexpr Amount room() const { return length - fill_; }

  VALIDATES(Tank, field<&Tank::length>(greater_than<0>), field<&Tank::fill_, "fill">(other_than<7>),
            field<&Tank::room>(greater_than_or_equal_to<0>), field<&Tank::label>(length<1, 4>));

 private:
  Amount length;  // has a rule's name
  Amount fill_;
  std::string_view label = "tank";
};

TEST_CASE("a declaration inside a class template reaches private members and getters") {
  VERIFY("", Tank<int>{3, 2});
  VERIFY("length:greater_than fill:other_than room:greater_than_or_equal_to", Tank<double>{0, 7});
}

TEST_CASE("someone else's type is declared in namespace validates") {
  VERIFY("level:greater_than", Foreign{0});
}

struct Animal {
  int legs = 0;
  VALIDATES(Animal, field<&Animal::legs>(even))
};

struct Bird : Animal {
  int wings = 0;
  VALIDATES(Bird, field<&Bird::wings>(equals<2>), rules_of<Animal>,
            field<&Bird::legs>(less_than<3>))
};

struct Snake : Animal {};

TEST_CASE("a derived class names its base's rules, and inherits none") {
  VERIFY("wings:equal_to legs:even legs:less_than", Bird{{3}, 1});
  static_assert(!validates::detail::Declares<Snake>);
}

struct Post {
  std::string_view title;
  std::string_view body;
};
VALIDATES(Post, on<"publish", "feature">(field<&Post::body>(presence)),
          field<&Post::title>(except_on<"draft">(presence), on<"feature">(min_length<3>)))

TEST_CASE("contexts add and remove rules") {
  CHECK(errors_of(Post{}) == "title:blank");
  CHECK(errors_of<"draft">(Post{}).empty());
  CHECK(errors_of<"publish">(Post{}) == "body:blank title:blank");
  CHECK(errors_of<"draft", "feature">(Post{}) == "body:blank title:too_short");
  static_assert(validates::is_valid<"draft">(Post{}) &&
                !validates::is_valid<"publish">(Post{"a", ""}));
}

struct Limits {
  int seats;
  std::optional<std::size_t> longest_name;
};

struct Team {
  std::string_view name;
  int size;
};
VALIDATES(Team, rule<"over_plan">([](const Team& team, const Limits& limits) {
            return team.size <= limits.seats;
          }),
          field<&Team::size>(rule<"generic">([](int size, const auto& limits) {
                               return size != limits.seats;
                             }),
                             between<0, input<&Limits::seats>>),
          field<&Team::name>(max_length<input<&Limits::longest_name>>))

TEST_CASE("run-time inputs reach the rules that ask for them") {
  VERIFY("", Team{"a long name", 2}, Limits{3, {}});
  VERIFY("size:generic", Team{"a", 3}, Limits{3, 1});
  CHECK(validates::validate(Team{"abc", 4}, Limits{3, 2}).to_string() ==
        "is not valid; Size must be between 0 and 3; Name is too long (the maximum length is 2)");
}

struct Rota {
  std::vector<std::pair<int, int>> shifts;
};

struct NoOverlap : validates::Rule {
  static constexpr validates::ErrorKind overlap{"overlap", "overlaps shift %{other} (%{note})"};

  static constexpr void check(const Rota& rota, const auto& scope) {
    for (std::size_t i = 1; i < rota.shifts.size(); ++i) {
      if (rota.shifts[i].first >= rota.shifts[i - 1].second) continue;
      scope.at("shifts").at(i).at("start").fail(
          overlap, validates::Param{"other", i - 1},
          validates::Param{"note", std::string{"{} %{other} {"}});
    }
  }
};
VALIDATES(Rota, NoOverlap{})

TEST_CASE("a user's rule reports several errors, on any path, with parameters that stay text") {
  const validates::Report report = validates::validate(Rota{{{0, 5}, {4, 9}, {8, 12}}});
  CHECK(summary(report) == "shifts[1].start:overlap shifts[2].start:overlap");
  CHECK(report[1].full_message() == "Shifts[2] start overlaps shift 1 ({} %{other} {)");
  CHECK(report[1].param("other") == "1");
}

struct Labelled {
  std::map<std::string, int> counts;
};
VALIDATES(Labelled, field<&Labelled::counts, "{} %{count} {">(each(greater_than<0>)))

TEST_CASE("braces in a label or a map key are shown as they are") {
  CHECK(fmt::format("{}", validates::validate(Labelled{{{"%{count}_{", 0}}})) ==
        "{} %{count} {[%{count}_{] must be more than 0");
}

}  // namespace declaration_test
