#pragma once

#include <validates/detail/core/characters.hpp>

#include <optional>
#include <string>
#include <string_view>

// These functions translate RE2 patterns for JSON Schema, which uses the ECMA-262 syntax. The two
// differ in many small ways.
namespace validates::detail {

inline constexpr std::string_view pattern_metacharacters = R"(^$\.*+?()[]{}|/)";

inline std::string pattern_for_literal(std::string_view text) {
  std::string pattern;
  for (const char c : text)
    pattern.append(pattern_metacharacters.find(c) == std::string_view::npos ? 0 : 1, '\\') += c;
  return pattern;
}

/// Removes the text that follows a backslash from the front of `rest`, and returns the translated
/// escape. Returns nothing if the escape has no safe translation.
inline std::optional<std::string> take_escape(std::string_view& rest, bool in_class) {
  if (rest.empty()) return std::nullopt;
  const char c = rest[0];
  rest.remove_prefix(1);
  if (c == 's') return in_class ? R"(\t\n\f\r )" : R"([\t\n\f\r ])";
  if (c == 'S' && !in_class) return R"([^\t\n\f\r ])";
  if (c == '-') return in_class ? R"(\-)" : "-";
  // Only Unicode general categories, which have short names, are translated. ECMA-262 spells script
  // names differently.
  if (c == 'p' || c == 'P') {
    if (!skip(rest, '{')) return std::nullopt;
    const std::string name{take_while(rest, ascii_letters)};
    return skip(rest, '}') && name.size() <= 2 && name != "Yi" && name != "C"
               ? std::optional{std::string{'\\', c} + "{" + name + "}"}
               : std::nullopt;
  }
  if (std::string_view{"dDwWbBfnrtv"}.find(c) != std::string_view::npos)
    return std::string{'\\', c};
  return letters_and_digits.has(c) ? std::nullopt : std::optional{pattern_for_literal({&c, 1})};
}

/// Calls `take_escape` inside a character class. Returns nothing for a set such as `\d` at either
/// end of a range.
inline std::optional<std::string> take_class_escape(std::string_view& rest, bool after_dash) {
  const bool is_set = rest.find_first_of("dDwWspP") == 0;
  const std::optional<std::string> escape = take_escape(rest, true);
  const bool before_dash = rest.starts_with('-') && !rest.starts_with("-]");
  return is_set && (after_dash || before_dash) ? std::nullopt : escape;
}

/// Returns true if the text starts with flags, a named group, a POSIX class, or a class whose first
/// character is `]`.
inline bool starts_with_re2_syntax(std::string_view rest, bool in_class) {
  if (in_class) return rest.starts_with("[:");
  return (rest.starts_with("(?") && !rest.starts_with("(?:")) || rest.starts_with("[]") ||
         rest.starts_with("[^]");
}

/// RE2 lets a quantifier follow `^`, `$`, `\b` or `\B`, and ECMA-262 does not.
inline bool starts_with_repeated_assertion(std::string_view rest) {
  const bool is_boundary = rest.starts_with("\\b") || rest.starts_with("\\B");
  if (!is_boundary && !rest.starts_with('^') && !rest.starts_with('$')) return false;
  return rest.substr(is_boundary ? 2 : 1).find_first_of("*+?{") == 0;
}

/// Returns false for the counts between braces that RE2 reads as plain text, as it does in `a{01}`.
inline bool are_portable_counts(std::string_view counts) {
  const auto is_count = [](std::string_view digits) {
    return digits.find(',') == std::string_view::npos && digits.size() < 9 &&
           (digits.size() < 2 || digits[0] != '0');
  };
  const std::string_view least = counts.substr(0, counts.find(','));
  return !least.empty() && is_count(least) &&
         (least == counts || is_count(counts.substr(least.size() + 1)));
}

inline std::string translate_outside_class(char c) {
  if (c == '.') return R"([^\n])";
  return c == '}' || c == ']' ? std::string{'\\', c} : std::string{c};
}

/// Translates an RE2 pattern to ECMA-262. Returns nothing if the pattern uses anything that may
/// have another meaning in ECMA-262.
inline std::optional<std::string> portable_pattern(std::string_view rest) {
  std::string pattern;
  bool in_class = false;
  while (!rest.empty()) {
    if (starts_with_re2_syntax(rest, in_class) ||
        (!in_class && starts_with_repeated_assertion(rest)))
      return std::nullopt;
    const char c = rest[0];
    rest.remove_prefix(1);
    if (c == '\\') {
      const std::optional<std::string> escape =
          in_class ? take_class_escape(rest, pattern.ends_with('-')) : take_escape(rest, false);
      if (!escape) return std::nullopt;
      pattern += *escape;
    } else if (in_class) {
      in_class = c != ']';
      pattern += c;
    } else if (c == '{') {
      const std::string counts{take_while(rest, ascii_digits.with(","))};
      if (!are_portable_counts(counts) || !skip(rest, '}')) return std::nullopt;
      pattern += "{" + counts + "}";
    } else {
      in_class = c == '[';
      pattern += translate_outside_class(c);
    }
  }
  return pattern;
}

}  // namespace validates::detail
