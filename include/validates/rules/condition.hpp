#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/predicate.hpp>

#include <array>
#include <span>
#include <type_traits>

namespace validates {
namespace detail {

template <class Test>
inline constexpr std::span<const Param> condition_params{};
template <auto Flag>
inline constexpr std::span<const Param> condition_params<Holds<Flag>> = member_params<Flag>;
template <auto... Members>
inline constexpr std::span<const Param> condition_params<Changed<Members...>> =
    Changed<Members...>::params;

inline constexpr std::array takes_inputs_param{Param{"takes_inputs", true}};

/// Returns the parameters of a condition. One on a whole model says whether it takes inputs, which
/// decides whether it may stand around a rule on a group.
template <class Test, class At>
constexpr std::span<const Param> describe_condition() {
  if constexpr (std::is_same_v<typename At::Value, typename At::Model> &&
                !std::is_base_of_v<ComparesStates, Test>) {
    if constexpr (!TakesValueAlone<Test, typename At::Model>) return takes_inputs_param;
  }
  return condition_params<Test>;
}

template <bool Wanted, class Test, class... Rules>
struct Conditional : Group<Rules...> {
  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (std::is_base_of_v<Rule, Test>) {
      static_assert(
          dependent_false<Test>,
          "validates: when and unless start with a lambda or holds<&Model::flag>, not with a rule");
      return std::false_type{};
    } else if constexpr (decltype(review_predicate<Test, Model>())::value) {
      return ReviewAll<Value, Model, Rules...>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    Description description = Group<Rules...>::template describe_as<At>(
        Wanted ? "when" : "unless", describe_condition<Test, At>());
    description.identity = type_key<Test>;
    return description;
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    if (call_predicate<Test>(scope.model(), scope) == Wanted) run_all<Rules...>(value, scope);
  }
};

template <bool Wanted>
struct ConditionBuilder {
  template <class Test, class... Rules>
  constexpr Conditional<Wanted, Test, Rules...> operator()(const Test& /*test*/,
                                                           const Rules&... /*rules*/) const {
    return {};
  }
};

}  // namespace detail

/// `when(predicate, rules...)` applies the rules only if the predicate is true, and `unless` only
/// if it is false. The predicate receives the model, even inside a `field`.
inline constexpr detail::ConditionBuilder<true> when{};
inline constexpr detail::ConditionBuilder<false> unless{};

}  // namespace validates
