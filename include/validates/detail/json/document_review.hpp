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

/// Fails to compile if reading a `T` in these contexts would skip a member or a rule.
template <class T, FixedString... Context>
constexpr auto review_document() {
  require_whole_structs<ParsedMembers, T>();
  require_nested<ParsedMembers, T>();
  (review_document_context<T, Context>(), ...);
}

}  // namespace validates::detail
