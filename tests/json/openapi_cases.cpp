// Prints OpenAPI documents, and real bodies with the library's verdicts, for openapi.js to check.
#include "../../examples/orders_api/openapi.hpp"
#include "schema_models.hpp"

#include <validates/json/openapi.hpp>
#include <validates/json/parse.hpp>
#include <validates/json/problem.hpp>
#include <validates/rules/fixed_decimal.hpp>

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <exception>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {

using namespace schema_models;
using validates::JsonOptions;

struct Line {
  int id = 0;
  int quantity = 1;
  validates::FixedDecimal<2> price{};
  string voucher{};
};
VALIDATES(Line, primary_key<&Line::id>, is::json_read_only<&Line::id, &Line::price>,
          is::json_write_only<&Line::voucher>, field<&Line::quantity>(between<1, 9>))

struct Cart {
  string owner{};
  string phone{};
  string size = "s";
  std::vector<Line> lines{};
  std::map<int, Item> stock{};
  std::vector<string> labels{};
  std::size_t visits = 0;
  std::array<unsigned char, 1> flags{};
};
VALIDATES(Cart, is::described<"What a customer is about to buy.">,
          is::normalized<&Cart::owner>(is::trimmed), is::json_optional<&Cart::size>,
          is::json_read_only<&Cart::visits, &Cart::flags>,
          field<&Cart::owner>(is::described<"Who */ pays.">, presence, max_length<3>),
          field<&Cart::phone>(allow_blank(is::e164)), field<&Cart::size>(inclusion<"s", "m">),
          field<&Cart::lines>(nested), field<&Cart::stock>(nested),
          field<&Cart::labels>(allow_blank(min_length<2>)))

constexpr const char* cart_values = R"({
  "owner":  [["Ann", "B"], ["", "Anna", null]],
  "phone":  [["", "+14155550123", "+6834002"], ["4155550123", "+123456", "+0123456789", null]],
  "size":   [["s", "m"], ["l", null]],
  "lines":  [[[], [{"quantity": 1, "voucher": ""}], [{"id": 7, "quantity": 9, "voucher": "x"}],
              [{"id": 7, "quantity": 2, "price": "0.00", "voucher": ""}, {"id": null, "quantity": 1, "voucher": ""}]],
             [[{"id": 7, "quantity": 2}], [{"quantity": 10, "voucher": ""}], [{"voucher": ""}], [null], {}]],
  "stock":  [[{}, {"1": {"count": 2}, "-1": {"count": 0}}], [{"1": {"count": 1}}, {"1": null}, {"1": {}}, {"x": {"count": 0}}]],
  "labels": [[[], ["a", "b"]], [["a"], [1, 2], null]]
})";

struct Transfer {
  string iban{};
  string card{};
  string network{};
  string receipt{};
};
VALIDATES(Transfer, field<&Transfer::iban>(is::iban), field<&Transfer::card>(is::luhn),
          field<&Transfer::network>(is::cidr), field<&Transfer::receipt>(is::base64))

// The schemas cannot check a check digit, so no value here has only that wrong.
constexpr const char* transfer_values = R"({
  "iban":    [["NO9386011117947", "de89 3704 0044 0532 0130 00", "N O 9 3 86011117947"], ["", "DE89", "9386011117947NO"]],
  "card":    [["18", "4242 4242-4242 4242"], ["", "0", "18 ", "x"]],
  "network": [["::/0", "10.0.0.0/8", "0000:0000:0000:0000:0000:FFFF:255.255.255.255/128"], ["", "10.0.0.0", "x/8"]],
  "receipt": [["", "Zg==", "+/+/"], ["-_-_", "Z===", "Zg==Zg=="]]
})";

constexpr const char* order_values = R"({
  "reference": [["A-1"], ["", "123456789012345678901234567890123", null]],
  "quantity":  [[1, 999], [0, 1000, "1"]],
  "note":      [["n", null], [1]],
  "state":     [["paid"], [1]]
})";

/// Collects bodies for the schemas of one document.
class Cases {
 public:
  explicit Cases(const JsonOptions& options) : options_{options} {}

  json all = json::array();

  template <class Model, validates::FixedString... Context>
  void add_inputs(const string& name, const char* values) {
    add(name, "Input", values, true, [&](const string& text) {
      return validates::parse_json<Model, Context...>(text, options_);
    });
  }

