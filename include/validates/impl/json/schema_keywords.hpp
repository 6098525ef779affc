#pragma once

#include <validates/core/description.hpp>

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

// These functions translate one rule into JSON Schema keywords that accept the same values. Like
// the rules, the keywords accept null.
namespace validates::detail {

using Schema = nlohmann::ordered_json;

/// Adds keywords to a schema. If the schema already has a keyword with another value, the new one
/// goes under `allOf`.
void add_keywords(Schema& schema, const Schema& keywords);

/// Describes the JSON value that a rule checks.
struct JsonValueType {
  /// This is a JSON Schema type such as "string" or "array". It is empty if a `Codec` gives the
  /// rule a different value from the one in the document.
  std::string type{};
  bool nullable = false;
  /// This is true if the string encodes a date, a time or an enumerator.
  bool encoded = false;
  /// This is true if different JSON values can give the same C++ value, as with a `float` or a
  /// time.
  bool rounded = false;

  [[nodiscard]] bool is_text() const { return type == "string" && !encoded; }
  [[nodiscard]] bool is_number() const { return type == "integer" || type == "number"; }
};

/// Returns keywords that refuse blank values and null.
Schema presence_keywords(const JsonValueType& target, const Description& rule);

/// Returns the keywords for a rule, or nothing if JSON Schema cannot express the rule. `rule` must
/// not contain other rules.
std::optional<Schema> keywords_of(const JsonValueType& target, const Description& rule);

/// For a rule that JSON Schema cannot express, returns keywords that accept all that the rule
/// accepts, and more. They may be empty.
Schema loose_keywords_of(const JsonValueType& target, const Description& rule);

}  // namespace validates::detail
