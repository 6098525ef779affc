#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/core/aggregates.hpp>
#include <validates/detail/core/struct_members.hpp>

#include <string_view>
#include <type_traits>

// This header looks up what is declared about a member of a struct, which may have no rules of its
// own.
namespace validates::detail {

/// Returns true if the model has a precondition named `precondition` that lists `member`.
constexpr bool precondition_lists_member(const Description& model, std::string_view precondition,
                                         std::string_view member) {
  return any_rule_outside_fields(model, [&](const Description& rule) {
    if (rule.name != precondition) return false;
    for (const Param& param : rule.params) {
      if (param.value.text == member) return true;
    }
    return false;
  });
}

/// The description of a model, without the descriptions of its nested models.
template <class Model>
inline constexpr const Description& shallow_description_of =
    model_description<RulesFor<Model>, false>;

inline constexpr Description no_rules{};

/// Returns the outline of the type's rules, or an empty description if the type has no rules.
template <class T>
constexpr const Description& outline_if_any() {
  if constexpr (Declares<T>) {
    return shallow_description_of<T>;
  } else {
    return no_rules;
  }
}

/// Holds if the rules of `T` list the member in a declaration named `What`.
template <class T, FixedString What, class Name>
concept ListsMember = precondition_lists_member(outline_if_any<T>(), What.view(), Name::value);

template <class T, FixedString What, class Name>
struct BaseThatLists {
  template <class Base>
  static constexpr bool holds = requires {
    requires std::is_base_of_v<Base, T> && std::is_base_of_v<typename Name::Owner, Base>;
    requires ListsMember<Base, What, Name>;
  };
};

template <class T, FixedString What, class Name, class... Members>
constexpr bool an_owner_lists(TypeList<Members...> /*members*/) {
  return (BaseThatLists<T, What, Name>::template holds<typename Members::Name::Owner> || ...);
}

/// Does what `ListsMember` does, but also asks the bases of `T`. What a base protects stays
/// protected, even if `T` does not include the base's rules.
template <class T, FixedString What, class Name>
concept ProtectsMember =
    ListsMember<T, What, Name> ||
    (!std::is_same_v<typename Name::Owner, T> &&
     ((boost::hana::Struct<T>::value && an_owner_lists<T, What, Name>(MembersOf<T>{})) ||
      HasLeadingBase<T, BaseThatLists<T, What, Name>>));

template <class T, class Name>
concept IsTransient = ProtectsMember<T, "transient", Name>;

template <class T, class Name>
concept IsWriteOnly = ProtectsMember<T, "json_write_only", Name>;

template <class T, class Name>
concept IsWriteTime =
    ProtectsMember<T, "created_at", Name> || ProtectsMember<T, "updated_at", Name>;

template <class T, class Name>
concept IsReadOnlyInJson = ProtectsMember<T, "json_read_only", Name> ||
                           (IsWriteTime<T, Name> && !ProtectsMember<T, "json_writable", Name>);

/// Selects the members that a body can set.
struct ParsedMembers {
  template <class T, class Name>
  static constexpr bool has = !IsReadOnlyInJson<T, Name>;
};

/// Selects the members that a row or a response can hold.
struct StoredMembers {
  template <class T, class Name>
  static constexpr bool has = !IsTransient<T, Name>;
};

}  // namespace validates::detail
