#include <validates/json/parse.hpp>

#include "support/summary.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// These tests cover what a patch does to the values in an array that a client cannot send back.
namespace hidden_values_test {

using support::summary;
using validates::patch_json;

struct Note {
  BOOST_HANA_DEFINE_STRUCT(Note, (std::string, text), (std::string, author));
};
VALIDATES(Note, is::json_read_only<&Note::author>)

struct Line {
  int id = 0;
  int qty = 0;
  int price = 0;
  std::string code{};
  int cost = 0;
  std::optional<std::string> gift{};
  int boxes = 1;
  std::map<std::string, Note> notes{};
};
VALIDATES(Line, primary_key<&Line::id>, is::json_read_only<&Line::id, &Line::price, &Line::cost>,
          is::json_write_only<&Line::code, &Line::cost>,
          is::json_optional<&Line::boxes, &Line::notes>, field<&Line::qty>(greater_than<0>))

struct Login {
  BOOST_HANA_DEFINE_STRUCT(Login, (std::string, host), (std::string, password));
};
VALIDATES(Login, is::json_tag<"type", "login">, is::json_write_only<&Login::password>)

struct Stock {
  BOOST_HANA_DEFINE_STRUCT(Stock, (int, shop), (std::string, sku), (int, count), (int, sold));
};
VALIDATES(Stock, is::json_tag<"type", "stock">, primary_key<&Stock::shop, &Stock::sku>,
          is::json_read_only<&Stock::shop, &Stock::sold>)

struct Order {
  std::vector<Line> lines{};
  std::vector<Note> notes{};
  std::vector<Login> logins{};
  std::vector<std::shared_ptr<std::variant<Login, Stock>>> mixed{};
  std::array<Note, 2> pair{};
};
VALIDATES(Order, field<&Order::lines>(nested))

struct Depot {
  BOOST_HANA_DEFINE_STRUCT(Depot, (std::optional<std::vector<Stock>>, stocks));
};

}  // namespace hidden_values_test

BOOST_HANA_ADAPT_STRUCT(hidden_values_test::Line, id, qty, price, code, cost, gift, boxes, notes);
BOOST_HANA_ADAPT_STRUCT(hidden_values_test::Order, lines, notes, logins, mixed, pair);

