#pragma once

#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

// Texts that identify things in the library's own tables.
namespace validates::detail {

inline constexpr std::size_t max_identifier_bytes = 512;

/// Returns why not every store could use the text as a key, or an empty text if all can.
inline std::string_view why_no_identifier(std::string_view text) {
  return text.size() > max_identifier_bytes ? "is longer than 512 bytes"
                                            : store::why_unstorable(text);
}

/// Throws `std::invalid_argument` unless every store can use the text as a key. The message starts
/// with `what`.
inline void check_identifier(std::string_view what, std::string_view text) {
  const std::string_view why = text.empty() ? "is empty" : why_no_identifier(text);
  if (!why.empty()) throw std::invalid_argument{fmt::format("{} {}", what, why)};
}

/// Returns 128 random bits in hexadecimal.
inline std::string random_identifier() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

inline Bytes to_bytes(std::string_view text) {
  const auto bytes = std::as_bytes(std::span{text});
  return {bytes.begin(), bytes.end()};
}

inline std::string from_bytes(const store::Value& value) {
  const auto& bytes = std::get<Bytes>(value);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace validates::detail
