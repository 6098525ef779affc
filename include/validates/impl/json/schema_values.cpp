#include <validates/impl/json/schema_values.hpp>

#include <validates/detail/json/scalars.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace validates::detail {

namespace {

Schema decimal_schema(SchemaForm form) {
  if (form == SchemaForm::response)
    return {{"type", "string"}, {"pattern", R"(^-?[0-9]+(?:\.[0-9]+)?$)"}};
  const Schema text{{"type", "string"},
                    {"pattern", R"(^[+-]?(?:[0-9]+|[0-9]*\.[0-9]+)(?:[eE][+-]?[0-9]+)?$)"}};
  return {{"anyOf", Schema::array({{{"type", "number"}}, text})}};
}

/// The pattern refuses leap seconds.
Schema instant_schema(SchemaForm form) {
  Schema schema{{"type", "string"}, {"format", "date-time"}};
  if (form != SchemaForm::response)
    schema["pattern"] = R"(^.{10}[Tt ].{6}[0-5].(?:\.\d+)? ?(?:[Zz]|[+-]\d\d(?::?\d\d)?)$)";
  return schema;
}

/// Without a format, many generators choose an integer of 32 bits. Strict validators know no format
/// for an unsigned one of 64 bits, so for that this returns null.
const char* number_format(const JsonType& type) {
  if (type.shape == Shape::real) return type.is_float ? "float" : "double";
  if (type.highest <= std::numeric_limits<std::int32_t>::max()) return "int32";
  return type.highest <= std::numeric_limits<std::int64_t>::max() ? "int64" : nullptr;
}

Schema number_schema(const JsonType& type, SchemaDialect dialect) {
  Schema schema{{"type", layout_of(type).type}};
  const char* const format = number_format(type);
  if (dialect == SchemaDialect::openapi && format != nullptr) schema["format"] = format;
  if (type.shape == Shape::integer) {
    schema["minimum"] = type.lowest;
    schema["maximum"] = type.highest;
  } else if (type.is_float) {
    schema["minimum"] = -largest_float_in_json;
    schema["maximum"] = largest_float_in_json;
  }
  return schema;
}

}  // namespace

JsonLayout layout_of(const JsonType& type) {
  switch (type.shape) {
    case Shape::codec:
    case Shape::decimal:
    case Shape::free_form: return {};
    case Shape::nullable: {
      JsonLayout layout = layout_of(type.parts[0]());
      layout.nullable = true;
      return layout;
    }
    case Shape::map: return {{"object"}, {layout_of(type.parts[0]()), layout_of(type.parts[1]())}};
    case Shape::array: return {{"array"}, {layout_of(type.parts[0]())}};
    case Shape::boolean: return {{"boolean"}};
    case Shape::integer: return {{"integer"}};
    case Shape::real: return {{.type = "number", .rounded = type.is_float}};
    case Shape::variant:
    case Shape::object: return {{"object"}};
    default:
      return {{.type = "string",
               .encoded = type.shape != Shape::text,
               .rounded = type.shape == Shape::time}};
  }
}

Schema scalar_schema(const JsonType& type, SchemaForm form, SchemaDialect dialect) {
  switch (type.shape) {
    case Shape::free_form: return Schema::object();
    case Shape::enumeration: return {{"type", "string"}, {"enum", type.enumerators}};
    case Shape::integer:
    case Shape::real: return number_schema(type, dialect);
    case Shape::decimal: return decimal_schema(form);
    case Shape::date: return {{"type", "string"}, {"format", "date"}};
    case Shape::time: return instant_schema(form);
    default: return {{"type", layout_of(type).type}};
  }
}

Schema or_null(Schema schema, SchemaDialect dialect) {
  const Schema null{{"type", "null"}};
  if (schema.empty()) return schema;
  if (schema.size() == 1 && schema.contains("anyOf")) {
    if (schema["anyOf"].back() != null) schema["anyOf"].push_back(null);
    return schema;
  }
  const bool may_refuse_null =
      std::ranges::any_of(std::vector<std::string>{"$ref", "oneOf", "anyOf", "allOf", "not"},
                          [&](const std::string& keyword) { return schema.contains(keyword); });
  if (may_refuse_null) {
    Schema either;
    if (dialect == SchemaDialect::json_schema) either["type"] = Schema::array({"object", "null"});
    either["anyOf"] = Schema::array({schema, null});
    return either;
  }
  if (!schema["type"].is_string()) return schema;
  schema["type"] = Schema::array({schema["type"], "null"});
  if (schema.contains("enum")) schema["enum"].push_back(nullptr);
  return schema;
}

void add_rule_keywords(Schema& schema, const Schema& keywords) {
  for (const std::string bound : {"minimum", "maximum"}) {
    if (!schema.contains(bound) || !keywords.contains(bound)) continue;
    const auto rule_bound = keywords[bound].get<double>();
    const auto type_bound = schema[bound].get<double>();
    if (bound == "minimum" ? rule_bound > type_bound : rule_bound < type_bound)
      schema[bound] = keywords[bound];
  }
  add_keywords(schema, keywords);
}

void add_type_to_alternatives(Schema& schema) {
  if (!schema.contains("type") || !schema.contains("anyOf")) return;
  Schema type{{"type", schema["type"]}};
  for (const std::string keyword : {"enum", "items", "additionalProperties"}) {
    if (schema.contains(keyword)) type[keyword] = schema[keyword];
  }
  for (Schema& alternative : schema["anyOf"]) {
    if (alternative.contains("type") || alternative.contains("$ref")) continue;
    add_keywords(alternative, type);
    add_type_to_alternatives(alternative);
  }
}

void add_comment(Schema& schema, std::span<const UnexpressedRule> unexpressed) {
  std::vector<std::string> omitted;
  omitted.reserve(unexpressed.size());
  for (const auto& [where, rule] : unexpressed)
    omitted.push_back(fmt::format("{} on {}", rule, where));
  if (!omitted.empty())
    schema["$comment"] = fmt::format("Rules not expressed here: {}", fmt::join(omitted, "; "));
}

}  // namespace validates::detail
