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

/// The type of a container's items, or of a map's values.
template <Container T>
using ElementOf = typename Elements<T>::Type;

template <Container T>
[[gnu::always_inline]] constexpr decltype(auto) element_at(const auto& iterator) {
  if constexpr (Map<T>) {
    return (iterator->second);
  } else if constexpr (std::is_reference_v<decltype(*iterator)>) {
    return *iterator;
  } else {
    // The conversion also turns a proxy, such as that of vector<bool>, into a plain value.
    return ElementOf<T>(*iterator);
  }
}

/// Calls `use(iterator, scope)` for each item, with a scope at the item's index or key. It stops
/// once further items cannot change the result.
template <Container T>
[[gnu::always_inline]] constexpr void for_each_item(const T& items, const auto& scope,
                                                    const auto& use) {
  std::size_t position = 0;
  const auto end = std::ranges::end(items);
  for (auto item = std::ranges::begin(items); item != end && !scope.is_decided();
       ++item, ++position) {
    if constexpr (Map<T>) {
      use(item, scope.below(MapKey<typename T::key_type>{&item->first, position}));
    } else {
      use(item, scope.below(position));
    }
  }
}

template <template <class...> class Holder, class... Held>
TypeList<Held...> alternatives_of(const Holder<Held...>&);

template <Variant T>
using AlternativesOf = decltype(alternatives_of(std::declval<const T&>()));

template <bool Keys, class... Rules>
struct Each : Rule {
  template <class Value>
  static constexpr bool is_iterable = Keys ? Map<Value> : Container<Value>;

  /// Returns the types that the inner rules are applied to. For a variant, only the alternatives
  /// that are containers (or maps, for `each_key`) contribute.
  template <class Value>
  static constexpr auto checked_types() {
    if constexpr (Variant<Value>) {
      return []<class... Held>(TypeList<Held...>) {
        return (checked_types<Unwrapped<Held>>() + ... + TypeList<>{});
      }(AlternativesOf<Value>{});
    } else if constexpr (!is_iterable<Value>) {
      return TypeList<>{};
    } else if constexpr (Keys) {
      return TypeList<typename Value::key_type>{};
    } else {
      return TypeList<ElementOf<Value>>{};
    }
  }

  template <class Model, class... Checked>
  static constexpr auto review_on(TypeList<Checked...> /*types*/) {
    static_assert(sizeof...(Checked) > 0, "validates: each needs a container, and each_key a map");
    return std::bool_constant<(sizeof...(Checked) > 0) &&
                              (ReviewAll<Checked, Model, Rules...>::value && ...)>{};
  }

  template <class Value, class Model>
  static constexpr auto review() {
    return review_on<Model>(checked_types<Value>());
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = Keys ? "each_key" : "each",
            .rules = describe_on<At>(checked_types<typename At::Value>())};
  }

  template <class Value>
  [[gnu::always_inline]] static constexpr void check(const Value& value, const auto& scope) {
    if constexpr (Variant<Value>) {
      if (!value.valueless_by_exception())
        visit([&](const auto& held) { run<Each>(held, scope); }, value);
    } else if constexpr (is_iterable<Value>) {
      for_each_item(value, scope, [](const auto& item, const auto& item_scope) {
        if constexpr (Keys) {
          run_all<Rules...>(item->first, item_scope);
        } else {
          run_all<Rules...>(element_at<Value>(item), item_scope);
        }
      });
    }
  }

 private:
  template <class At, class... Checked>
  static constexpr std::array alternatives{
      Description{.name = "alternative",
                  .rules = descriptions<typename At::template With<Checked>, Rules...>}...};

  template <class At, class... Checked>
  static constexpr std::span<const Description> describe_on(TypeList<Checked...> /*types*/) {
    if constexpr (sizeof...(Checked) == 1) {
      return descriptions<typename At::template With<Checked>..., Rules...>;
    } else {
      return alternatives<At, Checked...>;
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
