#pragma once

#include <validates/core/validate.hpp>
#include <validates/detail/core/compiler.hpp>
#include <validates/rules/matches.hpp>

#include <fmt/core.h>
#include <re2/re2.h>

#include <stdexcept>
#include <string>
#include <string_view>

// This header implements `matches` and `never_matches` with RE2, which takes time linear in the
// length of the text.
namespace validates {
namespace detail {

/// Returns the error message for a pattern that is not `ok()`. The format string is checked at run
/// time, because a compile-time check would slow down every file that includes this header.
inline std::string invalid_pattern_message(const re2::RE2& pattern) {
  return fmt::format(fmt::runtime(R"(the pattern "{}" is not valid: {})"),
                     pattern.pattern().c_str(), pattern.error().c_str());
}

template <FixedString Pattern>
struct CompiledPattern {
  static bool matches_all(std::string_view text) { return matches(text, re2::RE2::ANCHOR_BOTH); }
  static bool matches_part(std::string_view text) { return matches(text, re2::RE2::UNANCHORED); }

 private:
  static bool matches(std::string_view text, re2::RE2::Anchor anchor) {
    static const re2::RE2 compiled{{Pattern.chars, text_of<Pattern>.size()}, re2::RE2::Quiet};
    if (!compiled.ok())
      detail::throw_or_abort(std::invalid_argument{invalid_pattern_message(compiled)});
    return compiled.Match({text.data(), text.size()}, 0, text.size(), anchor, nullptr, 0);
  }
};

}  // namespace detail

/// Throws `std::invalid_argument`, quoting every invalid pattern of the model and of its nested
/// models. Without this call, an invalid pattern throws when a value is first checked against it.
template <class Model, FixedString RuleSet = "">
void check_patterns() {
  std::string messages;
  detail::any_rule_including_nested(describe<Model, RuleSet>(), [&](const Description& node) {
    if (node.name != "matches" && node.name != "never_matches") return false;
    const re2::RE2 pattern{std::string{node.param("pattern").text}, re2::RE2::Quiet};
    if (!pattern.ok())
      messages.append(messages.empty() ? "" : "; ")
          .append(detail::invalid_pattern_message(pattern));
    return false;
  });
  if (!messages.empty()) detail::throw_or_abort(std::invalid_argument{messages});
}

}  // namespace validates
