#include <validates/rules/pattern.hpp>
#include <validates/validates.hpp>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace rails_test {

using namespace validates;
using nlohmann::json;

// The types, as the cases name them.
using std::int64_t;
using std::string;
using string_list = std::vector<string>;
using date = std::chrono::year_month_day;

template <class Value>
struct Members {
  std::optional<Value> value;
  std::optional<Value> other;
};

template <class Value, auto... Rules>
struct Model : Members<Value> {
  VALIDATES(Model, field<&Members<Value>::value>(Rules...))
};

template <class Value>
std::optional<Value> read(const json& given) {
  if (given.is_null()) return std::nullopt;
  if constexpr (std::is_same_v<Value, date>) {
    const auto text = given.get<string>();
    return std::chrono::year{std::stoi(text)} / std::stoi(text.substr(5)) /
           std::stoi(text.substr(8));
  } else if constexpr (std::is_same_v<Value, double>) {
    return given.is_string() ? std::stod(given.get<string>()) : given.get<double>();
  } else {
    return given.get<Value>();
  }
}

template <class Value, auto... Rules>
string_list codes_for(const json& example) {
  const Model<Value, Rules...> model{
      {read<Value>(example.at("value")), read<Value>(example.value("other", json{}))}};
  string_list codes;
  for (const Error& error : validate(model)) codes.emplace_back(error.code());
  CHECK(is_valid(model) == codes.empty());
  return codes;
}

using Judge = string_list (*)(const json&);

// The spelling that finds a judge is the very code that it runs.
#define JUDGE(Value, ...)   \
  {#Value " " #__VA_ARGS__, \
   []<class T = Members<Value>>() -> Judge { return codes_for<Value, __VA_ARGS__>; }()}

TEST_CASE("verdicts are those of Rails, but for the documented departures") {
  const std::map<string, Judge> judges{
      JUDGE(string, presence),
      JUDGE(int64_t, presence),
      JUDGE(bool, presence),
      JUDGE(string_list, presence),
      JUDGE(string, absence),
      JUDGE(bool, absence),
      JUDGE(string_list, absence),
      JUDGE(string, min_length<3>),
      JUDGE(string, max_length<3>),
      JUDGE(string, exact_length<2>),
      JUDGE(string, length<2, 4>),
      JUDGE(string, allow_blank(length<2, 3>)),
      JUDGE(string_list, length<1, 3>),
      JUDGE(string, numeric()),
      JUDGE(string, integer()),
      JUDGE(string, allow_blank(numeric(greater_than<0>))),
      JUDGE(string, numeric(less_than_or_equal_to<9007199254740992>)),
      JUDGE(string, numeric(between<1, 10>)),
      JUDGE(int64_t, greater_than<5>),
      JUDGE(int64_t, greater_than_or_equal_to<5>),
      JUDGE(int64_t, less_than<4.5>),
      JUDGE(int64_t, equals<9007199254740993>),
      JUDGE(int64_t, other_than<0>),
      JUDGE(int64_t, even),
      JUDGE(int64_t, greater_than<0>, less_than<10>, odd, between<1, 10>),
      JUDGE(double, greater_than<0>),
      JUDGE(double, equals<0.3>),
      JUDGE(double, other_than<0>),
      JUDGE(int64_t, greater_than<5>, less_than_or_equal_to<10>),
      JUDGE(double, less_than_or_equal_to<0.3>),
      JUDGE(string, less_than<"m">),
      JUDGE(date, greater_than_or_equal_to<"2024-02-29">),
      JUDGE(int64_t, greater_than_or_equal_to<&T::other>),
      JUDGE(int64_t, other_than<&T::other>),
      JUDGE(string, equals<&T::other>),
      JUDGE(string, less_than<&T::other>),
      JUDGE(date, greater_than<&T::other>),
      JUDGE(string, inclusion<"red", "blue", "café">),
      JUDGE(string, allow_blank(inclusion<"red", "blue", "café">)),
      JUDGE(bool, inclusion<true, false>),
      JUDGE(string, exclusion<"red", "blue", "café">),
      JUDGE(string, matches<"[a-z]*">),
      JUDGE(string, allow_blank(matches<R"(\d{3}-\d{4})">)),
      JUDGE(string, matches<R"(\p{L}+)">),
      JUDGE(string, never_matches<R"(\s)">),
      JUDGE(bool, acceptance),
      JUDGE(string, confirmation<&T::other>),
  };

  std::ifstream file{std::filesystem::path{__FILE__}.parent_path() / "data/rails_verdicts.jsonl"};
  int cases = 0;
  for (string line; std::getline(file, line); ++cases) {
    INFO(line);
    const json example = json::parse(line);
    const auto type = example.at("type").get<string>();
    const Judge judge =
        judges.at((type == "int" ? "int64_t" : type) + " " + example.at("rules").get<string>());
    CHECK(judge(example) == example.at("codes").get<string_list>());
  }
  CHECK(cases == 646);
}

#undef JUDGE

}  // namespace rails_test
