#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

// This header extracts the names of members, enumerators and types from function signatures.
namespace validates::detail {

constexpr bool is_identifier_byte(char c) {
  return c == '_' || c == '$' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') ||
         (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) >= 0x80;
}

/// Returns the last identifier of the template argument in a signature, ignoring any template
/// arguments that follow that identifier.
constexpr std::string_view last_identifier(std::string_view signature) {
  std::size_t end = signature.size();
  for (int depth = 0; depth > 0 || !is_identifier_byte(signature[end - 1]); --end) {
    depth +=
        static_cast<int>(signature[end - 1] == '>') - static_cast<int>(signature[end - 1] == '<');
  }
  std::size_t start = end;
  while (is_identifier_byte(signature[start - 1])) --start;
  return signature.substr(start, end - start);
}

template <auto Constant>
constexpr auto signature_of_constant() {
  return std::string_view{__PRETTY_FUNCTION__, sizeof __PRETTY_FUNCTION__ - sizeof "]"};
}

template <class Type>
constexpr auto signature_of_type() {
  return std::string_view{__PRETTY_FUNCTION__, sizeof __PRETTY_FUNCTION__ - sizeof "]"};
}

/// The unqualified name of a constant: "address" for `&House::address`, and "paid" for
/// `State::paid`. An enum value that has no name gives its digits.
template <auto Constant>
inline constexpr std::string_view name_of = last_identifier(signature_of_constant<Constant>());

/// The unqualified name of a type, such as "House" for `estate::House<int>`.
template <class Type>
inline constexpr std::string_view type_name = last_identifier(signature_of_type<Type>());

/// Text that identifies a type. Unlike `type_name`, it distinguishes `app::Config` from
/// `db::Config`.
template <class Type>
inline constexpr std::string_view type_key = signature_of_type<Type>();

template <class Pointer>
struct MemberPointer {
  using Owner = void;
};
template <class Member, class Class>
struct MemberPointer<Member Class::*> {
  using Owner = Class;
};

template <auto Member>
using OwnerOf = typename MemberPointer<std::remove_cv_t<decltype(Member)>>::Owner;

/// Reads a data member or calls a const getter.
template <auto Member, class Object>
  requires std::is_invocable_v<decltype(Member), const Object&>
[[gnu::always_inline]] constexpr decltype(auto) read_member(const Object& object) {
  if constexpr (std::is_member_function_pointer_v<decltype(Member)>) {
    return (object.*Member)();
  } else {
    return (object.*Member);
  }
}

template <auto Member>
using TypeOf = std::remove_cvref_t<std::invoke_result_t<decltype(Member), const OwnerOf<Member>&>>;

template <auto Member>
struct MemberTag {};

template <auto One, auto Other>
inline constexpr bool same_member = std::is_same_v<MemberTag<One>, MemberTag<Other>>;

/// This is always false, but depends on its template arguments. A `static_assert` on it shows its
/// message to the user only when the enclosing template is instantiated.
template <class...>
inline constexpr bool dependent_false = false;

}  // namespace validates::detail
