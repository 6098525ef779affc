#pragma once

#include <validates/detail/core/utf8.hpp>

#include <cstddef>
#include <string_view>

namespace validates::detail {

/// Returns true if `c` has Unicode's White_Space property.
constexpr bool is_white_space(char32_t c) {
  return (c >= 0x09 && c <= 0x0D) || c == 0x20 || c == 0x85 || c == 0xA0 || c == 0x1680 ||
         (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F || c == 0x205F ||
         c == 0x3000;
}

/// The characters that show nothing: Unicode's White_Space and Default_Ignorable_Code_Point, and
/// the blank of braille.
inline constexpr CodePointRange blank_characters[]{
    {0x09, 0x0D},     {0x20, 0x20},       {0x85, 0x85},       {0xA0, 0xA0},      {0xAD, 0xAD},
    {0x034F, 0x034F}, {0x061C, 0x061C},   {0x115F, 0x1160},   {0x1680, 0x1680},  {0x17B4, 0x17B5},
    {0x180B, 0x180F}, {0x2000, 0x200F},   {0x2028, 0x202F},   {0x205F, 0x206F},  {0x2800, 0x2800},
    {0x3000, 0x3000}, {0x3164, 0x3164},   {0xFE00, 0xFE0F},   {0xFEFF, 0xFEFF},  {0xFFA0, 0xFFA0},
    {0xFFF0, 0xFFF8}, {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0xE0000, 0xE0FFF}};

/// An ECMA-262 pattern for any character that is not blank. The characters beyond U+FFFF stand for
/// themselves, since engines differ in how they escape those.
inline constexpr const char* visible_character_pattern =
    R"([^\t-\r \u0085\u00a0\u00ad\u034f\u061c\u115f\u1160\u1680\u17b4\u17b5\u180b-\u180f)"
    R"(\u2000-\u200f\u2028-\u202f\u205f-\u206f\u2800\u3000\u3164\ufe00-\ufe0f\ufeff\uffa0)"
    R"(\ufff0-\ufff8)"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]";

constexpr bool is_blank_character(char32_t c) { return is_in(blank_characters, c); }

/// Returns the position of the first code point from `at` on for which `skips` is false.
constexpr std::size_t skip_while(bool (*skips)(char32_t), std::string_view text, std::size_t at) {
  while (at < text.size()) {
    const CodePoint point = decode_utf8(text, at);
    if (!skips(point.value)) break;
    at += point.bytes;
  }
  return at;
}

[[gnu::always_inline]] constexpr bool is_blank_text(std::string_view text) {
  const bool starts_with_visible_ascii =
      !text.empty() && static_cast<signed char>(text.front()) > ' ';
  return !starts_with_visible_ascii && skip_while(is_blank_character, text, 0) == text.size();
}

}  // namespace validates::detail
