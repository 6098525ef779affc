#pragma once

#include <validates/detail/core/plain_structs.hpp>
#include <validates/detail/rules/same_value.hpp>
#include <validates/rules/normalize.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>
#include <utility>

namespace validates::detail {

/// Unlike `std::copyable`, this looks into optionals, containers and structs.
template <class T, int Levels = 8>
constexpr bool is_deeply_copyable() {
  bool all = std::copyable<T>;
  if constexpr (Levels == 0) {
    return all;
  } else if constexpr (Reflected<T>) {
    for_each_member<T>([&](std::string_view /*name*/, auto get) {
      all =
          all &&
          is_deeply_copyable<std::remove_cvref_t<decltype(get(std::declval<T&>()))>, Levels - 1>();
    });
  } else if constexpr (Optional<T>) {
    all = all && is_deeply_copyable<ContentOf<T>, Levels - 1>();
  } else if constexpr (Container<T>) {
    all = all && is_deeply_copyable<ElementOf<T>, Levels - 1>();
  }
  return all;
}

/// Normalises what an update changes. A member keeps its value from `before` unless the caller has
/// changed it, or a step derives it from one that the caller has changed.
template <class T>
void normalize_change(const T& before, T& after) {
  T clean_after = normalized(after);
  if (same_value<false>(clean_after, after)) return;
  const T clean_before = normalized(before);
  for_each_member<T>([&](auto name, auto get) {
    if (same_member_value<false>(before, after, name, get) &&
        same_member_value<false>(clean_before, clean_after, name, get))
      get(clean_after) = get(before);
  });
  after = std::move(clean_after);
}

}  // namespace validates::detail
