#include <validates/impl/write/receipt.hpp>

#include "support/models.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>

namespace receipt_test {

/// `Account`, a release later.
struct NamedAccount {
  std::int64_t id = 0;
  std::optional<std::string> name{};
  std::int64_t balance = 0;
};

VALIDATES(NamedAccount, primary_key<&NamedAccount::id>,
          field<&NamedAccount::balance>(greater_than<100>))

}  // namespace receipt_test

BOOST_HANA_ADAPT_STRUCT(receipt_test::NamedAccount, id, name, balance);

namespace receipt_test {

using namespace std::chrono_literals;
using support::Account;
using support::Add;
using support::created;
using support::order;
using support::Order;
using support::State;
using support::summary;
using validates::detail::ReceiptColumn;
using validates::detail::receipts_table;
namespace store = validates::store;

void overwrite(validates::Store& database, const std::string& key, std::size_t column,
               const store::Operand& operand) {
  REQUIRE_FALSE(database.commit({{{.action = store::Action::update,
                                   .table = &receipts_table(),
                                   .key = {"table accounts", std::string{}, key},
                                   .assignments = {{column, operand}}}}}));
}

std::string hex(const store::Value& value) {
  std::string text;
  for (const std::byte byte : std::get<validates::Bytes>(value))
    text += fmt::format("{:02x}", std::to_integer<int>(byte));
  return text;
}

TEST_CASE("a repeated key returns the first result, whatever has happened since") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto orders = created<Order>(db.store(), "orders");
  for (const char* status : {"applied", "replayed"}) {
    const auto expect = [&](const validates::Outcome<Order>& outcome, State state,
                            std::int64_t total, std::int64_t version) {
      CHECK(summary(outcome) == status);
      CHECK(outcome.record() == Order{"o1", 1, "o1", state, total, version});
    };
    expect(orders.insert(order("o1"), {.key = "a"}), State::open, 10, 1);
    expect(orders.update({"o1", 1, "o1", State::open, 20, 1}, {.key = "b"}), State::open, 20, 2);
    expect(orders.modify("o1", Add{1}, {.key = "c", .request = "same"}), State::open, 21, 3);
    expect(orders.transition("o1", State::paid, {.key = "d"}), State::paid, 21, 4);
  }
  CHECK(orders.erase("o1", {.key = "e"}).record() == Order{"o1", 1, "o1", State::paid, 21, 4});

  REQUIRE(orders.insert(order("o1")).applied());
  CHECK(summary(orders.insert(order("o1"), {.key = "a"})) == "replayed");
  CHECK(summary(orders.update({"o1", 1, "o1", State::open, 20, 9}, {.key = "b"})) == "replayed");
  CHECK(summary(orders.erase("o1", {.key = "e", .version = 1})) == "replayed");

  const std::string reused = "conflict :key_reused";
  CHECK(summary(orders.insert(order("o2"), {.key = "a"})) == reused);
  CHECK(summary(orders.insert({.id = "o1", .number = "o1", .total = 0}, {.key = "a"})) == reused);
  CHECK(summary(orders.erase("o1", {.key = "c"})) == reused);
  CHECK(summary(orders.modify("o2", Add{1}, {.key = "c", .request = "same"})) == reused);
  CHECK(summary(orders.transition("o1", State::failed, {.key = "d"})) == reused);
  CHECK(orders.find("o1").value().version == 5);
  CHECK_FALSE(orders.find("o2"));
}

