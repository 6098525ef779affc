#pragma once

#include <validates/detail/core/plain_structs.hpp>
#include <validates/detail/rules/review/unchecked_members.hpp>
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

/// Holds for a transient member of a plain struct that no normaliser can reach. It need not be
/// compared, and its type may not allow that.
template <class T, class Name>
concept EscapesNormalizers = PlainStruct<T> && IsTransient<T, Name> &&
                             !declares_for_member(outline_if_any<T>(), "normalizing") &&
                             !declares_for_member(outline_if_any<T>(), "normalized", Name::value) &&
                             !applies_to_member(outline_if_any<T>(), Name::value, "nested");

/// Returns whether `given` is the same as `clean`, which is `normalized(given)`.
template <class T>
bool is_same_as_normalized(const T& given, const T& clean) {
  if constexpr (PlainStruct<T>) {
    bool all = true;
    for_each_member<T>([&]<class Name>([[maybe_unused]] Name name, [[maybe_unused]] auto get) {
      if constexpr (!EscapesNormalizers<T, Name>)
        all = all && same_member_value<false>(given, clean, name, get);
    });
    return all;
  } else {
    return same_value<false>(clean, given);
  }
}

/// Normalises what an update changes. A member keeps its value from `before` unless the caller has
/// changed it, or a step derives it from one that the caller has changed.
template <class T>
void normalize_change(const T& before, T& after) {
  T clean_after = normalized(after);
  if (is_same_as_normalized(after, clean_after)) return;
  const T clean_before = normalized(before);
  for_each_member<T>([&]<class Name>([[maybe_unused]] Name name, [[maybe_unused]] auto get) {
    if constexpr (!EscapesNormalizers<T, Name>) {
      if (same_member_value<false>(before, after, name, get) &&
          same_member_value<false>(clean_before, clean_after, name, get))
        get(clean_after) = get(before);
    }
  });
  after = std::move(clean_after);
}

}  // namespace validates::detail
