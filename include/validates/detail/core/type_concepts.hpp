#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <string_view>
#include <type_traits>

// These concepts classify the values that rules check. Each tests for a type's operations instead
// of naming the type, so that a model's file compiles <chrono>, <memory>, <optional> or <variant>
// only if it uses them.
namespace validates::detail {

template <class T>
concept CharPointer = std::same_as<T, const char*> || std::same_as<T, char*>;

template <class T>
concept Text = !CharPointer<T> && std::is_convertible_v<const T&, std::string_view>;

template <class T>
concept Optional = requires(const T& value) {
  value.has_value();
  *value;
};

template <class T>
concept SmartPointer = requires(const T& pointer) {
  typename T::element_type;
  pointer.get();
  *pointer;
};

template <class T>
concept WeakPointer = requires(const T& pointer) {
  typename T::element_type;
  pointer.expired();
};

template <class T>
concept Nullable = Optional<T> || SmartPointer<T> ||
                   (std::is_pointer_v<T> && std::is_object_v<std::remove_pointer_t<T>>);

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

template <class T>
concept Number = Integer<T> || std::floating_point<T>;

/// Holds for each `FixedDecimal`.
template <class T>
concept AnyFixedDecimal = requires { typename T::IsFixedDecimal; };

template <class T>
concept Container = !Text<T> && !Nullable<T> && requires(const T& range) {
  std::ranges::begin(range);
  std::ranges::end(range);
};

template <class T>
concept Map = Container<T> && requires { typename T::mapped_type; };

template <class T>
concept Variant = requires(const T& variant) { variant.valueless_by_exception(); };

template <class T>
concept CalendarDate = requires(const T& date) {
  static_cast<int>(date.year());
  static_cast<unsigned>(date.month());
  static_cast<unsigned>(date.day());
  date.ok();
};

template <class T>
concept TimePoint = requires(const T& time) {
  { time.time_since_epoch().count() } -> std::integral;
};

template <Container T>
using ItemOf =
    std::remove_cv_t<std::iter_value_t<decltype(std::ranges::begin(std::declval<const T&>()))>>;

/// Returns a view of the text. A character array ends at its first NUL, or at its bound if it has
/// none.
template <Text T>
[[gnu::always_inline]] constexpr std::string_view as_text(const T& text) {
  if constexpr (std::is_array_v<T>) {
    std::size_t size = 0;
    while (size < std::extent_v<T> && text[size] != '\0') ++size;
    return {text, size};
  } else {
    return text;
  }
}

/// Returns the content of an optional or pointer, which must not be empty.
template <Nullable T>
[[gnu::always_inline]] constexpr decltype(auto) content_of(const T& holder) {
  if constexpr (CharPointer<T>) {
    return std::string_view{holder};
  } else {
    return *holder;  // NOLINT(bugprone-unchecked-optional-access): the caller has checked
  }
}

template <Nullable T>
using ContentOf = std::remove_cvref_t<decltype(content_of(std::declval<const T&>()))>;

template <class T>
struct Innermost {
  using Type = T;
};
template <Nullable T>
struct Innermost<T> : Innermost<ContentOf<T>> {};

/// The type that remains after removing every layer of optional or pointer from `T`.
template <class T>
using Unwrapped = typename Innermost<T>::Type;

/// Calls `use` with the innermost value, or not at all when an optional or pointer is empty.
template <class T, class Use>
[[gnu::always_inline]] constexpr void if_present(const T& value, const Use& use) {
  if constexpr (Nullable<T>) {
    if (value) if_present(content_of(value), use);
  } else {
    use(value);
  }
}

}  // namespace validates::detail
