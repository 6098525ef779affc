#pragma once

#include <validates/detail/json/schema_types.hpp>
#include <validates/impl/json/schema_keywords.hpp>
#include <validates/impl/json/schema_translator.hpp>

#include <cstdint>
#include <span>

// These functions build and combine the schemas that refer to no other schema.
namespace validates::detail {

enum class SchemaDialect : std::uint8_t {
  /// This is for validators, and never refuses what `parse_json` accepts.
  json_schema,
  /// This is for generators of clients, which need each value's type in a form that they know.
  openapi,
};

/// Says which JSON of a type a schema is about.
enum class SchemaForm : std::uint8_t {
  /// `to_json` writes this.
  response,
  /// `parse_json` takes this.
  input,
  /// `patch_json` takes this as a whole body.
  patch,
  /// A patch merges this into a member.
  nested_patch,
  /// This is in an array of a patch. It replaces an item, but need not give the hidden members.
  patch_item,
};

constexpr bool merges(SchemaForm form) {
  return form == SchemaForm::patch || form == SchemaForm::nested_patch;
}

JsonLayout layout_of(const JsonType& type);

/// Returns the schema of a type that has neither parts nor members.
Schema scalar_schema(const JsonType& type, SchemaForm form, SchemaDialect dialect);

/// Returns a schema that also accepts null.
Schema or_null(Schema schema, SchemaDialect dialect);

/// Adds the keywords of a value's rules to the schema of its type. A rule's bound replaces the
/// type's bound if it is tighter.
void add_rule_keywords(Schema& schema, const Schema& keywords);

/// Repeats the schema's type in each alternative of its `anyOf`. A generator would take an
/// alternative without a type for a value of any type.
void add_type_to_alternatives(Schema& schema);

/// Lists the rules in the schema's `$comment`, if there are any.
void add_comment(Schema& schema, std::span<const UnexpressedRule> unexpressed);

}  // namespace validates::detail
