#include "support/verdicts.hpp"

#include <array>
#include <cmath>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace nested_test {

using namespace validates;
using support::errors_of;
using support::one;

struct Room {
  std::string_view name = "hall";
  int size = 1;
  auto operator<=>(const Room&) const = default;
};
struct Plan {
  int largest;
};
VALIDATES(Room, field<&Room::name>(presence),
          on<"build">(field<&Room::size>(less_than<input<&Plan::largest>>)))

constexpr Room blank{" "};

TEST_CASE("nested reaches models through every holder, with exact paths") {
  VERIFY("v[1].name:blank", one<nested>(std::array{Room{}, blank}));
  VERIFY("v.name:blank", one<nested>(std::optional{blank}));
  VERIFY("v.name:blank", one<nested>(std::variant<int, Room>{blank}));
  VERIFY("", one<nested>(std::variant<int, Room>{1}));
  CHECK(errors_of(one<nested>(std::make_unique<Room>(blank))) == "v.name:blank");
  CHECK(errors_of(one<nested>(std::map<std::string, std::list<const Room*>>{
            {"top", {nullptr, &blank, &blank}}})) == "v[top][1].name:blank v[top][2].name:blank");
  CHECK(errors_of(one<nested>(std::map<Room, int>{{blank, 1}})) == "v[0].name:blank");
  CHECK(errors_of(one<each(presence, nested)>(
            std::vector{std::shared_ptr<Room>{}, std::make_shared<Room>(blank)})) ==
        "v[0]:blank v[1].name:blank");
}

TEST_CASE("contexts and inputs reach children") {
  CHECK(errors_of<"build">(one<nested>(std::vector{Room{"a", 9}}), Plan{5}) ==
        "v[0].size:less_than");
}

TEST_CASE("each walks ranges, maps and variants") {
  VERIFY("v[1][0]:odd", one<each(each(odd))>(std::array{std::array{1}, std::array{2}}));
  VERIFY("v[0]:odd", one<each(odd)>(std::views::iota(2, 4)));
  VERIFY("v[0].size:even", one<each(field<&Room::size>(even))>(std::array{Room{}}));
  CHECK(errors_of(one<each(acceptance)>(std::vector{true, false})) == "v[1]:accepted");
  CHECK(errors_of(one<each_key(odd), each(presence)>(
            std::map<int, std::string>{{-2, "a"}, {7, ""}})) == "v[-2]:odd v[7]:blank");
  using Either = std::variant<bool, std::vector<int>, std::set<long>>;
  CHECK(errors_of(one<each(odd)>(Either{std::set{1L, 2L}})) == "v[1]:odd");
  CHECK(errors_of(one<each(odd)>(Either{true})).empty());
}

TEST_CASE("distinct reports each repeat, in short and long containers alike") {
  VERIFY("v[2]:taken v[3]:taken", one<distinct>(std::array{1, 2, 1, 1}));
  std::vector<std::optional<double>> values{std::nan(""), std::nan(""), std::nullopt,
                                            std::nullopt, 0.0,          -0.0};
  CHECK(errors_of(one<distinct>(values)) == "v[5]:taken");
  for (int i = 1; i <= 100'000; ++i) values.emplace_back(i % 99'999);
  CHECK(errors_of(one<distinct>(values)) == "v[5]:taken v[100004]:taken v[100005]:taken");
}

struct Node {
  std::string name = "node";
  std::vector<const Node*> links{};
};
VALIDATES(Node, field<&Node::name>(presence), field<&Node::links>(nested))

TEST_CASE("a cycle ends, and its error is told once") {
  Node a;
  Node b{""};
  a.links = {&b};
  b.links = {&a, &b};
  CHECK(errors_of(a) == "links[0].name:blank");
}

TEST_CASE("a dense graph costs its size, not its paths") {
  std::vector<Node> nodes(100);
  for (Node& from : nodes) {
    for (const Node& to : nodes) from.links.push_back(&to);
  }
  nodes[90].name = "";
  CHECK(validate(nodes[0]).size() == 1);
}

TEST_CASE("past the stated depth there is one error") {
  std::vector<Node> nodes(100'000);
  for (std::size_t i = 2; i < nodes.size(); ++i) nodes[i - 2].links = {&nodes[i - 1], &nodes[i]};
  const Report report = validate(nodes[0]);
  REQUIRE(report.size() == 1);
  CHECK(report[0].message() == "is nested more than 256 levels deep");
  CHECK(is_valid(nodes[nodes.size() - 2 - max_nesting_depth + 1]));
}

template <class Content>
struct Envelope {
  Content content;
  VALIDATES(Envelope, field<&Envelope::content>(nested))
};

TEST_CASE("a first member whose type has its holder's name is no cycle") {
  VERIFY("content.content.name:blank", Envelope<Envelope<Room>>{{blank}});
}

struct Trial {
  std::string name = "node";
  const Trial* next = nullptr;
};
VALIDATES(Trial, field<&Trial::name>(presence), field<&Trial::next>(as_warning(nested), nested))

TEST_CASE("a visit for a warning does not hide the error") {
  const Trial last{""};
  CHECK(errors_of(Trial{"first", &last}) == "next.name:blank");
}

struct Member;
struct Club {
  std::vector<std::shared_ptr<Member>> members;
};
VALIDATES(Club, field<&Club::members>(nested))

struct Member {
  std::string name;
  std::weak_ptr<Club> club;
};
VALIDATES(Member, on<"join">(field<&Member::name>(presence)),
          field<&Member::club>(presence, nested))

TEST_CASE("models can hold each other") {
  const auto club = std::make_shared<Club>();
  club->members = {std::make_shared<Member>(Member{"", club}),
                   std::make_shared<Member>(Member{"Bo", {}})};
  CHECK(errors_of<"join">(*club) == "members[0].name:blank members[1].club:blank");
}

}  // namespace nested_test
