#pragma once

#include <validates/form/parse.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// The models of the form tests, the fuzz target among them.
namespace form_shop {

enum class Size : std::uint8_t { small, large };

struct Address {
  std::string city;
  std::optional<int> floor;
  bool lift = false;
};
VALIDATES(Address, field<&Address::city>(presence))

struct Line {
  int id = 0;
  int qty = 0;
  bool gift = false;
  std::optional<std::string> note;
};
VALIDATES(Line, primary_key<&Line::id>, is::json_read_only<&Line::id>,
          field<&Line::qty>(greater_than<0>))

struct Card {
  std::string last_digits;
  bool save = false;
};
VALIDATES(Card, is::json_tag<"type", "card">, is::json_camel_case,
          field<&Card::last_digits>(exact_length<4>))

struct Cash {
  int change = 0;
};
VALIDATES(Cash, is::json_tag<"type", "cash">)

/// An empty form gives a valid order.
struct Order {
  std::string name = "anonymous";
  int page = 1;
  bool terms = false;
  bool paid = true;
  std::string token;
  std::optional<int> age;
  std::optional<double> weight;
  std::optional<validates::FixedDecimal<2>> price;
  std::optional<Size> size;
  std::optional<bool> answer;
  std::optional<std::chrono::year_month_day> day;
  std::optional<std::chrono::sys_time<std::chrono::milliseconds>> at;
  std::optional<Address> address;
  std::optional<std::variant<Card, Cash>> way;
  std::optional<std::array<bool, 3>> days;
  std::vector<std::string> tags;
  std::vector<std::optional<int>> scores;
  std::vector<bool> flags;
  std::vector<Line> lines;
  std::map<std::string, int> stock;
  nlohmann::json extra;
};
VALIDATES(Order, is::json_optional<&Order::name, &Order::page, &Order::token>,
          is::json_read_only<&Order::paid>, is::json_write_only<&Order::token>,
          is::normalized<&Order::name>(is::trimmed),
          field<&Order::tags>(max_length<3>, each(max_length<5>)), field<&Order::address>(nested),
          field<&Order::way>(nested), field<&Order::lines>(nested))

/// Returns the members of `after` that differ from those of `before`, as JSON.
template <class T>
std::string changes(const T& before, const T& after) {
  const auto old = nlohmann::ordered_json::parse(validates::to_json(before));
  auto changed = nlohmann::ordered_json::parse(validates::to_json(after));
  for (const auto& member : old.items()) {
    if (changed.at(member.key()) == member.value()) changed.erase(member.key());
  }
  return changed.dump();
}

/// Returns what changed, or else errors like "lines[7][qty]:missing".
template <class T>
std::string outcome(const validates::Validated<T>& result, const T& before = {}) {
  if (result.ok()) return changes(before, *result.value());
  std::string text;
  for (const validates::Error& error : result.report())
    text += fmt::format("{}{}:{}", text.empty() ? "" : " ", field_name(error), error.code());
  return text;
}

}  // namespace form_shop
