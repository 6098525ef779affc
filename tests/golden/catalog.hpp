#pragma once

// The model and the requests from which the part `catalog` of the golden data was recorded. That
// part has decimal and JSON columns, and cursors. The recorded data depends on every value here.

#include <validates/json/parse.hpp>
#include <validates/write/repository.hpp>

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace golden {

using Money = validates::FixedDecimal<2>;
using Weight = validates::FixedDecimal<6>;

struct Size {
  int width_mm = 0;
  Money extra_cost{};

  bool operator==(const Size&) const = default;
};

/// The stored keys of this struct are its C++ names, although its bodies are in camel case.
struct Display {
  bool dark_mode = false;
  std::string font_name{};
  std::optional<int> line_height{};
  std::vector<Size> known_sizes{};

  bool operator==(const Display&) const = default;
};

struct ByPost {
  std::string post_code{};

  bool operator==(const ByPost&) const = default;
};

struct ByHand {
  int floor = 0;

  bool operator==(const ByHand&) const = default;
};

struct Product {
  std::int64_t id = 0;
  std::string shop{};
  std::string name{};
  Money price{};
  std::optional<Weight> weight{};
  validates::Timestamp listed_at{};
  std::set<std::string> tags{};
  std::map<std::string, double> ratings{};
  Display display{};
  std::optional<Size> size{};
  std::variant<ByPost, ByHand> shipping{};

  bool operator==(const Product&) const = default;
};

}  // namespace golden

BOOST_HANA_ADAPT_STRUCT(golden::Size, width_mm, extra_cost);
BOOST_HANA_ADAPT_STRUCT(golden::Display, dark_mode, font_name, line_height, known_sizes);
BOOST_HANA_ADAPT_STRUCT(golden::ByPost, post_code);
BOOST_HANA_ADAPT_STRUCT(golden::ByHand, floor);
BOOST_HANA_ADAPT_STRUCT(golden::Product, id, shop, name, price, weight, listed_at, tags, ratings,
                        display, size, shipping);

namespace golden {

VALIDATES(Size, is::json_name<&Size::width_mm, "width">)
VALIDATES(Display, is::json_camel_case)
VALIDATES(ByPost, is::json_tag<"by", "post">, is::json_camel_case)
VALIDATES(ByHand, is::json_tag<"by", "hand">)
VALIDATES(Product, primary_key<&Product::id>, uniqueness<&Product::weight>,
          is::indexed<&Product::shop, &Product::price>,
          is::indexed<&Product::name, &Product::listed_at>,
          is::stored_as_json<&Product::tags, &Product::ratings, &Product::display, &Product::size,
                             &Product::shipping>)

using Products = validates::Repository<Product>;

inline constexpr int product_count = 4;

/// A product as it is inserted. The prices rise with the ids, and the names fall.
inline Product product(int id) {
  Product made{.id = id,
               .shop = "caf\u00e9",
               .name = std::string(1, static_cast<char>('z' - id)) + "\u00eb",
               .listed_at = validates::Timestamp{std::chrono::microseconds{1'000'001 * id}}};
  if (id == 1) {
    made.price = Money{"-0.05"};
    made.weight = Weight{"0.000001"};
    made.tags = {"b", "Zo\u00eb's \"tag\" \\ \U0001F600", ""};
    made.ratings = {{"dark_mode", 0.1}, {"darkMode", -2.5e-7}};
    made.display = {true, "Fira", 14, {{210, Money{"1.50"}}, {-1, Money{}}}};
    made.size = Size{297, Money{"-19.99"}};
    made.shipping = ByPost{"N1 9GU"};
  } else if (id == 2) {
    made.shipping = ByHand{3};
  } else if (id == 3) {
    made.price = Money{"10.50"};
    made.weight = Weight{1200};
  } else {
    made.price = Money::from_units(std::numeric_limits<std::int64_t>::max());
  }
  return made;
}

inline validates::WriteOptions key_of_product(int id) {
  return {.key = "product " + std::to_string(id)};
}

inline auto by_price(const Products& products) {
  return products.list<&Product::shop, &Product::price>(product(1).shop);
}

inline auto by_name(const Products& products) {
  return products.list<&Product::name, &Product::listed_at>();
}

}  // namespace golden
