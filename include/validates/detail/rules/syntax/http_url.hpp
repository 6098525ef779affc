#pragma once

#include <validates/detail/core/characters.hpp>
#include <validates/detail/core/utf8.hpp>
#include <validates/detail/rules/syntax/international.hpp>
#include <validates/detail/rules/syntax/uri.hpp>

#include <cstddef>
#include <string_view>

// This header parses a URL as a browser's address bar shows it. A browser leaves more characters
// unescaped than RFC 3986 allows.
namespace validates::detail {

inline constexpr CharacterSet shown_path_characters = user_characters.with("@/%[]{}|^`");
/// In a path, a browser would have turned a backslash into a slash.
inline constexpr CharacterSet shown_query_characters = shown_path_characters.with("?#\\");

/// Removes these ASCII characters, and visible ones beyond ASCII, from the front of the text.
constexpr void skip_shown(std::string_view& text, const CharacterSet& ascii) {
  constexpr CodePointRange in_emoji[]{{0x200D, 0x200D}, {0xFE0E, 0xFE0F}};
  for (;;) {
    take_while(text, ascii);
    const std::size_t size = visible_size(text);
    if (size == 0) return;
    text.remove_prefix(size);
    while (!text.empty() && is_in(in_emoji, decode_utf8(text, 0).value))
      text.remove_prefix(decode_utf8(text, 0).bytes);
  }
}

constexpr bool skip_shown_host(std::string_view& text) {
  if (skip(text, '[')) return is_bracketed_host(take_until(text, ']')) && skip(text, ']');
  const std::size_t size = text.size();
  take_host_text(text, host_characters);
  while (!take_escaped(text, host_characters).empty()) take_host_text(text, host_characters);
  return text.size() < size;
}

/// Returns true for an http or https URL that has a host, and whose port, if any, is at most 65535.
constexpr bool is_http_url(std::string_view text) {
  if (!skip_word(text, "http://") && !skip_word(text, "https://")) return false;
  skip_user(text);
  if (!skip_shown_host(text)) return false;
  const std::string_view port = skip(text, ':') ? take_while(text, ascii_digits) : "";
  if (port.size() > 5 || digits_value(port) > 65535 || !ends_authority(text)) return false;
  skip_shown(text, shown_path_characters);
  if (skip(text, '?') || skip(text, '#')) skip_shown(text, shown_query_characters);
  return text.empty();
}

}  // namespace validates::detail
