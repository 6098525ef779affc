#include "support/verdicts.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <random>
#include <string>
#include <string_view>

namespace identifier_formats_test {

using namespace std::string_view_literals;
using support::errors_of;
using support::one;
namespace is = validates::is;

template <auto Rule>
void expect(const std::string& errors, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    CAPTURE(text);
    CHECK(errors_of(one<Rule>(text)) == errors);
  }
}

template <auto Rule>
bool passes(std::string_view text) {
  return validates::is_valid(one<Rule>(text));
}

TEST_CASE("is::e164") {
  VERIFY("", one<is::e164>("+14155550123"sv));
  expect<is::e164>("", {"+6834002", "+123456789012345"});
  expect<is::e164>("v:invalid",
                   {"", "+", "+123456", "+1234567890123456", "14155550123", "+04155550123",
                    "+1 415 555 0123", "0014155550123", "+14155550123\n", "+١٤١٥٥٥٥٠١٢٣"});
}

TEST_CASE("is::iban") {
  VERIFY("", one<is::iban>("DE89370400440532013000"sv));
  expect<is::iban>("", {"DE89 3704 0044 0532 0130 00", "gb29 nwbk 6016 1331 9268 19",
                        "NO9386011117947", "LC55HEMM000100010012001200023015",
                        "FR14 20041 01005 0500013M026 06", "MT84MALT011000012345MTLCAST001S",
                        "BI4210000100010000332045181", "XK051212012345678906"});
  expect<is::iban>(
      "v:invalid",
      {"", "D", "DE", "DE89", " DE89370400440532013000", "DE89370400440532013000 ",
       "DE89  370400440532013000", "DE89-3704-0044-0532-0130-00", "DE89370400440532013000\0"sv,
       "IBAN DE89370400440532013000", "DE89370400440532013000000000000000000"});
}

/// Returns an IBAN whose check digits are right, by long division of the decimal digits.
std::string with_check_digits(const std::string& country, const std::string& account) {
  int remainder = 0;
  for (const char c : account + country + "00") {
    for (const char digit : std::to_string(std::stoi(std::string{c}, nullptr, 36)))
      remainder = ((remainder * 10) + (digit - '0')) % 97;
  }
  return fmt::format("{}{:02}{}", country, 98 - remainder, account);
}

TEST_CASE("an IBAN has its country's length, and only the check digits that are issued") {
  for (std::size_t length = 5; length <= 36; ++length) {
    const std::string account(length - 4, '7');
    CHECK(passes<is::iban>(with_check_digits("DE", account)) == (length == 22));
    CHECK(passes<is::iban>(with_check_digits("RU", account)) == (length == 33));
    CHECK_FALSE(passes<is::iban>(with_check_digits("US", account)));
  }
  for (int number = 0; number < 100; ++number) {
    const std::string account = fmt::format("{:018}", number);
    for (int digits = 0; digits < 100; ++digits) {
      const std::string iban = fmt::format("DE{:02}{}", digits, account);
      REQUIRE(passes<is::iban>(iban) == (iban == with_check_digits("DE", account)));
    }
  }
}

TEST_CASE("is::luhn") {
  VERIFY("", one<is::luhn>("79927398713"sv));
  expect<is::luhn>("", {"18", "4242424242424242", "4242 4242 4242 4242", "3782-822463-10005",
                        "490154203237518"});
  expect<is::luhn>("v:invalid", {"", "0", " ", "-18", "18 ", "1  8", "1.8", "1a8", "81", "１８"});
  for (std::size_t at = 0; at < 11; ++at) {
    for (char digit = '0'; digit <= '9'; ++digit) {
      std::string number = "79927398713";
      const bool is_same = number[at] == digit;
      number[at] = digit;
      CHECK(passes<is::luhn>(number) == is_same);
    }
  }
}

TEST_CASE("is::cidr") {
  VERIFY("", one<is::cidr>("2001:db8::/32"sv));
  VERIFY("v:invalid", one<is::cidr>("10.1.2.3/8"sv));
  expect<is::cidr>("", {"0.0.0.0/0", "10.0.0.0/8", "192.0.2.1/32", "::/0", "::1/128", "FE80::/9",
                        "::ffff:192.0.2.0/120", "1:0:0:0:0:0:0:0/16", "1::0:0.0.0.0/16"});
  expect<is::cidr>("v:invalid",
                   {"", "/", "/8", "10.0.0.0", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/08", "10/8",
                    "10.0.0.0/-8", "10.0.0.0/8/8", "10.0.0.0/255.0.0.0", "010.0.0.0/8", "::/129",
                    "fe80::%eth0/64", "[::]/0", "10.0.0.0/8 ", "::/4294967296"});
  CHECK(validates::validate(one<is::cidr>("10.1.2.3/8"sv))[0].message() ==
        "must be the first address of its network");
}

