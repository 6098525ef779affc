#include "support/verdicts.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <forward_list>
#include <limits>
#include <memory>
#include <optional>
#include <variant>

namespace basic_test {

using namespace validates;
using namespace std::literals;
using support::errors_of;
using support::one;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr std::optional<int> none;

TEST_CASE("presence and absence") {
  VERIFY("v:blank", one<presence>(" \t\u3000\u00a0"sv));
  VERIFY("v:blank", one<presence>("\u200b"sv));
  VERIFY("", one<presence>(false));
  VERIFY("v:blank", one<presence, greater_than<3>>(none));
  VERIFY("v:blank", one<presence>(std::optional{" "sv}));
  VERIFY("v:blank", one<presence, min_length<1>>(static_cast<const char*>(nullptr)));
  VERIFY("v:blank", one<presence>(std::variant<std::monostate, int>{}));
  VERIFY("v:present", one<absence>(std::optional{0}));
  VERIFY("", one<allow_blank(min_length<3>)>(" "sv));
  VERIFY("v:too_short", one<allow_blank(min_length<3>)>("a"sv));
  CHECK(errors_of(one<presence>(std::unique_ptr<int>{})) == "v:blank");
}

struct Card {
  std::string_view description;
  static constexpr bool expired() { return true; }
};
VALIDATES(Card, field<&Card::description>(presence))

TEST_CASE("a model's own member names mean nothing to the rules") {
  VERIFY("v.description:blank", one<presence, allow_blank(nested)>(std::optional{Card{}}));
}

TEST_CASE("lengths are in code points, items or bytes") {
  VERIFY("", one<max_length<2>>("😀😀"sv));
  VERIFY("v:too_long", one<max_length<2>>("😀😀a"sv));
  VERIFY("v:too_short", one<length<3, 4>>("😀😀"sv));
  VERIFY("v:too_long", one<max_length<2>>("\x80\x80\x80"sv));
  VERIFY("v:wrong_length", one<exact_length<2>>(std::array{1, 2, 3}));
  VERIFY("v:too_long", one<is::max_bytes<7>, is::min_bytes<2>>("😀😀"sv));
  VERIFY("", support::One<char[4], exact_length<2>>{"ab"});
  CHECK(errors_of(one<length<3, 9>>(std::forward_list{1, 2})) == "v:too_short");
}

enum class Size { small, large };

TEST_CASE("comparisons are exact across types") {
  VERIFY("", one<greater_than_or_equal_to<-1>>(0U));
  VERIFY("", one<greater_than<0>>(std::uint64_t{1} << 63U));
  VERIFY("", one<greater_than<9007199254740992.0>>(std::int64_t{9007199254740993}));
  VERIFY("v:less_than",
         one<less_than<9007199254740993>, other_than<9007199254740993>>(9007199254740994.0));
  VERIFY("", one<less_than<18446744073709551616.0>>(std::numeric_limits<std::uint64_t>::max()));
  VERIFY("v:greater_than v:less_than_or_equal_to v:other_than v:in",
         one<greater_than<0>, less_than_or_equal_to<5>, other_than<3>, between<1, 4>>(nan));
  VERIFY("v:equal_to", one<equals<Size::small>>(Size::large));
  VERIFY("v:less_than", one<less_than<"m">>("é"sv));
}

TEST_CASE("dates and times compare with ISO dates") {
  using std::chrono::sys_days;
  constexpr auto leap_day = 2024y / 2 / 29;
  VERIFY("", one<equals<"2024-02-29">>(leap_day));
  VERIFY("v:greater_than", one<greater_than<"2024-02-29">>(sys_days{leap_day}));
  VERIFY("", one<greater_than<"2024-02-29">>(sys_days{leap_day} + 1ns));
  VERIFY("", one<less_than<"1970-01-01">, greater_than<"1969-12-31">>(sys_days{} - 1s));
  VERIFY("v:other_than", one<other_than<"2020-01-01">>(2023y / 2 / 29));
}

struct Login {
  std::string_view password;
  std::optional<std::string_view> password_again;
  std::optional<std::string_view> old_password;
};
VALIDATES(Login, field<&Login::password>(confirmation<&Login::password_again>,
                                         other_than<&Login::old_password>))

TEST_CASE("another member is a bound, and its value stays out of messages") {
  VERIFY("", Login{"secret", {}, {}});
  VERIFY("password_again:confirmation password:other_than", Login{"secret", "Secret", "secret"});
  CHECK(validate(Login{"secret", "", "secret"}).to_string() ==
        "Password again does not match password; Password must differ from old password");
}

TEST_CASE("whole and finite numbers") {
  VERIFY("", one<odd>(-3));
  VERIFY("v:even v:multiple_of", one<even, is::multiple_of<5>>(std::uint8_t{7}));
  VERIFY("", one<is::multiple_of<2>>(std::numeric_limits<std::int64_t>::min()));
  VERIFY("v:finite", one<is::finite>(std::numeric_limits<float>::infinity()));
  VERIFY("v:finite", one<is::finite>(nan));
}

TEST_CASE("numbers in text") {
  VERIFY("", one<numeric(less_than_or_equal_to<0.3>, greater_than_or_equal_to<"0.30">)>("3e-1"sv));
  VERIFY("v:less_than_or_equal_to",
         one<numeric(less_than_or_equal_to<0.3>)>("0.3000000000000000000001"sv));
  VERIFY("v:odd", one<numeric(odd)>("3.5"sv));
  VERIFY("", one<integer(even, greater_than<1e30>)>("+9000000000000000000000000000002"sv));
  VERIFY("v:not_an_integer", one<integer(greater_than<5>)>("3.0"sv));
  VERIFY("v:not_a_number", one<integer()>("0x1A"sv));
}

TEST_CASE("lists, acceptance and parts of text") {
  VERIFY("", one<inclusion<"red", "green">>("green"sv));
  VERIFY("v:inclusion v:exclusion", one<inclusion<1, 2.5>, exclusion<3>>(3.0));
  VERIFY("v:accepted", one<acceptance>(std::optional{false}));
  VERIFY("", one<is::starting_with<"ab">, is::containing<"bc">, is::ending_with<"cd">>("abcd"sv));
  VERIFY("v:starting_with v:containing v:ending_with",
         one<is::starting_with<"ab">, is::containing<"bc">, is::ending_with<"cd">>("b"sv));
  VERIFY("v:invalid", one<is::utf8>("\xED\xA0\x80"sv));
}

}  // namespace basic_test
