#pragma once

#include <validates/detail/core/characters.hpp>

#include <string_view>

namespace validates::detail {

/// Returns true for four decimal parts separated by dots. A leading zero is rejected, since some
/// parsers read it as octal.
constexpr bool is_ipv4(std::string_view text) {
  for (int part = 0; part < 4; ++part) {
    if (part > 0 && !skip(text, '.')) return false;
    const std::string_view digits = take_while(text, ascii_digits);
    if (digits.empty() || digits.size() > 3 || digits_value(digits) > 255) return false;
    if (digits.size() > 1 && digits[0] == '0') return false;
  }
  return text.empty();
}

/// Returns true for an IPv6 address as in RFC 4291, without a zone or a prefix length.
constexpr bool is_ipv6(std::string_view text) {
  int groups = 0;
  bool shortened = skip_word(text, "::");
  while (!text.empty() && groups < 8) {
    if (is_ipv4(text)) return shortened ? groups <= 5 : groups == 6;
    const std::string_view group = take_while(text, hex_digits);
    if (group.empty() || group.size() > 4) return false;
    ++groups;
    if (!shortened && skip_word(text, "::")) {
      shortened = true;
    } else if (!text.empty() && (!skip(text, ':') || text.empty())) {
      return false;
    }
  }
  return text.empty() && (shortened ? groups <= 7 : groups == 8);
}

inline constexpr CharacterSet label_characters = letters_and_digits.with("-");

/// Returns true for a host name as in RFC 1123. Each label has up to 63 letters, digits and inner
/// hyphens, and the whole name has up to 253 bytes.
constexpr bool is_hostname(std::string_view text) {
  if (text.size() > 253) return false;
  do {
    const std::string_view label = take_while(text, label_characters);
    if (label.empty() || label.size() > 63 || label.front() == '-' || label.back() == '-')
      return false;
  } while (skip(text, '.'));
  return text.empty();
}

}  // namespace validates::detail
