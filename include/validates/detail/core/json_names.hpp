#pragma once

#include <validates/core/description.hpp>
#include <validates/core/rule.hpp>

#include <cstddef>
#include <string_view>

// These functions find the name that a member has in a request's or a response's JSON.
namespace validates::detail {

/// Returns a parameter of the model's declaration of this name, or empty text. `member` is the
/// member that the declaration is about, if any. A model's own declaration comes before an included
/// one.
constexpr std::string_view declared_text(const Description& model, std::string_view name,
                                         std::string_view member, std::string_view param) {
  std::string_view included;
  for (const Description& rule : model.rules) {
    if (rule.identity == about_members && rule.name == name && rule.param("member").text == member)
      return rule.param(param).text;
    if (rule.name == "rules_of" && included.empty())
      included = declared_text(rule, name, member, param);
  }
  return included;
}

/// Calls `put` with each character of the member's name in JSON. In camel case, the underscores
/// between words go, and those at either end stay.
constexpr void spell_json_name(const Description& model, std::string_view member, const auto& put) {
  const std::string_view given = declared_text(model, "json_name", member, "name");
  const bool camel = given.empty() && any_rule_outside_fields(model, [](const Description& rule) {
                       return rule.identity == about_members && rule.name == "json_camel_case";
                     });
  const std::string_view name = given.empty() ? member : given;
  const std::size_t first = name.find_first_not_of('_');
  const std::size_t last = name.find_last_not_of('_');
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    const bool is_inner = camel && at > first && at <= last;
    if (is_inner && c == '_') continue;
    put(is_inner && name[at - 1] == '_' && c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A')
                                                                : c);
  }
}

}  // namespace validates::detail
