#include <validates/impl/json/schema_keywords.hpp>

#include <validates/detail/core/blank_text.hpp>
#include <validates/detail/json/serialization.hpp>
#include <validates/impl/json/schema_pattern.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace validates::detail {

namespace {

/// Returns the keyword that limits the length of a string, an array or an object. `bound` is "min"
/// or "max".
std::optional<Schema> length_keyword(const JsonValueType& target, const std::string& bound,
                                     const Scalar& count) {
  if (count.kind != Scalar::Kind::integer) return std::nullopt;
  if (target.is_text()) return Schema{{bound + "Length", count.integer}};
  if (target.type == "array") return Schema{{bound + "Items", count.integer}};
  return target.type == "object" ? std::optional{Schema{{bound + "Properties", count.integer}}}
                                 : std::nullopt;
}

std::optional<Schema> bound_keyword(const JsonValueType& target, const char* keyword,
                                    const Scalar& bound) {
  const Schema number = json_of_scalar(bound);
  return target.is_number() && number.is_number() && std::isfinite(bound.real)
             ? std::optional{Schema{{keyword, number}}}
             : std::nullopt;
}

std::optional<Schema> merge_keywords(std::optional<Schema> one,
                                     const std::optional<Schema>& other) {
  if (!one || !other) return std::nullopt;
  add_keywords(*one, *other);
  return one;
}

std::optional<Schema> list_keyword(const JsonValueType& target, const Description& rule,
                                   bool included) {
  if (target.type == "object" || target.type == "array") return std::nullopt;
  Schema values = Schema::array();
  for (const auto& [name, value] : rule.params) {
    const bool constant = value.kind != Scalar::Kind::member && value.kind != Scalar::Kind::input;
    if (!constant ||
        (value.kind == Scalar::Kind::date && rule.value.kind != ValueDescription::Kind::date))
      return std::nullopt;
    if (std::ranges::count(values, json_of_scalar(value)) == 0)
      values.push_back(json_of_scalar(value));
  }
  if (!included) return Schema{{"not", {{"enum", values}}}};
  if (target.nullable) values.push_back(nullptr);
  return Schema{{"enum", values}};
}

/// Returns keywords that refuse blank values other than null.
Schema not_blank_keywords(const JsonValueType& target, const Description& rule) {
  if (target.is_text()) return {{"pattern", visible_character_pattern}};
  const bool container = rule.value.kind == ValueDescription::Kind::container;
  return container ? length_keyword(target, "min", 1).value() : Schema::object();
}

std::optional<Schema> text_keywords(const Description& rule) {
  constexpr std::pair<std::string_view, const char*> formats[] = {
      {"email", "email"},       {"uuid", "uuid"}, {"ipv4", "ipv4"}, {"ipv6", "ipv6"},
      {"hostname", "hostname"}, {"date", "date"}, {"time", "time"}, {"date_time", "date-time"},
      {"duration", "duration"}, {"uri", "uri"}};
  for (const auto& [name, format] : formats) {
    if (rule.name == name) return Schema{{"format", format}};
  }
  const std::string literal = pattern_for_literal(rule.param("text").text);
  if (rule.name == "idn_email") return Schema{{"format", "idn-email"}};
  if (rule.name == "e164") return Schema{{"pattern", R"(^\+[1-9][0-9]{6,14}$)"}};
  // All JSON text is UTF-8, so this rule needs no keyword.
  if (rule.name == "utf8") return Schema::object();
  if (rule.name == "starting_with") return Schema{{"pattern", "^" + literal}};
  if (rule.name == "ending_with") return Schema{{"pattern", literal + "$"}};
  if (rule.name == "containing") return Schema{{"pattern", literal}};
  const std::optional<std::string> pattern = portable_pattern(rule.param("pattern").text);
  if (pattern && rule.name == "matches") return Schema{{"pattern", "^(?:" + *pattern + ")$"}};
  if (pattern && rule.name == "never_matches")
    return Schema{{"not", {{"type", "string"}, {"pattern", *pattern}}}};
  return std::nullopt;
}

std::optional<Schema> number_keywords(const JsonValueType& target, const Description& rule) {
  const std::string_view name = rule.name;
  if (name == "greater_than")
    return bound_keyword(target, "exclusiveMinimum", rule.params[0].value);
  if (name == "greater_than_or_equal_to")
    return bound_keyword(target, "minimum", rule.params[0].value);
  if (name == "less_than") return bound_keyword(target, "exclusiveMaximum", rule.params[0].value);
  if (name == "less_than_or_equal_to")
    return bound_keyword(target, "maximum", rule.params[0].value);
  if (name == "between")
    return merge_keywords(bound_keyword(target, "minimum", rule.params[0].value),
                          bound_keyword(target, "maximum", rule.params[1].value));
  if (name == "multiple_of") return bound_keyword(target, "multipleOf", rule.params[0].value);
  if (name == "even") return Schema{{"multipleOf", 2}};
  if (name == "odd") return Schema{{"not", {{"type", "integer"}, {"multipleOf", 2}}}};
  return name == "finite" ? std::optional{Schema::object()} : std::nullopt;
}

}  // namespace

