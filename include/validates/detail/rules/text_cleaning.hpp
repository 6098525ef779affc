#pragma once

#include <validates/detail/core/blank_text.hpp>
#include <validates/detail/core/utf8.hpp>
#include <validates/detail/rules/spelling.hpp>

#include <cstddef>
#include <string>
#include <string_view>

// These functions change text in place, and so never allocate. Malformed bytes stay as they are.
namespace validates::detail {

/// An invisible character in `modifiers` changes the look of a character in `bases` before it.
struct ModifiedCharacters {
  CodePointRange bases;
  CodePointRange modifiers;
};

inline constexpr CodePointRange emoji_selectors{0xFE0E, 0xFE0F};
inline constexpr CodePointRange joiners{0x200C, 0x200D};

inline constexpr ModifiedCharacters modified_characters[]{
    // Emoji and other symbols.
    {{0xA9, 0xA9}, emoji_selectors},
    {{0xAE, 0xAE}, emoji_selectors},
    {{0x203C, 0x2BFF}, {0xFE00, 0xFE0F}},
    {{0x3030, 0x303D}, emoji_selectors},
    {{0x3297, 0x3299}, emoji_selectors},
    {{0x1F000, 0x1FAFF}, emoji_selectors},
    // Ideographs.
    {{0x3400, 0x9FFF}, {0xFE00, 0xFE02}},
    {{0x3400, 0x9FFF}, {0xE0100, 0xE01EF}},
    {{0xF900, 0xFAFF}, {0xE0100, 0xE01EF}},
    {{0x20000, 0x3FFFF}, {0xFE00, 0xFE02}},
    {{0x20000, 0x3FFFF}, {0xE0100, 0xE01EF}},
    // The letters of Myanmar and Mongolian.
    {{0x1000, 0x109F}, {0xFE00, 0xFE00}},
    {{0x1820, 0x18AA}, {0x180B, 0x180F}},
    // The viramas of Devanagari, Bengali and Malayalam.
    {{0x094D, 0x094D}, joiners},
    {{0x09CD, 0x09CD}, joiners},
    {{0x0D4D, 0x0D4D}, joiners}};

/// Returns how many bytes at the front of `rest` belong to the visible character before them.
constexpr std::size_t modifier_size(char32_t base, std::string_view rest) {
  if (rest.empty()) return 0;
  constexpr char32_t black_flag = 0x1F3F4;
  if (base == black_flag) {
    // The flag of a region spells the region's code in tags, and ends with the cancel tag.
    constexpr std::string_view cancel_tag = "\xF3\xA0\x81\xBF";
    const std::size_t tags =
        skip_while([](char32_t c) { return c >= 0xE0020 && c <= 0xE007E; }, rest, 0);
    if (tags > 0 && rest.substr(tags).starts_with(cancel_tag)) return tags + cancel_tag.size();
  }
  const CodePoint next = decode_utf8(rest, 0);
  for (const auto& [bases, modifiers] : modified_characters) {
    if (bases.has(base) && modifiers.has(next.value)) return next.bytes;
  }
  return 0;
}

inline bool is_trimmed_away(char32_t c) {
  return active_spelling == Spelling::legacy ? is_white_space(c) : is_blank_character(c);
}

inline void trim(std::string& text) {
  text.erase(0, skip_while(is_trimmed_away, text, 0));
  for (std::string_view kept = text; !kept.empty();) {
    const CodePoint last = decode_last_utf8(kept);
    if (!is_trimmed_away(last.value)) {
      const std::string_view rest = std::string_view{text}.substr(kept.size());
      text.erase(kept.size() + modifier_size(last.value, rest));
      return;
    }
    kept.remove_suffix(last.bytes);
  }
}

/// Returns the end of the gap that starts at `at`, or `at` if no white space is there. A gap ends
/// with white space too, since an invisible character beside a word may set the word's direction.
inline std::size_t end_of_gap(std::string_view text, std::size_t at) {
  std::size_t end = skip_while(is_white_space, text, at);
  if (end == at) return at;
  for (at = end; at < text.size();) {
    const CodePoint point = decode_utf8(text, at);
    if (!is_trimmed_away(point.value)) break;
    at += point.bytes;
    if (is_white_space(point.value)) end = at;
  }
  return end;
}

inline void squish(std::string& text) {
  trim(text);
  std::size_t size = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = end_of_gap(text, at);
    text[size++] = end > at ? ' ' : text[at];
    at = end > at ? end : at + 1;
  }
  text.erase(size);
}

}  // namespace validates::detail
