#pragma once

#include <validates/core/rule.hpp>

#include <cstddef>
#include <type_traits>

namespace validates {
namespace detail {

template <class T>
struct Elements {
  using Type = ItemOf<T>;
};
template <Map T>
struct Elements<T> {
  using Type = std::remove_cv_t<typename T::mapped_type>;
};

/// A container's items, or a map's values.
template <Container T>
using ElementOf = typename Elements<T>::Type;

template <Container T>
[[gnu::always_inline]] constexpr decltype(auto) element_at(const auto& iterator) {
  if constexpr (Map<T>) {
    return (iterator->second);
  } else if constexpr (std::is_reference_v<decltype(*iterator)>) {
    return *iterator;
  } else {
    return ElementOf<T>(*iterator);  // also the end of a proxy, such as vector<bool>'s
  }
}

/// Calls `use(iterator, scope)` for each item, at its index or key, until the result is settled.
template <Container T>
[[gnu::always_inline]] constexpr void for_each_item(const T& items, const auto& scope,
                                                    const auto& use) {
  std::size_t position = 0;
  const auto end = std::ranges::end(items);
  for (auto item = std::ranges::begin(items); item != end && !scope.settled(); ++item, ++position) {
    if constexpr (Map<T>) {
      use(item, scope.below(MapKey<typename T::key_type>{&item->first, position}));
    } else {
      use(item, scope.below(position));
    }
  }
}

template <template <class...> class Holder, class... Held>
Parts<Held...> alternatives_of(const Holder<Held...>&);

template <Variant T>
using AlternativesOf = decltype(alternatives_of(std::declval<const T&>()));

template <bool Keys, class... Rules>
struct Each : Rule {
  template <class Value>
  static constexpr bool fits = Keys ? Map<Value> : Container<Value>;

  /// The types that the rules meet. Of a variant, only the alternatives that fit take part.
  template <class Value>
  static constexpr auto judged() {
    if constexpr (Variant<Value>) {
      return []<class... Held>(Parts<Held...>) {
        return (judged<Unwrapped<Held>>() + ... + Parts<>{});
      }(AlternativesOf<Value>{});
    } else if constexpr (!fits<Value>) {
      return Parts<>{};
    } else if constexpr (Keys) {
      return Parts<typename Value::key_type>{};
    } else {
      return Parts<ElementOf<Value>>{};
    }
  }

  template <class Model, class... Judged>
  static constexpr auto review_on(Parts<Judged...> /*judged*/) {
    static_assert(sizeof...(Judged) > 0, "validates: each needs a container, and each_key a map");
    return std::bool_constant<(sizeof...(Judged) > 0) &&
                              (ReviewAll<Judged, Model, Rules...>::value && ...)>{};
  }

  template <class Value, class Model>
  static constexpr auto review() {
    return review_on<Model>(judged<Value>());
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = Keys ? "each_key" : "each",
            .rules = describe_on<At>(judged<typename At::Value>())};
  }

  template <class Value>
  [[gnu::always_inline]] static constexpr void check(const Value& value, const auto& scope) {
    if constexpr (Variant<Value>) {
      if (!value.valueless_by_exception())
        visit([&](const auto& held) { run<Each>(held, scope); }, value);
    } else if constexpr (fits<Value>) {
      for_each_item(value, scope, [](const auto& item, const auto& there) {
        if constexpr (Keys) {
          run_all<Rules...>(item->first, there);
        } else {
          run_all<Rules...>(element_at<Value>(item), there);
        }
      });
    }
  }

 private:
  template <class At, class... Judged>
  static constexpr std::array alternatives{
      Description{.name = "alternative",
                  .rules = descriptions<typename At::template With<Judged>, Rules...>}...};

  template <class At, class... Judged>
  static constexpr std::span<const Description> describe_on(Parts<Judged...> /*judged*/) {
    if constexpr (sizeof...(Judged) == 1) {
      return descriptions<typename At::template With<Judged>..., Rules...>;
    } else {
      return alternatives<At, Judged...>;
    }
  }
};

template <class... Rules>
using EachElement = Each<false, Rules...>;
template <class... Rules>
using EachKey = Each<true, Rules...>;

}  // namespace detail

/// Applies rules to each item of a container, or each value of a map.
inline constexpr detail::Builder<detail::EachElement> each{};
/// Applies rules to each key of a map.
inline constexpr detail::Builder<detail::EachKey> each_key{};

}  // namespace validates
