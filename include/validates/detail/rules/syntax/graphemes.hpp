#pragma once

#include <validates/detail/core/utf8.hpp>
#include <validates/detail/rules/unicode_steps.hpp>

#include <cstddef>
#include <string_view>

namespace validates::detail {

#ifdef VALIDATES_WITHOUT_UTF8PROC

inline constexpr bool can_count_graphemes = false;

bool has_more_graphemes_than(std::string_view text, std::size_t count);

#else

inline constexpr bool can_count_graphemes = true;

/// Counts the extended grapheme clusters of Unicode's annex 29. Each malformed byte counts as one.
inline bool has_more_graphemes_than(std::string_view text, std::size_t count) {
  // A control character joins nothing, so one stands for the start and for a malformed byte.
  constexpr UnicodePoint control = 0;
  UnicodePoint before = control;
  utf8proc_int32_t state = 0;
  for (std::size_t at = 0; at < text.size();) {
    const CodePoint point = decode_utf8(text, at);
    const auto c = point.value == malformed ? control : static_cast<UnicodePoint>(point.value);
    if (utf8proc_grapheme_break_stateful(before, c, &state) && count-- == 0) return true;
    before = c;
    at += point.bytes;
  }
  return false;
}

#endif

}  // namespace validates::detail
