#include <validates/detail/core/plain_structs.hpp>

#include <catch2/catch.hpp>

#include <any>
#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace plain_layout_test {

using validates::detail::find_obstacle;
using validates::detail::for_each_member;
using validates::detail::Obstacle;
using validates::detail::PlainStruct;

template <class T>
std::string names_in() {
  std::string names;
  for_each_member<T>([&](std::string_view name, auto /*get*/) { (names += name) += ' '; });
  return names;
}

struct Empty {};

struct Point {
  int x, y;
};

struct WithoutDefault {
  explicit WithoutDefault(int /*given*/) {}
};

template <class T>
struct Holding {
  T held;
};

namespace {

struct Mixed {
  Point first;
  std::optional<Point> maybe;
  std::vector<Mixed> children;
  std::unique_ptr<Mixed> next;
  std::any anything;
  std::function<void()> call;
  std::array<char, 100'000> buffer;
  std::variant<int, std::string> either;
  [[no_unique_address]] Empty nothing;
  WithoutDefault required;
  const int größe;
};

}  // namespace

TEST_CASE("the members of a plain struct are named, whatever their types and its linkage") {
  struct Local {
    int a1;
    std::string b_2;
  };
  CHECK(names_in<Mixed>() ==
        "first maybe children next anything call buffer either nothing required größe ");
  CHECK(names_in<Local>() == "a1 b_2 ");
  CHECK(names_in<Holding<Holding<int>>>() == "held ");
  CHECK(names_in<Holding<std::any>>() == "held ");
  STATIC_REQUIRE(PlainStruct<Empty>);
  CHECK(names_in<Empty>().empty());
}

TEST_CASE("a plain member's getter gives the member itself, as const as its object") {
  Point point{1, 2};
  std::vector<const int*> addresses;
  addresses.reserve(2);
  for_each_member<Point>([&](auto /*name*/, auto get) {
    STATIC_REQUIRE(std::is_same_v<decltype(get(point)), int&>);
    STATIC_REQUIRE(std::is_same_v<decltype(get(std::as_const(point))), const int&>);
    STATIC_REQUIRE(std::is_same_v<decltype(get(Point{})), int&&>);
    addresses.push_back(&get(point));
  });
  CHECK(addresses == std::vector<const int*>{&point.x, &point.y});
}

struct OnlyBase : Point {};
struct Tagged : Empty {
  int own;
};
struct OverAny : Holding<std::any> {};
struct Bits {
  int whole;
  unsigned part : 3;
};
inline int global = 0;
struct DefaultReference {
  int own;
  int& other = global;
};
struct [[gnu::packed]] Packed {
  char small;
  int large;
};
struct Overlaid {
  union {
    int whole;
    float real;
  };
};
struct Incomplete;

TEST_CASE("a struct that cannot be taken apart is recognised without a compile error") {
  STATIC_REQUIRE(find_obstacle<WithoutDefault>() == Obstacle::not_aggregate);
  STATIC_REQUIRE(find_obstacle<OnlyBase>() == Obstacle::base_or_array);
  STATIC_REQUIRE(find_obstacle<Tagged>() == Obstacle::base_or_array);
  STATIC_REQUIRE(find_obstacle<OverAny>() == Obstacle::base_or_array);
  STATIC_REQUIRE(find_obstacle<Holding<char[1]>>() == Obstacle::base_or_array);
  STATIC_REQUIRE(find_obstacle<Holding<char[4096]>>() == Obstacle::base_or_array);
  STATIC_REQUIRE(find_obstacle<Bits>() == Obstacle::member_without_address);
  STATIC_REQUIRE(find_obstacle<Holding<int&>>() == Obstacle::member_without_address);
  STATIC_REQUIRE(find_obstacle<Holding<const int&>>() == Obstacle::member_without_address);
  STATIC_REQUIRE(find_obstacle<DefaultReference>() == Obstacle::member_without_address);
  STATIC_REQUIRE(find_obstacle<Packed>() == Obstacle::member_without_address);
  STATIC_REQUIRE(find_obstacle<Overlaid>() == Obstacle::unclear_members);
}

TEST_CASE("a type with a form of its own is no plain struct") {
  STATIC_REQUIRE_FALSE(PlainStruct<std::array<int, 2>>);
  STATIC_REQUIRE_FALSE(PlainStruct<std::pair<int, int>>);
  STATIC_REQUIRE_FALSE(PlainStruct<std::chrono::year_month_day>);
  STATIC_REQUIRE_FALSE(PlainStruct<Incomplete>);
}

}  // namespace plain_layout_test
