#pragma once

#include <validates/core/codec.hpp>
#include <validates/core/validator.hpp>
#include <validates/detail/core/struct_members.hpp>
#include <validates/detail/core/type_concepts.hpp>
#include <validates/rules/change.hpp>

#include <boost/hana/concept/struct.hpp>

#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

// Finds the columns that hold a member which is `is::json_write_only`, such as a password's digest.
namespace validates::detail {

template <class T>
constexpr bool declares_write_only([[maybe_unused]] std::string_view member) {
  if constexpr (Declares<T>)
    return declares_for_member(shallow_description_of<T>, "json_write_only", member);
  return false;
}

template <class Value, class... Enclosing>
constexpr bool contains_write_only();

/// Returns whether a member of `T` is write-only, or has such a member at any depth. `Name` and
/// `Get` are as `for_each_member` gives them.
template <class T, class Name, class Get, class... Enclosing>
constexpr bool holds_write_only() {
  using Member = std::remove_cvref_t<std::invoke_result_t<Get, T&>>;
  return declares_write_only<T>(Name::value) ||
         declares_write_only<typename Name::Owner>(Name::value) ||
         contains_write_only<Member, T, Enclosing...>();
}

/// `Enclosing` lists the structs around the value, which end the search in a recursive model.
template <class Value, class... Enclosing>
constexpr bool contains_write_only() {
  if constexpr ((std::is_same_v<Value, Enclosing> || ...)) {
    return false;
  } else if constexpr (boost::hana::Struct<Value>::value) {
    bool found = false;
    for_each_member<Value>([&]<class Name, class Get>(Name /*name*/, Get /*get*/) {
      found = found || holds_write_only<Value, Name, Get, Enclosing...>();
    });
    return found;
  } else if constexpr (Nullable<Value>) {
    return contains_write_only<ContentOf<Value>, Enclosing...>();
  } else if constexpr (Map<Value>) {
    return contains_write_only<typename Value::mapped_type, Value, Enclosing...>();
  } else if constexpr (Container<Value>) {
    return contains_write_only<ItemOf<Value>, Value, Enclosing...>();
  } else if constexpr (Variant<Value>) {
    return []<class... Alternatives>(std::variant<Alternatives...>* /*variant*/) {
      return (contains_write_only<Alternatives, Enclosing...>() || ...);
    }(static_cast<Value*>(nullptr));
  } else {
    return false;
  }
}

}  // namespace validates::detail
