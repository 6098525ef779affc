#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/detail/rules/review/unchecked_members.hpp>
#include <validates/detail/rules/review/unlisted_members.hpp>

namespace validates::detail {

template <class T, FixedString Context>
constexpr auto review_document_context() {
  // Every write has one of these two contexts, so a model need not declare them.
  if constexpr (Context.view() != "create" && Context.view() != "update")
    declared_contexts<DocumentRules<T>, Context>();
}

/// Returns whether `T` declares no rules, although a base that has one of its members declares some
/// that can fail.
template <class T>
constexpr bool skips_base_rules() {
  if constexpr (boost::hana::Struct<T>::value && !Declares<T>) {
    return []<class... Members>(TypeList<Members...>) {
      return (can_fail(outline_if_any<typename Members::Name::Owner>(), true) || ...);
    }(MembersOf<T>{});
  } else {
    return false;
  }
}

template <class... Steps>
constexpr auto require_base_rules(TypeList<Steps...> /*steps*/) {
  constexpr bool runs_base_rules = !(skips_base_rules<TypeAt<Steps>>() || ...);
  static_assert(runs_base_rules,
                "validates: the rules of the base class would not run; declare "
                "VALIDATES(T, rules_of<Base>)");
}

/// Fails to compile if reading a `T` in these contexts would skip a member or a rule.
template <class T, FixedString... Context>
constexpr auto review_document() {
  require_whole_structs<ParsedMembers, T>();
  require_nested<ParsedMembers, T>();
  require_base_rules(Reachable<NestedWalk<ParsedMembers>, T>{});
  (review_document_context<T, Context>(), ...);
}

}  // namespace validates::detail