void add_keywords(Schema& schema, const Schema& keywords) {
  for (const auto& [keyword, value] : keywords.items()) {
    if (!schema.contains(keyword)) {
      schema[keyword] = value;
    } else if (schema[keyword] != value) {
      schema["allOf"].push_back({{keyword, value}});
    }
  }
}

Schema presence_keywords(const JsonValueType& target, const Description& rule) {
  Schema keywords = not_blank_keywords(target, rule);
  if (target.nullable) keywords["not"] = {{"type", "null"}};
  return keywords;
}

std::optional<Schema> keywords_of(const JsonValueType& target, const Description& rule) {
  const std::string_view name = rule.name;
  // Rounding can carry a value across a bound: the JSON number 0.1 is less than the float 0.1F that
  // it becomes. Only a bound that is a short binary fraction is spelled exactly.
  const auto is_inexact = [](const Param& bound) {
    return std::fmod(bound.value.real, 0x1p-8) != 0;
  };
  if (target.type.empty() || (target.rounded && std::ranges::any_of(rule.params, is_inexact)))
    return std::nullopt;
  if (name == "presence") return presence_keywords(target, rule);
  if (name == "absence")
    return Schema{
        {"not",
         merge_keywords(Schema{{"type", target.type}}, not_blank_keywords(target, rule)).value()}};
  if (name == "acceptance") return Schema{{"not", {{"const", false}}}};
  if (name == "equals" || name == "inclusion") return list_keyword(target, rule, true);
  if (name == "other_than" || name == "exclusion") return list_keyword(target, rule, false);
  if (name == "min_length") return length_keyword(target, "min", rule.params[0].value);
  if (name == "max_length") return length_keyword(target, "max", rule.params[0].value);
  if (name == "length" || name == "exact_length") {
    return merge_keywords(length_keyword(target, "min", rule.params.front().value),
                          length_keyword(target, "max", rule.params.back().value));
  }
  if (target.is_number()) return number_keywords(target, rule);
  return target.is_text() ? text_keywords(rule) : std::nullopt;
}

// No pattern repeats a group without a limit, since a long text would overflow the stack of a
// backtracking engine.
Schema loose_keywords_of(const JsonValueType& target, const Description& rule) {
  if (!target.is_text()) return Schema::object();
  if (rule.name == "iban")
    return {{"pattern", "^[A-Za-z] ?[A-Za-z](?: ?[0-9]){2}(?: ?[A-Za-z0-9]){11,30}$"}};
  if (rule.name == "luhn") return {{"pattern", "^[0-9][0-9 -]*[0-9]$"}};
  if (rule.name == "cidr") return {{"pattern", "^[0-9A-Fa-f:.]{2,45}/[0-9]{1,3}$"}};
  if (rule.name == "base64")
    return {{"contentEncoding", "base64"}, {"pattern", "^[A-Za-z0-9+/]*={0,2}$"}};
  return Schema::object();
}

}  // namespace validates::detail
