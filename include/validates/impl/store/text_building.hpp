#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

/// These functions build the texts that a store sends for its commonest calls. They run faster
/// than `fmt::format`.
namespace validates::store::detail {

using TextParts = std::initializer_list<std::string_view>;

/// Appends the parts, none of which may be a view of `text`.
inline void append_parts(std::string& text, TextParts parts) {
  std::size_t added = 0;
  for (const std::string_view part : parts) added += part.size();
  text.append(added, ' ');
  char* next = text.data() + text.size() - added;
  for (const std::string_view part : parts) next += part.copy(next, part.size());
}

inline std::string concatenate(TextParts parts) {
  std::string text;
  append_parts(text, parts);
  return text;
}

/// Returns two lower-case hexadecimal digits for each byte.
inline std::string hex_text(std::span<const std::byte> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text(2 * bytes.size(), '0');
  char* out = text.data();
  for (const std::byte next : bytes) {
    *out++ = digits[std::to_integer<std::size_t>(next) / 16];
    *out++ = digits[std::to_integer<std::size_t>(next) % 16];
  }
  return text;
}

/// Holds the decimal digits of an integer, to be used as one of the parts of a text.
class Digits {
 public:
  template <class Integer>
  explicit Digits(Integer number) : digits_{number} {}
  Digits(const Digits&) = delete;
  Digits& operator=(const Digits&) = delete;

  operator std::string_view() const { return {digits_.data(), digits_.size()}; }

 private:
  fmt::format_int digits_;
};

}  // namespace validates::store::detail
