#pragma once

#include <validates/core/rule.hpp>
#include <validates/detail/core/aggregates.hpp>
#include <validates/detail/core/bound_members.hpp>
#include <validates/detail/core/reflection.hpp>

#include <cstddef>
#include <cstdlib>
#include <type_traits>
#include <utility>

// This header finds out whether a structured binding can take a class apart, and into how many
// members. A binding that does not fit is a hard error, so everything is asked before one is made.
namespace validates::detail {

/// What keeps the members of a class from being found without a macro.
enum class Obstacle {
  none,
  not_aggregate,
  base_or_array,
  /// The class is or has a union, is tuple-like, or has a member that cannot be counted.
  unclear_members,
  /// The class has a bit-field, a reference or a packed member.
  member_without_address,
  too_many_members
};

template <class T>
struct NoBase {
  template <class Part>
  static constexpr bool holds = !std::is_base_of_v<Part, T>;
};

template <class T>
struct NoUnion {
  template <class Part>
  static constexpr bool holds = !std::is_union_v<Part> && !std::is_same_v<Part, T>;
};

/// Binds to the references that an `Initializer` cannot. It is never evaluated.
struct ReferenceInitializer {
  template <class Part>
  operator Part&() const {
    std::abort();
  }
};

template <class Test, std::size_t>
using InitializerAt = Initializer<Test>;

template <class T, class Positions>
struct Initialization;

template <class T, std::size_t... At>
struct Initialization<T, std::index_sequence<At...>> {
  static constexpr bool fits_braces() {
    return requires { T{InitializerAt<NoBase<T>, At>{}...}; };
  }

  static constexpr bool leaves_a_reference() {
    return !leaves_a_member() &&
           requires { T{InitializerAt<NoBase<T>, At>{}..., ReferenceInitializer{}}; };
  }

  static constexpr bool leaves_a_member() {
    return requires { T{InitializerAt<NoBase<T>, At>{}..., {}}; };
  }

  /// Unlike braces, parentheses do not spread their initialisers over the parts of a base, an array
  /// or a union.
  template <class Test>
  static constexpr bool fits_parentheses() {
    return std::is_constructible_v<T, InitializerAt<Test, At>...>;
  }
};

template <class T, std::size_t Count>
using InitializationBy = Initialization<T, std::make_index_sequence<Count>>;

/// Holds for the most initialisers that `T` takes, and just above the limit. Too few do not fit
/// either, if a later member has no default.
template <class T, std::size_t Count>
concept EndsCount = Count > max_plain_members || (InitializationBy<T, Count>::fits_braces() &&
                                                  !InitializationBy<T, Count + 1>::fits_braces());

template <class T, std::size_t Count = 0>
constexpr std::size_t count_initializers() {
  if constexpr (EndsCount<T, Count>) {
    return Count;
  } else {
    return count_initializers<T, Count + 1>();
  }
}

template <class T>
inline constexpr MemberCount<count_initializers<T>()> member_count{};

/// Gives the members of a `T` addresses at compile time, without constructing one. An `extern`
/// object would not do for a type that has no linkage.
template <class T>
union Unconstructed {
  constexpr Unconstructed() : nothing{} {}
  constexpr ~Unconstructed() {}  // NOLINT(modernize-use-equals-default): that would be deleted

  char nothing;
  T object;
};

template <class T>
inline constexpr Unconstructed<T> unconstructed{};

template <std::size_t Count>
struct Addresses {
  const volatile void* of[Count + 1];
};

struct TakeAddresses {
  template <class... Members>
  constexpr Addresses<sizeof...(Members)> operator()(const Members&... members) const {
    return {{__builtin_addressof(members)...}};
  }
};

template <class T>
constexpr auto addresses_in(const T& object) {
  return bind_members(member_count<T>, object, TakeAddresses{});
}

/// The address of a bit-field or a packed member would be that of a copy, and a reference would
/// have to be read. Neither is a constant.
template <class T>
concept HasConstantAddresses =
    requires { typename MemberTag<addresses_in(unconstructed<T>.object)>; };

struct ListTypes {
  template <class... Members>
  constexpr TypeList<Members...> operator()(Members&... /*members*/) const {
    return {};
  }
};

/// Lists the declared types of the members of a `T` that `HasConstantAddresses`.
template <class T>
using MemberTypes = decltype(bind_members(member_count<T>, std::declval<T&>(), ListTypes{}));

/// Some compilers give a packed member an address, although it may be misaligned.
template <class T, class... Members>
constexpr bool is_packed(TypeList<Members...> /*members*/) {
  return ((alignof(Members) > alignof(T)) || ...);
}

template <class T>
constexpr Obstacle find_obstacle_in_aggregate() {
  constexpr std::size_t count = member_count<T>;
  using Whole = InitializationBy<T, count>;
  // NOLINTNEXTLINE(bugprone-branch-clone): each test compiles only if the earlier ones have failed.
  if constexpr (!Whole::fits_braces()) {
    return Obstacle::member_without_address;
  } else if constexpr (!Whole::template fits_parentheses<NoBase<T>>() ||
                       HasLeadingBase<T, AnyBase<T>>) {
    return Obstacle::base_or_array;
  } else if constexpr (count > max_plain_members) {
    return Obstacle::too_many_members;
  } else if constexpr (Whole::leaves_a_reference()) {
    return Obstacle::member_without_address;
  } else if constexpr (Whole::leaves_a_member() || (count == 0 && !std::is_empty_v<T>) ||
                       (count > 0 && !Whole::template fits_parentheses<NoUnion<T>>())) {
    return Obstacle::unclear_members;
  } else if constexpr (!HasConstantAddresses<T>) {
    return Obstacle::member_without_address;
  } else {
    return is_packed<T>(MemberTypes<T>{}) ? Obstacle::member_without_address : Obstacle::none;
  }
}

template <class T>
constexpr Obstacle find_obstacle() {
  if constexpr (!std::is_aggregate_v<T>) {
    return Obstacle::not_aggregate;
  } else if constexpr (std::is_union_v<T> || requires { std::tuple_size<T>::value; }) {
    return Obstacle::unclear_members;
  } else {
    return find_obstacle_in_aggregate<T>();
  }
}

}  // namespace validates::detail
