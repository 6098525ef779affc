#include <validates/json/openapi.hpp>
#include <validates/json/parse.hpp>
#include <validates/json/schema.hpp>

#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace openapi_test {

using Catch::Contains;
using nlohmann::json;
using validates::openapi_components;
using validates::patch_of;

template <class... Models>
json schemas_of(const validates::OpenApiOptions& options = {}) {
  return json::parse(openapi_components<Models...>(options)).at("schemas");
}

/// Returns the keys of an object in alphabetical order, each followed by a space.
std::string keys_of(const json& object) {
  std::string keys;
  for (const auto& entry : object.items()) keys += entry.key() + " ";
  return keys;
}

json reference_to(const std::string& name) { return {{"$ref", "#/components/schemas/" + name}}; }

struct Vault {
  std::string pepper{};
};

struct Address {
  std::string city{};
};
VALIDATES(Address, is::described<"Where to send things.">, field<&Address::city>(max_length<9>))

struct User {
  int id = 0;
  std::string name{};
  std::string password{};
  std::string repeated{};
  Vault vault{};
  Address home{};
  std::vector<std::string> tags{};
  int version = 0;
};
VALIDATES(User, is::json_read_only<&User::id, &User::vault>,
          is::json_write_only<&User::password, &User::vault>, transient<&User::repeated>,
          lock_version<&User::version>, is::normalized<&User::name>(is::trimmed),
          field<&User::id>(is::described<"Given by the server.">),
          field<&User::name>(is::described<"As in the \"passport\".">, max_length<20>),
          field<&User::password>(on<"signup">(min_length<8>), is::max_bytes<72>),
          when([](const User& user) { return user.id > 0; }, field<&User::vault>(presence)),
          field<&User::home>(nested), field<&User::tags>(each(is::described<"One word.">)))

TEST_CASE("OpenAPI: each struct has a response, an input and a patch") {
  const json schemas = schemas_of<User, Address, User>();
  CHECK(keys_of(schemas) == "Address AddressInput AddressPatch Problem User UserInput UserPatch ");
  CHECK(keys_of(schemas["User"]["properties"]) == "home id name tags version ");
  CHECK(schemas["User"]["required"] == json{"id", "name", "home", "tags", "version"});
  CHECK(schemas["User"]["properties"]["id"]["type"] == "integer");
  CHECK(schemas["User"]["properties"]["id"]["readOnly"] == true);
  CHECK(keys_of(schemas["UserInput"]["properties"]) == "home name password repeated tags version ");
  CHECK(keys_of(schemas["UserPatch"]["properties"]) == keys_of(schemas["UserInput"]["properties"]));
  CHECK_FALSE(schemas["UserPatch"].contains("required"));
  for (const std::string form : {"", "Input", "Patch"})
    CHECK(schemas["User" + form]["properties"]["home"] == reference_to("Address" + form));
  CHECK_THAT(schemas["UserInput"]["$comment"].get<std::string>(),
             Contains("max_bytes on User.password"));
}

TEST_CASE("OpenAPI: nothing names a secret of the server") {
  for (const auto unknown :
       {validates::UnknownMembers::ignore, validates::UnknownMembers::report}) {
    CHECK_THAT(openapi_components<User>({.json = {.unknown_members = unknown}}),
               !Contains("vault", Catch::CaseSensitive::No) && !Contains("pepper"));
  }
}

struct Article {
  std::string title{};
  std::string slug{};
};
VALIDATES(Article, is::normalized<&Article::slug>([](std::string& slug) { slug.resize(3, '-'); }),
          field<&Article::title>(max_length<5>), field<&Article::slug>(exact_length<3>))

TEST_CASE("OpenAPI: a built-in step keeps a member's rules, and a custom step hides them") {
  const json schemas = schemas_of<User, Article>();
  CHECK(schemas["UserInput"]["properties"]["name"]["maxLength"] == 20);
  CHECK(schemas["UserPatch"]["properties"]["name"]["maxLength"] == 20);
  CHECK(schemas["ArticleInput"]["properties"]["title"]["maxLength"] == 5);
  CHECK(schemas["ArticleInput"]["properties"]["slug"] == json{{"type", "string"}});
}

TEST_CASE("OpenAPI: the comment names a member whose rules judge its normalised value") {
  const json schemas = schemas_of<User>();
  for (const char* name : {"UserInput", "UserPatch"})
    CHECK_THAT(schemas[name]["$comment"].get<std::string>(), Contains("normalized on User.name"));
}

struct Job {
  int id = 0;
  std::function<void()> hook{};
};
VALIDATES(Job, transient<&Job::hook>, is::json_read_only<&Job::hook>)

TEST_CASE("OpenAPI: a member that is transient and read-only may have any type") {
  const json schemas = schemas_of<Job>();
  CHECK(keys_of(schemas["JobInput"]["properties"]) == "id ");
  CHECK_THAT(schemas.dump(), !Contains("hook"));
}

struct Card {
  int digits = 0;
};
VALIDATES(Card, is::json_tag<"type", "card">)

struct Cash {
  int change = 0;
};
VALIDATES(Cash, is::json_tag<"type", "cash">)

struct Payment {
  std::vector<std::variant<Card, Cash>> ways{};
  std::optional<Cash> tip{};
};

