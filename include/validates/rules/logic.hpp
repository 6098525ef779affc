#pragma once

#include <validates/core/rule.hpp>

#include <cstddef>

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
  Verdict verdict;
  scope.aside([&] { run<R>(value, scope.reporting_to(verdict)); });
  return !verdict.failed;
}

template <bool Any, class... Rules>
struct Alternatives : Combination<Rules...> {
  static constexpr ErrorKind invalid{"invalid", "is not valid"};

  /// Negation must not turn an empty value's pass into a failure.
  template <class Value>
  static constexpr bool sees_empty = Any;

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

/// Stops at the first rule that fails, so that a costly one runs only after the cheap ones pass.
inline constexpr detail::Builder<detail::InTurn> in_turn{};

namespace is {

inline constexpr detail::Builder<detail::AnyOf> any_of{};
/// Negation: every one of the rules must fail.
inline constexpr detail::Builder<detail::NoneOf> none_of{};

}  // namespace is
}  // namespace validates
