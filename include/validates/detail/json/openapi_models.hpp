#pragma once

#include <validates/detail/json/document_review.hpp>
#include <validates/detail/json/openapi_names.hpp>
#include <validates/detail/json/schema_types.hpp>
#include <validates/detail/rules/reachable_types.hpp>

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>

// This header finds, at compile time, the structs that get components.
namespace validates::detail {

struct ComponentModel {
  JsonTypeRef type = nullptr;
  /// False if `parse_json` and `patch_json` would not compile for the struct.
  bool is_readable = false;
  /// True if the program asked for the struct, and false if it is only inside another.
  bool is_named = false;
};

/// Selects the members that a client sends or sees.
struct ExchangedMembers {
  template <class T, class Name>
  static constexpr bool has =
      !json_member<T, Name>.is_read_only || !json_member<T, Name>.is_unseen();
};

template <class... Types>
constexpr auto structs_among(TypeList<Types...> /*types*/) {
  return (TypeList<>{} + ... + std::conditional_t < shape_of<Types>() == Shape::object,
          TypeList<Types>, TypeList < >> {});
}

/// Lists the models and the structs that they reach, each once.
template <class... Models>
using ComponentStructs =
    decltype(structs_among(reach<JsonWalk<ExchangedMembers>>(TypeList<Models...>{}, TypeList<>{})));

/// Returns whether reading the types of a walk would run all their rules, as `review_document`
/// demands.
template <class... Steps>
constexpr bool skips_no_rules(TypeList<Steps...> /*steps*/) {
  const auto skips_rules = []<class Step>(TypeList<Step> /*step*/) {
    using T = TypeAt<Step>;
    if constexpr (OpensMembers<Step>) {
      return skips_base_rules<T>() ||
             !member_without_nested<ParsedMembers, Step>(MembersOf<T>{}).empty();
    } else {
      return false;
    }
  };
  return !(skips_rules(TypeList<Steps>{}) || ...);
}

template <class... Models, class... Structs>
constexpr auto component_models(TypeList<Structs...> /*structs*/) {
  constexpr std::array<std::string_view, sizeof...(Structs)> names{schema_name_of<Structs>...};
  constexpr std::size_t unfit = first_unfit_name(names);
  constexpr std::size_t at = unfit < names.size() ? unfit : first_clashing_name(names);
  if constexpr (at < names.size())
    report_component_name<at != unfit, FixedString<names[at].size() + 1>{names[at]}>();
  review_listed_members_of(TypeList<Structs...>{});
  return std::array<ComponentModel, sizeof...(Structs)>{ComponentModel{
      json_type_of<Structs>, skips_no_rules(Reachable<NestedWalk<ParsedMembers>, Structs>{}),
      OneOfTypes<Structs, Models...>}...};
}

template <auto... Members>
inline constexpr auto member_names = [] {
  static_assert(sizeof...(Members) > 0,
                "validates: patch_of needs the members that a patch may give, as in "
                "patch_of<M, &M::a>");
  return std::array<std::string_view, sizeof...(Members)>{name_of<Members>...};
}();

}  // namespace validates::detail
