#pragma once

#include <validates/detail/core/blank_text.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

// Each function returns an SQL expression that is empty exactly if the column's text is blank.
namespace validates::store::detail {

/// It uses ranges, since SQLite's `char` takes fewer arguments than there are blank characters.
inline std::string sqlite_unless_blank(const std::string& column) {
  std::string ranges;
  for (const auto [first, last] : validates::detail::blank_characters) {
    ranges += fmt::format("{}{}", ranges.empty() ? "" : ", ", std::uint32_t{first});
    if (last != first) ranges += fmt::format(", {}, {}", int{'-'}, std::uint32_t{last});
  }
  return fmt::format("(CASE WHEN {0} NOT GLOB '*[^' || char({1}) || ']*' THEN '' ELSE {0} END)",
                     column, ranges);
}

/// It works on the hex digits of the text in UTF-8, since the database's encoding may lack some of
/// the blank characters.
inline std::string postgres_unless_blank(const std::string& column) {
  constexpr std::string_view blank_in_hex =
      "0[9a-d]|20|c2(85|a0|ad)|cd8f|d89c|e185(9f|a0)|e19a80|e19eb[45]|e1a08[b-f]|e280(8.|a[89a-f])|"
      "e281(9f|a.)|e2a080|e38080|e385a4|efb88.|efbbbf|efbea0|efbfb[0-8]|f09bb2a[0-3]|"
      "f09d85b[3-9a]|f3a0....";
  return fmt::format("regexp_replace(encode(convert_to({}, 'UTF8'), 'hex'), '^({})+', '')", column,
                     blank_in_hex);
}

}  // namespace validates::store::detail
