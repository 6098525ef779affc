#pragma once

#include <validates/detail/core/characters.hpp>

#include <string_view>

namespace validates::detail {

inline constexpr CharacterSet base64_characters = letters_and_digits.with("+/");

/// Returns true for text that an encoder of RFC 4648, section 4, can write. The spare bits before
/// the padding must be zero, since strict decoders refuse any others.
constexpr bool is_base64(std::string_view text) {
  if (text.size() % 4 != 0) return false;
  const std::string_view digits = take_while(text, base64_characters);
  if (text == "=") return CharacterSet{"AEIMQUYcgkosw048"}.has(digits.back());
  if (text == "==") return CharacterSet{"AQgw"}.has(digits.back());
  return text.empty();
}

}  // namespace validates::detail
