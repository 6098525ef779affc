#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/core/utf8.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

namespace validates::detail {

/// Returns what the text has in place of a JSON value, if it is a common mistake, or else empty
/// text. `offset` is that of the byte at which the parser gave up.
inline std::string_view common_mistake_at(std::string_view text, std::size_t offset) {
  constexpr std::string_view fence = "a Markdown code fence; send only the JSON inside it";
  constexpr std::string_view comment = "a comment, which JSON does not allow";
  constexpr std::string_view nan = "NaN, which JSON does not allow";
  constexpr std::string_view infinity = "an infinity, which JSON does not allow";
  constexpr std::string_view quote = "a quote other than the straight double one";
  constexpr std::string_view word = "a word that JSON spells null, true or false";
  constexpr std::pair<std::string_view, std::string_view> mistakes[] = {
      {"```", fence},  {"~~~", fence},          {"//", comment},
      {"/*", comment}, {"#", comment},          {"NaN", nan},
      {"nan", nan},    {"Inf", infinity},       {"inf", infinity},
      {"'", quote},    {"\xE2\x80\x9C", quote}, {"\xE2\x80\x98", quote},
      {"None", word},  {"NULL", word},          {"nil", word},
      {"True", word},  {"TRUE", word},          {"False", word},
      {"FALSE", word}, {"undefined", word}};
  // The parser reads on while a word could still become a literal.
  if (offset > 0 && offset < text.size() && text[offset - 1] == 'n') --offset;
  for (const auto& [start, cause] : mistakes) {
    if (text.substr(offset).starts_with(start)) return cause;
  }
  return {};
}

inline void add_syntax_error(Report& report, const ErrorKind& kind, std::string_view text,
                             std::size_t offset, std::string_view reason) {
  std::string_view before = text.substr(0, offset);
  if (before.starts_with("\xEF\xBB\xBF")) before.remove_prefix(3);
  ErrorData& error = Internals::add(report, kind, {});
  error.add({"line", std::count(before.begin(), before.end(), '\n') + 1});
  error.add({"column", count_code_points(before.substr(before.rfind('\n') + 1)) + 1});
  error.add({"reason", reason});
}

}  // namespace validates::detail