TEST_CASE("OpenAPI: an input requires its tag unless the parser can do without it") {
  const json schemas = schemas_of<Payment>();
  CHECK(schemas["CardInput"]["required"] == json{"type", "digits"});
  CHECK_FALSE(schemas["CardPatch"].contains("required"));
  CHECK(schemas["CashInput"]["required"] == json::array({"change"}));
  CHECK(validates::parse_json<Payment>(R"({"ways": [], "tip": {"change": 1}})").ok());
  CHECK(schemas_of<Payment, Card>()["CardInput"]["required"] == json::array({"digits"}));
}

TEST_CASE("OpenAPI: a response states rules only on request") {
  CHECK_FALSE(schemas_of<User>()["Address"]["properties"]["city"].contains("maxLength"));
  CHECK(schemas_of<User>(
            {.rules_in_responses = true})["Address"]["properties"]["city"]["maxLength"] == 9);
}

TEST_CASE("OpenAPI: contexts apply to inputs alone") {
  const json schemas = schemas_of<User>({.contexts = {"signup", "create"}});
  CHECK(schemas["UserInput"]["properties"]["password"]["minLength"] == 8);
  CHECK(schemas["UserInput"]["required"] == json{"name", "password", "repeated", "home", "tags"});
  CHECK_FALSE(schemas["UserPatch"]["properties"]["password"].contains("minLength"));
  CHECK(schemas_of<User>()["UserInput"]["required"].back() == "version");
}

TEST_CASE("OpenAPI: options that the models lack are refused") {
  CHECK_THROWS_WITH(openapi_components<User>({.contexts = {"singup"}}), Contains("\"singup\""));
  CHECK_THROWS_WITH(openapi_components<Address>({.patches = {patch_of<User, &User::name>}}),
                    Contains("names User, for which"));
  CHECK_THROWS_AS(openapi_components<User>(
                      {.patches = {patch_of<User, &User::name>, patch_of<User, &User::tags>}}),
                  std::invalid_argument);
}

struct Folder {
  std::string name{};
  int size = 0;
  std::unique_ptr<Folder> link{};
  std::vector<Folder> children{};
};
VALIDATES(Folder, field<&Folder::name>(max_length<8>), field<&Folder::link>(nested),
          field<&Folder::children>(is::unchecked))

TEST_CASE("OpenAPI: a model may contain itself") {
  const json schemas =
      schemas_of<Folder>({.patches = {patch_of<Folder, &Folder::name, &Folder::link>}});
  CHECK(schemas["Folder"]["properties"]["children"]["items"] == reference_to("Folder"));
  const json& input = schemas["FolderInput"]["properties"];
  CHECK(input["link"]["anyOf"] == json::array({reference_to("FolderInput"), {{"type", "null"}}}));
  CHECK(input["children"]["items"] == reference_to("FolderUncheckedInput"));
  CHECK_FALSE(schemas["FolderUncheckedInput"]["properties"]["name"].contains("maxLength"));

  // The list of members binds only the outermost object of a patch.
  CHECK(keys_of(schemas["FolderPatch"]["properties"]) == "link name ");
  CHECK(schemas["FolderPatch"]["properties"]["link"]["anyOf"][0] ==
        reference_to("FolderNestedPatch"));
  CHECK(keys_of(schemas["FolderNestedPatch"]["properties"]) == "children link name size ");
}

template <class Item>
struct Page {
  std::vector<Item> items{};
};
VALIDATES(Page<Address>, is::schema_name<"AddressPage">)

TEST_CASE("OpenAPI: a struct that cannot be parsed has only its response") {
  const json schemas = schemas_of<Page<Address>, Page<int>>();
  CHECK(keys_of(schemas) ==
        "Address AddressInput AddressPage AddressPatch Page PageInput PagePatch Problem ");
  CHECK(schemas["AddressPage"]["properties"]["items"]["items"] == reference_to("Address"));
}

TEST_CASE("a description reaches every schema") {
  const json schemas = schemas_of<User>();
  const json schema = json::parse(validates::json_schema<User>());
  for (const json& user : {schemas["User"], schemas["UserInput"], schemas["UserPatch"], schema}) {
    CHECK(user["properties"]["name"]["description"] == "As in the \"passport\".");
    CHECK_THAT(user["properties"]["tags"].dump(), Contains(R"("description":"One word.")"));
    CHECK_FALSE(user["properties"]["tags"].contains("description"));
    CHECK_FALSE(user.contains("description"));
  }
  CHECK(schemas["User"]["properties"]["id"]["description"] == "Given by the server.");
  CHECK(schemas["AddressPatch"]["description"] == "Where to send things.");
  CHECK(schema["$defs"]["Address"]["description"] == "Where to send things.");
  CHECK_THAT(schema["$comment"].get<std::string>(), !Contains("described"));
}

struct Note {
  std::optional<std::string> text{};
};
VALIDATES(Note, is::described<"A note.">, field<&Note::text>(is::described<"Anything.">))

struct Board {
  std::vector<Note> notes{};
  int size = 0;
};
VALIDATES(Board, field<&Board::size>(in_turn(is::described<"In inches.">, greater_than<0>)))

TEST_CASE("a description judges nothing, and asks for no nested") {
  static_assert(validates::is_valid(Note{}));
  CHECK(validates::parse_json<Board>(R"({"notes": [{}], "size": 1})").ok());
  CHECK(support::summary(validates::parse_json<Board>(R"({"notes": 1, "size": 0})").report()) ==
        "notes:wrong_type size:greater_than");
  CHECK(validates::unexpressed_rules<Board>().empty());
}

}  // namespace openapi_test
