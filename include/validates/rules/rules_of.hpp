#pragma once

#include <validates/core/validator.hpp>

#include <type_traits>

namespace validates {
namespace detail {

template <class Base, FixedString RuleSet>
struct RulesOf : Rule, MayContainFields {
  using Included = RulesFor<Base, RuleSet>;

  template <class Value, class Model>
  static constexpr auto review() {
    static_assert(std::is_base_of_v<Base, Value>,
                  "validates: rules_of needs the model itself or a base class of it");
    return std::bool_constant<std::is_base_of_v<Base, Value> && Included::is_well_formed>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "rules_of",
            .params = model_params<Base>,
            .rules = Included::template describe<Site<Base, Base, At::deep>>()};
  }

  [[gnu::always_inline]] static constexpr void check(const Base& base, const auto& scope) {
    Included::check(base, scope.as_base_model(base));
  }
};

}  // namespace detail

/// Includes the rules and preconditions of a base class, or of another of the model's rule sets.
template <class Base, FixedString RuleSet = "">
inline constexpr detail::RulesOf<Base, RuleSet> rules_of{};

}  // namespace validates
