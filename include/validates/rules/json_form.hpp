#pragma once

#include <validates/core/fixed_string.hpp>
#include <validates/core/rule.hpp>
#include <validates/rules/record.hpp>

#include <array>

// These declarations say how a model appears in a request's or a response's JSON.
namespace validates {
namespace detail {

template <FixedString Name, auto... Members>
struct JsonMembers : Precondition {
  template <class Value, class Model>
  static constexpr auto review() {
    return ReviewColumns<Model, Members...>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = text_of<Name>, .params = member_params<Members...>, .identity = about_members};
  }
};

template <auto Member, FixedString Name>
struct JsonName : JsonMembers<"json_name", Member> {
  template <class At>
  static constexpr std::array params{member_params<Member>[0], Param{"name", text_of<Name>}};

  template <class At>
  static constexpr Description describe() {
    return {.name = "json_name", .params = params<At>, .identity = about_members};
  }
};

struct JsonCamelCase : Precondition {
  template <class At>
  static constexpr Description describe() {
    return {.name = "json_camel_case", .identity = about_members};
  }
};

template <FixedString Name, FixedString Value>
struct JsonTag : Precondition {
  static constexpr std::array params{Param{"name", text_of<Name>}, Param{"value", text_of<Value>}};

  template <class At>
  static constexpr Description describe() {
    return {.name = "json_tag", .params = params, .identity = about_members};
  }
};

}  // namespace detail

namespace is {

/// Lets a body leave these members out. They then keep their default values.
template <auto Member, auto... More>
inline constexpr detail::JsonMembers<"json_optional", Member, More...> json_optional{};

/// Has these members written but never read. A body's value is ignored, and a patch's is refused.
template <auto Member, auto... More>
inline constexpr detail::JsonMembers<"json_read_only", Member, More...> json_read_only{};

/// Has these members read but never written.
template <auto Member, auto... More>
inline constexpr detail::JsonMembers<"json_write_only", Member, More...> json_write_only{};

/// Lets a body set a `created_at` or an `updated_at`, which is otherwise read-only.
template <auto Member, auto... More>
inline constexpr detail::JsonMembers<"json_writable", Member, More...> json_writable{};

/// Spells the model's own members in camel case, so that `first_name` is "firstName".
inline constexpr detail::JsonCamelCase json_camel_case{};

template <auto Member, FixedString Name>
inline constexpr detail::JsonName<Member, Name> json_name{};

/// Gives the model's object a further member with a fixed text, by which a `std::variant` tells its
/// alternatives apart.
template <FixedString Name, FixedString Value>
inline constexpr detail::JsonTag<Name, Value> json_tag{};

}  // namespace is
}  // namespace validates
