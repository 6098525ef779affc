#include <validates/json/parse.hpp>
#include <validates/json/problem.hpp>
#include <validates/json/schema.hpp>
#include <validates/store/memory.hpp>
#include <validates/write/repository.hpp>

#include "support/models.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace one_struct_test {

using nlohmann::json;
using support::summary;
using validates::parse_json;
using validates::to_json;

struct Card {
  std::string last_digits{};
  std::string secret_code{};
};
VALIDATES(Card, is::json_tag<"type", "card">, is::json_camel_case,
          is::json_write_only<&Card::secret_code>, is::json_optional<&Card::secret_code>,
          field<&Card::last_digits>(exact_length<4>))

struct Transfer {
  std::string bank_name{};
};
VALIDATES(Transfer, is::json_tag<"type", "transfer">)

struct Named {
  std::string first_name{};
};
VALIDATES(Named, field<&Named::first_name, "name">(presence))

struct Pet : Named {};
VALIDATES(Pet, rules_of<Named>, is::json_camel_case)

struct User {
  int id = 0;
  std::string email_address{};
  std::string url{};
  bool wants_news = true;
  std::string private_key{};
  std::vector<std::variant<Card, Transfer>> ways_to_pay{};
  std::optional<std::variant<Card, Transfer>> usual_way{};
};
VALIDATES(User, primary_key<&User::id>, uniqueness<&User::email_address>, is::json_camel_case,
          is::json_name<&User::url, "homepageURL">,
          is::json_read_only<&User::id, &User::private_key>,
          is::json_write_only<&User::private_key>,
          is::json_optional<&User::wants_news, &User::ways_to_pay>,
          is::stored_as_json<&User::ways_to_pay, &User::usual_way>, field<&User::url>(presence),
          field<&User::ways_to_pay>(nested), field<&User::usual_way>(nested))

struct Account {
  int id = 0;
  std::string url{};
  std::string private_key{};
};
VALIDATES(Account, is::json_read_only<&Account::id, &Account::private_key>,
          is::json_write_only<&Account::private_key>)

struct Admin : Account {};

struct Wallet {
  BOOST_HANA_DEFINE_STRUCT(Wallet, (Card, main_card), (std::string, secret_code));
};
VALIDATES(Wallet, field<&Wallet::main_card>(rules_of<Card>))

struct Team {
  BOOST_HANA_DEFINE_STRUCT(Team, (std::vector<Admin>, admins));
};
VALIDATES(Team, field<&Team::admins>(presence))

}  // namespace one_struct_test

BOOST_HANA_ADAPT_STRUCT(one_struct_test::Admin, id, url, private_key);
BOOST_HANA_ADAPT_STRUCT(one_struct_test::Card, last_digits, secret_code);
BOOST_HANA_ADAPT_STRUCT(one_struct_test::Transfer, bank_name);
BOOST_HANA_ADAPT_STRUCT(one_struct_test::User, id, email_address, url, wants_news, private_key,
                        ways_to_pay, usual_way);

namespace one_struct_test {

std::string pointers(const validates::Report& report) {
  std::string all;
  const json problem = json::parse(validates::problem_json(report));
  for (const json& error : problem["errors"])
    all += error["pointer"].get<std::string>() + ":" + error["code"].get<std::string>() + " ";
  return all;
}

constexpr validates::JsonOptions strict{.unknown_members = validates::UnknownMembers::report};

TEST_CASE("JSON: one struct is the request, the row and the response") {
  User user =
      *parse_json<User>(
           R"({"id": "any", "privateKey": "mine", "emailAddress": "a@b.c", "homepageURL": "u",
      "waysToPay": [{"lastDigits": "1234", "secretCode": "7", "type": "card"}, {"type": "transfer", "bank_name": "b"}]})",
           strict)
           .value();
  CHECK((user.id == 0 && user.private_key.empty() && user.wants_news));
  user.private_key = "secret";

  validates::MemoryStore store;
  const auto users = support::created<User>(store, "users");
  REQUIRE(users.insert(user).applied());
  const User found = users.find(0).value();
  CHECK(std::get<Card>(found.ways_to_pay.at(0)).secret_code == "7");
  CHECK(
      to_json(found) ==
      R"({"id":0,"emailAddress":"a@b.c","homepageURL":"u","wantsNews":true,"waysToPay":[)"
      R"({"type":"card","lastDigits":"1234"},{"type":"transfer","bank_name":"b"}],"usualWay":null})");
  using validates::store::Type;
  CHECK(
      store.read({"users", {{"id"}, {"ways_to_pay", Type::text}}, {0}}, {0}).value().at(1) ==
      validates::store::Value{
          R"([{"lastDigits":"1234","secretCode":"7","type":"card"},{"bank_name":"b","type":"transfer"}])"});

  user.id = 1;
  CHECK(pointers(users.insert(user).report()) == "/emailAddress:taken ");
}

