#include "fuzz.hpp"

#include <validates/detail/core/blank_text.hpp>
#include <validates/detail/core/utf8.hpp>

#include <iconv.h>

#include <bit>
#include <string>

namespace {

using namespace validates::detail;

/// As iconv reads it, with `malformed` for each byte that it stops at.
std::u32string decoded(std::string text) {
  static auto* const converter =
      iconv_open(std::endian::native == std::endian::little ? "UTF-32LE" : "UTF-32BE", "UTF-8");
  std::u32string points;
  char* in = text.data();
  for (std::size_t left = text.size(); left > 0;) {
    char32_t point = malformed;
    char* out = reinterpret_cast<char*>(&point);
    std::size_t room = sizeof point;
    iconv(converter, &in, &left, &out, &room);
    points += point;
    if (room > 0) {
      ++in;
      --left;
    }
  }
  return points;
}

}  // namespace

void examine(std::string_view text) {
  const std::u32string points = decoded(std::string{text});
  require(is_utf8(text) == (points.find(malformed) == std::u32string::npos), "is_utf8");
  require(count_code_points(text) == points.size(), "the count");
  require(has_code_points(text, points.size()) && !has_code_points(text, points.size() + 1),
          "has_code_points");

  std::size_t at = 0;
  bool blank = true;
  for (const char32_t expected : points) {
    const CodePoint point = decode_utf8(text, at);
    require(point.value == expected, "a code point");
    at += point.bytes;
    blank = blank && is_blank_character(expected);
  }
  require(is_blank_text(text) == blank, "blankness");
}
