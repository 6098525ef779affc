#pragma once

#include <validates/detail/json/schema_types.hpp>
#include <validates/impl/json/schema_translator.hpp>
#include <validates/impl/json/schema_values.hpp>
#include <validates/json/options.hpp>

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace validates::detail {

struct SchemaSettings {
  SchemaDialect dialect{};
  /// These are the contexts of an input. A patch has none.
  std::vector<std::string> contexts{};
  UnknownMembers unknown_members{};
  bool rules_in_responses = false;
  /// These are the members that a whole patch may give, for each model that allows only some.
  std::map<const JsonType*, std::span<const std::string_view>> patched_members{};
  /// These are the structs that a body gives only as a variant's alternative, and so with their
  /// tag.
  std::set<const JsonType*> always_tagged{};
};

/// Says which of a type's schemas is meant.
struct SchemaUse {
  SchemaForm form{};
  /// True if the rules of the models inside the value run, which the `nested` rule asks for.
  bool with_rules = true;
};

/// Generates schemas. It collects the definitions of the structs that they refer to, and the rules
/// that they cannot express.
class SchemaGenerator {
 public:
  explicit SchemaGenerator(SchemaSettings settings) : settings_{std::move(settings)} {}

  /// Returns the schema of an input that is a document of its own.
  Schema root_schema(const JsonType& type);

  /// Defines the schema of a struct, unless that has been done, and returns its URI.
  std::string define(const JsonType& type, SchemaUse use);

  [[nodiscard]] const Schema& definitions() const { return definitions_; }
  [[nodiscard]] const std::vector<UnexpressedRule>& unexpressed() const { return unexpressed_; }

 private:
  using Rules = std::span<const Description>;

  [[nodiscard]] bool is_openapi() const { return settings_.dialect == SchemaDialect::openapi; }
  RuleTranslator translator_for(SchemaForm form);

  // schema_generator.cpp has the functions for values.

  /// Returns the simplest use that gives a struct the same schema, so that it is defined once.
  [[nodiscard]] SchemaUse simplest_use(const JsonType& type, SchemaUse use) const;
  [[nodiscard]] std::string definition_name(const JsonType& type, SchemaUse use) const;
  Schema value_schema(const JsonType& type, SchemaUse use, Rules rules, const std::string& where);
  /// Does what `value_schema` does, but puts each rule beside the type that it is about.
  Schema typed_value_schema(const JsonType& type, SchemaUse use, Rules rules,
                            const std::string& where);
  Schema type_schema(const JsonType& type, SchemaUse use, Rules element_rules,
                     const std::string& where);
  Schema array_schema(const JsonType& type, SchemaUse use, Rules item_rules,
                      const std::string& where);
  Schema map_schema(const JsonType& type, SchemaUse use, Rules value_rules,
                    const std::string& where);
  Schema variant_schema(const JsonType& type, SchemaUse use);

  // schema_objects.cpp has the functions for structs.

  Schema object_schema(const JsonType& type, SchemaUse use);
  [[nodiscard]] bool has_property(const JsonType& type, const JsonMember& member,
                                  SchemaForm form) const;
  [[nodiscard]] bool states_rules(const JsonType& type, const JsonMember& member,
                                  SchemaForm form) const;
  Schema property_schema(const JsonProperty& property, SchemaUse use, Rules rules,
                         const std::string& where);
  bool is_required(const JsonProperty& property, SchemaForm form, Rules rules);
  void restrict_names(Schema& object, const JsonType& type, SchemaForm form) const;

  SchemaSettings settings_;
  std::vector<UnexpressedRule> unexpressed_;
  std::map<std::tuple<const JsonType*, SchemaForm, bool>, std::string> uris_;
  Schema definitions_ = Schema::object();
};

}  // namespace validates::detail
