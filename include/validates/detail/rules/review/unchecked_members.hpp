#pragma once

#include <validates/detail/core/struct_members.hpp>
#include <validates/detail/rules/member_declarations.hpp>
#include <validates/detail/rules/reachable_types.hpp>

#include <initializer_list>
#include <string_view>

// This header finds, at compile time, a member that holds models whose rules would never run,
// because `nested` was forgotten.
namespace validates::detail {

constexpr bool is_named(const Description& rule, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (rule.name == name) return true;
  }
  return false;
}

/// Returns whether the rule can report an error when its model is nested. What `nested` itself can
/// report depends on other models, so it counts only if the caller cannot look at those.
constexpr bool can_fail(const Description& rule, bool nested_counts) {
  if (rule.name == "nested") return nested_counts;
  if (rule.identity == about_members || rule.identity == spans_rows ||
      is_named(rule, {"", "as_warning", "unchecked", "primary_key", "lock_version", "transient",
                      "uniqueness", "transitions", "indexed"}))
    return false;
  if (!is_named(rule, {"model", "rules_of", "field", "each", "each_key", "alternative", "when",
                       "unless", "on", "except_on", "in_turn", "allow_blank", "with_code",
                       "with_message", "reported_on"}))
    return true;
  for (const Description& inner : rule.rules) {
    if (can_fail(inner, nested_counts)) return true;
  }
  return false;
}

/// Returns whether `test` holds for a `field` of this member, under any condition.
constexpr bool any_field_of(const Description& model, std::string_view member, const auto& test) {
  return any_rule_outside_fields(model, [&](const Description& group) {
    for (const Description& rule : group.rules) {
      if (rule.name == "field" && rule.param("member").text == member && test(rule)) return true;
    }
    return false;
  });
}

/// Returns whether the model applies a rule of this name to the member itself, or to its items.
constexpr bool applies_to_member(const Description& model, std::string_view member,
                                 std::string_view name) {
  return any_field_of(model, member, [&](const Description& field) {
    return any_rule_outside_fields(field,
                                   [&](const Description& rule) { return rule.name == name; });
  });
}

/// Returns whether the model says anything on the rules of the models that the member holds.
constexpr bool decides_on_inner_rules(const Description& model, std::string_view member) {
  return any_field_of(model, member, [](const Description& field) {
    return any_rule(field, [](const Description& rule) {
      return is_named(rule, {"nested", "unchecked", "rules_of"});
    });
  });
}

/// Walks the values whose rules run.
template <class Use>
struct NestedWalk {
  template <class T, class Name>
  static constexpr bool enters =
      Use::template has<T, Name> && applies_to_member(outline_if_any<T>(), Name::value, "nested");

  template <class Step>
  static constexpr auto parts() {
    return members_or_contents<NestedWalk, Step>();
  }
};

/// Walks the values whose rules nobody has switched off.
template <class Use>
struct CheckableWalk {
  template <class T, class Name>
  static constexpr bool enters = Use::template has<T, Name> &&
                                 !applies_to_member(outline_if_any<T>(), Name::value, "unchecked");

  template <class Step>
  static constexpr auto parts() {
    return members_or_contents<CheckableWalk, Step>();
  }
};

template <class... Steps>
constexpr bool any_can_fail(TypeList<Steps...> /*steps*/) {
  return (can_fail(outline_if_any<TypeAt<Steps>>(), !OpensMembers<Steps>) || ...);
}

/// The arguments show the model and the member in the compiler's message.
template <class Model, FixedString Member>
constexpr auto report_forgotten_nested() {
  static_assert(dependent_false<Model>,
                "validates: this member holds models whose rules would not run; declare "
                "field<&T::member>(nested), or field<&T::member>(is::unchecked)");
}

template <class T>
concept HasFaultyDeclaration = Declares<T> && !RulesFor<T>::is_well_formed;

template <class Use, class Step, class Member>
constexpr bool forgets_nested() {
  using T = TypeAt<Step>;
  using Name = typename Member::Name;
  if constexpr (HasFaultyDeclaration<T> || !Use::template has<T, Name> ||
                decides_on_inner_rules(outline_if_any<T>(), Name::value)) {
    return false;
  } else {
    return any_can_fail(Reachable<CheckableWalk<Use>, StepTo<Step, typename Member::Type>>{});
  }
}

/// Returns the name of the first member that lacks `nested`, or empty text.
template <class Use, class Step, class... Members>
constexpr std::string_view member_without_nested(TypeList<Members...> /*members*/) {
  std::string_view found;
  static_cast<void>(
      ((forgets_nested<Use, Step, Members>() && !(found = Members::Name::value).empty()) || ...));
  return found;
}

template <class Use, class Step>
constexpr auto review_nesting() {
  if constexpr (OpensMembers<Step>) {
    using T = TypeAt<Step>;
    constexpr std::string_view member = member_without_nested<Use, Step>(MembersOf<T>{});
    if constexpr (!member.empty())
      report_forgotten_nested<T, FixedString<member.size() + 1>{member}>();
  }
}

template <class Use, class... Steps>
constexpr auto review_nesting_of(TypeList<Steps...> /*steps*/) {
  (review_nesting<Use, Steps>(), ...);
}

/// Fails to compile if a member that `Use` selects, at any depth of `T`, lacks `nested`. The return
/// type is `auto`, so that the compiler reports the mistake at the call.
template <class Use, class T>
constexpr auto require_nested() {
  review_nesting_of<Use>(Reachable<NestedWalk<Use>, T>{});
}

}  // namespace validates::detail
