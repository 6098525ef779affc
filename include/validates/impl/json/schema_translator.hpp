#pragma once

#include <validates/core/description.hpp>
#include <validates/impl/json/schema_keywords.hpp>
#include <validates/json/schema_rules.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace validates::detail {

/// Describes the JSON form of a value, and of the elements inside it that rules can reach.
struct JsonLayout : JsonValueType {
  /// For an array, this holds the layout of the items. For a map, it holds the layout of the values
  /// and then that of the keys.
  std::vector<JsonLayout> inner{};

  /// Returns true if two C++ values are equal only when their JSON values are equal.
  [[nodiscard]] bool compares_like_json() const {
    return !type.empty() && type != "object" && type != "array" && !rounded;
  }

  /// Returns true if a `Codec` converts the value, or an element of it, before the rules see it.
  [[nodiscard]] bool uses_codec() const {
    return type.empty() || std::ranges::any_of(inner, &JsonLayout::uses_codec);
  }
};

/// Translates the rules of one value into JSON Schema keywords, and records the rules that it
/// cannot translate.
class RuleTranslator {
 public:
  /// If `contexts` is null, only the rules that apply in every context are active.
  RuleTranslator(const std::vector<std::string>* contexts,
                 std::vector<UnexpressedRule>& unexpressed)
      : contexts_{contexts}, unexpressed_{&unexpressed} {}

  /// Returns the rules that can report an error in the chosen contexts. A rule that only groups,
  /// rewords or selects others by context is replaced by the rules inside it.
  [[nodiscard]] std::vector<const Description*> active_rules(
      std::span<const Description> rules) const;

  /// Returns true if the rules also validate the models that the value holds.
  [[nodiscard]] bool validates_nested_models(std::span<const Description> rules) const;

  /// Returns true if an empty optional breaks the rules.
  [[nodiscard]] bool requires_value(std::span<const Description> rules) const;

  void record_unexpressed(const Description& rule, const std::string& where) const;

  [[nodiscard]] Schema translate(std::span<const Description> rules, const JsonLayout& layout,
                                 const std::string& where) const;

 private:
  [[nodiscard]] bool applies_in_contexts(const Description& rule) const;

  [[nodiscard]] std::optional<Schema> translate(const Description& rule, const JsonLayout& layout,
                                                const std::string& where) const;

  /// Translates `any_of` or `none_of`. Returns nothing unless every alternative can be translated
  /// in full, because omitting a part could make the schema refuse valid documents.
  [[nodiscard]] std::optional<Schema> translate_alternatives(const Description& rule,
                                                             JsonLayout layout) const;

  /// Adds `type` to a schema that has keywords, because strict validators require a type beside the
  /// keywords that depend on one.
  static Schema with_type(Schema keywords, const JsonLayout& layout);

  const std::vector<std::string>* contexts_;
  std::vector<UnexpressedRule>* unexpressed_;
};

}  // namespace validates::detail