TEST_CASE("a network's prefix covers every bit that is set") {
  std::mt19937 random{4632};
  for (int round = 0; round < 400; ++round) {
    const bool is_v4 = round % 4 == 0;
    const std::size_t width = is_v4 ? 32 : 128;
    std::array<unsigned char, 16> bytes{};
    std::size_t shortest = 0;
    for (auto bits = random() % 4; bits > 0; --bits) {
      const std::size_t bit = random() % width;
      bytes.at(bit / 8) |= static_cast<unsigned char>(0x80U >> (bit % 8));
      shortest = std::max(shortest, bit + 1);
    }
    std::array<char, INET6_ADDRSTRLEN> address{};
    REQUIRE(inet_ntop(is_v4 ? AF_INET : AF_INET6, bytes.data(), address.data(), address.size()));
    for (std::size_t prefix = 0; prefix <= width; ++prefix) {
      const std::string text = fmt::format("{}/{}", address.data(), prefix);
      CAPTURE(text);
      REQUIRE(passes<is::cidr>(text) == (prefix >= shortest));
    }
  }
}

TEST_CASE("is::base64") {
  VERIFY("", one<is::base64>("Zm9vYg=="sv));
  expect<is::base64>("", {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYmE=", "Zm9vYmFy", "+/+/"});
  expect<is::base64>("v:invalid", {"Z", "Zg", "Zg=", "Z===", "====", "=", "Zh==", "Zm9=",
                                   "Zg==Zg==", "-_-_", "Zm9v\n", "Zm9v\r\nZm9v\r\n", "Zm 9"});
  const std::string_view alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t value = 0; value < alphabet.size(); ++value) {
    CHECK(passes<is::base64>(fmt::format("AA{}=", alphabet[value])) == (value % 4 == 0));
    CHECK(passes<is::base64>(fmt::format("A{}==", alphabet[value])) == (value % 16 == 0));
  }
}

TEST_CASE("is::max_graphemes counts what a reader sees") {
  for (const char* const spelling :
       {"a", "e\u0301\u0323", "\r\n", "\U0001F1E9\U0001F1EA", "\U0001F44D\U0001F3FD",
        "\U0001F468\u200d\U0001F469\u200d\U0001F467", "\u1112\u1161\u11ab", "\xFF"}) {
    const std::string character = spelling;
    CAPTURE(character);
    const std::string two = character + character;
    CHECK(passes<is::max_graphemes<1>>(character));
    CHECK_FALSE(passes<is::max_graphemes<0>>(character));
    CHECK(passes<is::max_graphemes<2>>(two));
    CHECK_FALSE(passes<is::max_graphemes<2>>(two + character));
  }
  CHECK(passes<is::max_graphemes<0>>(""));
  CHECK_FALSE(passes<is::max_graphemes<1>>("\xFF\u0301"));
  CHECK(passes<is::max_graphemes<1>>("\u0301\u0301"));
  const validates::Report report = validates::validate(one<is::max_graphemes<2>>("abc"sv));
  CHECK(report.added("v", "too_long"));
  CHECK(report[0].message() == "is too long (the maximum length is 2)");
}

struct Badge {
  std::optional<std::string> label;
  std::optional<int> room;
};
VALIDATES(Badge, field<&Badge::label>(is::max_graphemes<&Badge::room>))

TEST_CASE("the bound of is::max_graphemes may be a member") {
  CHECK(errors_of(Badge{"e\u0301", 1}).empty());
  CHECK(errors_of(Badge{"abc", std::nullopt}).empty());
  CHECK(errors_of(Badge{std::nullopt, 0}).empty());
  CHECK(errors_of(Badge{"ab", 1}) == "label:too_long");
  CHECK(errors_of(Badge{"", -1}) == "label:too_long");
  CHECK(validates::describe<Badge>().rules[0].rules[0].name == "max_graphemes");
}

TEST_CASE("the formats of identifiers cope with megabytes") {
  const std::string zeros(std::size_t{4} << 20U, '0');
  CHECK(passes<is::luhn>(zeros));
  CHECK(passes<is::base64>(zeros));
  CHECK_FALSE(passes<is::iban>(zeros));
  CHECK_FALSE(passes<is::e164>("+1" + zeros));
  CHECK_FALSE(passes<is::cidr>(zeros + "/8"));
  std::string accents = "e";
  while (accents.size() < zeros.size()) accents += "\u0301";
  CHECK(passes<is::max_graphemes<1>>(accents));
}

}  // namespace identifier_formats_test