TEST_CASE("receipts") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto accounts = created<Account>(db.store(), "accounts");
  const auto others = created<Account>(db.store(), "others");
  const auto repeat = [&] { return summary(accounts.insert({1, 258}, {.key = "k"})); };
  REQUIRE(repeat() == "applied");

  SECTION("belong to a repository and a scope") {
    CHECK(summary(others.insert({2, 0}, {.key = "k"})) == "applied");
    CHECK(summary(accounts.insert({2, 0}, {.key = "k", .scope = "t"})) == "applied");
    CHECK(summary(accounts.insert({3, 0}, {.key = "tk"})) == "applied");
    CHECK(summary(accounts.insert({2, 0}, {.key = "k", .scope = "t"})) == "replayed");
  }

  SECTION("are not left by a refusal") {
    CHECK(summary(accounts.insert({1, 0}, {.key = "r"})) == "conflict id:taken");
    CHECK(summary(accounts.insert({2, 0}, {.key = "r"})) == "applied");
  }

  SECTION("compare `request` in place of the values, but not of the primary key") {
    CHECK(summary(accounts.insert({2, 1}, {.key = "r", .request = "x"})) == "applied");
    CHECK(accounts.insert({2, 9}, {.key = "r", .request = "x"}).record() == Account{2, 1});
    CHECK(summary(accounts.insert({2, 1}, {.key = "r", .request = "y"})) == "conflict :key_reused");
    CHECK(summary(accounts.insert({3, 1}, {.key = "r", .request = "x"})) == "conflict :key_reused");
    CHECK(summary(accounts.insert({2, 1}, {.key = "r"})) == "conflict :key_reused");
  }

  SECTION("need keys that every store can hold") {
    for (const std::string& bad : {std::string(513, 'k'), std::string{"\xff"}, std::string(1, 0)}) {
      CHECK(summary(accounts.insert({2, 0}, {.key = bad})) == "invalid :invalid_key");
      CHECK(summary(accounts.insert({2, 0}, {.key = "k", .scope = bad})) == "invalid :invalid_key");
    }
    const std::string longest(512, 'k');
    CHECK(summary(accounts.insert({2, 0}, {.key = longest, .scope = longest})) == "applied");
  }

  SECTION("open after the model gains a member and a stricter rule") {
    REQUIRE(accounts.insert({2, 5}, {.key = "old"}).applied());
    const validates::Repository<NamedAccount> later{db.store(), "accounts"};
    const auto outcome = later.insert({2, "new", 5}, {.key = "old"});
    CHECK(summary(outcome) == "replayed");
    CHECK(outcome.record().balance == 5);
    CHECK_FALSE(outcome.record().name);
    CHECK(summary(later.insert({2, "new", 6}, {.key = "old"})) == "conflict :key_reused");
  }

  SECTION("keep the stored form of format 2") {
    const store::Row row =
        db.store().read(receipts_table(), {"table accounts", std::string{}, "k"}).value();
    CHECK(row[ReceiptColumn::format] == store::Value{std::int64_t{2}});
    CHECK(hex(row[ReceiptColumn::fingerprint]) == "bdfad5fe6a742a26bf89350eb1a0c729");
    CHECK_THAT(hex(row[ReceiptColumn::result]),
               Catch::Matches("6904"                              // Two members were fingerprinted:
                              "74026964"                          // "id"
                              "740762616c616e6365"                // "balance"
                              "7420.{64}"                         // The id of the links follows.
                              "740e7461626c65206163636f756e7473"  // "table accounts"
                              "6902"                              // The key has one member:
                              "74026964"                          // "id"
                              "6902"                              // 1
                              "6902"                              // The values are in the receipt,
                              "6902"                              // and there is one:
                              "740762616c616e6365"                // "balance"
                              "698404"));                         // 258
    const std::vector<store::Row> links = db.store().scan(receipts_table(), {.index = 0});
    CHECK(std::get<std::string>(links.at(0)[ReceiptColumn::owner]) ==
          "link 14 table accounts 5d1a9c310b99f4c40083c0d69fcf9edc.");

    validates::detail::Packer other_types;
    const store::Row values{
        {}, 1.0, validates::Bytes{std::byte{7}}, -1, std::numeric_limits<std::int64_t>::min()};
    for (const store::Value& value : values) other_types.add(value);
    const validates::Bytes packed = other_types.take();
    CHECK(hex(packed) ==
          "6e"
          "7280808080808080f83f"
          "620107"
          "6901"
          "69ffffffffffffffffff01");
    validates::detail::Unpacker unpacker{packed};
    for (const store::Value& value : values) CHECK(unpacker.next() == value);
  }

  SECTION("of an unknown format, or damaged, are a fault and never a second write") {
    REQUIRE(accounts.erase(1).applied());
    overwrite(db.store(), "k", ReceiptColumn::result, validates::Bytes{std::byte{'i'}});
    CHECK_THROWS_WITH(repeat(), Catch::Contains("damaged"));
    overwrite(db.store(), "k", ReceiptColumn::format, store::Value{std::int64_t{3}});
    CHECK_THROWS_WITH(repeat(), Catch::Contains("format 3"));
    CHECK_FALSE(accounts.find(1));
  }

  SECTION("stay until they are pruned") {
    using Seconds = std::chrono::duration<double>;
    REQUIRE(others.insert({1, 0}, {.key = "k"}).applied());
    CHECK_THROWS_AS(accounts.prune(-1ns), std::invalid_argument);
    CHECK_THROWS_AS(accounts.prune(Seconds{std::numeric_limits<double>::quiet_NaN()}),
                    std::invalid_argument);
    CHECK(accounts.prune(std::chrono::hours::max()) == 0);
    CHECK(accounts.prune(1h) == 0);
    CHECK(repeat() == "replayed");

    constexpr std::size_t more_than_a_page = 210;
    for (std::size_t key = 0; key < more_than_a_page; ++key)
      REQUIRE(
          accounts.modify(1, Add{1}, {.key = std::to_string(key), .request = "same"}).applied());
    overwrite(db.store(), "k", ReceiptColumn::created_at, store::Now{-2h});
    CHECK(accounts.prune(1h) == 1);
    CHECK(repeat() == "conflict id:taken");
    CHECK(accounts.prune(0s) == more_than_a_page);
    CHECK(summary(others.insert({1, 0}, {.key = "k"})) == "replayed");
  }
}

}  // namespace receipt_test