namespace hidden_values_test {

validates::Validated<Order> patched(const Order& order, const std::string& member,
                                    const std::string& items) {
  return patch_json<&Order::lines, &Order::notes, &Order::logins, &Order::mixed, &Order::pair>(
      order, fmt::format(R"({{"{}": {}}})", member, items));
}

std::string lines_after(const std::string& items) {
  const Order order{
      .lines = {{0, 1, 10, "a", 5, "bow", 3, {{"x", {"hi", "ann"}}, {"y", {"ho", "bo"}}}},
                {7, 2, 20, "b", 6}}};
  const auto result = patched(order, "lines", items);
  if (!result.ok()) return summary(result.report());
  std::string text;
  for (const Line& line : result.value()->lines) {
    text += fmt::format("{}:{}:{}:{}:{}:{}:{}", line.id, line.qty, line.price, line.code, line.cost,
                        line.gift.value_or("-"), line.boxes);
    for (const auto& [name, note] : line.notes) text += ":" + note.text + "/" + note.author;
    text += ' ';
  }
  return text;
}

TEST_CASE("JSON: a patch's items are matched by their key") {
  CHECK(lines_after(R"([{"id": 7, "qty": 9}, {"qty": 4, "code": "c"}, {"id": 0, "qty": 1}])") ==
        "7:9:20:b:6:-:1 0:4:0:c:0:-:1 0:1:10:a:5:-:1 ");
  CHECK(lines_after(R"([{"id": 7.0, "qty": 2, "price": 20, "code": "new"}])") ==
        "7:2:20:new:6:-:1 ");
  CHECK(lines_after(R"([{"id": null, "qty": 2, "code": "b"}])") == "0:2:0:b:0:-:1 ");
  CHECK(
      lines_after(R"([{"id": 0, "qty": 1, "notes": {"y": {"text": "a"}, "z": {"text": "b"}}}])") ==
      "0:1:10:a:5:-:1:a/bo:b/ ");
  CHECK(lines_after("[]").empty());
}

TEST_CASE("JSON: a patch may not invent, repeat or change what is read-only in an item") {
  CHECK(lines_after(R"([{"id": 8, "qty": 1}])") == "lines[0].id:not_allowed");
  CHECK(lines_after(R"([{"id": 7, "qty": 1}, {"id": 7, "qty": 3}])") == "lines[1].id:taken");
  CHECK(lines_after(R"([{"id": 7, "qty": 1, "price": 1}])") == "lines[0].price:not_allowed");
  // Accepting the right value would let a client guess a secret.
  CHECK(lines_after(R"([{"id": 7, "qty": 1, "cost": 6}])") == "lines[0].cost:not_allowed");
  CHECK(lines_after(R"([{"id": 7}, {"id": 0, "qty": 0}, {"qty": 1}, 3])") ==
        "lines[0].qty:missing lines[2].code:missing lines[3]:wrong_type lines[1].qty:greater_than");
}

std::string notes_after(std::vector<Note> notes, const std::string& items) {
  const auto result = patched({.notes = std::move(notes)}, "notes", items);
  if (!result.ok()) return summary(result.report());
  std::string text;
  for (const Note& note : result.value()->notes) text += note.text + "/" + note.author + " ";
  return text;
}

TEST_CASE("JSON: without a key, a patch keeps hidden values or is refused") {
  const std::vector<Note> notes{{"a", "ann"}, {"b", "bo"}, {"c", ""}};
  CHECK(notes_after(notes, R"([{"text": "b"}, {"text": "n"}, {"text": "a", "author": "ann"}])") ==
        "b/bo n/ a/ann ");
  CHECK(notes_after(notes, R"([{"text": "b"}])") == "b/bo ");
  CHECK(notes_after(notes, R"([{"text": "A"}, {"text": "b"}])") == "notes:ambiguous_items");
  CHECK(notes_after(notes, R"([{"text": "a", "author": "bo"}])") == "notes[0].author:not_allowed");

  const std::vector<Note> twins{{"a", "ann"}, {"a", "bo"}};
  CHECK(notes_after(twins, R"([{"text": "a"}, {"text": "a"}])") == "a/ann a/bo ");
  CHECK(notes_after(twins, R"([{"text": "a", "author": "bo"}])") == "a/bo ");
  CHECK(notes_after(twins, R"([{"text": "a"}])") == "notes:ambiguous_items");

  const Order order{.pair = {{{"a", "ann"}, {"b", "bo"}}}};
  CHECK(patched(order, "pair", R"([{"text": "b"}, {"text": "a"}])").value()->pair[0].author ==
        "bo");
}

TEST_CASE("JSON: a patch keeps an item's write-only value unless it gives another") {
  const Order order{.logins = {{"a", "secret"}}};
  const auto password = [&](const char* items) {
    const auto result = patched(order, "logins", items);
    return result.ok() ? result.value()->logins.at(0).password : summary(result.report());
  };
  CHECK(password(R"([{"host": "a"}])") == "secret");
  CHECK(password(R"([{"host": "a", "password": "new"}])") == "new");
  CHECK(password(R"([{"host": "b", "password": "new"}])") == "new");
  CHECK(password(R"([{"host": "b"}])") == "logins[0].password:missing logins:ambiguous_items");
}

TEST_CASE("JSON: a key that the client chooses finds its item behind a pointer and a variant") {
  using Either = std::variant<Login, Stock>;
  const Order order{.mixed = {std::make_shared<Either>(Stock{3, "pen", 1, 40})}};
  const Order after = *patched(order, "mixed", R"([{"type": "stock", "sku": "ink", "count": 5},
      null, {"type": "stock", "sku": "pen", "count": 2}])")
                           .value();
  CHECK(validates::to_json(after.mixed) ==
        R"([{"type":"stock","shop":0,"sku":"ink","count":5,"sold":0},null,)"
        R"({"type":"stock","shop":3,"sku":"pen","count":2,"sold":40}])");
  CHECK(std::get<Stock>(*order.mixed[0]).count == 1);
  CHECK(summary(patched(order, "mixed", R"([{"type": "stock", "sku": "ink", "count": 5},
      {"type": "stock", "sku": "ink", "count": 2}])")
                    .report()) == "mixed[1].sku:taken");
}

TEST_CASE("JSON: a patch matches many equal items without comparing each with all") {
  constexpr std::size_t count = 20'000;
  Order order;
  std::string items = "[";
  for (std::size_t at = 0; at < count; ++at) {
    order.notes.push_back({"a", std::to_string(at)});
    items += R"({"text":"a"},)";
  }
  items.back() = ']';
  CHECK(patched(order, "notes", items).value()->notes.back().author == std::to_string(count - 1));
}

TEST_CASE("JSON: a patch may not repeat a key in an array that it creates") {
  const auto fill = [](const std::string& sku) {
    const std::string patch =
        R"({"stocks": [{"sku": "ink", "count": 1}, {"count": 2, "sku": ")" + sku + R"("}]})";
    return summary(patch_json<&Depot::stocks>(Depot{}, patch).report());
  };
  CHECK(fill("ink") == "stocks[1].sku:taken");
  CHECK(fill("pen").empty());
}

}  // namespace hidden_values_test
