#pragma once

#include <validates/detail/core/utf8.hpp>
#include <validates/detail/rules/spelling.hpp>

#include <utf8proc.h>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// These functions change the case and the composition of text. They allocate nothing for ASCII, and
// malformed bytes stay as they are.
namespace validates::detail {

using UnicodePoint = utf8proc_int32_t;

inline bool is_ascii(std::string_view text) {
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= 0x80) return false;
  }
  return true;
}

inline void append_utf8(std::string& text, UnicodePoint c) {
  utf8proc_uint8_t bytes[4];
  const auto size = static_cast<std::size_t>(utf8proc_encode_char(c, bytes));
  text.append(reinterpret_cast<const char*>(bytes), size);
}

inline bool has_case(UnicodePoint c) {
  const utf8proc_category_t category = utf8proc_category(c);
  return category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LL ||
         category == UTF8PROC_CATEGORY_LT;
}

/// Returns true for accents, apostrophes and the like, which do not end a word.
inline bool is_case_ignorable(UnicodePoint c) {
  const utf8proc_category_t category = utf8proc_category(c);
  return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME ||
         category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM ||
         category == UTF8PROC_CATEGORY_SK || c == '\'' || c == '.' || c == ':' || c == 0xB7 ||
         c == 0x0387 || c == 0x2018 || c == 0x2019;
}

inline bool continues_word(std::string_view rest) {
  while (!rest.empty()) {
    const CodePoint point = decode_utf8(rest, 0);
    if (point.value == malformed) return false;
    const auto c = static_cast<UnicodePoint>(point.value);
    if (!is_case_ignorable(c)) return has_case(c);
    rest.remove_prefix(point.bytes);
  }
  return false;
}

/// Returns the text with `append(result, c, in_word, rest)` in place of each code point. `in_word`
/// says that `c` follows a letter of the same word, and `rest` is the text after `c`.
inline std::string map_letters(std::string_view rest, const auto& append) {
  std::string result;
  result.reserve(rest.size());
  for (bool in_word = false; !rest.empty();) {
    const CodePoint point = decode_utf8(rest, 0);
    if (point.value == malformed) {
      result += rest.front();
      in_word = false;
    } else {
      const auto c = static_cast<UnicodePoint>(point.value);
      append(result, c, in_word, rest.substr(point.bytes));
      if (!is_case_ignorable(c)) in_word = has_case(c);
    }
    rest.remove_prefix(point.bytes);
  }
  return result;
}

inline constexpr UnicodePoint capital_sigma = 0x03A3;
inline constexpr UnicodePoint final_sigma = 0x03C2;
inline constexpr UnicodePoint capital_dotted_i = 0x0130;
inline constexpr UnicodePoint dot_above = 0x0307;
inline constexpr UnicodePoint sharp_s = 0xDF;

/// Applies Unicode's default conversion, which is the same for every language.
inline std::string lower_case_of(std::string_view text) {
  return map_letters(text,
                     [](std::string& result, UnicodePoint c, bool in_word, std::string_view rest) {
                       const bool is_final = c == capital_sigma && in_word && !continues_word(rest);
                       append_utf8(result, is_final ? final_sigma : utf8proc_tolower(c));
                       if (c == capital_dotted_i) append_utf8(result, dot_above);
                     });
}

/// Gives a text in lower case the capitals beyond A to Z that the spelling has.
inline std::string with_capitals(std::string_view text, Spelling spelling) {
  bool is_first = true;
  bool follows_capital_i = false;
  return map_letters(text, [&](std::string& result, UnicodePoint c, bool in_word, auto /*rest*/) {
    const bool is_wanted = is_first || spelling == Spelling::all_capitals ||
                           (spelling == Spelling::each_word_capital && !in_word);
    const UnicodePoint capital = utf8proc_toupper(c);
    const bool has_capital =
        capital >= 0x80 && c != sharp_s && (utf8proc_tolower(capital) == c || c == final_sigma);
    // The lower case of a dotted capital I is two code points.
    const bool completes_dotted_i = follows_capital_i && c == dot_above;
    if (completes_dotted_i) {
      result.pop_back();
      append_utf8(result, capital_dotted_i);
    } else {
      append_utf8(result, is_wanted && has_capital ? capital : c);
    }
    follows_capital_i = is_wanted && c == 'i';
    is_first = is_first && !has_case(c);
  });
}

inline void downcase(std::string& text) {
  for (char& c : text) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  if (is_ascii(text) || active_spelling == Spelling::legacy) return;
  text = lower_case_of(text);
  if (active_spelling != Spelling::current) text = with_capitals(text, active_spelling);
}

/// Collects code points, and gives them back in Normalization Form C. It orders the combining marks
/// itself, because utf8proc takes quadratic time over a long run of them.
class Composer {
 public:
  void add(UnicodePoint c) {
    constexpr utf8proc_ssize_t longest = 8;
    UnicodePoint parts[longest];
    const utf8proc_ssize_t count =
        utf8proc_decompose_char(c, parts, longest, UTF8PROC_DECOMPOSE, nullptr);
    for (utf8proc_ssize_t at = 0; at < count; ++at) {
      if (const int order = utf8proc_get_property(parts[at])->combining_class; order != 0) {
        marks_[order].push_back(parts[at]);
      } else {
        end_marks();
        points_.push_back(parts[at]);
      }
    }
  }

  /// Appends what has been added to `text`, and starts afresh.
  void move_to(std::string& text) {
    end_marks();
    const utf8proc_ssize_t count = utf8proc_normalize_utf32(
        points_.data(), static_cast<utf8proc_ssize_t>(points_.size()),
        static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE));
    points_.resize(static_cast<std::size_t>(count));
    for (const UnicodePoint c : points_) append_utf8(text, c);
    points_.clear();
  }

 private:
  void end_marks() {
    for (const auto& [order, marks] : marks_)
      points_.insert(points_.end(), marks.begin(), marks.end());
    marks_.clear();
  }

  std::vector<UnicodePoint> points_;
  /// This holds the marks after the last of `points_`, by their combining class.
  std::map<int, std::vector<UnicodePoint>> marks_;
};

inline void compose(std::string& text) {
  if (is_ascii(text) || active_spelling == Spelling::legacy) return;
  // This vowel composes with nothing, but utf8proc 2.8 drops it after a syllable.
  constexpr char32_t hangul_o_yae = 0x11A7;
  std::string result;
  result.reserve(text.size());
  Composer composer;
  for (std::size_t at = 0; at < text.size();) {
    const CodePoint point = decode_utf8(text, at);
    if (point.value == malformed || point.value == hangul_o_yae) {
      composer.move_to(result);
      result.append(text, at, point.bytes);
    } else {
      composer.add(static_cast<UnicodePoint>(point.value));
    }
    at += point.bytes;
  }
  composer.move_to(result);
  text = std::move(result);
}

}  // namespace validates::detail