TEST_CASE("JSON: a problem document points at the names in the body") {
  const auto parsed = parse_json<User>(
      R"({"email_address": "a", "homepageURL": "", "wantsNews": null, "waysToPay": [
      {"type": "card", "lastDigits": "1"}, {"type": "cash"}, {}, {"type": "transfer"}, 1]})",
      strict);
  CHECK(pointers(parsed.report()) ==
        "/emailAddress:missing /wantsNews:wrong_type /waysToPay/1/type:wrong_type "
        "/waysToPay/2/type:missing "
        "/waysToPay/3/bank_name:missing /waysToPay/4:wrong_type /email_address:unknown_member "
        "/homepageURL:blank "
        "/waysToPay/0/lastDigits:wrong_length ");
  CHECK(parsed.report()[2].full_message() == "Ways to pay[1] type must be one of card, transfer");
  CHECK(pointers(validates::validate(Pet{})) == "/firstName:blank ");
  CHECK(pointers(validates::validate(Named{})) == "/first_name:blank ");
  CHECK(summary(parse_json<Card>(R"({"type": "transfer", "lastDigits": "1234"})").report()) ==
        "type:wrong_type");
}

TEST_CASE("JSON: a patch follows the model's JSON form") {
  const User before{.url = "u", .wants_news = false, .usual_way = Card{"1234", "7"}};
  const auto patched = [&](const char* patch) {
    return validates::patch_json<&User::id, &User::wants_news, &User::usual_way>(before, patch);
  };
  CHECK(pointers(patched(R"({"id": 1, "homepageURL": "v"})").report()) ==
        "/id:not_allowed /homepageURL:not_allowed ");
  CHECK(patched(R"({"wantsNews": null})").value()->wants_news);
  const Card card =
      std::get<Card>(patched(R"({"usualWay": {"lastDigits": "5678"}})").value()->usual_way.value());
  CHECK((card.last_digits == "5678" && card.secret_code == "7"));
  CHECK(patched(R"({"usualWay": {"type": "transfer", "bank_name": "b"}})")
            .value()
            ->usual_way.value()
            .index() == 1);
  CHECK(pointers(patched(R"({"usualWay": {"type": "transfer"}})").report()) ==
        "/usualWay/bank_name:missing ");
}

TEST_CASE("JSON: a derived struct keeps its base's secrets") {
  Admin admin = *parse_json<Admin>(R"({"id": 7, "url": "u", "private_key": "mine"})").value();
  CHECK(admin.private_key.empty());
  admin.private_key = "secret";
  CHECK(to_json(admin) == R"({"id":0,"url":"u"})");
}

TEST_CASE("JSON: a member's declarations do not apply to the struct that holds it") {
  CHECK(to_json(Wallet{{"1234", "7"}, "8"}) ==
        R"({"main_card":{"type":"card","lastDigits":"1234"},"secret_code":"8"})");
}

TEST_CASE("JSON: a patch may not give a read-only member inside an array") {
  const auto patched =
      validates::patch_json<&Team::admins>(Team{}, R"({"admins": [{"id": 9, "url": "u"}]})");
  CHECK(pointers(patched.report()) == "/admins/0/id:not_allowed ");
}

TEST_CASE("JSON: a schema tells of the model's JSON form") {
  const json schema = json::parse(validates::json_schema<User>());
  CHECK(schema["required"] == json{"emailAddress", "homepageURL"});
  CHECK(schema["properties"]["id"]["readOnly"] == true);
  CHECK(schema["$defs"]["Card"]["properties"]["secretCode"]["writeOnly"] == true);
  CHECK(schema["$defs"]["Card"]["properties"]["type"]["const"] == "card");
}

TEST_CASE("JSON: a problem document takes the caller's status, type and title") {
  const validates::Report report = validates::validate(Pet{});
  CHECK_THAT(validates::problem_json(report, {.status = 403}),
             Catch::StartsWith(R"({"type":"about:blank","title":"Forbidden","status":403,)"));
  CHECK_THAT(validates::problem_json(report, {.type = "urn:pets", .title = "No name"}),
             Catch::StartsWith(R"({"type":"urn:pets","title":"No name","status":422,)"));
}

}  // namespace one_struct_test
