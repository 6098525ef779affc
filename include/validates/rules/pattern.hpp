#pragma once

#include <validates/core/validate.hpp>
#include <validates/rules/matches.hpp>

#include <fmt/core.h>
#include <re2/re2.h>

#include <stdexcept>
#include <string>
#include <string_view>

// Gives `matches` and `never_matches` their engine: RE2, whose time is linear in the text.
namespace validates {
namespace detail {

/// For a pattern that is not `ok()`. Checking the format would cost each file more than it is
/// worth.
[[gnu::cold]] inline std::string complaint_about(const re2::RE2& pattern) {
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
    if (!compiled.ok()) throw std::invalid_argument{complaint_about(compiled)};
    return compiled.Match({text.data(), text.size()}, 0, text.size(), anchor, nullptr, 0);
  }
};

}  // namespace detail

/// Throws `std::invalid_argument`, quoting every bad pattern of the model and of those it nests.
/// Without this call, the first value that meets a bad pattern throws.
template <class Model, FixedString RuleSet = "">
void check_patterns() {
  std::string complaints;
  detail::any_rule_within(describe<Model, RuleSet>(), [&](const Description& node) {
    if (node.name != "matches" && node.name != "never_matches") return false;
    const re2::RE2 pattern{std::string{node.param("pattern").text}, re2::RE2::Quiet};
    if (!pattern.ok())
      complaints.append(complaints.empty() ? "" : "; ").append(detail::complaint_about(pattern));
    return false;
  });
  if (!complaints.empty()) throw std::invalid_argument{complaints};
}

}  // namespace validates
