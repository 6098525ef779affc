#include "shop.hpp"

#include <validates/form/parse.hpp>
#include <validates/json/problem.hpp>

#include <catch2/catch.hpp>

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Each of these forms could succeed with a wrong value, or lose a value that it does not show.
namespace silent_losses_test {

using Catch::Contains;
using form_shop::outcome;
using validates::parse_form;
using Texts = std::map<std::string, std::string>;

struct Login {
  std::string user;
  std::string pass;
};

struct Key {
  std::string password;
};
VALIDATES(Key, is::json_write_only<&Key::password>)

struct Vault {
  std::optional<Login> login = Login{"u", "p"};
  Texts secrets{{"a", "1"}, {"b", "2"}};
  std::array<std::string, 2> pins{"1", "2"};
  std::vector<std::string> codes{"1", "2"};
  std::optional<Key> key = Key{"s"};
};
VALIDATES(Vault, is::json_write_only<&Vault::login, &Vault::secrets, &Vault::pins, &Vault::codes>)

validates::Validated<Vault> patch_vault(std::string_view form, const Vault& vault = {}) {
  return validates::patch_form<&Vault::login, &Vault::secrets, &Vault::pins, &Vault::codes,
                               &Vault::key>(vault, form);
}

TEST_CASE("an empty field inside a write-only member counts as absent") {
  const Vault vault = *patch_vault(
                           "login[user]=v&login[pass]=&secrets[a]=&secrets[b]=new&secrets[c]=&"
                           "pins[0]=&pins[1]=9&codes[0]=&codes[1]=")
                           .value();
  CHECK(vault.login.value_or(Login{}).user == "v");
  CHECK(vault.login.value_or(Login{}).pass == "p");
  CHECK(vault.secrets == Texts{{"a", "1"}, {"b", "new"}});
  CHECK(vault.pins == std::array<std::string, 2>{"1", "9"});
  CHECK(vault.codes == Vault{}.codes);
  CHECK(outcome(patch_vault("codes[0]=&codes[1]=new")) == "codes[0]:missing");
  CHECK(outcome(patch_vault("login[user]=v&login[pass]=", {.login = {}})) == "login[pass]:missing");
}

TEST_CASE("an untouched password box leaves the optional around it alone") {
  CHECK(patch_vault("key[password]=").value()->key.value_or(Key{}).password == "s");
  CHECK_FALSE(patch_vault("key[password]=", {.key = {}}).value()->key);
  CHECK_FALSE(patch_vault("key=").value()->key);
}

struct Row {
  int id = 0;
  std::map<std::string, int> sizes;
  std::array<bool, 2> sides{};
};
VALIDATES(Row, primary_key<&Row::id>)

struct ByName {
  std::string ref;
  int count = 0;
};
VALIDATES(ByName, is::json_tag<"type", "name">)

struct ByNumber {
  int ref = 0;
  int count = 0;
};
VALIDATES(ByNumber, is::json_tag<"type", "number">)

struct Plan {
  std::array<bool, 3> days{true, false, true};
  std::array<int, 2> hours{9, 17};
  std::vector<Row> rows{{1, {{"m", 2}, {"s", 1}}, {true, false}}};
  std::array<Row, 2> pair{Row{1, {}, {}}, Row{2, {}, {}}};
  std::variant<ByName, ByNumber> way = ByNumber{1, 1};
};

validates::Validated<Plan> patched_plan(std::string_view form) {
  return validates::patch_form<&Plan::days, &Plan::hours, &Plan::rows, &Plan::pair, &Plan::way>(
      Plan{}, form);
}

std::string patch(std::string_view form) { return outcome(patched_plan(form)); }

TEST_CASE("a patch keeps the absent items of a std::array") {
  CHECK(patch("days[1]=on") == R"({"days":[true,true,true]})");
  CHECK(patch("days[0]=0&hours[1]=18") == R"({"days":[false,false,true],"hours":[9,18]})");
  CHECK(patch("days[]=&days[1]=on") == R"({"days":[false,true,false]})");
  CHECK(patch("days[]=") == R"({"days":[false,false,false]})");
  CHECK(patch("pair[0][id]=2") == "pair[1]:missing");
}

TEST_CASE("a keyed row keeps the absent entries of its map, unless the patch is JSON") {
  CHECK(patch("rows[0][id]=1&rows[0][sizes][s]=5&rows[0][sides][1]=on") ==
        R"({"rows":[{"id":1,"sizes":{"m":2,"s":5},"sides":[true,true]}]})");
  CHECK(patch("rows[0][id]=1&rows[0][sizes][s]=&rows[1][id]=2&rows[1][sizes][s]=") ==
        R"({"rows":[{"id":1,"sizes":{"m":2},"sides":[true,false]},)"
        R"({"id":2,"sizes":{},"sides":[false,false]}]})");
  CHECK(outcome(validates::patch_json<&Plan::rows>(
            Plan{}, R"({"rows": [{"id": 1, "sizes": {"s": 5}, "sides": [true, false]}]})")) ==
        R"({"rows":[{"id":1,"sizes":{"s":5},"sides":[true,false]}]})");
}

TEST_CASE("a patch needs the tag if the alternatives read a field differently") {
  CHECK(patch("way[ref]=7") == "way[type]:missing");
  CHECK_THAT(patched_plan("way[ref]=7").report().to_string(), Contains("alternatives"));
  CHECK(patch("way[type]=number&way[ref]=7") == R"({"way":{"type":"number","ref":7,"count":1}})");
  CHECK(patch("way[count]=7") == R"({"way":{"type":"number","ref":1,"count":7}})");
}

TEST_CASE("a form that asks for a change in the spelling of Rails is refused") {
  CHECK(patch("rows[0][id]=1&rows[0][_destroy]=0&rows[0][_destroy]=1") ==
        "rows[0][_destroy]:unsupported_field");
  CHECK(patch("rows[0][id]=1&rows[0][_destroy]=false") == "{}");
  CHECK(patched_plan("rows_attributes[0][id]=1").report().to_string() ==
        "the field rows_attributes[0][id] cannot be used: start its name with rows");
  CHECK_THAT(patched_plan("rows[0][id(1i)]=1").report().to_string(),
             Contains("one field named rows[0][id]"));
  CHECK(patch("hours[0]=9&other_attributes[0]=1&other(1i)=1") == "{}");
}

TEST_CASE("a form whose scope has been forgotten is refused") {
  CHECK(patch("_method=patch&plan[hours][0]=3") == "plan[hours][0]:no_known_field");
  CHECK(validates::http_status(patched_plan("plan[hours][0]=3")) == 422);
  CHECK(patch("_method=patch&utm_source=mail") == "{}");
  CHECK(parse_form<form_shop::Order>("csrf=1").ok());
  CHECK(parse_form<form_shop::Order>("csrf=1", {.scope = "order"}).ok());
}

struct Prefs {
  bool news = true;
  std::string theme = "dark";
  std::array<bool, 2> alerts{true, true};
};

struct Task {
  bool done = false;
};

struct Profile {
  Prefs prefs{.theme = "light"};
  std::set<std::string> tags;
  std::vector<Task> tasks;
};
VALIDATES(Profile, is::json_optional<&Profile::prefs>, field<&Profile::tags>(each(max_length<3>)))

TEST_CASE("an absent struct keeps its default, but has its boxes unchecked") {
  CHECK(outcome(parse_form<Profile>("")) ==
        R"({"prefs":{"news":false,"theme":"light","alerts":[false,false]}})");
  CHECK(outcome(validates::patch_form<&Profile::prefs>(Profile{}, "")) == "{}");
}

TEST_CASE("rows that have only checkboxes need indexes") {
  CHECK(outcome(parse_form<Profile>("tasks[][done]=on")) == "tasks:needs_indexes");
}

TEST_CASE("an error in a set with indexes has the name of the set") {
  CHECK(outcome(parse_form<Profile>("tags[0]=z&tags[1]=long")) == "tags:too_long");
}

}  // namespace silent_losses_test
