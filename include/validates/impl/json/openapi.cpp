#include <validates/json/openapi.hpp>

#include <validates/detail/json/serialization.hpp>
#include <validates/impl/json/schema_generator.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

namespace validates::detail {

namespace {

/// This describes what `problem_document` writes. A parameter is null if it is not finite.
constexpr const char* problem_schema = R"({
  "type": "object",
  "description": "Why a request was refused, as in RFC 9457.",
  "properties": {
    "type": {"type": "string", "format": "uri-reference"},
    "title": {"type": "string"},
    "status": {"type": "integer", "format": "int32"},
    "errors": {
      "type": "array",
      "items": {
        "type": "object",
        "properties": {
          "pointer": {"type": "string", "format": "json-pointer",
                      "description": "Where the value is in the body, or empty for the whole."},
          "code": {"type": "string", "description": "The kind of error, such as too_long."},
          "params": {
            "type": "object",
            "additionalProperties": {"anyOf": [{"type": "string"}, {"type": "number"},
                                               {"type": "boolean"}, {"type": "null"}]},
            "description": "The values in the message, such as count."
          },
          "message": {"type": "string", "description": "The text to show beside the value."},
          "detail": {"type": "string", "description": "The message with the value's name."}
        },
        "required": ["pointer", "code", "params", "message", "detail"]
      }
    }
  },
  "required": ["type", "title", "status", "errors"]
})";

void check_context(std::span<const ComponentModel> models, const std::string& context) {
  // Every write has one of these two contexts, so a model need not declare them.
  if (context == "create" || context == "update") return;
  const auto declares = [&](const ComponentModel& model) {
    return declares_context(*model.type().model, context);
  };
  if (std::ranges::none_of(models, declares)) {
    throw std::invalid_argument{
        fmt::format("validates: no model of the components declares the context \"{}\"", context)};
  }
}

struct StructUses {
  std::set<const JsonType*> alone;
  std::set<const JsonType*> as_alternative;

  /// Notes the structs that a value of this type holds, without entering them.
  void add(const JsonType& type, bool is_alternative = false) {
    if (type.shape == Shape::object) (is_alternative ? as_alternative : alone).insert(&type);
    for (const JsonTypeRef part : type.parts) add(part(), type.shape == Shape::variant);
  }
};

/// The parser needs a struct's tag only where the tag chooses among alternatives.
std::set<const JsonType*> always_tagged(std::span<const ComponentModel> models) {
  StructUses uses;
  for (const ComponentModel& model : models) {
    if (model.is_named) uses.add(model.type());
    for (const JsonProperty& property : model.type().properties) {
      if (!property.member->is_read_only) uses.add(property.type());
    }
  }
  for (const JsonType* type : uses.alone) uses.as_alternative.erase(type);
  return std::move(uses.as_alternative);
}

SchemaSettings settings_for(std::span<const ComponentModel> models, const OpenApiOptions& options) {
  SchemaSettings settings{.dialect = SchemaDialect::openapi,
                          .contexts = options.contexts,
                          .unknown_members = options.json.unknown_members,
                          .rules_in_responses = options.rules_in_responses,
                          .always_tagged = always_tagged(models)};
  for (const std::string& context : options.contexts) check_context(models, context);
  for (const PatchedMembers& patch : options.patches) {
    const JsonType& type = patch.model();
    const auto is_patched = [&](const ComponentModel& model) {
      return model.is_readable && &model.type() == &type;
    };
    if (std::ranges::none_of(models, is_patched)) {
      throw std::invalid_argument{fmt::format(
          "validates: patch_of names {}, for which the components have no patch", type.name)};
    }
    if (!settings.patched_members.emplace(&type, patch.members).second)
      throw std::invalid_argument{fmt::format("validates: patch_of names {} twice", type.name)};
  }
  return settings;
}

}  // namespace

std::string components_text(std::span<const ComponentModel> models, const OpenApiOptions& options) {
  SchemaGenerator generator{settings_for(models, options)};
  for (const ComponentModel& model : models) {
    generator.define(model.type(), {SchemaForm::response});
    if (!model.is_readable) continue;
    generator.define(model.type(), {SchemaForm::input});
    generator.define(model.type(), {SchemaForm::patch});
  }
  Schema schemas = generator.definitions();
  schemas[std::string{problem_component}] = Schema::parse(problem_schema);
  return dump_replacing_invalid_utf8({{"schemas", std::move(schemas)}}, 2);
}

}  // namespace validates::detail
