#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/rules/same_value.hpp>

#include <array>
#include <type_traits>

namespace validates {
namespace detail {

/// The place of a top-level model that replaces an earlier state of itself.
template <class Place, class Model, PlainEquality Plain = PlainEquality::by_members>
struct ChangedModelPlace : Place {
  static constexpr PlainEquality equality = Plain;

  /// This is null if there is no earlier state.
  const Model* before;
  const Model* after;

  [[nodiscard]] constexpr ChangedModelPlace model() const { return *this; }
  [[nodiscard]] constexpr ChangedModelPlace change() const { return *this; }
};

/// The base class of the predicates that look at the model's earlier state.
struct ComparesStates {};

template <auto... Members>
struct Changed : ComparesStates {
  static constexpr std::array params{Param{"changed", describe_member<Members>()}...};

  template <class Model>
  static constexpr auto review() {
    return ReviewMembers<Model, Members...>{};
  }

  static constexpr bool holds(const auto& scope) {
    if constexpr (requires { scope.place.change(); }) {
      const auto change = scope.place.change();
      using Model = std::remove_cvref_t<decltype(*change.after)>;
      if constexpr ((std::is_base_of_v<OwnerOf<Members>, Model> && ...)) {
        constexpr PlainEquality plain = decltype(change)::equality;
        return change.before == nullptr ||
               !(same_named_member<Members, plain>(*change.before, *change.after) && ...);
      } else {
        static_assert(dependent_false<Model>,
                      "validates: changed needs a member of the model itself, not of a part of it");
      }
    }
    return true;
  }
};

constexpr bool uses_changed(const Description& model) {
  return any_rule(model, [](const Description& rule) {
    return !rule.params.empty() && rule.params[0].name == "changed" &&
           (rule.name == "when" || rule.name == "unless");
  });
}

template <class Rules>
concept UsesChanged = uses_changed(model_description<Rules, false>);

/// Does what `run_model` does, and lets `is::changed` compare with `before`, which may be null.
template <class Rules, class Active, PlainEquality Plain = PlainEquality::by_members, class Model,
          class Sink, class Inputs>
[[gnu::always_inline]] constexpr void run_on_change(const Model* before, const Model& after,
                                                    Sink& sink, const Inputs& inputs) {
  if constexpr (!UsesChanged<Rules>) {
    run_model<Rules, Active>(after, sink, inputs);
  } else {
    using Place = ChangedModelPlace<NestedModelPlace, Model, Plain>;
    Visited visited;
    const Ancestor root{.object = &after, .type = &type_key<Model>, .visited = &visited};
    Rules::check(after, Scope<Sink, Active, Model, Inputs, Place>{
                            &sink, &after, &inputs, {{&root}, before, &after}});
  }
}

}  // namespace detail

namespace is {

/// A condition for `when` or `unless` that holds if one of these members differs from its earlier
/// value, or if the model has no earlier state.
template <auto Member, auto... More>
inline constexpr detail::Changed<Member, More...> changed{};

}  // namespace is
}  // namespace validates
