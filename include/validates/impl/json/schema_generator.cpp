#include <validates/impl/json/schema_generator.hpp>

#include <validates/detail/core/characters.hpp>
#include <validates/detail/json/openapi_names.hpp>
#include <validates/detail/rules/review/unchecked_members.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace validates::detail {

namespace {

/// Returns whether an item of a patch's array differs from an input of the same type. `seen` has
/// the types that need no further look.
bool differs_in_patch(const JsonType& type, bool has_contexts, std::set<const JsonType*>& seen) {
  if (!seen.insert(&type).second) return false;
  const auto differs = [&](JsonTypeRef part) {
    return differs_in_patch(part(), has_contexts, seen);
  };
  const auto property_differs = [&](const JsonProperty& property) {
    const JsonMember& member = *property.member;
    return member.is_read_only || member.is_unseen() || (has_contexts && member.is_version) ||
           differs(property.type);
  };
  const auto needs_context = [](const Description& rule) {
    return is_named(rule, {"on", "except_on"});
  };
  return (has_contexts && any_rule(*type.model, needs_context)) ||
         std::ranges::any_of(type.parts, differs) ||
         std::ranges::any_of(type.properties, property_differs);
}

}  // namespace

Schema SchemaGenerator::root_schema(const JsonType& type) {
  const SchemaUse use{SchemaForm::input};
  if (type.shape != Shape::object) return type_schema(type, use, {}, std::string{type.name});
  uris_[{&type, use.form, use.with_rules}] = "#";
  return object_schema(type, use);
}

std::string SchemaGenerator::define(const JsonType& type, SchemaUse use) {
  use = simplest_use(type, use);
  const auto [known, is_new] = uris_.try_emplace({&type, use.form, use.with_rules});
  if (!is_new) return known->second;
  const std::string name = definition_name(type, use);
  known->second = (is_openapi() ? "#/components/schemas/" : "#/$defs/") + name;
  // The placeholder reserves the name while a recursive type is being built.
  definitions_[name] = nullptr;
  const std::size_t earlier = unexpressed_.size();
  Schema definition = object_schema(type, use);
  // A component has no document around it, so it has a comment of its own.
  if (is_openapi()) {
    if (use.form != SchemaForm::response)
      add_comment(definition, std::span{unexpressed_}.subspan(earlier));
    unexpressed_.resize(earlier);
  }
  definitions_[name] = std::move(definition);
  return known->second;
}

RuleTranslator SchemaGenerator::translator_for(SchemaForm form) {
  static const std::vector<std::string> no_contexts;
  // Nothing shows in which context the record of a response was judged.
  if (form == SchemaForm::response) return {nullptr, unexpressed_};
  return {form == SchemaForm::input ? &settings_.contexts : &no_contexts, unexpressed_};
}

SchemaUse SchemaGenerator::simplest_use(const JsonType& type, SchemaUse use) const {
  const bool has_rules = is_openapi() ? can_fail(*type.model, true) : !type.model->name.empty();
  if (!has_rules || (use.form == SchemaForm::response && !settings_.rules_in_responses))
    use.with_rules = true;
  if (use.form == SchemaForm::nested_patch && !settings_.patched_members.contains(&type))
    use.form = SchemaForm::patch;
  if (std::set<const JsonType*> seen; use.form == SchemaForm::patch_item &&
                                      !differs_in_patch(type, !settings_.contexts.empty(), seen))
    use.form = SchemaForm::input;
  return use;
}

std::string SchemaGenerator::definition_name(const JsonType& type, SchemaUse use) const {
  if (is_openapi()) {
    return fmt::format("{}{}{}", type.name, use.with_rules ? "" : unchecked_infix,
                       form_suffixes.at(static_cast<std::size_t>(use.form)));
  }
  std::string name = fmt::format("{}{}", type.name, use.with_rules ? "" : "Shape");
  // The name becomes part of a URI.
  std::erase_if(name, [](char c) { return !letters_and_digits.has(c); });
  while (definitions_.contains(name)) name += '_';
  return name;
}

Schema SchemaGenerator::value_schema(const JsonType& type, SchemaUse use, Rules rules,
                                     const std::string& where) {
  if (is_openapi()) return typed_value_schema(type, use, rules, where);
  Schema schema = type_schema(type, use, {}, where);
  add_rule_keywords(schema, translator_for(use.form).translate(rules, layout_of(type), where));
  return schema;
}

