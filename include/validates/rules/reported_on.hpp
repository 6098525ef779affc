#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/change.hpp>

#include <array>
#include <string_view>
#include <type_traits>

namespace validates {
namespace detail {

template <auto Member, class... Rules>
struct ReportedOn : Combination<Rules...> {
  template <class Value>
  static constexpr bool sees_empty = false;

  template <class... Chosen>
  constexpr ReportedOn<Member, Rules..., Chosen...> operator()(const Chosen&... /*rules*/) const {
    return {};
  }

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (ReviewMembers<Value, Member>::value) {
      return ReviewAll<Value, Model, Rules...>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return Combination<Rules...>::template describe_as<At>("reported_on", params<At>);
  }

  template <class Owner>
  [[gnu::always_inline]] static constexpr void check(const Owner& object, const auto& scope) {
    using Place = MemberPlace<decltype(scope.place)>;
    run_all<Rules...>(
        object, scope.with_place(Place{{scope.place, {&names<Owner>, &json_naming_of<Owner>}}}));
  }

 private:
  /// The rules do not read the member, so it is described by its name alone.
  template <class At>
  static constexpr std::array params{Param{"name", name_of<Member>}};

  template <class Owner>
  static constexpr std::string_view names[2] = {path_name(outline_if_any<Owner>(), name_of<Member>),
                                                name_of<Member>};
};

}  // namespace detail

namespace is {

/// Puts the errors of the rules in parentheses, which judge the whole object, on this member.
template <auto Member>
inline constexpr detail::ReportedOn<Member> reported_on{};

}  // namespace is
}  // namespace validates
