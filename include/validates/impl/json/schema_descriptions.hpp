#pragma once

#include <validates/impl/json/schema_keywords.hpp>
#include <validates/rules/described.hpp>

#include <span>
#include <string_view>

// These functions copy the texts of `is::described` into schemas. A text applies whether or not the
// rules around it do.
namespace validates::detail {

/// Returns the text that a model's rules give to a member, or to the model if `member` is empty.
/// `depth` counts the containers between the member and the value that is meant. A model's own text
/// comes before a base's.
inline std::string_view description_among(std::span<const Description> rules,
                                          std::string_view member, int depth) {
  std::string_view inherited;
  for (const Description& rule : rules) {
    std::string_view text;
    if (is_description(rule)) {
      if (member.empty() && depth == 0) text = rule.param("text").text;
    } else if (rule.name == "field") {
      if (rule.param("member").text == member) text = description_among(rule.rules, {}, depth);
    } else if (rule.name == "rules_of") {
      if (inherited.empty()) inherited = description_among(rule.rules, member, depth);
    } else if (rule.name != "each_key") {
      text = description_among(rule.rules, member, rule.name == "each" ? depth - 1 : depth);
    }
    if (!text.empty()) return text;
  }
  return inherited;
}

/// Returns the schema of the items of an array or the values of a map, or else null.
inline Schema* element_schema_in(Schema& schema) {
  for (const char* keyword : {"items", "additionalProperties"}) {
    if (schema.contains(keyword) && schema[keyword].is_object()) return &schema[keyword];
  }
  return schema.contains("anyOf") ? element_schema_in(schema["anyOf"][0]) : nullptr;
}

/// Describes a member and its elements, or the model if `member` is empty.
inline void add_descriptions(Schema& schema, const Description& model,
                             std::string_view member = {}) {
  int depth = 0;
  for (Schema* value = &schema; value != nullptr; value = element_schema_in(*value)) {
    const std::string_view text = description_among(model.rules, member, depth++);
    if (!text.empty()) (*value)["description"] = text;
  }
}

}  // namespace validates::detail
