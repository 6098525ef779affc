#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/described.hpp>

#include <cstddef>
#include <type_traits>

namespace validates {
namespace detail {

template <class... Rules>
struct InTurn : Group<Rules...> {
  template <class At>
  static constexpr Description describe() {
    return Group<Rules...>::template describe_as<At>("in_turn");
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    [[maybe_unused]] const std::size_t before = scope.failures();
    static_cast<void>(((run<Rules>(value, scope), scope.failures() == before) && ...));
  }
};

template <class R>
constexpr bool would_pass(const auto& value, const auto& scope) {
  PassFail verdict;
  scope.in_separate_pass([&] { run<R>(value, scope.with_sink(verdict)); });
  return !verdict.failed;
}

template <bool Any, class... Rules>
struct Alternatives : Combination<Rules...> {
  static constexpr ErrorKind invalid{"invalid", "is not valid"};

  /// `none_of` skips an empty value. Its inner rules would pass on that value, and negating them
  /// would turn the pass into a failure.
  template <class Value>
  static constexpr bool sees_empty = Any;

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr ((std::is_base_of_v<Annotation, Rules> || ...)) {
      static_assert(
          dependent_false<Value>,
          "validates: is::described cannot be inside any_of or none_of; put it beside them");
      return std::false_type{};
    } else {
      return ReviewAll<Value, Model, Rules...>{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return Combination<Rules...>::template describe_as<At>(Any ? "any_of" : "none_of");
  }

  static constexpr void check(const auto& value, const auto& scope) {
    if ((would_pass<Rules>(value, scope) || ...) != Any) scope.fail(invalid);
  }
};

template <class... Rules>
using AnyOf = Alternatives<true, Rules...>;
template <class... Rules>
using NoneOf = Alternatives<false, Rules...>;

}  // namespace detail

/// Applies rules in order and stops at the first that fails, so that a costly rule runs only after
/// the cheap ones pass.
inline constexpr detail::Builder<detail::InTurn> in_turn{};

namespace is {

inline constexpr detail::Builder<detail::AnyOf> any_of{};
/// Negates rules: the value passes only if every one of the rules fails.
inline constexpr detail::Builder<detail::NoneOf> none_of{};

}  // namespace is
}  // namespace validates
