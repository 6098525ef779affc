#include <validates/json/write.hpp>

#include "models/profile.hpp"
#include "support/raw_sql.hpp"
#include "support/store_fault.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace json_columns_test {

using namespace profile;
using namespace std::chrono_literals;
using Catch::Contains;
using support::summary;
using Cause = validates::StoreError::Cause;

const std::vector<std::string>& awkward_texts() {
  static const std::vector<std::string> texts{"", "NULL", "a,b", "{\"x\"}", "'\\ $1", "\n\x01é😀"};
  return texts;
}

TEST_CASE("containers and structs come back from every store as they went") {
  const std::string kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Users users = support::created<User>(db.store(), "users");
  User user{
      .id = 1,
      .email = "a@b.c",
      .tags = awkward_texts(),
      .address = Address{
          "x", 1, Money{"92233720368547758.07"}, {{"zz", 1e300}, {"a", 0.1}, {"b", 2}}, {3, 1, 2}}};
  const User first = users.insert(user, {.key = "k"}).record();
  const User found = users.find(1).value();
  CHECK(found.tags == awkward_texts());
  CHECK(found.address.value().notes == user.address.value().notes);
  CHECK(found.address.value().rent == user.address.value().rent);

  user.address.value().keys = {2, 3, 1};
  user.address.value().keys.rehash(100);
  CHECK(summary(users.insert(user, {.key = "k"})) == "replayed");
  CHECK(users.update(first, found).record().updated_at == first.updated_at);
  CHECK(!change(users, 1, [](User& it) { it.address.reset(); }).record().address);
  CHECK(!users.find(1).value().address);

  const std::string nul{"a\0b", 3};
  CHECK(summary(users.insert({.id = 2, .email = "c@b.c", .tags = {nul}})) ==
        "invalid tags:unstorable");
  CHECK(summary(users.insert({.id = 2, .email = "c@b.c", .tags = {"\xFF"}})) ==
        "invalid tags:unstorable");
  for (const Address& bad :
       {Address{.city = "x", .notes = {{nul, 1}}}, Address{.city = "x", .notes = {{"a", NAN}}}})
    CHECK(summary(users.insert({.id = 2, .email = "c@b.c", .address = bad})) ==
          "invalid address:unstorable");
  CHECK(summary(users.insert({.id = 2, .email = "c@b.c", .tags = {"\\u0000"}})) == "applied");
}

TEST_CASE("another program's JSON is read, kept while unchanged, and named when it does not fit") {
  const auto [kind, type] = GENERATE(table<std::string, std::string>(
      {{"postgres", "jsonb"}, {"postgres", "json"}, {"postgres", "text"}, {"sqlite", "json"}}));
  CAPTURE(kind, type);
  support::SharedSql sql{kind};
  const Users users{
      sql.store(), "users", {.columns = {validates::column<&User::address>({.name = "home"})}}};
  CHECK_THAT(users.ddl(), Contains(kind == "postgres" ? "\"home\" jsonb" : "\"home\" TEXT"));
  users.create_table();
  sql("ALTER TABLE users DROP home; ALTER TABLE users ADD home " + type);
  CHECK(users.verify_table().empty());
  REQUIRE(users.insert({1, "a@b.c"}).applied());

  sql(R"(UPDATE users SET home = '{ "other": [1], "rent": 12345678901234567.89, "city": "x" }')");
  const Address address = users.find(1).value().address.value();
  CHECK((address.floor == 7 && address.rent == Money{"12345678901234567.89"}));
  User user = users.find(1).value();
  user.name = "a";
  CHECK(summary(users.update(user)) == "applied");
  CHECK_THAT(sql("SELECT home FROM users"), Contains("other"));
  CHECK(change(users, 1, [](User& it) { it.address.value().floor = 2; }).applied());
  CHECK(users.find(1).value().address.value().floor == 2);
  CHECK_THAT(sql("SELECT home FROM users"), Contains("other"));

  sql(R"(UPDATE users SET home = '{"city": "x", "notes": {"a/b": "secret"}}')");
  CHECK(support::fault(Cause::schema, [&] { static_cast<void>(users.find(1)); }) ==
        "a stored address (column home) of users does not fit the model: it is wrong at "
        "'/notes/a~1b': must be a number within its type's range");
}

struct Arrays {
  std::int64_t id = 0;
  std::vector<std::string> texts{};
  std::optional<std::vector<std::optional<std::int64_t>>> numbers{};
  std::vector<double> reals{};
  std::vector<Money> prices{};
  std::vector<Timestamp> times{};
  std::vector<bool> flags{};

