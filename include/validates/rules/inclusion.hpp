#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/bound.hpp>

#include <array>

namespace validates {
namespace detail {

template <bool Included, Bound... X>
struct InclusionRule : Rule {
  static constexpr ErrorKind wrong{
      Included ? "inclusion" : "exclusion",
      Included ? "is not one of the allowed values" : "is not allowed"};
  template <class Value>
  static constexpr std::array<Param, sizeof...(X)> params{
      Param{"value", describe_bound<X, Value>()}...};

  template <class Value, class Model>
  static constexpr auto review() {
    return ReviewBounds<Value, Model, false, X...>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = wrong.code, .params = params<typename At::Value>};
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    if constexpr (Included) {
      if (!(equals_bound<X>(value, scope) || ...)) scope.fail(wrong);
    } else {
      if (!(meets_bound<Comparison::other_than, X>(value, scope) && ...)) scope.fail(wrong);
    }
  }
};

}  // namespace detail

template <detail::Bound... X>
inline constexpr detail::InclusionRule<true, X...> inclusion{};
template <detail::Bound... X>
inline constexpr detail::InclusionRule<false, X...> exclusion{};

}  // namespace validates
