#pragma once

#include <validates/core/rule.hpp>

#include <array>

namespace validates {
namespace detail {

template <bool Wanted, class Names, class... Rules>
struct InContext;

template <bool Wanted, FixedString... Names, class... Rules>
struct InContext<Wanted, Contexts<Names...>, Rules...> : Group<Rules...> {
  static constexpr std::array<Param, sizeof...(Names)> params{Param{"context", text_of<Names>}...};

  template <class At>
  static constexpr Description describe() {
    return Group<Rules...>::template describe_as<At>(Wanted ? "on" : "except_on", params);
  }

  template <class AnyScope>
  [[gnu::always_inline]] static constexpr void check(const auto& value, const AnyScope& scope) {
    if constexpr ((AnyScope::Active::has(text_of<Names>) || ...) == Wanted) {
      run_all<Rules...>(value, scope);
    }
  }
};

template <bool Wanted, FixedString... Names>
struct ContextBuilder {
  template <class... Rules>
  constexpr InContext<Wanted, Contexts<Names...>, Rules...> operator()(
      const Rules&... /*rules*/) const {
    return {};
  }
};

}  // namespace detail

/// Applies rules only in one of these contexts. Writes run in "create" or "update".
template <FixedString Name, FixedString... More>
inline constexpr detail::ContextBuilder<true, Name, More...> on{};

/// Applies rules except in these contexts.
template <FixedString Name, FixedString... More>
inline constexpr detail::ContextBuilder<false, Name, More...> except_on{};

}  // namespace validates
