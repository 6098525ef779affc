#pragma once

#include <validates/core/validator.hpp>
#include <validates/rules/changed.hpp>
#include <validates/rules/each.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace validates {

/// `nested` enters at most this many levels of models, and reports `too_deep` beyond that.
inline constexpr std::size_t max_nesting_depth = 256;

namespace detail {

template <class T>
concept ReferenceWrapper = requires(const T& wrapper) {
  { wrapper.get() } -> std::same_as<typename T::type&>;
};

template <class T>
inline constexpr bool is_from_template = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_from_template<Template<Arguments...>> = true;
template <template <class, std::size_t> class Template, class Item, std::size_t Size>
inline constexpr bool is_from_template<Template<Item, Size>> = true;

/// Returns the model types that a `T` is or contains. If `Declared` is false, any class counts as a
/// model, because its rules may be declared later. A plain class that is `Held` by another type is
/// then not examined at all, because it may still be incomplete.
template <class T, bool Declared = true, bool Held = true>
constexpr auto models_within() {
  if constexpr (Declared ? requires { requires Declared && Declares<T>; }
                         : Held && std::is_class_v<T> && !is_from_template<T>) {
    return TypeList<T>{};
  } else if constexpr (Nullable<T>) {
    return models_within<ContentOf<T>, Declared>();
  } else if constexpr (WeakPointer<T>) {
    return models_within<std::remove_cv_t<typename T::element_type>, Declared>();
  } else if constexpr (ReferenceWrapper<T>) {
    return models_within<std::remove_cv_t<typename T::type>, Declared>();
  } else if constexpr (Variant<T>) {
    return []<class... Kinds>(TypeList<Kinds...>) {
      return (models_within<Kinds, Declared>() + ...);
    }(AlternativesOf<T>{});
  } else if constexpr (Map<T>) {
    return models_within<typename T::key_type, Declared>() +
           models_within<ElementOf<T>, Declared>();
  } else if constexpr (requires { requires !std::same_as<ElementOf<T>, T>; }) {
    return models_within<ElementOf<T>, Declared>();
  } else if constexpr (!Declared && std::is_class_v<T> && !Text<T>) {
    return TypeList<T>{};
  } else {
    return TypeList<>{};
  }
}

template <class T, bool Declared = true>
concept ContainsModel = !std::same_as<decltype(models_within<T, Declared, false>()), TypeList<>>;

template <class... Models>
inline constexpr std::array<const Description*, sizeof...(Models)> model_descriptions{
    &model_description<RulesFor<Models>>...};

struct Nested : Rule {
  static constexpr std::array params{Param{"count", max_nesting_depth}};
  static constexpr ErrorKind too_deep{"too_deep", "is nested more than %{count} levels deep",
                                      params};

  template <class Value>
  static constexpr bool sees_empty = true;

  template <class Value, class Model>
  static constexpr auto review() {
    constexpr bool may_hold_model = ContainsModel<Value, false>;
    static_assert(
        may_hold_model,
        "validates: nested needs a model, or an optional, pointer, container or variant of models");
    return std::bool_constant<may_hold_model>{};
  }

  template <class At>
  static constexpr Description describe() {
    if constexpr (At::deep) {
      return {.name = "nested", .models = describe_models(models_within<typename At::Value>())};
    } else {
      return {.name = "nested"};
    }
  }

  template <class Value>
  static constexpr void check(const Value& value, const auto& scope) {
    static_assert(ContainsModel<Value>,
                  "validates: nested found a type with no rules; declare them with VALIDATES "
                  "before this use");
    descend(value, scope, false);
  }

 private:
  template <class... Models>
  static constexpr std::span<const Description* const> describe_models(
      TypeList<Models...> /*models*/) {
    return model_descriptions<Models...>;
  }

  /// Validates every model that `value` is or contains. `shared` is true if the same object may
  /// also be reachable by another path.
  template <class Value>
  static constexpr void descend(const Value& value, const auto& scope, bool shared) {
    if constexpr (!ContainsModel<Value>) {
      return;
    } else if constexpr (Declares<Value>) {
      if (may_enter(&value, type_key<Value>, scope, shared)) enter(value, scope);
    } else if constexpr (Nullable<Value>) {
      if (value) descend(*value, scope, shared || may_share(value));
    } else if constexpr (WeakPointer<Value>) {
      descend(value.lock(), scope, true);
    } else if constexpr (ReferenceWrapper<Value>) {
      descend(value.get(), scope, true);
    } else if constexpr (Variant<Value>) {
      if (!value.valueless_by_exception())
        visit([&](const auto& held) { descend(held, scope, shared); }, value);
    } else {
      for_each_item(value, scope, [shared](const auto& item, const auto& item_scope) {
        if constexpr (Map<Value>) descend(item->first, item_scope, shared);
        descend(element_at<Value>(item), item_scope,
                shared || std::ranges::enable_borrowed_range<Value>);
      });
    }
  }

  template <class Holder>
  static constexpr bool may_share([[maybe_unused]] const Holder& holder) {
    if constexpr (requires { holder.use_count(); }) {
      return holder.use_count() > 1;
    } else {
      return std::is_pointer_v<Holder>;
    }
  }

  /// Returns false if the object is one of its own ancestors, was already validated through another
  /// path, or is nested too deeply. `too_deep` is reported only once in each pass.
  static constexpr bool may_enter(const void* object, const std::string_view& type,
                                  const auto& scope, bool shared) {
    const Ancestor& parent = scope.place.ancestor();
    bool recursive = false;
    for (const Ancestor* outer = &parent;; outer = outer->parent) {
      if (outer->object == object && *outer->type == type) return false;
      recursive = recursive || (shared && *outer->type == type);
      if (outer->depth == 0) break;
    }
    if (recursive && !parent.visited->first_visit(object, type)) return false;
    if (parent.depth < max_nesting_depth) return true;
    if (parent.visited->first_visit(parent.visited, too_deep.code)) scope.fail(too_deep);
    return false;
  }

  template <class Model>
  static constexpr void enter(const Model& model, const auto& scope) {
    static_assert(
        !UsesChanged<RulesFor<Model>> || !Declares<std::remove_cvref_t<decltype(scope.model())>>,
        "validates: changed cannot stand in a nested model, which has no earlier state "
        "of its own");
    using Place = decltype(scope.place);
    const Ancestor& parent = scope.place.ancestor();
    const Ancestor link{.object = &model,
                        .type = &type_key<Model>,
                        .visited = parent.visited,
                        .depth = parent.depth + 1,
                        .parent = &parent,
                        .place = &scope.place,
                        .write_place = [](const void* place, Path& path) {
                          static_cast<const Place*>(place)->write(path);
                        }};
    RulesFor<Model>::check(model, scope.with_model(model, NestedModelPlace{&link}));
  }
};

struct Unchecked : Rule {
  template <class Value>
  static constexpr bool sees_empty = true;

  template <class At>
  static constexpr Description describe() {
    return {.name = "unchecked"};
  }

  static constexpr void check(const auto& /*value*/, const auto& /*scope*/) {}
};

}  // namespace detail

/// Runs the rules of the models that a member holds, through optionals, pointers, containers, maps
/// and variants. In a recursive model, an object that is reachable by several paths is validated
/// once.
inline constexpr detail::Nested nested{};

namespace is {

/// Says that the models which a member holds are meant to be parsed and stored without their rules.
inline constexpr detail::Unchecked unchecked{};

}  // namespace is

}  // namespace validates
