#include "support/verdicts.hpp"

#include <optional>
#include <string>

namespace secret_inputs_test {

using support::errors_of;
using support::one;
using validates::input;
using Money = validates::FixedDecimal<2>;

struct Sent {
  int code = 481516;
  Money amount{"0.37"};
  std::optional<int> expired{};
};

struct Item {
  int floor = 481516;
};

struct Auction : Item {
  int opening = 10;
  Money reserve{481516};
  int digits = 481516;
};
VALIDATES(Auction, is::json_write_only<&Auction::reserve, &Auction::floor>,
          transient<&Auction::digits>)

struct CharityAuction : Auction {};

/// Returns the message of the only error, and then its parameters.
template <auto Rule>
std::string shown(auto value, const auto& inputs) {
  const validates::Report report = validates::validate(one<Rule>(value), inputs);
  REQUIRE(report.size() == 1);
  std::string text = report[0].message();
  for (const validates::Param& param : report[0].params()) text += "|" + param.value.to_string();
  return text;
}

TEST_CASE("an input that a value must equal is shown by its name") {
  CHECK(shown<validates::equals<input<&Sent::code>>>(1, Sent{}) == "must equal code|code");
  CHECK(shown<validates::equals<input<&Sent::amount>>>(Money{1}, Sent{}) ==
        "must equal amount|amount");
  CHECK(shown<validates::integer(validates::equals<input<&Sent::code>>)>(
            std::string{"1"}, Sent{}) == "must equal code|code");
  CHECK(shown<validates::between<input<&Sent::code>, input<&Sent::code>>>(1, Sent{}) ==
        "must be between code and code|code|code");
}

TEST_CASE("a limit is shown by its value, unless its class keeps it from responses") {
  using validates::greater_than;
  CHECK(shown<greater_than<input<&Auction::opening>>>(1, Auction{}) == "must be more than 10|10");
  CHECK(shown<greater_than<input<&Auction::reserve>>>(Money{1}, Auction{}) ==
        "must be more than reserve|reserve");
  CHECK(shown<greater_than<input<&Auction::reserve>>>(Money{1}, CharityAuction{}) ==
        "must be more than reserve|reserve");
  CHECK(shown<greater_than<input<&Auction::floor>>>(1, CharityAuction{}) ==
        "must be more than floor|floor");
  CHECK(shown<validates::between<input<&Auction::opening>, input<&Auction::floor>>>(1, Auction{}) ==
        "must be between 10 and floor|10|floor");
  CHECK(shown<validates::exact_length<input<&Auction::digits>>>(std::string{}, Auction{}) ==
        "must have a length of exactly digits|digits");
}

TEST_CASE("no value equals an empty input") {
  constexpr auto expired = input<&Sent::expired>;
  CHECK(errors_of(one<validates::equals<expired>>(1), Sent{}) == "v:equal_to");
  CHECK(errors_of(one<validates::equals<expired>>(1), Sent{.expired = 1}).empty());
  CHECK(errors_of(one<validates::inclusion<2, expired>>(1), Sent{}) == "v:inclusion");
  CHECK(errors_of(one<validates::inclusion<2, expired>>(2), Sent{}).empty());
  CHECK(errors_of(one<validates::other_than<expired>, validates::less_than<expired>>(1), Sent{})
            .empty());
}

}  // namespace secret_inputs_test
