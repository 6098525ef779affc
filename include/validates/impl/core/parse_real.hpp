#pragma once

#include <validates/detail/core/characters.hpp>

#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace validates::detail {

/// Returns the double that is nearest to a text such as "-1.5", "5.", ".5e3" or "Infinity", or
/// nothing if the whole text is not such a number. A number beyond the range becomes infinite.
inline std::optional<double> parse_real(std::string_view text) {
  const auto take_sign = [&] { return !skip(text, '+') && skip(text, '-') ? -1 : 1; };
  const int sign = take_sign();
  if (skip_word(text, "infinity")) {
    if (!text.empty()) return std::nullopt;
    return sign * std::numeric_limits<double>::infinity();
  }
  std::string digits{take_while(text, ascii_digits)};
  const std::string_view fraction = skip(text, '.') ? take_while(text, ascii_digits) : "";
  digits += fraction;

  std::int64_t exponent = 0;
  if (skip_word(text, "e")) {
    constexpr std::int64_t beyond_any_double = 1'000'000'000'000;
    const int exponent_sign = take_sign();
    const std::string_view exponent_digits = take_while(text, ascii_digits);
    if (exponent_digits.empty()) return std::nullopt;
    for (const char c : exponent_digits) {
      if (exponent < beyond_any_double) exponent = (exponent * 10) + (c - '0');
    }
    exponent *= exponent_sign;
  }
  if (digits.empty() || !text.empty()) return std::nullopt;

  // `strtod` expects the locale's decimal point, so it is given a number that has none.
  digits += 'e';
  digits += std::to_string(exponent - static_cast<std::int64_t>(fraction.size()));
  return sign * std::strtod(digits.c_str(), nullptr);
}

}  // namespace validates::detail
