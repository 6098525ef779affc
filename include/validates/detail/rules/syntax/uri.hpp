#pragma once

#include <validates/detail/core/characters.hpp>
#include <validates/detail/rules/syntax/host.hpp>

#include <string_view>

// This header parses URIs as RFC 3986 defines them.
namespace validates::detail {

inline constexpr CharacterSet scheme_characters = letters_and_digits.with("+-.");
inline constexpr CharacterSet host_characters = letters_and_digits.with("-._~!$&'()*+,;=");
inline constexpr CharacterSet user_characters = host_characters.with(":");
inline constexpr CharacterSet path_characters = user_characters.with("@/?");

/// Removes these characters and percent escapes from the front of the text, and returns them.
constexpr std::string_view take_escaped(std::string_view& text, const CharacterSet& characters) {
  const std::string_view all = text;
  take_while(text, characters);
  while (text.size() >= 3 && text[0] == '%' && hex_digits.contains_all(text.substr(1, 2))) {
    text.remove_prefix(3);
    take_while(text, characters);
  }
  return all.substr(0, all.size() - text.size());
}

constexpr bool is_bracketed_host(std::string_view text) {
  if (!skip_word(text, "v")) return is_ipv6(text);
  return !take_while(text, hex_digits).empty() && skip(text, '.') && !text.empty() &&
         user_characters.contains_all(text);
}

/// Removes the user and the `@` from the front of an authority, if they are there.
constexpr void skip_user(std::string_view& text) {
  std::string_view after_user = text;
  take_escaped(after_user, user_characters);
  if (skip(after_user, '@')) text = after_user;
}

constexpr bool ends_authority(std::string_view rest) {
  return rest.empty() || rest[0] == '/' || rest[0] == '?' || rest[0] == '#';
}

constexpr bool is_uri(std::string_view text) {
  if (ascii_letters.prefix_length(take_while(text, scheme_characters)) == 0 || !skip(text, ':'))
    return false;
  if (skip_word(text, "//")) {
    skip_user(text);
    if (!skip(text, '[')) {
      take_escaped(text, host_characters);
    } else if (!is_bracketed_host(take_until(text, ']')) || !skip(text, ']')) {
      return false;
    }
    if (skip(text, ':')) take_while(text, ascii_digits);
    if (!ends_authority(text)) return false;
  }
  take_escaped(text, path_characters);
  if (skip(text, '#')) take_escaped(text, path_characters);
  return text.empty();
}

}  // namespace validates::detail
