#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/bound.hpp>

namespace validates {
namespace detail {

template <auto Other>
struct Confirmation : Rule {
  static constexpr ErrorKind differs{"confirmation", "does not match %{attribute}"};

  static constexpr std::string_view names[2] = {name_of<Other>, name_of<Other>};

  template <class Value, class Model>
  static constexpr auto review() {
    return ReviewBounds<Value, Model, false, Other>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "confirmation", .params = member_params<Other>};
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    if (meets_bound<Comparison::equals, Other>(value, scope)) return;
    scope.at_model().in_member(scope.model(), names).fail(differs, Attribute{scope.place.member()});
  }
};

}  // namespace detail

/// Requires the member `Other` to equal this member, unless `Other` is an empty optional or
/// pointer. The error is reported on `Other`.
template <auto Other>
inline constexpr detail::Confirmation<Other> confirmation{};

}  // namespace validates
