#pragma once

#include <validates/detail/core/struct_members.hpp>
#include <validates/detail/json/document_review.hpp>
#include <validates/detail/json/members.hpp>
#include <validates/detail/json/scalars.hpp>
#include <validates/detail/json/serialization.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/json/options.hpp>
#include <validates/json/schema_rules.hpp>
#include <validates/validates.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates {
namespace detail {

template <class T>
JsonLayout json_layout_of() {
  constexpr Shape shape = shape_of<T>();
  if constexpr (requires { Codec<T>::enumerators; }) {
    return {{.type = "string", .encoded = true}};
  } else if constexpr (shape == Shape::codec || shape == Shape::decimal ||
                       shape == Shape::free_form) {
    return {};
  } else if constexpr (shape == Shape::nullable) {
    JsonLayout layout = json_layout_of<ContentOf<T>>();
    layout.nullable = true;
    return layout;
  } else if constexpr (shape == Shape::duration) {
    return json_layout_of<typename T::rep>();
  } else if constexpr (shape == Shape::map) {
    return {{"object"},
            {json_layout_of<typename T::mapped_type>(), json_layout_of<typename T::key_type>()}};
  } else if constexpr (shape == Shape::array) {
    return {{"array"}, {json_layout_of<ItemOf<T>>()}};
  } else {
    switch (shape) {
      case Shape::boolean: return {{"boolean"}};
      case Shape::integer: return {{"integer"}};
      case Shape::real: return {{.type = "number", .rounded = std::same_as<T, float>}};
      case Shape::variant:
      case Shape::object: return {{"object"}};
      default:
        return {
            {.type = "string", .encoded = shape != Shape::text, .rounded = shape == Shape::time}};
    }
  }
}

/// Builds the JSON Schema of one type, and collects the rules that the schema cannot express.
class SchemaBuilder {
 public:
  std::vector<UnexpressedRule> unexpressed;

  SchemaBuilder(std::vector<std::string_view> contexts, const JsonOptions& options)
      : contexts_{std::move(contexts)},
        refuses_unknown_members_{options.unknown_members == UnknownMembers::report} {}

  template <class T>
  Schema document() {
    Schema schema{{"$schema", "https://json-schema.org/draft/2020-12/schema"},
                  {"title", type_name<T>}};
    if constexpr (shape_of<T>() == Shape::object) {
      references_[{&type_key<T>, true}] = "#";
      add_keywords(schema, object_schema<T>(true));
    } else {
      add_keywords(schema, schema_of<T>(true, std::string{type_name<T>}));
    }
    add_definitions_and_comment(schema);
    return schema;
  }

 private:
  void add_definitions_and_comment(Schema& schema) const;

  [[nodiscard]] bool creates() const { return std::ranges::count(contexts_, "create") > 0; }

  /// Returns the schema of a value. The rules of the models inside the value are included only if
  /// `with_rules` is set, which the `nested` rule asks for.
  template <class T>
  Schema schema_of(bool with_rules, const std::string& where) {
    constexpr Shape shape = shape_of<T>();
    if constexpr (shape == Shape::enumeration || requires { Codec<T>::enumerators; }) {
      return {{"type", "string"}, {"enum", names_of_enumerators<T>()}};
    } else if constexpr (shape == Shape::codec) {
      unexpressed.push_back({where, "codec"});
      return schema_of<CodecColumnType<T>>(false, where);
    } else if constexpr (shape == Shape::nullable) {
      return or_null(schema_of<ContentOf<T>>(with_rules, where));
    } else if constexpr (shape == Shape::free_form) {
      return Schema::object();
    } else if constexpr (shape == Shape::duration) {
      return schema_of<typename T::rep>(false, where);
    } else if constexpr (std::same_as<T, float>) {
      return {{"type", "number"},
              {"minimum", -largest_float_in_json},
              {"maximum", largest_float_in_json}};
    } else if constexpr (shape == Shape::variant) {
      return variant_schema<T>(with_rules, AlternativesOf<T>{});
    } else if constexpr (shape == Shape::integer) {
      return {{"type", json_layout_of<T>().type},
              {"minimum", +std::numeric_limits<T>::lowest()},
              {"maximum", +std::numeric_limits<T>::max()}};
    } else if constexpr (shape == Shape::object) {
      return {{"type", "object"}, {"$ref", reference_to<T>(with_rules)}};
    } else if constexpr (shape == Shape::map || shape == Shape::array) {
      return container_schema<T>(with_rules, where);
    } else if constexpr (shape == Shape::time) {
      return instant_schema<typename T::duration>(where);
    } else if constexpr (shape == Shape::decimal) {
      unexpressed.push_back({where, "decimal_places"});
      return decimal_schema();
    } else if constexpr (shape == Shape::date) {
      return {{"type", "string"}, {"format", "date"}};
    } else {
      return {{"type", json_layout_of<T>().type}};
    }
  }

