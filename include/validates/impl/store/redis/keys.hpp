#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace validates::store::detail::redis {

/// Percent-escapes a name for use as one segment of a key, so that it holds no braces, colons or
/// wildcards.
inline std::string key_segment(std::string_view name) {
  std::string segment;
  for (const char c : name) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       c == '_' || c == '-' || c == '.';
    if (plain) {
      segment += c;
    } else {
      segment += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return segment;
}

/// Returns the prefix of every key in a namespace. The braces make the namespace the keys' hash
/// tag.
inline std::string key_prefix(std::string_view key_namespace) {
  if (key_namespace.empty()) throw std::invalid_argument{"the Redis namespace is empty"};
  return fmt::format("{{{}}}:", key_segment(key_namespace));
}

}  // namespace validates::store::detail::redis