  /// Unless `is_exact`, some verdicts depend on the record, which a schema cannot know.
  template <auto... Allowed, class Model>
  void add_patches(const string& name, const char* values, const Model& record, bool is_exact) {
    add(name, "Patch", values, is_exact, [&](const string& text) {
      return validates::patch_json<Allowed...>(record, text, options_);
    });
  }

  void add_output(const string& schema, const string& text) {
    all.push_back({{"schema", schema}, {"text", text}, {"valid", true}, {"exact", true}});
  }

 private:
  void add(const string& name, const string& form, const char* values_text, bool is_exact,
           const auto& read) {
    const json values = json::parse(values_text);
    for (int round = 0; round < 500; ++round) {
      json body = generate(values, random_);
      for (const auto& member : values.items()) {
        if (form == "Patch" && random_() % 2 == 0) body.erase(member.key());
      }
      const auto result = read(body.dump());
      all.push_back({{"schema", name + form},
                     {"text", body.dump()},
                     {"valid", result.ok()},
                     {"exact", is_exact},
                     {"errors", result.report().to_string()}});
      if (result.ok()) {
        add_output(name, validates::to_json(*result.value()));
      } else {
        add_output("Problem", validates::problem_json(result));
      }
    }
  }

  JsonOptions options_;
  std::mt19937 random_{31};
};

constexpr JsonOptions strict_options{.unknown_members = validates::UnknownMembers::report};

json example_suite() {
  Cases cases{strict_options};
  const Order order{.id = 1, .reference = "A-1", .quantity = 1};
  cases.add_inputs<Order>("Order", order_values);
  cases.add_patches<&Order::quantity, &Order::note>("Order", order_values, order, true);
  cases.add_output("OrderPage", validates::to_json(OrderPage{{order, Order{}}, "cursor"}));
  cases.add_output("OrderPage", validates::to_json(OrderPage{}));
  cases.add_output("Problem", validates::problem_json(validates::parse_json<Order>("{\"a\xFF")));
  return {{"document", json::parse(openapi_document(strict_options))}, {"cases", cases.all}};
}

json models_suite(const validates::OpenApiOptions& options) {
  Cases cases{options.json};
  cases.add_inputs<Account, "signup">("Account", account_values);
  cases.add_inputs<Box>("Box", box_values);
  cases.add_inputs<Customer>("Customer", customer_values);
  cases.add_inputs<Cart>("Cart", cart_values);
  cases.add_inputs<Transfer>("Transfer", transfer_values);

  const Account account{
      .name = "Ann", .age = 18, .role = Role::admin, .email = "a@b.c", .level = 1, .score = 1};
  cases
      .add_patches<&Account::name, &Account::age, &Account::role, &Account::email, &Account::code,
                   &Account::note, &Account::level, &Account::score, &Account::terms,
                   &Account::trap, &Account::wait, &Account::share, &Account::born, &Account::seen>(
          "Account", account_values, account, true);
  cases.add_patches<&Box::tags, &Box::prices, &Box::seats, &Box::roles, &Box::flags, &Box::judged,
                    &Box::unjudged, &Box::boxes>("Box", box_values, Box{}, false);
  cases.add_patches<&Customer::home_page, &Customer::page_size, &Customer::nick_name,
                    &Customer::usual, &Customer::spare, &Customer::card, &Customer::notes>(
      "Customer", customer_values, Customer{.nick_name = "n", .usual = Card{"1234"}}, false);
  cases.add_patches<&Cart::owner, &Cart::phone, &Cart::size, &Cart::lines, &Cart::stock,
                    &Cart::labels>(
      "Cart", cart_values, Cart{.owner = "Ann", .lines = {{.id = 7}}, .stock = {{1, {}}}}, true);
  if (!options.rules_in_responses) cases.add_output("Account", validates::to_json(Account{}));

  const string components =
      validates::openapi_components<Account, Box, Customer, Cart, Transfer>(options);
  return {{"document",
           {{"openapi", "3.1.0"},
            {"info", {{"title", "Models"}, {"version", "1"}}},
            {"components", json::parse(components)}}},
          {"cases", cases.all}};
}

}  // namespace

int main() try {
  const json suites{
      {"orders", example_suite()},
      {"models", models_suite({.contexts = {"signup"}})},
      {"strict_models",
       models_suite({.json = strict_options, .contexts = {"signup"}, .rules_in_responses = true})}};
  fmt::print("{}\n", suites.dump());
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