  /// Returns the schema of a time. Its pattern refuses leap seconds.
  template <class Ticks>
  Schema instant_schema(const std::string& where) {
    using namespace std::chrono;
    constexpr bool holds_every_year = std::same_as<Ticks, seconds> ||
                                      std::same_as<Ticks, milliseconds> ||
                                      std::same_as<Ticks, microseconds>;
    if (!holds_every_year) unexpressed.push_back({where, "time_range"});
    return {{"type", "string"},
            {"format", "date-time"},
            {"pattern", R"(^.{10}[Tt ].{6}[0-5].(?:\.\d+)? ?(?:[Zz]|[+-]\d\d(?::?\d\d)?)$)"}};
  }

  template <class T, class... Alternatives>
  Schema variant_schema(bool with_rules, TypeList<Alternatives...> /*alternatives*/) {
    const std::string tag{variant_tags<T>[0].name};
    return {
        {"type", "object"},
        {"properties", {{tag, {{"enum", Schema::array({json_tag_of<Alternatives>.value...})}}}}},
        {"required", Schema::array({tag})},
        {"oneOf", Schema::array({Schema{{"$ref", reference_to<Alternatives>(with_rules)}}...})}};
  }

  template <class T>
  Schema container_schema(bool with_rules, const std::string& where) {
    Schema schema{{"type", Map<T> ? "object" : "array"},
                  {Map<T> ? "additionalProperties" : "items",
                   schema_of<ElementOf<T>>(with_rules, where + "[]")}};
    if constexpr (Map<T>) {
      using Key = typename T::key_type;
      if constexpr (is_integer_key<Key>()) {
        schema["propertyNames"] = {
            {"pattern", std::is_unsigned_v<Key> ? "^(?:0|[1-9][0-9]*)$" : "^(?:0|-?[1-9][0-9]*)$"}};
        unexpressed.push_back({where, "key_range"});
      } else if constexpr (!std::same_as<Key, std::string>) {
        schema["propertyNames"] = schema_of<Key>(false, where);
      }
    } else if constexpr (FixedSize<T>) {
      schema["minItems"] = schema["maxItems"] = std::tuple_size_v<T>;
    } else if constexpr (UniqueSet<T>) {
      schema["uniqueItems"] = true;
      if (!json_layout_of<ItemOf<T>>().compares_like_json())
        unexpressed.push_back({where, "distinct"});
    }
    return schema;
  }

  static Schema decimal_schema();
  static Schema or_null(Schema schema);

  template <class T>
  std::string reference_to(bool with_rules) {
    with_rules = with_rules || !Declares<T>;
    const auto [known, is_new] = references_.try_emplace({&type_key<T>, with_rules});
    if (!is_new) return known->second;
    std::string name = fmt::format("{}{}", type_name<T>, with_rules ? "" : "Shape");
    // The name becomes part of a URI.
    std::erase_if(name, [](char c) { return !letters_and_digits.has(c); });
    while (definitions_.contains(name)) name += '_';
    known->second = "#/$defs/" + name;
    // The placeholder reserves the name while a recursive type is being built.
    definitions_[name] = nullptr;
    Schema definition = object_schema<T>(with_rules);
    definitions_[name] = std::move(definition);
    return known->second;
  }

