#pragma once

#include <validates/core/rule.hpp>

#include <array>
#include <string_view>

namespace validates {
namespace detail {

template <auto Member, FixedString Name, class... Rules>
struct Field : Rule, MayContainFields {
  static constexpr std::string_view name = Name.view().empty() ? name_of<Member> : text_of<Name>;
  static constexpr std::string_view names[2] = {name, name_of<Member>};
  static constexpr std::array params{Param{"name", name}, member_params<Member>[0]};

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (ReviewMembers<Value, Member>::value) {
      return ReviewAll<TypeOf<Member>, Value, Rules...>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    using Inner = Site<TypeOf<Member>, typename At::Value, At::deep>;
    return {.name = "field",
            .params = params,
            .rules = descriptions<Inner, Rules...>,
            .identity = signature_of_constant<Member>()};
  }

  [[gnu::always_inline]] static constexpr void check(const auto& object, const auto& scope) {
    if (!scope.selection.template has<Member>(name)) return;
    run_all<Rules...>(scope.selection.template read<Member>(object),
                      scope.in_member(object, names));
  }
};

template <auto Member, FixedString Name>
struct FieldBuilder {
  template <class... Rules>
  constexpr Field<Member, Name, Rules...> operator()(const Rules&... /*rules*/) const {
    return {};
  }
};

}  // namespace detail

/// `field<&House::address>(presence)` applies rules to a data member or a const getter's result.
/// `Name` replaces the member's own name in paths.
template <auto Member, FixedString Name = "">
inline constexpr detail::FieldBuilder<Member, Name> field{};

}  // namespace validates
