#pragma once

#include <cstddef>
#include <cstdlib>
#include <type_traits>
#include <utility>

// These tests find out what an aggregate is made of, by asking which initialisers it takes. If an
// initialiser does not convert to a base, the compiler tries it on the first part of that base.
// Boost.PFR cannot serve here, because it refuses a struct that has a base.
namespace validates::detail {

/// Converts to each type for which `Test::holds` is true. It is never evaluated.
template <class Test, std::size_t Position = 0>
struct Initializer {
  template <class Part>
    requires(Test::template holds<Part>)
  operator Part() const&& {
    std::abort();
  }
};

/// Selects the bases of `T` that an initialiser cannot enter.
template <class T>
struct ClosedBase {
  template <class Part>
  static constexpr bool holds = std::is_base_of_v<Part, T> && !std::is_same_v<Part, T> &&
                                (std::is_empty_v<Part> || !std::is_aggregate_v<Part>);
};

/// Selects the members of `T` and of its bases, and its closed bases.
template <class T>
struct AnyPart {
  template <class Part>
  static constexpr bool holds = !std::is_base_of_v<Part, T> || ClosedBase<T>::template holds<Part>;
};

template <class T>
struct AnyBase {
  template <class Part>
  static constexpr bool holds = std::is_base_of_v<Part, T> && !std::is_same_v<Part, T>;
};

struct NoPart {
  template <class Part>
  static constexpr bool holds = false;
};

template <class T, class Test, std::size_t... Before>
constexpr bool takes_initializer_after(std::index_sequence<Before...> /*positions*/) {
  return requires { T{Initializer<AnyPart<T>, Before>{}..., Initializer<Test>{}}; };
}

/// Holds if `Test` selects the part of `T` at this position.
template <class T, std::size_t Position, class Test>
concept HasPartAt = std::is_aggregate_v<T> &&
                    takes_initializer_after<T, Test>(std::make_index_sequence<Position>{});

/// Holds if `Test` selects the first base of `T`, the first base of that one, and so on. A first
/// member such as a `std::any` takes any initialiser, and so proves nothing.
template <class T, class Test>
concept HasLeadingBase = HasPartAt<T, 0, Test> && !HasPartAt<T, 0, NoPart>;

/// Returns whether `T` is an aggregate with more than `Count` members, including those of its
/// bases.
template <class T, std::size_t Count, std::size_t ClosedBases = 0>
constexpr bool has_more_members_than() {
  if constexpr (!HasPartAt<T, Count + ClosedBases, AnyPart<T>>) {
    return false;
  } else {
    constexpr std::size_t found = []<std::size_t... At>(std::index_sequence<At...>) {
      return (std::size_t{HasPartAt<T, At, ClosedBase<T>> && !HasPartAt<T, At, NoPart>} + ...);
    }(std::make_index_sequence<Count + ClosedBases + 1>{});
    if constexpr (found == ClosedBases) {
      return true;
    } else {
      return has_more_members_than<T, Count, found>();
    }
  }
}

}  // namespace validates::detail
