#pragma once

#include <validates/detail/core/characters.hpp>

#include <string_view>

namespace validates::detail {

/// Returns true for a plus sign and 7 to 15 digits, of which the first is not zero. E.164 sets only
/// the maximum; the shortest numbers in use have 7 digits.
constexpr bool is_e164(std::string_view text) {
  return skip(text, '+') && text.size() >= 7 && text.size() <= 15 && text[0] != '0' &&
         ascii_digits.contains_all(text);
}

}  // namespace validates::detail
