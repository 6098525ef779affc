#include <validates/impl/json/schema_generator.hpp>

#include <validates/detail/rules/review/unchecked_members.hpp>
#include <validates/impl/json/schema_descriptions.hpp>
#include <validates/rules/change.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// These are the functions of `SchemaGenerator` that give a struct its schema.
namespace validates::detail {

namespace {

/// Removes the member's fields from a model's rules, and returns the rules inside them.
std::vector<Description> take_member_rules(std::vector<const Description*>& rules,
                                           std::string_view member) {
  std::vector<Description> taken;
  std::erase_if(rules, [&](const Description* rule) {
    const bool is_for_member = rule->name == "field" && rule->param("member").text == member;
    if (is_for_member) taken.insert(taken.end(), rule->rules.begin(), rule->rules.end());
    return is_for_member;
  });
  return taken;
}

bool can_refuse_body(const Description& rule, SchemaForm form) {
  if (rule.identity == about_members) return rule.name == "immutable" && merges(form);
  return !is_named(rule, {"transient", "primary_key", "indexed", "parent_of"});
}

/// Returns whether a step of the program's own may change the member, and so fill in anything.
bool has_custom_step(const Description& model, std::string_view member) {
  return declares_for_member(model, "normalizing") ||
         any_rule_outside_fields(model, [&](const Description& rule) {
           return rule.name == "normalized" && lists(rule, "member", member) &&
                  lists(rule, "step", "custom");
         });
}

}  // namespace

Schema SchemaGenerator::object_schema(const JsonType& type, SchemaUse use) {
  const RuleTranslator translator = translator_for(use.form);
  const bool is_response = use.form == SchemaForm::response;
  std::vector<const Description*> rules;
  if (use.with_rules && (!is_response || settings_.rules_in_responses))
    rules = translator.active_rules(type.model->rules);

  Schema schema{{"type", "object"}};
  add_descriptions(schema, *type.model);
  schema["properties"] = Schema::object();
  if (const std::string tag{type.tag.name}; !tag.empty()) {
    schema["properties"][tag] = {{"const", type.tag.value}};
    if (is_openapi()) schema["properties"][tag]["type"] = "string";
    if (is_response || (!merges(use.form) && settings_.always_tagged.contains(&type)))
      schema["required"].push_back(tag);
  }
  for (const JsonProperty& property : type.properties) {
    const JsonMember& member = *property.member;
    std::vector<Description> member_rules = take_member_rules(rules, member.declared.member);
    if (!has_property(type, member, use.form)) continue;
    const std::string where = fmt::format("{}.{}", type.name, member.declared.member);
    if (!states_rules(type, member, use.form)) {
      for (const Description* rule : translator.active_rules(member_rules))
        translator.record_unexpressed(*rule, where);
      member_rules.clear();
    }
    // The keywords judge the text as it is given, and the service judges it once it is clean.
    if (!is_response && declares_for_member(*type.model, "normalized", member.declared.member) &&
        !translator.active_rules(member_rules).empty())
      unexpressed_.push_back({where, "normalized"});
    Schema value = property_schema(property, use, member_rules, where);
    add_descriptions(value, *type.model, member.declared.member);
    schema["properties"][std::string{member.json_name}] = std::move(value);
    if (is_required(property, use.form, member_rules))
      schema["required"].push_back(member.json_name);
  }
  restrict_names(schema, type, use.form);
  std::erase_if(rules, [&](const Description* rule) { return !can_refuse_body(*rule, use.form); });
  for (const Description* rule : rules)
    translator.record_unexpressed(*rule, std::string{type.name});
  return schema;
}

bool SchemaGenerator::has_property(const JsonType& type, const JsonMember& member,
                                   SchemaForm form) const {
  if (!is_openapi()) return true;
  if (form == SchemaForm::response) return !member.is_unseen();
  if (member.is_read_only) return form == SchemaForm::patch_item && !member.is_unseen();
  const auto allowed = settings_.patched_members.find(&type);
  return form != SchemaForm::patch || allowed == settings_.patched_members.end() ||
         std::ranges::count(allowed->second, member.declared.member) > 0;
}

// The rules of a member that is read-only or normalised judge another value than the body's, so
// they may accept what their keywords would not. A component asks for text that is already clean.
bool SchemaGenerator::states_rules(const JsonType& type, const JsonMember& member,
                                   SchemaForm form) const {
  if (form == SchemaForm::response) return true;
  if (member.is_read_only || has_custom_step(*type.model, member.declared.member)) return false;
  return is_openapi() || !declares_for_member(*type.model, "normalized", member.declared.member);
}

Schema SchemaGenerator::property_schema(const JsonProperty& property, SchemaUse use, Rules rules,
                                        const std::string& where) {
  const JsonMember& member = *property.member;
  const RuleTranslator translator = translator_for(use.form);
  // An item of a patch may send back the read-only members that it was shown, or give null.
  const bool is_echo = member.is_read_only && use.form == SchemaForm::patch_item;
  SchemaUse inner{use.form, translator.validates_nested_models(rules)};
  if (merges(use.form)) inner.form = SchemaForm::nested_patch;
  if (is_echo) inner.form = SchemaForm::response;
  Schema schema = value_schema(property.type(), inner, rules, where);

  const bool null_restores_default =
      merges(use.form) && member.is_optional && property.type().shape != Shape::nullable &&
      !(property.has_blank_default && translator.requires_value(rules));
  if (is_echo || null_restores_default) schema = or_null(std::move(schema), settings_.dialect);
  if (member.is_read_only && !is_openapi()) {
    // A body may give a read-only member any value, since that is ignored.
    schema = {{"readOnly", true}, {"anyOf", Schema::array({schema, true})}};
  } else if (member.is_read_only && !is_echo) {
    schema["readOnly"] = true;
  }
  if (member.is_write_only) schema["writeOnly"] = true;
  return schema;
}

bool SchemaGenerator::is_required(const JsonProperty& property, SchemaForm form, Rules rules) {
  const JsonMember& member = *property.member;
  if (form == SchemaForm::response) return true;
  if (merges(form) || member.is_read_only) return false;
  if (form == SchemaForm::patch_item && member.is_unseen()) return false;
  const bool requires_value = translator_for(form).requires_value(rules);
  const bool creates =
      form == SchemaForm::input && std::ranges::count(settings_.contexts, "create") > 0;
  if (member.is_optional || (member.is_version && creates))
    return requires_value && property.has_blank_default;
  return !property.defaults_to_null || (layout_of(property.type()).nullable && requires_value);
}

// An input ignores the members that it has no property for, and a patch refuses them. Generators
// pass over `propertyNames`, so these members stay out of a client's types. A member that is both
// read-only and unseen is a secret of the server, and is not named at all.
void SchemaGenerator::restrict_names(Schema& object, const JsonType& type, SchemaForm form) const {
  if (form == SchemaForm::response) return;
  Schema left_out = Schema::array();
  for (const JsonProperty& property : type.properties) {
    const JsonMember& member = *property.member;
    if (!has_property(type, member, form) && (!member.is_read_only || !member.is_unseen()))
      left_out.push_back(member.json_name);
  }
  const bool refuses_left_out = form != SchemaForm::input;
  if (settings_.unknown_members == UnknownMembers::ignore) {
    if (refuses_left_out && !left_out.empty())
      object["propertyNames"] = {{"not", {{"enum", left_out}}}};
  } else if (refuses_left_out || left_out.empty()) {
    object["additionalProperties"] = false;
  } else {
    Schema known = std::move(left_out);
    for (const auto& property : object["properties"].items()) known.push_back(property.key());
    object["propertyNames"] = {{"enum", std::move(known)}};
  }
}

}  // namespace validates::detail
