#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace validates::detail {

struct CodePoint {
  char32_t value;
  std::size_t bytes;
};

inline constexpr char32_t malformed = 0xFFFFFFFF;

/// Decodes the code point at byte offset `at`. If no well-formed sequence starts there, the result
/// is `malformed` with a length of one byte.
constexpr CodePoint decode_utf8(std::string_view text, std::size_t at) {
  const auto lead = static_cast<unsigned char>(text[at]);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC2 || lead > 0xF4) return {malformed, 1};
  const std::size_t bytes = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (text.size() - at < bytes) return {malformed, 1};
  char32_t value = lead & (0x7FU >> bytes);
  for (std::size_t i = 1; i < bytes; ++i) {
    const auto next = static_cast<unsigned char>(text[at + i]);
    if ((next & 0xC0U) != 0x80U) return {malformed, 1};
    value = (value << 6U) | (next & 0x3FU);
  }
  const bool overlong = (bytes == 3 && value < 0x800) || (bytes == 4 && value < 0x10000);
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (overlong || surrogate || value > 0x10FFFF) return {malformed, 1};
  return {value, bytes};
}

/// Decodes the last code point of a text that is not empty.
constexpr CodePoint decode_last_utf8(std::string_view text) {
  for (std::size_t bytes = 1; bytes <= 4 && bytes <= text.size(); ++bytes) {
    const CodePoint point = decode_utf8(text, text.size() - bytes);
    if (point.value != malformed && point.bytes == bytes) return point;
  }
  return {malformed, 1};
}

/// The code points from `first` to `last`, including both.
struct CodePointRange {
  char32_t first;
  char32_t last;

  [[nodiscard]] constexpr bool has(char32_t c) const { return c >= first && c <= last; }
};

/// Returns whether one of the ranges, which must be in ascending order, has `c`.
template <std::size_t Size>
constexpr bool is_in(const CodePointRange (&ranges)[Size], char32_t c) {
  for (const CodePointRange& range : ranges) {
    if (c <= range.last) return c >= range.first;
  }
  return false;
}

constexpr bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const CodePoint point = decode_utf8(text, at);
    if (point.value == malformed) return false;
    at += point.bytes;
  }
  return true;
}

/// Returns true if every byte is ASCII and none is NUL. It looks at eight bytes at a time.
inline bool is_plain_ascii(std::string_view text) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::uint64_t seen = 0;
  for (; text.size() >= sizeof seen; text.remove_prefix(sizeof seen)) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    seen |= word | (word - ones);
  }
  for (const char c : text) seen |= static_cast<unsigned char>(c | (c - 1));
  return (seen & (ones * 0x80)) == 0;
}

/// Counts the code points in the text. Each malformed byte counts as one, so that invalid text
/// cannot evade a maximum length.
constexpr std::size_t count_code_points(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); ++count) at += decode_utf8(text, at).bytes;
  return count;
}

/// Returns true if the text has at least `count` code points. It avoids decoding when the size in
/// bytes or an ASCII prefix decides the answer.
[[gnu::always_inline]] constexpr bool has_code_points(std::string_view text, std::size_t count) {
  if (text.size() < count) return false;
  if (text.size() / 4 >= count) return true;
  unsigned seen = 0;
  for (std::size_t i = 0; i + 1 < count; ++i) seen |= static_cast<unsigned char>(text[i]);
  return seen < 0x80 || count_code_points(text) >= count;
}

}  // namespace validates::detail
