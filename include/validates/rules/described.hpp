#pragma once

#include <validates/core/fixed_string.hpp>
#include <validates/core/rule.hpp>

#include <array>
#include <string_view>

// These declarations document a model in its schemas. They judge nothing.
namespace validates {
namespace detail {

/// Marks a rule that only documents its value.
struct Annotation : Rule {};

template <FixedString Text>
struct Described : Annotation {
  static constexpr std::array params{Param{"text", text_of<Text>}};

  template <class Value>
  static constexpr bool sees_empty = true;

  template <class At>
  static constexpr Description describe() {
    return {.name = "described", .params = params, .identity = about_members};
  }

  static constexpr void check(const auto& /*value*/, const auto& /*scope*/) {}
};

constexpr bool is_description(const Description& rule) {
  return rule.identity == about_members && rule.name == "described";
}

template <FixedString Name>
struct SchemaName : Precondition {
  static constexpr std::array params{Param{"name", text_of<Name>}};

  template <class At>
  static constexpr Description describe() {
    return {.name = "schema_name", .params = params, .identity = about_members};
  }
};

/// Returns the model's own `schema_name`, or else `otherwise`. A name is never inherited.
constexpr std::string_view declared_schema_name(const Description& model,
                                                std::string_view otherwise) {
  for (const Description& rule : model.rules) {
    if (rule.identity == about_members && rule.name == "schema_name")
      return rule.param("name").text;
  }
  return otherwise;
}

}  // namespace detail

namespace is {

/// Gives a schema its `description`: a member's inside a `field`, an item's inside `each`, and
/// otherwise the model's.
template <FixedString Text>
inline constexpr detail::Described<Text> described{};

/// Gives the model's schemas this name in place of the struct's.
template <FixedString Name>
inline constexpr detail::SchemaName<Name> schema_name{};

}  // namespace is
}  // namespace validates
