#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/json_form.hpp>
#include <validates/rules/members.hpp>
#include <validates/rules/record.hpp>
#include <validates/rules/uniqueness.hpp>

#include <type_traits>

namespace validates {
namespace detail {

template <auto Number, auto... Scope>
struct Numbered : Precondition {
  using Implied = TypeList<Uniqueness<MemberList<Number, Scope...>>, Immutable<Number>,
                           Immutable<Scope>..., JsonMembers<"json_read_only", Number>>;

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (ReviewColumns<Model, Number, Scope...>::value) {
      constexpr bool fits =
          Integer<Unwrapped<TypeOf<Number>>> && ((name_of<Scope> != name_of<Number>) && ...);
      static_assert(
          fits,
          "validates: numbered needs an integer member, followed by the members of its scope");
      return std::bool_constant<fits>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "numbered", .params = member_params<Number, Scope...>, .identity = spans_rows};
  }
};

}  // namespace detail

namespace is {

/// Makes inserts set this member to 1, 2, 3 and so on among the records that have the same values
/// in `Scope`. No number is given twice, and neither it nor its scope can change.
template <auto Number, auto... Scope>
inline constexpr detail::Numbered<Number, Scope...> numbered{};

}  // namespace is
}  // namespace validates
