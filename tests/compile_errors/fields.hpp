#pragma once

#include <validates/validates.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

enum class State { open, paid, closed };

struct Other {
  int size = 0;
};
VALIDATES(Other, on<"publish">(field<&Other::size>(greater_than<0>)))
VALIDATES_AS(Other, "strict", field<&Other::size>(less_than<input<&Other::size>>))

struct Parent {
  std::vector<Other> children;
};
VALIDATES(Parent, field<&Parent::children>(nested))

struct Fields {
  std::string name;
  std::optional<std::string> note;
  std::vector<std::string> tags;
  int count = 0;
  std::uint8_t small = 0;
  double ratio = 0;
  float weight = 0;
  std::array<int, 2> pair{};
  bool flag = false;
  State state = State::open;
  std::chrono::year_month_day day{};
  Other other;

  int next() { return ++count; }
  [[nodiscard]] int last() const { return count; }
};
VALIDATES(Fields, field<&Fields::count>(other_than<7>))

struct Model : Fields {};

inline bool is_small(int number) { return number < 10; }

struct Positive : validates::Rule {
  static constexpr validates::ErrorKind not_positive{"not_positive", "must be positive"};
  static void check(int number, const auto& scope) {
    if (number <= 0) scope.fail(not_positive);
  }
};

struct Counting : Positive {
  int calls = 0;
};

/// Declares the rules on a `Model` of their own.
#define TWIN(name, ...)         \
  namespace name {              \
  struct Model : Fields {};     \
  VALIDATES(Model, __VA_ARGS__) \
  }
