#pragma once

#include <validates/core/rule.hpp>
#include <validates/detail/core/blank_text.hpp>

namespace validates {
namespace detail {

/// Returns true for empty optionals, pointers and containers, and for text that has only white
/// space and invisible characters. `false` and `0` are not blank.
template <class Value>
[[gnu::always_inline]] constexpr bool is_blank(const Value& value) {
  if constexpr (Nullable<Value>) {
    return !value || is_blank(content_of(value));
  } else if constexpr (Text<Value>) {
    return is_blank_text(as_text(value));
  } else if constexpr (Container<Value>) {
    return std::ranges::begin(value) == std::ranges::end(value);
  } else if constexpr (Variant<Value>) {
    return value.valueless_by_exception() ||
           visit([]<class Held>(
                     const Held& held) { return type_name<Held> == "monostate" || is_blank(held); },
                 value);
  } else if constexpr (WeakPointer<Value>) {
    return value.expired();
  } else {
    return false;
  }
}

struct Presence : Rule {
  static constexpr ErrorKind blank{"blank", "must not be blank"};

  template <class Value>
  static constexpr bool sees_empty = true;

  template <class At>
  static constexpr Description describe() {
    return {.name = "presence"};
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    if (is_blank(value)) scope.fail(blank);
  }
};

struct Absence : Rule {
  static constexpr ErrorKind present{"present", "must be left blank"};

  template <class Value>
  static constexpr bool sees_empty = true;

  template <class Value, class Model>
  static constexpr auto review() {
    constexpr bool can_be_blank =
        Nullable<Value> || Text<Value> || Container<Value> || Variant<Value> || WeakPointer<Value>;
    static_assert(can_be_blank,
                  "validates: absence needs a value that can be blank, such as an optional, text "
                  "or a container");
    return std::bool_constant<can_be_blank>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "absence", .identity = Nullable<typename At::Value> ? "" : never_null};
  }

  static constexpr void check(const auto& value, const auto& scope) {
    if (!is_blank(value)) scope.fail(present);
  }
};

template <class... Rules>
struct AllowBlank : Group<Rules...> {
  template <class At>
  static constexpr Description describe() {
    return Group<Rules...>::template describe_as<At>("allow_blank");
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    if (!is_blank(value)) run_all<Rules...>(value, scope);
  }
};

}  // namespace detail

inline constexpr detail::Presence presence{};
inline constexpr detail::Absence absence{};

/// Applies rules only to a value that is not blank.
inline constexpr detail::Builder<detail::AllowBlank> allow_blank{};

}  // namespace validates