  template <class T>
  Schema object_schema(bool with_rules) {
    const RuleTranslator translator{contexts_, unexpressed};
    std::vector<const Description*> rules = translator.active_rules(
        with_rules ? outline_if_any<T>().rules : std::span<const Description>{});
    check_json_names<T>();
    Schema schema{{"type", "object"}, {"properties", Schema::object()}};
    if (const auto& [name, value] = json_tag_of<T>; !name.empty())
      schema["properties"][std::string{name}] = {{"const", value}};
    for_each_member<T>([&]<class Name>(Name /*name*/, auto get) {
      std::vector<Description> member_rules;
      std::erase_if(rules, [&](const Description* rule) {
        const bool is_for_member =
            rule->name == "field" && rule->param("member").text == Name::value;
        if (is_for_member)
          member_rules.insert(member_rules.end(), rule->rules.begin(), rule->rules.end());
        return is_for_member;
      });
      add_property<T>(schema, json_member<T, Name>, get, member_rules);
    });
    if (refuses_unknown_members_) schema["additionalProperties"] = false;
    for (const Description* rule : rules) {
      if (rule->name != "transient" && rule->name != "primary_key" && rule->name != "indexed" &&
          rule->name != "parent_of" && rule->identity != about_members)
        translator.record_unexpressed(*rule, std::string{type_name<T>});
    }
    return schema;
  }

  template <class T>
  void add_property(Schema& object, const JsonMember& member, auto get,
                    std::span<const Description> rules) {
    using Member = std::remove_cvref_t<decltype(get(std::declval<T&>()))>;
    const RuleTranslator translator{contexts_, unexpressed};
    const Description& model = outline_if_any<T>();
    const std::string where = fmt::format("{}.{}", type_name<T>, member.declared.member);
    // These rules judge another value than the body's, so they may accept what keywords would not.
    if (member.is_read_only || declares_for_member(model, "normalizing") ||
        declares_for_member(model, "normalized", member.declared.member)) {
      for (const Description* rule : translator.active_rules(rules))
        translator.record_unexpressed(*rule, where);
      rules = {};
    }
    const JsonLayout layout = json_layout_of<Member>();
    Schema property =
        schema_of<Member>(!member.is_read_only && translator.validates_nested_models(rules), where);
    add_rule_keywords(property, translator.translate(rules, layout, where));
    bool is_required =
        !defaults_to_null<Member>() || (layout.nullable && translator.requires_value(rules));
    if constexpr (std::is_default_constructible_v<T>) {
      if (member.is_optional || (member.is_version && creates()))
        is_required = translator.requires_value(rules) && is_blank(get(T{}));
    }
    add_property(object, member, std::move(property), is_required);
  }

  static void add_property(Schema& object, const JsonMember& member, Schema property,
                           bool is_required);

  /// Adds the keywords of a value's rules to the schema of its type. A rule's bound replaces the
  /// type's bound if it is tighter.
  static void add_rule_keywords(Schema& schema, const Schema& keywords);

  std::vector<std::string_view> contexts_;
  bool refuses_unknown_members_;
  /// The address of its `type_key` identifies a type, since two local types may share their text.
  std::map<std::pair<const void*, bool>, std::string> references_;
  Schema definitions_ = Schema::object();
};

}  // namespace detail

/// Returns the JSON Schema, draft 2020-12, of the documents that `parse_json<T, Context...>`
/// accepts with these options. Its `$comment` lists the rules that it cannot express.
template <class T, FixedString... Context>
[[nodiscard]] std::string json_schema(const JsonOptions& options = {}) {
  detail::review_document<T, Context...>();
  return detail::dump_replacing_invalid_utf8(
      detail::SchemaBuilder{{detail::text_of<Context>...}, options}.template document<T>(), 2);
}

/// Returns the rules that `json_schema<T, Context...>` cannot express.
template <class T, FixedString... Context>
[[nodiscard]] std::vector<UnexpressedRule> unexpressed_rules() {
  detail::SchemaBuilder builder{{detail::text_of<Context>...}, {}};
  builder.document<T>();
  return std::move(builder.unexpressed);
}

}  // namespace validates