Schema SchemaGenerator::typed_value_schema(const JsonType& type, SchemaUse use, Rules rules,
                                           const std::string& where) {
  const RuleTranslator translator = translator_for(use.form);
  const JsonType* content = &type;
  while (content->shape == Shape::nullable) content = &content->parts[0]();
  const bool is_container = content->shape == Shape::array || content->shape == Shape::map;

  std::vector<Description> own_rules;
  std::vector<Description> element_rules;
  for (const Description* rule : translator.active_rules(rules)) {
    if (is_container && rule->name == "each") {
      element_rules.insert(element_rules.end(), rule->rules.begin(), rule->rules.end());
    } else if (content->shape == Shape::map && merges(use.form) && rule->name != "nested") {
      // The rule judges the merged map, of which the patch shows only the changes.
      translator.record_unexpressed(*rule, where);
    } else {
      own_rules.push_back(*rule);
    }
  }

  Schema schema = type_schema(*content, use, element_rules, where);
  const bool is_nullable = content != &type && !translator.requires_value(rules);
  add_rule_keywords(schema, translator.translate(own_rules, layout_of(*content), where));
  add_type_to_alternatives(schema);
  return is_nullable ? or_null(std::move(schema), settings_.dialect) : schema;
}

Schema SchemaGenerator::type_schema(const JsonType& type, SchemaUse use, Rules element_rules,
                                    const std::string& where) {
  switch (type.shape) {
    case Shape::codec:
      unexpressed_.push_back({where, "codec"});
      return type_schema(type.parts[0](), {use.form, false}, {}, where);
    case Shape::nullable:
      return or_null(type_schema(type.parts[0](), use, {}, where), settings_.dialect);
    case Shape::object:
      if (is_openapi()) return {{"$ref", define(type, use)}};
      return {{"type", "object"}, {"$ref", define(type, use)}};
    case Shape::variant: return variant_schema(type, use);
    case Shape::array: return array_schema(type, use, element_rules, where);
    case Shape::map: return map_schema(type, use, element_rules, where);
    default: break;
  }
  if (type.shape == Shape::decimal) unexpressed_.push_back({where, "decimal_places"});
  if (type.shape == Shape::time && !type.holds_every_year)
    unexpressed_.push_back({where, "time_range"});
  return scalar_schema(type, use.form, settings_.dialect);
}

Schema SchemaGenerator::array_schema(const JsonType& type, SchemaUse use, Rules item_rules,
                                     const std::string& where) {
  if (merges(use.form)) use.form = SchemaForm::patch_item;
  const JsonType& item = type.parts[0]();
  Schema schema{{"type", "array"}, {"items", value_schema(item, use, item_rules, where + "[]")}};
  if (type.fixed_size) {
    schema["maxItems"] = *type.fixed_size;
    schema["minItems"] = *type.fixed_size;
  } else if (type.is_set) {
    const bool is_exact = layout_of(item).compares_like_json();
    // Two items of a response look the same if they differ only in what is not written.
    if (is_exact || use.form != SchemaForm::response) schema["uniqueItems"] = true;
    if (!is_exact) unexpressed_.push_back({where, "distinct"});
  }
  return schema;
}

Schema SchemaGenerator::map_schema(const JsonType& type, SchemaUse use, Rules value_rules,
                                   const std::string& where) {
  Schema value = value_schema(type.parts[0](), use, value_rules, where + "[]");
  if (merges(use.form)) value = or_null(std::move(value), settings_.dialect);
  Schema schema{{"type", "object"}, {"additionalProperties", std::move(value)}};
  const JsonType& key = type.parts[1]();
  if (type.has_integer_keys) {
    const bool is_unsigned = key.shape == Shape::integer && key.lowest == 0;
    schema["propertyNames"] = {
        {"pattern", is_unsigned ? "^(?:0|[1-9][0-9]*)$" : "^(?:0|-?[1-9][0-9]*)$"}};
    unexpressed_.push_back({where, "key_range"});
  } else if (key.shape != Shape::text &&
             (use.form != SchemaForm::response || layout_of(key).type == "string")) {
    schema["propertyNames"] = type_schema(key, {use.form, false}, {}, where);
  }
  return schema;
}

Schema SchemaGenerator::variant_schema(const JsonType& type, SchemaUse use) {
  Schema tags;
  Schema alternatives;
  Schema mapping;
  for (const JsonTypeRef alternative : type.parts) {
    const std::string uri = define(alternative(), use);
    tags.push_back(alternative().tag.value);
    alternatives.push_back({{"$ref", uri}});
    mapping[std::string{alternative().tag.value}] = uri;
  }
  // A patch without the tag changes the alternative that is there, so it may fit several.
  if (merges(use.form)) return {{"anyOf", alternatives}};
  const std::string tag{type.tag.name};
  Schema schema{{"type", "object"},
                {"properties", {{tag, {{"enum", tags}}}}},
                {"required", Schema::array({tag})},
                {"oneOf", alternatives}};
  if (is_openapi()) schema["discriminator"] = {{"propertyName", tag}, {"mapping", mapping}};
  return schema;
}

}  // namespace validates::detail
