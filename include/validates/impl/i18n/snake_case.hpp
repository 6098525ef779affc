#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace validates::detail {

/// Converts a type's name to the key that Rails uses for it. For example, `HTTPRequest2Log` becomes
/// "http_request2_log".
inline std::string snake_cased(std::string_view name) {
  const auto upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto lower = [](char c) { return c >= 'a' && c <= 'z'; };
  std::string key;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool starts_word = i > 0 && upper(name[i]) && name[i - 1] != '_' &&
                             (!upper(name[i - 1]) || (i + 1 < name.size() && lower(name[i + 1])));
    if (starts_word) key += '_';
    key += upper(name[i]) ? static_cast<char>(name[i] - 'A' + 'a') : name[i];
  }
  return key;
}

}  // namespace validates::detail
