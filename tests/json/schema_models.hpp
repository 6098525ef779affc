#pragma once

#include <validates/rules/pattern.hpp>
#include <validates/validates.hpp>

#include <nlohmann/json.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <variant>
#include <vector>

// These models, and documents for them, are what the tools from npm are tried on.
namespace schema_models {

using nlohmann::json;
using std::optional;
using std::string;

enum class Role { guest, member, admin };

struct Account {
  string name{};
  std::uint8_t age{};
  Role role{};
  optional<string> email{};
  optional<string> code{};
  optional<string> note{};
  optional<int> level{};
  double score{};
  optional<bool> terms{};
  optional<string> trap{};
  optional<std::chrono::seconds> wait{};
  optional<float> share{};
  optional<std::chrono::year_month_day> born{};
  optional<std::chrono::sys_time<std::chrono::milliseconds>> seen{};
};
VALIDATES(
    Account, field<&Account::name>(in_turn(presence, length<2, 4>)),
    field<&Account::age>(greater_than_or_equal_to<18>, as_warning(less_than<100>)),
    field<&Account::role>(on<"signup">(exclusion<Role::admin>),
                          except_on<"signup">(equals<Role::admin>)),
    field<&Account::email>(presence, is::email),
    field<&Account::code>(allow_blank(matches<R"([A-Z]{2}-\d+|x.)">), allow_blank(max_length<5>)),
    field<&Account::note>(is::none_of(is::starting_with<"$.">, absence), never_matches<R"(a\sb)">),
    field<&Account::level>(is::any_of(in_turn(presence, odd, between<1, 5>),
                                      in_turn(presence, is::multiple_of<10>)),
                           other_than<20>),
    field<&Account::score>(greater_than<0>, less_than<4.5>), field<&Account::terms>(acceptance),
    field<&Account::trap>(absence), field<&Account::share>(between<0.25F, 1>))

inline constexpr const char* account_values = R"({
  "name":  [["ab", "abcd", "😀😀😀😀", " a", "\u200ba", "\udb44\udc00 "], ["\ufeff\u200b", "\udb40\udc41\u3164", "a", "😀", "abcde", "  ", "\u0085\u3000", 12, null]],
  "age":   [[18, 18.0, 100, 255], [17, 256, 274, 18.5, -1, "18", true]],
  "role":  [["guest", "member"], ["admin", "Guest", "", 0, null]],
  "email": [["a@example.com", "a.b+c@d.example"], ["", "a", "a..b@example.com", "é@example.com", null]],
  "code":  [["AB-1", "AB-12", "x\r", "x😀", "", "       ", null], ["AB-123", "AB-", "AB-1\n", "x\n", "AB-١", " xy"]],
  "note":  [["$", "$a", "a$.", "a\u00a0b", "a\u000bb", null], ["$.", "$.a", "", " ", "xa\tby"]],
  "level": [[1, 3, 5, 0, 10, -10, 2147483640], [-1, 2, 7, 20, 2147483650, 1.5, null]],
  "score": [[1e-300, 1, 4.499999999], [0, -1, 4.5, 1e300, "1"]],
  "terms": [[true, null], [false, 1, "true"]],
  "trap":  [["", " \n", null], ["x", 0]],
  "wait":  [[0, -5, 60.0, null], [0.5, "1", 1e19]],
  "share": [[0.25, 0.3, 1, null], [0.2499, 1.001, 1e39]],
  "born":  [["2024-02-29", "0000-01-01", null], ["2023-02-29", "2024-2-1", "2024-02-29T00:00:00Z", 0]],
  "seen":  [["2024-01-01T00:00:00Z", "2024-01-01t23:59:59.999z", "2024-01-01T00:00:00.1234-23:59", null,
             "2024-01-01 00:00:00Z", "2024-01-01T00:00:00+0100", "2024-01-01 00:00:00-01"],
            ["2024-01-01T00:00:00.Z", "2016-12-31T23:59:60Z", "2024-01-01_00:00:00Z",
             "2024-01-01T00:00:00", "2024-01-01T00:00:00+010", "2024-01-01T24:00:00Z"]]
})";

struct Item {
  std::int8_t count{};
};
VALIDATES(Item, field<&Item::count>(even))

