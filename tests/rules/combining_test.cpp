#include "support/verdicts.hpp"

#include <optional>
#include <stdexcept>
#include <string_view>

namespace combining_test {

using namespace validates;
using namespace std::literals;
using support::one;
using support::summary;

struct Contact {
  std::optional<bool> business{};
  std::string_view email{};
  std::optional<int> phone{};
};
VALIDATES(Contact,
          when(holds<&Contact::business>, is::exactly_one_of<&Contact::email, &Contact::phone>),
          is::at_least_one_of<&Contact::email, &Contact::phone>,
          field<&Contact::phone>(unless([](const Contact& c) { return c.email.empty(); },
                                        greater_than<99>)))

TEST_CASE("conditions ask the model, and members can stand in for each other") {
  VERIFY(":at_least_one_of", Contact{.business = false});
  VERIFY(":exactly_one_of :at_least_one_of", Contact{.business = true});
  VERIFY(":exactly_one_of phone:greater_than", Contact{true, "a@b", 1});
  VERIFY("", Contact{true, "", 1});
  CHECK(validate(Contact{}).to_string() == "at least one of email, phone must be given");
}

struct Signed {
  int number = 0;
  template <int Sign>
  [[nodiscard]] constexpr bool has_sign() const {
    return number * Sign > 0;
  }
};
VALIDATES(Signed, when(holds<&Signed::has_sign<1>>, field<&Signed::number>(greater_than<5>)),
          when(holds<&Signed::has_sign<-1>>, field<&Signed::number>(less_than<-5>)))

TEST_CASE("conditions of one name are not one condition") {
  VERIFY("number:less_than", Signed{-1});
}

constexpr auto costly = rule<"costly">([](int) -> bool { throw std::logic_error{"ran"}; });

TEST_CASE("a chain stops at its first failure, and is_valid at any") {
  VERIFY("v:even v:greater_than", one<even, in_turn(less_than<9>, greater_than<5>, costly)>(3));
  CHECK_THROWS(validate(one<in_turn(odd, costly)>(3)));
  CHECK_FALSE(is_valid(one<even, costly>(3)));
}

TEST_CASE("any-of and negation") {
  VERIFY("", one<is::any_of(is::ipv4, is::ipv6)>("::"sv));
  VERIFY("v:invalid", one<is::any_of(is::ipv4, is::ipv6)>("host"sv));
  VERIFY("v:invalid", one<is::none_of(is::containing<"@">)>("a@b"sv));
  VERIFY("", one<is::none_of(even)>(std::optional<int>{}));
  VERIFY("", one<is::any_of(absence, even)>(std::optional{2}));
}

TEST_CASE("a predicate sees an empty optional only if it asks for one") {
  constexpr auto whole = rule<"unset">([](const std::optional<int>& n) { return n.has_value(); });
  constexpr auto content = rule<"zero">([](const auto& n) { return n != 0; });
  VERIFY("v:unset", one<whole, content>(std::optional<int>{}));
  VERIFY("v:zero", one<whole, content>(std::optional{0}));
}

TEST_CASE("any rule takes another message or code") {
  const Report report = validate(
      one<with_code<"tiny">(with_message<"needs %{count} letters">(min_length<3>)), presence>(
          ""sv));
  CHECK(summary(report) == "v:tiny v:blank");
  CHECK(report.to_string() == "V needs 3 letters; V must not be blank");
}

TEST_CASE("a warning is reported without failing") {
  constexpr auto weak =
      one<in_turn(with_code<"weak">(as_warning(min_length<8>)), as_warning(is::containing<"!">))>(
          "abc"sv);
  VERIFY("", weak);
  CHECK(summary(validate(weak).warnings()) == "v:weak v:containing");
}

}  // namespace combining_test
