#pragma once

#include <validates/detail/json/document_review.hpp>
#include <validates/detail/json/schema_types.hpp>
#include <validates/json/options.hpp>
#include <validates/json/schema_rules.hpp>
#include <validates/validates.hpp>

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

namespace validates {
namespace detail {

struct SchemaDocument {
  std::string text;
  std::vector<UnexpressedRule> unexpressed;
};

SchemaDocument schema_document(const JsonType& type, std::vector<std::string> contexts,
                               const JsonOptions& options);

template <class T, FixedString... Context>
SchemaDocument schema_document_of(const JsonOptions& options) {
  return schema_document(json_type_of<T>(), {std::string{text_of<Context>}...}, options);
}

}  // namespace detail

/// Returns the JSON Schema, draft 2020-12, of the documents that `parse_json<T, Context...>`
/// accepts with these options. Its `$comment` lists the rules that it cannot express.
template <class T, FixedString... Context>
[[nodiscard]] std::string json_schema(const JsonOptions& options = {}) {
  detail::review_document<T, Context...>();
  return detail::schema_document_of<T, Context...>(options).text;
}

/// Returns the rules that `json_schema<T, Context...>` cannot express.
template <class T, FixedString... Context>
[[nodiscard]] std::vector<UnexpressedRule> unexpressed_rules() {
  return detail::schema_document_of<T, Context...>({}).unexpressed;
}

}  // namespace validates