struct Box {
  using Prices = std::map<string, optional<int>>;
  using Seats = std::map<Role, Item>;
  using Pair = std::array<bool, 2>;
  optional<std::vector<string>> tags{};
  optional<Prices> prices{};
  optional<Seats> seats{};
  optional<std::set<Role>> roles{};
  optional<Pair> flags{};
  optional<Item> judged{};
  optional<Item> unjudged{};
  optional<std::vector<Box>> boxes{};
};
VALIDATES(Box, field<&Box::tags>(length<1, 3>, distinct, each(inclusion<"a", "b", "c", "d">)),
          field<&Box::prices>(max_length<2>, each(presence, less_than<10>),
                              each_key(exact_length<3>)),
          field<&Box::seats>(nested), field<&Box::roles>(allow_blank(min_length<2>)),
          field<&Box::judged>(nested), field<&Box::unjudged>(on<"audit">(nested)),
          field<&Box::boxes>(each(nested)))

inline constexpr const char* box_values = R"({
  "tags":     [[["a"], ["a", "b", "c"], null], [[], ["a", "b", "c", "d"], ["a", "a"], ["e"], [null], "a"]],
  "prices":   [[{}, {"eur": 9}, {"eur": -1, "😀😀😀": 0}],
               [{"eur": 10}, {"eur": null}, {"euro": 1}, {"eur": 1, "usd": 1, "gbp": 1}, []]],
  "seats":    [[{}, {"admin": {"count": -128}}], [{"boss": {"count": 0}}, {"guest": {"count": 1}}, {"guest": null}]],
  "roles":    [[[], ["guest", "admin"]], [["guest"], ["guest", "admin", "guest"], ["guest", "x"]]],
  "flags":    [[[true, false], null], [[true], [true, true, true], [0, 1]]],
  "judged":   [[{"count": 126}, null], [{"count": 127}, {"count": 128}, {}, {"count": 0, "x": 0}]],
  "unjudged": [[{"count": 127}, null], [{"count": 128}, {}, []]],
  "boxes":    [[[], [{}, {"boxes": [{"tags": ["a"]}]}]], [[null], [{"boxes": [{"tags": []}]}], [{"x": 1}]]]
})";

struct Card {
  string last_digits{};
};
VALIDATES(Card, is::json_tag<"type", "card">, is::json_camel_case,
          field<&Card::last_digits>(exact_length<4>))

struct Cash {
  optional<int> change{};
};
VALIDATES(Cash, is::json_tag<"type", "cash">)

struct Customer {
  using Payment = std::variant<Card, Cash>;
  int id{};
  string home_page{};
  int page_size{};
  string nick_name{};
  Payment usual{};
  optional<Payment> spare{};
  optional<Card> card{};
  json notes{};
};
VALIDATES(Customer, is::json_camel_case, is::json_name<&Customer::home_page, "URL">,
          is::json_read_only<&Customer::id>,
          is::json_optional<&Customer::page_size, &Customer::nick_name>,
          is::json_write_only<&Customer::nick_name>, field<&Customer::page_size>(less_than<10>),
          field<&Customer::nick_name>(presence), field<&Customer::usual>(nested),
          field<&Customer::spare>(is::unchecked), field<&Customer::card>(is::unchecked))

inline constexpr const char* customer_values = R"({
  "id":       [[1, "x", null, {}], [[]]],
  "notes":    [[1, "x", null, {"a": [null]}], [[]]],
  "URL":      [["u"], [1, null]],
  "pageSize": [[9], [10, null]],
  "nickName": [["n"], ["", null]],
  "usual":    [[{"type": "card", "lastDigits": "1234"}, {"type": "cash"}, {"type": "cash", "change": 1}],
               [{"type": "card", "lastDigits": "1"}, {"lastDigits": "1234"}, {"type": "x"}, {"type": "cash", "lastDigits": "1234"}, null]],
  "spare":    [[null, {"type": "card", "lastDigits": "1"}], [{}, {"type": "card"}, 1]],
  "card":     [[{"lastDigits": ""}, {"type": "card", "lastDigits": ""}], [{"type": "cash", "lastDigits": ""}]]
})";

/// `values` has, for each member, values just inside its bounds and values just outside. A document
/// has about one member that is outside, absent or unknown.
inline json generate(const json& values, std::mt19937& random) {
  json document = json::object();
  for (const auto& [name, sides] : values.items()) {
    const std::size_t draw = random() % (4 * values.size());
    const json& side = sides[draw < 3 ? 1U : 0U];
    if (draw != 3) document[name] = side[random() % side.size()];
  }
  if (random() % 10 == 0) document["unknown"] = 1;
  return document;
}

}  // namespace schema_models
