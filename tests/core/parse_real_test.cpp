#include <validates/impl/core/parse_real.hpp>

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>

namespace parse_real_test {

using namespace validates::detail;

TEST_CASE("a real is read as its nearest double") {
  CHECK(parse_real("-1.5") == -1.5);
  CHECK(parse_real("5.") == 5.0);
  CHECK(parse_real("+.5E+3") == 500.0);
  CHECK(parse_real("9007199254740993.0") == 0x1p53);
  CHECK(parse_real("9007199254740993.0000000000000000000001") == 0x1p53 + 2);
  CHECK(parse_real("5e-324") == std::numeric_limits<double>::denorm_min());
  CHECK(parse_real("1e-99999999999999999999") == 0.0);
  CHECK(parse_real("9e999") == std::numeric_limits<double>::infinity());
  CHECK(parse_real("-Infinity") == -std::numeric_limits<double>::infinity());
  for (const char* text : {"", ".", "-", "e5", "1e", "1e+", "1,5", " 1", "1 ", "0x10", "--1",
                           "1.2.3", "NaN", "Infinity1"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_real(text).has_value());
  }

  std::mt19937_64 bits{1};
  for (int i = 0; i < 1000; ++i) {
    const auto number = std::bit_cast<double>(bits());
    if (std::isfinite(number)) REQUIRE(parse_real(fmt::format("{}", number)) == number);
  }
}

}  // namespace parse_real_test
