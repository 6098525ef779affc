#pragma once

#include <validates/detail/core/blank_text.hpp>
#include <validates/detail/core/characters.hpp>
#include <validates/detail/core/utf8.hpp>
#include <validates/detail/rules/syntax/host.hpp>

#include <cstddef>
#include <string_view>

// This header judges the characters beyond ASCII in addresses and host names.
namespace validates::detail {

/// Returns the size of the character beyond ASCII at the front of the text, or 0 if there is none,
/// or it is malformed, a control or blank.
constexpr std::size_t visible_size(std::string_view text) {
  if (text.empty()) return 0;
  const auto [c, bytes] = decode_utf8(text, 0);
  if (c < 0xA0 || c == malformed || is_blank_character(c)) return 0;
  // Arabic and the scripts of India spell some words with a joiner or a non-joiner.
  const bool may_join = c >= 0x0600 && c <= 0x0DFF && bytes < text.size();
  const CodePoint next = may_join ? decode_utf8(text, bytes) : CodePoint{};
  return next.value == 0x200C || next.value == 0x200D ? bytes + next.bytes : bytes;
}

/// The blocks of punctuation, symbols, private use and compatibility forms. They hold the
/// characters that a resolver would turn into a dot, a slash or another delimiter.
inline constexpr CodePointRange never_in_host_names[]{
    {0xA0, 0xB6},       {0xB8, 0xBF},       {0xD7, 0xD7},       {0xF7, 0xF7},
    {0x2000, 0x2BFF},   {0x2E00, 0x3004},   {0x3008, 0x3020},   {0x3200, 0x33FF},
    {0xE000, 0xF8FF},   {0xFDD0, 0xFDFF},   {0xFE10, 0xFE6F},   {0xFF00, 0xFFFF},
    {0x1D000, 0x1D7FF}, {0x1F000, 0x1FFFF}, {0x40000, 0x10FFFF}};

/// Removes and returns the front of the text that has only these ASCII characters, and the others
/// that a host name may have.
constexpr std::string_view take_host_text(std::string_view& text, const CharacterSet& ascii) {
  const std::string_view all = text;
  for (;;) {
    take_while(text, ascii);
    const std::size_t size = visible_size(text);
    if (size == 0 || is_in(never_in_host_names, decode_utf8(text, 0).value)) break;
    text.remove_prefix(size);
  }
  return all.substr(0, all.size() - text.size());
}

/// Counts the digits in which Punycode (RFC 3492) writes the numbers of one label.
class PunycodeDigits {
 public:
  /// `written` counts the code points that come before this number's own.
  constexpr void add(std::size_t number, std::size_t written) {
    const bool is_first = count_ == 0;
    for (std::size_t k = 36, rest = number;; k += 36) {
      const std::size_t above_bias = k > bias_ ? k - bias_ : 1;
      const std::size_t threshold = above_bias < 26 ? above_bias : 26;
      ++count_;
      if (rest < threshold) break;
      rest = (rest - threshold) / (36 - threshold);
    }
    number /= is_first ? 700 : 2;
    number += number / (written + 1);
    for (bias_ = 0; number > 455; bias_ += 36) number /= 35;
    bias_ += 36 * number / (number + 38);
  }

  [[nodiscard]] constexpr std::size_t count() const { return count_; }

 private:
  std::size_t count_ = 0;
  std::size_t bias_ = 72;
};

/// Returns the size of a label as the DNS holds it. The time is quadratic, so the label must be
/// short.
constexpr std::size_t size_in_dns(std::string_view label) {
  std::size_t ascii = 0;
  for (const char c : label) ascii += label_characters.has(c) ? 1U : 0U;
  if (ascii == label.size()) return ascii;

  PunycodeDigits digits;
  std::size_t written = ascii;
  std::size_t number = 0;
  for (char32_t wanted = 0x80; wanted != malformed;) {
    char32_t next = malformed;
    for (std::size_t at = 0; at < label.size();) {
      const auto [c, bytes] = decode_utf8(label, at);
      at += bytes;
      if (c < wanted) ++number;
      if (c > wanted && c < next) next = c;
      if (c != wanted) continue;
      digits.add(number, written++);
      number = 0;
    }
    if (next != malformed) number += 1 + (next - wanted - 1) * (written + 1);
    wanted = next;
  }
  return std::string_view{"xn--"}.size() + ascii + (ascii > 0 ? 1 : 0) + digits.count();
}

/// Returns true for a host name whose labels may be in any script. The limits of `is_hostname`
/// apply to its form in the DNS.
constexpr bool is_international_hostname(std::string_view text) {
  constexpr CodePointRange accents{0x0300, 0x036F};
  std::size_t total = 0;
  do {
    const std::string_view label = take_host_text(text, label_characters);
    if (label.empty() || has_code_points(label, 64) || label.front() == '-' ||
        label.back() == '-' || accents.has(decode_utf8(label, 0).value))
      return false;
    const std::size_t size = size_in_dns(label);
    total += size + (total > 0 ? 1 : 0);
    if (size > 63 || total > 253) return false;
  } while (skip(text, '.'));
  return text.empty();
}

}  // namespace validates::detail
