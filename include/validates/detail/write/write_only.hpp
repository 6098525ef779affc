#pragma once

#include <validates/detail/core/plain_structs.hpp>
#include <validates/detail/rules/member_declarations.hpp>
#include <validates/detail/rules/reachable_types.hpp>

#include <type_traits>

// Finds the columns that hold a member which is `is::json_write_only`, such as a password's digest.
namespace validates::detail {

template <class T>
constexpr bool has_write_only_member() {
  if constexpr (Reflected<T>) {
    return []<class... Members>(TypeList<Members...>) {
      return (IsWriteOnly<T, typename Members::Name> || ...);
    }(MembersOf<T>{});
  } else {
    return false;
  }
}

/// Returns whether the stored form of a value has a write-only member at any depth.
template <class Value>
constexpr bool contains_write_only() {
  return []<class... Types>(TypeList<Types...>) {
    return (has_write_only_member<Types>() || ...);
  }(Reachable<JsonWalk<StoredMembers>, Value>{});
}

/// Returns whether a member of `T` is write-only, or has such a member at any depth. `Name` and
/// `Get` are as `for_each_member` gives them.
template <class T, class Name, class Get>
constexpr bool holds_write_only() {
  return IsWriteOnly<T, Name> ||
         contains_write_only<std::remove_cvref_t<std::invoke_result_t<Get, T&>>>();
}

}  // namespace validates::detail
