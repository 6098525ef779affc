#pragma once

#include <validates/core/codec.hpp>
#include <validates/detail/core/compiler.hpp>
#include <validates/detail/core/is_nan.hpp>
#include <validates/detail/core/reflection.hpp>
#include <validates/detail/core/struct_members.hpp>
#include <validates/detail/core/type_concepts.hpp>
#include <validates/detail/rules/member_declarations.hpp>

#include <boost/hana/concept/struct.hpp>

#include <concepts>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace validates::detail {

/// How a struct is compared if no macro lists its members.
enum class PlainEquality {
  /// This takes the struct's `operator==` if it has one. It serves where no member is stored or
  /// read.
  by_operator_or_members,
  /// A write or a patch must see each change that would be stored, whatever `operator==` ignores.
  by_members,
  /// Inside a transient member, which may hold pointers that form a cycle, no struct is entered.
  by_operator
};

/// Returns whether two values of a member are the same. Unlike `==`, it looks through pointers,
/// takes NaN for itself, and judges a type with a `Codec` or a Hana struct by what would be stored.
/// A type that cannot be compared does not compile, or without `Required` counts as different.
template <bool Required = true,
          PlainEquality Plain = Required ? PlainEquality::by_operator_or_members
                                         : PlainEquality::by_members,
          class T>
constexpr bool same_value(const T& one, const T& other);

/// Returns whether a column would hold the same for both values.
template <class T>
constexpr bool same_stored_value(const T& one, const T& other) {
  return same_value<true, PlainEquality::by_members>(one, other);
}

template <auto Member>
struct NameOfMember {
  using Owner = OwnerOf<Member>;
  static constexpr std::string_view value = name_of<Member>;
};

/// Compares a member that a rule names. The result of a getter and a transient member are not
/// stored, so their `operator==` always counts.
template <auto Member, PlainEquality Plain, class Model>
constexpr bool same_named_member(const Model& one, const Model& other) {
  constexpr bool is_stored = std::is_member_object_pointer_v<decltype(Member)> &&
                             !IsTransient<Model, NameOfMember<Member>>;
  return same_value<true, is_stored ? Plain : PlainEquality::by_operator_or_members>(
      read_member<Member>(one), read_member<Member>(other));
}

/// Compares the member that `for_each_member` visits with these arguments.
template <bool Required, PlainEquality Plain = PlainEquality::by_members, class T, class Name>
constexpr bool same_member_value(const T& one, const T& other, Name /*name*/, auto get) {
  if constexpr (requires { requires Required && PlainStruct<T> && IsTransient<T, Name>; }) {
    return true;
  } else if constexpr (requires {
                         requires Plain == PlainEquality::by_members&& IsTransient<T, Name>;
                       }) {
    return same_value<Required, PlainEquality::by_operator>(get(one), get(other));
  } else {
    return same_value<Required, Plain>(get(one), get(other));
  }
}

template <class T>
concept HasEquality = requires(const T& value) { value == value; };

template <class T, PlainEquality Plain>
concept ComparedByMembers =
    boost::hana::Struct<T>::value ||
    ((Plain == PlainEquality::by_members ||
      (Plain == PlainEquality::by_operator_or_members && !HasEquality<T>)) &&
     PlainStruct<T>);

template <bool Required, PlainEquality Plain, class T>
constexpr bool same_items(const T& one, const T& other) {
  auto at = std::ranges::begin(other);
  for (const auto& item : one) {
    if (at == std::ranges::end(other)) return false;
    if constexpr (Map<T>) {
      auto [match, end] = other.equal_range(item.first);
      while (match != end && !same_value<Required, Plain>(item.second, match->second)) ++match;
      if (match == end) return false;
    } else if constexpr (requires { typename T::hasher; }) {
      if (one.count(item) != other.count(item)) return false;
    } else if (!same_value<Required, Plain, ItemOf<T>>(item, *at)) {
      return false;
    }
    ++at;
  }
  return at == std::ranges::end(other);
}

/// A value that its `Codec` refuses counts as different, and the write then reports it.
template <bool Required, PlainEquality Plain, class T>
bool same_column(const T& one, const T& other) {
  return false_if_throws<std::range_error>([&] {
    return same_value<Required, Plain>(Codec<T>::to_column(one), Codec<T>::to_column(other));
  });
}

template <bool Required, PlainEquality Plain, Nullable T>
constexpr bool same_pointee(const T& one, const T& other) {
  if (!one || !other) return !one && !other;
  if constexpr (Plain == PlainEquality::by_operator && std::is_pointer_v<T>) {
    if (one == other) return true;
  }
  return same_value<Required, Plain>(content_of(one), content_of(other));
}

template <bool Required, PlainEquality Plain, class T>
constexpr bool same_value(const T& one, const T& other) {
  if constexpr (HasCodec<T> && std::is_class_v<T>) {
    return same_column<Required, Plain>(one, other);
  } else if constexpr (ComparedByMembers<T, Plain>) {
    bool all = true;
    for_each_member<T>([&](auto name, auto get) {
      all = all && same_member_value<Required, Plain>(one, other, name, get);
    });
    return all;
  } else if constexpr (Nullable<T>) {
    return same_pointee<Required, Plain>(one, other);
  } else if constexpr (Text<T>) {
    return as_text(one) == as_text(other);
  } else if constexpr (std::floating_point<T>) {
    return one == other || (is_nan(one) && is_nan(other));
  } else if constexpr (Container<T> && !requires { requires std::same_as<ItemOf<T>, T>; }) {
    return same_items<Required, Plain>(one, other);
  } else if constexpr (Variant<T>) {
    const auto same_content = []<class One, class Other>(const One& left, const Other& right) {
      if constexpr (std::same_as<One, Other>) return same_value<Required, Plain>(left, right);
      return false;
    };
    return one.index() == other.index() && visit(same_content, one, other);
  } else if constexpr (HasEquality<T>) {
    return one == other;
  } else {
    static_assert(!Required || dependent_false<T>,
                  "validates: a change of this member cannot be seen; give its type an operator==");
    return false;
  }
}

}  // namespace validates::detail
