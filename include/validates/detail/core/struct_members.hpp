#pragma once

#include <validates/core/rule.hpp>

#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/core/tag_of.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>

#include <string_view>
#include <type_traits>
#include <utility>

namespace validates::detail {

/// Carries a member's name in its type, so that a visitor can use the name at compile time.
template <class Spelling, class Class>
struct StructMemberName {
  /// This is the class that declares the member, which may be a base of the struct.
  using Owner = Class;

  static constexpr std::string_view value = Spelling::c_str();

  constexpr operator std::string_view() const { return value; }
};

/// Finds the class of the member pointer that a Hana accessor is made from, or else gives `T`.
template <class T, class Accessor>
struct DeclaringClass : std::type_identity<T> {
  static constexpr bool is_known = false;
};

template <class T, template <class Pointer, Pointer> class Accessor, class Member, class Class,
          Member Class::* Which>
struct DeclaringClass<T, Accessor<Member Class::*, Which>> : std::type_identity<Class> {
  static constexpr bool is_known = true;
};

template <class Accessor>
using GetterOf =
    std::remove_cvref_t<decltype(boost::hana::second(std::declval<const Accessor&>()))>;

/// The `StructMemberName` for one of the Hana accessors of `T`.
template <class T, class Accessor>
using NameOfAccessor = StructMemberName<
    std::remove_cvref_t<decltype(boost::hana::first(std::declval<const Accessor&>()))>,
    typename DeclaringClass<T, GetterOf<Accessor>>::type>;

template <class T, class Accessor>
struct StructMember {
  using Name = NameOfAccessor<T, Accessor>;
  using Type = std::remove_cvref_t<std::invoke_result_t<GetterOf<Accessor>, T&>>;
  /// False for an accessor that is a function of the program's own.
  static constexpr bool is_data_member = DeclaringClass<T, GetterOf<Accessor>>::is_known;
};

template <class T, template <class...> class Tuple, class... Accessors>
TypeList<StructMember<T, Accessors>...> list_members(const Tuple<Accessors...>&);

/// plain_structs.hpp defines this for the aggregates whose members it can find.
template <class T>
struct PlainMembers;

/// Holds for a struct whose members are known without a macro. The answer is final, so nothing that
/// `VALIDATES` instantiates may ask: the macro can still follow.
template <class T>
concept PlainStruct = requires { typename PlainMembers<T>::List; };

template <class T>
constexpr auto find_members_of() {
  if constexpr (boost::hana::Struct<T>::value) {
    return decltype(list_members<T>(boost::hana::accessors<T>())){};
  } else if constexpr (PlainStruct<T>) {
    return typename PlainMembers<T>::List{};
  } else {
    return TypeList<>{};  // The type has been reported as a mistake.
  }
}

/// Lists a `StructMember` for each member of a Hana struct or a plain struct, in order.
template <class T>
using MembersOf = decltype(find_members_of<T>());

/// Calls `visit(name, get)` for each member of a Hana struct or a plain struct, in order.
/// `get(object)` returns the member. A visitor may take `name` as a `std::string_view`, or take it
/// as `auto` and read the constant `decltype(name)::value`.
template <class T>
constexpr void for_each_member(const auto& visit) {
  if constexpr (boost::hana::Struct<T>::value) {
    boost::hana::unpack(
        boost::hana::accessors<T>(), [&]<class... Accessors>(const Accessors&... accessors) {
          (visit(NameOfAccessor<T, Accessors>{}, boost::hana::second(accessors)), ...);
        });
  } else {
    [&]<class... Members>(TypeList<Members...>) {
      (visit(typename Members::Name{}, Members{}), ...);
    }(MembersOf<T>{});
  }
}

}  // namespace validates::detail
