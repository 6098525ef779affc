#pragma once

#include <validates/detail/core/characters.hpp>
#include <validates/detail/rules/syntax/host.hpp>
#include <validates/detail/rules/syntax/international.hpp>

#include <cstddef>
#include <string_view>

namespace validates::detail {

inline constexpr CharacterSet atom_characters = letters_and_digits.with("!#$%&'*+-/=?^_`{|}~");

// RFC 5321 sets these limits. Its 256 bytes for a path include the angle brackets.
inline constexpr std::size_t max_local_part_bytes = 64;
inline constexpr std::size_t max_mailbox_bytes = 254;

enum class Alphabet : bool { ascii, unicode };

/// Removes one character beyond ASCII from the front of the text, if the alphabet has it.
constexpr bool skip_beyond_ascii(std::string_view& text, Alphabet alphabet) {
  const std::size_t size = alphabet == Alphabet::unicode ? visible_size(text) : 0;
  text.remove_prefix(size);
  return size > 0;
}

constexpr bool skip_local_part(std::string_view& text, Alphabet alphabet) {
  if (skip(text, '"')) {
    while (!skip(text, '"')) {
      if (skip_beyond_ascii(text, alphabet)) continue;
      skip(text, '\\');
      if (text.empty() || text[0] < ' ' || text[0] > '~') return false;
      text.remove_prefix(1);
    }
    return true;
  }
  do {
    const std::size_t size = text.size();
    take_while(text, atom_characters);
    while (skip_beyond_ascii(text, alphabet)) take_while(text, atom_characters);
    if (text.size() == size) return false;
  } while (skip(text, '.'));
  return true;
}

constexpr bool is_mailbox(std::string_view text, Alphabet alphabet) {
  const std::size_t size = text.size();
  if (size > max_mailbox_bytes || !skip_local_part(text, alphabet) ||
      size - text.size() > max_local_part_bytes || !skip(text, '@'))
    return false;
  if (!skip(text, '['))
    return alphabet == Alphabet::ascii ? is_hostname(text) : is_international_hostname(text);
  std::string_view address = take_until(text, ']');
  return text == "]" && (skip_word(address, "ipv6:") ? is_ipv6(address) : is_ipv4(address));
}

/// Returns true for a `Mailbox` of RFC 5321.
constexpr bool is_email(std::string_view text) { return is_mailbox(text, Alphabet::ascii); }

/// Returns true for a `Mailbox` of RFC 6531.
constexpr bool is_idn_email(std::string_view text) { return is_mailbox(text, Alphabet::unicode); }

}  // namespace validates::detail
