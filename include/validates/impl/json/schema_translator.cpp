#include <validates/impl/json/schema_translator.hpp>

#include <validates/rules/described.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace validates::detail {

std::vector<const Description*> RuleTranslator::active_rules(
    std::span<const Description> rules) const {
  std::vector<const Description*> found;
  for (const Description& rule : rules) {
    const bool by_context = rule.name == "on" || rule.name == "except_on";
    if (rule.name == "as_warning" || rule.name == "unchecked" || is_description(rule) ||
        (by_context && !applies_in_contexts(rule)))
      continue;
    if (by_context || rule.name == "rules_of" || rule.name == "in_turn" ||
        rule.name.starts_with("with_")) {
      for (const Description* inner : active_rules(rule.rules)) found.push_back(inner);
    } else {
      found.push_back(&rule);
    }
  }
  return found;
}

bool RuleTranslator::validates_nested_models(std::span<const Description> rules) const {
  return std::ranges::any_of(active_rules(rules), [this](const Description* rule) {
    return rule->name == "nested" || (rule->name == "each" && validates_nested_models(rule->rules));
  });
}

bool RuleTranslator::requires_value(std::span<const Description> rules) const {
  const auto requires_one = [this](const Description& rule) { return requires_value({&rule, 1}); };
  return std::ranges::any_of(active_rules(rules), [&](const Description* rule) {
    return rule->name == "presence" ||
           (rule->name == "any_of" && std::ranges::all_of(rule->rules, requires_one));
  });
}

void RuleTranslator::record_unexpressed(const Description& rule, const std::string& where) const {
  if (rule.name == "field") {
    for (const Description* inner : active_rules(rule.rules))
      record_unexpressed(*inner, where + "." + std::string{rule.param("member").text});
  } else {
    unexpressed_->push_back(
        {where, std::string{rule.name == "rule" ? rule.param("code").text : rule.name}});
  }
}

Schema RuleTranslator::translate(std::span<const Description> rules, const JsonLayout& layout,
                                 const std::string& where) const {
  Schema schema = Schema::object();
  for (const Description* rule : active_rules(rules)) {
    if (rule->name == "nested" && !layout.uses_codec()) continue;
    if (const std::optional<Schema> keywords = translate(*rule, layout, where)) {
      add_keywords(schema, *keywords);
    } else {
      add_keywords(schema, loose_keywords_of(layout, *rule));
      record_unexpressed(*rule, where);
    }
  }
  return schema;
}

bool RuleTranslator::applies_in_contexts(const Description& rule) const {
  if (contexts_ == nullptr) return false;
  const bool names_one = std::ranges::any_of(rule.params, [this](const Param& context) {
    return std::ranges::count(*contexts_, context.value.text) > 0;
  });
  return names_one == (rule.name == "on");
}

std::optional<Schema> RuleTranslator::translate(const Description& rule, const JsonLayout& layout,
                                                const std::string& where) const {
  if (rule.name == "each" && !layout.inner.empty()) {
    return Schema{
        {layout.type == "array" ? "items" : "additionalProperties",
         with_type(translate(rule.rules, layout.inner[0], where + "[]"), layout.inner[0])}};
  }
  if (rule.name == "each_key" && layout.inner.size() == 2 && layout.inner[1].type == "string") {
    return Schema{{"propertyNames", with_type(translate(rule.rules, layout.inner[1], where + "[]"),
                                              layout.inner[1])}};
  }
  if (rule.name == "distinct" && layout.type == "array") {
    const JsonLayout& item = layout.inner[0];
    return !item.nullable && item.compares_like_json()
               ? std::optional{Schema{{"uniqueItems", true}}}
               : std::nullopt;
  }
  if (rule.name == "allow_blank" && !layout.type.empty() && !validates_nested_models(rule.rules)) {
    const Schema blank{{"not", presence_keywords(layout, rule)}};
    return Schema{{"anyOf", Schema::array({blank, translate(rule.rules, layout, where)})}};
  }
  if (rule.name == "any_of" || rule.name == "none_of") return translate_alternatives(rule, layout);
  return rule.rules.empty() ? keywords_of(layout, rule) : std::nullopt;
}

std::optional<Schema> RuleTranslator::translate_alternatives(const Description& rule,
                                                             JsonLayout layout) const {
  if (layout.type.empty()) return std::nullopt;
  // The rules inside `none_of` never see an empty value.
  if (rule.name == "none_of") layout.nullable = false;
  std::vector<UnexpressedRule> untranslated;
  Schema alternatives = Schema::array();
  for (const Description& alternative : rule.rules)
    alternatives.push_back(
        RuleTranslator{contexts_, untranslated}.translate({&alternative, 1}, layout, ""));
  if (!untranslated.empty() || alternatives.empty() || validates_nested_models(rule.rules))
    return std::nullopt;
  if (rule.name == "any_of") return Schema{{"anyOf", alternatives}};
  return Schema{{"not", {{"type", layout.type}, {"anyOf", alternatives}}}};
}

Schema RuleTranslator::with_type(Schema keywords, const JsonLayout& layout) {
  if (!keywords.empty())
    keywords["type"] = layout.nullable ? Schema::array({layout.type, "null"}) : Schema(layout.type);
  return keywords;
}

}  // namespace validates::detail
