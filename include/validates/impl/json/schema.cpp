#include <validates/json/schema.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <utility>
#include <vector>

namespace validates::detail {

void SchemaBuilder::add_definitions_and_comment(Schema& schema) const {
  if (!definitions_.empty()) schema["$defs"] = definitions_;
  std::vector<std::string> omitted;
  omitted.reserve(unexpressed.size());
  for (const auto& [where, rule] : unexpressed)
    omitted.push_back(fmt::format("{} on {}", rule, where));
  if (!omitted.empty())
    schema["$comment"] = fmt::format("Rules not expressed here: {}", fmt::join(omitted, "; "));
}

void SchemaBuilder::add_property(Schema& object, const JsonMember& member, Schema property,
                                 bool is_required) {
  // A body may give a read-only member any value, since that is ignored.
  if (member.is_read_only)
    property = {{"readOnly", true}, {"anyOf", Schema::array({property, true})}};
  if (member.is_write_only) property["writeOnly"] = true;
  object["properties"][std::string{member.json_name}] = std::move(property);
  if (is_required && !member.is_read_only) object["required"].push_back(member.json_name);
}

Schema SchemaBuilder::decimal_schema() {
  const Schema text{{"type", "string"},
                    {"pattern", R"(^[+-]?(?:[0-9]+|[0-9]*\.[0-9]+)(?:[eE][+-]?[0-9]+)?$)"}};
  return {{"anyOf", Schema::array({{{"type", "number"}}, text})}};
}

Schema SchemaBuilder::or_null(Schema schema) {
  if (schema.empty()) return schema;
  if (!schema.contains("type")) {
    schema["anyOf"].push_back({{"type", "null"}});
    return schema;
  }
  if (schema.contains("$ref") || schema.contains("oneOf"))
    return {{"type", Schema::array({"object", "null"})},
            {"anyOf", Schema::array({schema, {{"type", "null"}}})}};
  if (schema["type"].is_string()) schema["type"] = Schema::array({schema["type"], "null"});
  if (schema.contains("enum")) schema["enum"].push_back(nullptr);
  return schema;
}

void SchemaBuilder::add_rule_keywords(Schema& schema, const Schema& keywords) {
  for (const std::string bound : {"minimum", "maximum"}) {
    if (!schema.contains(bound) || !keywords.contains(bound)) continue;
    const auto rule_bound = keywords[bound].get<double>();
    const auto type_bound = schema[bound].get<double>();
    if (bound == "minimum" ? rule_bound > type_bound : rule_bound < type_bound)
      schema[bound] = keywords[bound];
  }
  add_keywords(schema, keywords);
}

}  // namespace validates::detail
