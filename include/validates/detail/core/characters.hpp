#pragma once

#include <cstddef>
#include <string_view>

namespace validates::detail {

/// A set of bytes. Testing for membership takes one table lookup.
class CharacterSet {
 public:
  constexpr explicit CharacterSet(std::string_view listed) {
    for (const char c : listed) has_[static_cast<unsigned char>(c)] = true;
  }

  [[nodiscard]] constexpr CharacterSet with(std::string_view listed) const {
    CharacterSet more = *this;
    for (const char c : listed) more.has_[static_cast<unsigned char>(c)] = true;
    return more;
  }

  [[nodiscard]] constexpr bool has(char c) const { return has_[static_cast<unsigned char>(c)]; }

  /// Returns the length of the longest prefix of `text` whose characters are all in this set.
  [[nodiscard]] constexpr std::size_t prefix_length(std::string_view text) const {
    std::size_t size = 0;
    while (size < text.size() && has(text[size])) ++size;
    return size;
  }

  [[nodiscard]] constexpr bool contains_all(std::string_view text) const {
    return prefix_length(text) == text.size();
  }

 private:
  bool has_[256]{};
};

inline constexpr CharacterSet ascii_digits{"0123456789"};
inline constexpr CharacterSet hex_digits = ascii_digits.with("abcdefABCDEF");
inline constexpr CharacterSet ascii_letters{"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"};
inline constexpr CharacterSet letters_and_digits = ascii_letters.with("0123456789");

/// Removes `c` from the front of the text and returns true, or returns false if it is not there.
constexpr bool skip(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

/// Removes `word` from the front of the text, ignoring the text's case, and returns whether it was
/// there. `word` must be in lower case.
constexpr bool skip_word(std::string_view& text, std::string_view word) {
  if (text.size() < word.size()) return false;
  for (std::size_t i = 0; i < word.size(); ++i) {
    if ((ascii_letters.has(text[i]) ? text[i] | 0x20 : text[i]) != word[i]) return false;
  }
  text.remove_prefix(word.size());
  return true;
}

/// Removes and returns the longest prefix of the text whose characters are all in `characters`.
constexpr std::string_view take_while(std::string_view& text, const CharacterSet& characters) {
  const std::string_view front = text.substr(0, characters.prefix_length(text));
  text.remove_prefix(front.size());
  return front;
}

/// Removes and returns everything before the first `c`, or the whole text if it has no `c`.
constexpr std::string_view take_until(std::string_view& text, char c) {
  std::size_t size = 0;
  while (size < text.size() && text[size] != c) ++size;
  const std::string_view front = text.substr(0, size);
  text.remove_prefix(size);
  return front;
}

/// Returns the value of a few ASCII digits, or -1 if any character is not a digit. It does not
/// check for overflow.
constexpr int digits_value(std::string_view digits) {
  int value = 0;
  for (const char c : digits) {
    if (!ascii_digits.has(c)) return -1;
    value = (value * 10) + (c - '0');
  }
  return value;
}

}  // namespace validates::detail
