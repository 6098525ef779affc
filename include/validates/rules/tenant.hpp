#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/json_form.hpp>
#include <validates/rules/members.hpp>
#include <validates/rules/record.hpp>

namespace validates {
namespace detail {

template <auto Member>
struct TenantMember : Precondition {
  using Implied = TypeList<Immutable<Member>, JsonMembers<"json_read_only", Member>>;

  template <class Value, class Model>
  static constexpr auto review() {
    return ReviewColumns<Model, Member>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "tenant", .params = member_params<Member>, .identity = about_members};
  }
};

}  // namespace detail

namespace is {

/// Names the member that says whose record this is, for `Repositories::within`. It cannot change,
/// no body can set it, and a child must have its parent's.
template <auto Member>
inline constexpr detail::TenantMember<Member> tenant{};

}  // namespace is
}  // namespace validates
