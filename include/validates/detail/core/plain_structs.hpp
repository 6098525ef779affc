#pragma once

#include <validates/core/codec.hpp>
#include <validates/core/fixed_string.hpp>
#include <validates/detail/core/chrono_concepts.hpp>
#include <validates/detail/core/plain_layout.hpp>
#include <validates/detail/core/reflection.hpp>
#include <validates/detail/core/struct_members.hpp>
#include <validates/detail/core/type_concepts.hpp>

#include <boost/hana/concept/struct.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

// This header lists the members of a struct that no macro describes. Only tables and documents
// include it, so a file that only validates does not pay for it.
namespace validates::detail {

/// Holds for a type that is stored and written as something other than its members.
template <class T>
concept HasOwnForm = HasCodec<T> || Nullable<T> || Text<T> || Container<T> || Variant<T> ||
                     AnyFixedDecimal<T> || CalendarDate<T> || TimePoint<T> || Duration<T>;

/// Holds for a class that can only be understood by its members, and that no macro describes.
template <class T>
concept UnadaptedClass = (std::is_class_v<T> || std::is_union_v<T>) && requires { sizeof(T); } &&
                         !boost::hana::Struct<T>::value && !HasOwnForm<T>;

template <FixedString Name>
struct SpelledName {
  static constexpr const char* c_str() { return Name.chars; }
};

struct MemberAddress {
  const volatile void* address;
};

template <class T>
inline constexpr auto constant_addresses = addresses_in(unconstructed<T>.object);

/// The compiler spells an address as the path to its member. The struct around it is for the
/// compilers that take no such address as a template argument by itself.
template <class T, std::size_t Position>
constexpr auto name_of_member_at() {
  constexpr std::string_view name = name_of<MemberAddress{constant_addresses<T>.of[Position]}>;
  return FixedString<name.size() + 1>{name};
}

/// Has what a `StructMember` has, and is its own getter.
template <class T, std::size_t Position, class Declared>
struct PlainMember {
  using Name = StructMemberName<SpelledName<name_of_member_at<T, Position>()>, T>;
  using Type = std::remove_cv_t<Declared>;
  static constexpr bool is_data_member = true;

  // Flattening leaves one address of the many, however large the struct is.
  template <class Object>
  [[gnu::flatten]] decltype(auto) operator()(Object&& object) const {
    constexpr bool is_const = std::is_const_v<std::remove_reference_t<Object>>;
    using Member = std::conditional_t<is_const, const Declared, Declared>;
    using Reference = std::conditional_t<std::is_reference_v<Object>, Member&, Member&&>;
    void* const address = const_cast<void*>(addresses_in<T>(object).of[Position]);
    return static_cast<Reference>(*static_cast<Member*>(address));
  }
};

template <class T, class... Types, std::size_t... At>
TypeList<PlainMember<T, At, Types>...> list_plain_members(TypeList<Types...>,
                                                          std::index_sequence<At...>);

template <UnadaptedClass T>
  requires(find_obstacle<T>() == Obstacle::none)
struct PlainMembers<T> {
  using List = decltype(list_plain_members<T>(MemberTypes<T>{},
                                              std::make_index_sequence<member_count<T>>{}));
};

/// Holds if `MembersOf` and `for_each_member` can be used with `T`.
template <class T>
concept Reflected = boost::hana::Struct<T>::value || PlainStruct<T>;

/// Fails to compile, and says why the members of an `UnadaptedClass` cannot be found.
template <class T>
constexpr auto report_obstacle() {
  constexpr Obstacle obstacle = find_obstacle<T>();
  if constexpr (obstacle == Obstacle::too_many_members) {
    static_assert(dependent_false<T>,
                  "validates: a model can have at most 100 members; move some into a struct of "
                  "their own");
  } else if constexpr (obstacle == Obstacle::member_without_address) {
    static_assert(dependent_false<T>,
                  "validates: a bit-field, a reference or a packed member cannot be in a model; "
                  "make it an ordinary member, or specialise validates::Codec for its struct");
  } else if constexpr (obstacle == Obstacle::unclear_members) {
    static_assert(dependent_false<T>,
                  "validates: the members of this struct cannot be told apart, as with a union or "
                  "a std::tuple_size; list them in BOOST_HANA_ADAPT_STRUCT");
  } else if constexpr (obstacle == Obstacle::base_or_array && !HasLeadingBase<T, AnyBase<T>>) {
    static_assert(dependent_false<T>,
                  "validates: a struct with a C array cannot be read or stored; make the member a "
                  "std::array");
  } else {
    static_assert(
        dependent_false<T>,
        "validates: this type has no form in JSON; specialise validates::Codec for it, or "
        "list the members of a class of your own in BOOST_HANA_ADAPT_STRUCT");
  }
}

}  // namespace validates::detail
