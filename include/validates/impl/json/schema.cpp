#include <validates/json/schema.hpp>

#include <validates/detail/json/serialization.hpp>
#include <validates/impl/json/schema_generator.hpp>

#include <string>
#include <utility>
#include <vector>

namespace validates::detail {

SchemaDocument schema_document(const JsonType& type, std::vector<std::string> contexts,
                               const JsonOptions& options) {
  SchemaGenerator generator{{.dialect = SchemaDialect::json_schema,
                             .contexts = std::move(contexts),
                             .unknown_members = options.unknown_members}};
  Schema schema{{"$schema", "https://json-schema.org/draft/2020-12/schema"}, {"title", type.name}};
  add_keywords(schema, generator.root_schema(type));
  if (!generator.definitions().empty()) schema["$defs"] = generator.definitions();
  add_comment(schema, generator.unexpressed());
  return {dump_replacing_invalid_utf8(schema, 2), generator.unexpressed()};
}

}  // namespace validates::detail
