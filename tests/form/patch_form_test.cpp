#include "shop.hpp"

#include <validates/form/parse.hpp>

#include <catch2/catch.hpp>

#include <string>
#include <string_view>

namespace patch_form_test {

using namespace form_shop;

Order full_order() {
  Order order;
  order.name = "Ann";
  order.page = 5;
  order.terms = true;
  order.token = "secret";
  order.age = 30;
  order.address = Address{"Rome", 2, true};
  order.way = Cash{5};
  order.tags = {"a"};
  order.lines = {{1, 1, true, "wrap"}, {2, 1, false, {}}};
  order.stock = {{"a", 1}, {"b", 2}};
  return order;
}

validates::Validated<Order> patched(std::string_view form, const Order& order = full_order()) {
  return validates::patch_form<&Order::page, &Order::terms, &Order::token, &Order::age,
                               &Order::address, &Order::way, &Order::tags, &Order::lines,
                               &Order::stock>(order, form);
}

std::string patch(std::string_view form, const Order& order = full_order()) {
  return outcome(patched(form, order), order);
}

TEST_CASE("an absent field of a patch changes nothing") {
  CHECK(patch("") == "{}");
  CHECK(patch("age=31&_method=patch") == R"({"age":31})");
  CHECK(patch("address[floor]=3") == R"({"address":{"city":"Rome","floor":3,"lift":true}})");
  CHECK(patch("stock[c]=3") == R"({"stock":{"a":1,"b":2,"c":3}})");
}

TEST_CASE("a form's patch may give only the listed members") {
  CHECK(patch("name=Bo&paid=0") == "name:not_allowed paid:not_allowed");
}

TEST_CASE("a patch clears with a hidden or an empty field") {
  CHECK(patch("terms=0&age=&tags[]=&page=") == R"({"page":1,"terms":false,"age":null,"tags":[]})");
  CHECK(patch("terms=0&terms=1") == "{}");
  CHECK(patch("stock[a]=") == R"({"stock":{"b":2}})");
  CHECK(patch("way[change]=1&lines[0][id]=1&lines[0][qty]=") == "lines[0][qty]:missing");
}

TEST_CASE("an empty field keeps a write-only value") {
  CHECK(patched("token=").value()->token == "secret");
  CHECK(patched("token=new").value()->token == "new");
}

TEST_CASE("a patch empties an optional struct only if it shows all of it") {
  CHECK(patch("address[floor]=") == R"({"address":{"city":"Rome","floor":null,"lift":true}})");
  CHECK(patch("address[city]=&address[floor]=&address[lift]=0") == R"({"address":null})");
  CHECK(patch("address=") == R"({"address":null})");
  CHECK(patch("address[city]=", Order{}) == "{}");
}

TEST_CASE("a struct that a patch creates has its absent checkboxes unchecked") {
  CHECK(patch("address[city]=Oslo", Order{}) ==
        R"({"address":{"city":"Oslo","floor":null,"lift":false}})");
  CHECK(patch("address[floor]=1", Order{}) == "address[city]:missing");
  CHECK(patch("way[type]=card&way[lastDigits]=1234") ==
        R"({"way":{"type":"card","lastDigits":"1234","save":false}})");
}

TEST_CASE("a patch of a variant needs no tag") {
  CHECK(patch("way[change]=7") == R"({"way":{"type":"cash","change":7}})");
  CHECK(patch("way[change]=7&way[lastDigits]=1234") == "way[type]:wrong_type");

  Order by_card;
  by_card.way = Card{"1234", true};
  CHECK(patch("way[change]=", by_card) == "{}");
  CHECK(outcome(validates::patch_form<&Order::way>(
            full_order(), "way[lastDigits]=1",
            {.unknown_members = validates::UnknownMembers::report})) ==
        "way[lastDigits]:unknown_member");
}

TEST_CASE("a row of a patch continues the item with its key") {
  CHECK(patch("lines[0][id]=&lines[0][qty]=4&lines[1][id]=1&lines[1][qty]=3") ==
        R"({"lines":[{"id":0,"qty":4,"gift":false,"note":null},)"
        R"({"id":1,"qty":3,"gift":true,"note":"wrap"}]})");
  CHECK(patch("lines[0][id]=1&lines[0][gift]=0&lines[0][note]=") ==
        R"({"lines":[{"id":1,"qty":1,"gift":false,"note":null}]})");
  CHECK(patch("lines[6][id]=9&lines[6][qty]=1") == "lines[6][id]:not_allowed");
}

}  // namespace patch_form_test