  bool operator==(const Arrays&) const = default;
};
VALIDATES(Arrays, primary_key<&Arrays::id>,
          is::stored_as_json<&Arrays::texts, &Arrays::numbers, &Arrays::reals, &Arrays::prices,
                             &Arrays::times, &Arrays::flags>)

}  // namespace json_columns_test

BOOST_HANA_ADAPT_STRUCT(json_columns_test::Arrays, id, texts, numbers, reals, prices, times, flags);

namespace json_columns_test {

struct ArrayTable {
  support::SharedSql sql{"postgres"};
  validates::PostgresStore store{
      sql.conninfo() + " options='-csearch_path=" + sql.schema() +
          " -cextra_float_digits=-3 -ctimezone=Asia/Kathmandu -cdatestyle=German'",
      {.prepare_statements = GENERATE(true, false)}};
  validates::Repository<Arrays> arrays{store, "arrays"};

  void create(const std::string& texts, const std::string& numbers, const std::string& reals,
              const std::string& prices, const std::string& times) {
    sql(fmt::format(
        "CREATE TYPE mood AS ENUM ('a', 'b'); CREATE TABLE arrays (id bigint PRIMARY KEY, "
        "texts {}[] NOT NULL, numbers {}[], reals {}[] NOT NULL, prices {}[] NOT NULL, "
        "times {}[] NOT NULL, flags boolean[] NOT NULL)",
        texts, numbers, reals, prices, times));
  }
};

TEST_CASE_METHOD(ArrayTable, "a vector of scalars adopts a PostgreSQL array") {
  create("varchar", "bigint", "float8", "numeric", GENERATE("timestamp", "timestamptz"));
  arrays.create_table();
  const Arrays full{1,
                    awkward_texts(),
                    {{INT64_MIN, std::nullopt, 5}},
                    {0.1 + 0.2, -5e-324, 1e308},
                    {Money{"0.10"}, Money{-3}},
                    {Timestamp{-900'000h}, Timestamp{1h + 1us}},
                    {true, false}};
  REQUIRE(arrays.insert(full, {.key = "k"}).applied());
  CHECK(arrays.find(1) == full);
  CHECK(sql("SELECT texts[2] IS NULL, numbers, prices FROM arrays") ==
        "f|{-9223372036854775808,NULL,5}|{0.10,-3.00}|");
  Arrays longer = full;
  longer.texts.emplace_back("z");
  longer.reals.push_back(1);
  longer.prices.emplace_back(1);
  longer.times.emplace_back(2h);
  CHECK(arrays.update(full, longer).applied());
  CHECK(arrays.find(1) == longer);
  CHECK(arrays.update(longer, Arrays{1}).applied());
  CHECK(arrays.find(1) == Arrays{1});
  CHECK(sql("SELECT texts, numbers FROM arrays") == "{}|NULL|");

  const std::string column = GENERATE("texts", "reals");
  sql("UPDATE arrays SET " + column + GENERATE(" = '{{1}, {2}}'", " = '{NULL}'"));
  CHECK_THAT(support::fault(Cause::schema, [&] { static_cast<void>(arrays.find(1)); }),
             Contains(column + " of arrays") && Contains("'/0'"));
}

TEST_CASE_METHOD(ArrayTable, "an array of narrower items rounds and cuts nothing") {
  const std::string texts = GENERATE("varchar(2)", "mood");
  create(texts, "integer", "real", "numeric(4, 1)", "timestamp(0)");
  arrays.create_table();
  const auto outcome = [&](const Arrays& record) { return summary(arrays.insert(record)); };
  CHECK(outcome({.texts = {"abc"}}) == "invalid texts:unstorable");
  CHECK(outcome({.numbers = {{3'000'000'000}}}) == "invalid numbers:unstorable");
  CHECK(outcome({.reals = {0.1}}) == "invalid reals:unstorable");
  CHECK(outcome({.prices = {Money{"0.01"}}}) == "invalid prices:unstorable");
  CHECK(outcome({.prices = {Money{1000}}}) == "invalid prices:unstorable");
  CHECK(outcome({.times = {Timestamp{1ms}}}) == "invalid times:unstorable");
  const Arrays fitting{0, {"a"}, {{2'000'000'000}}, {0.5}, {Money{"0.10"}}, {Timestamp{1s}}};
  CHECK(outcome(fitting) == "applied");
  CHECK(arrays.find(0) == fitting);
}

TEST_CASE_METHOD(ArrayTable, "an array of other items is a mismatch") {
  create("integer", "text", "text", "float8", "date");
  sql(validates::library_ddl(store));
  const auto mismatches = arrays.verify_table();
  REQUIRE(mismatches.size() == 5);
  CHECK(mismatches[0].problem ==
        "table 'arrays': column 'texts' is integer[], but the model has JSON");
}

}  // namespace json_columns_test
