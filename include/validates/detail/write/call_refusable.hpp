#pragma once

#include <validates/core/report.hpp>

#include <concepts>
#include <type_traits>

namespace validates::detail {

/// Calls a user's function, which may refuse by returning a `Report`.
template <class Function, class... Arguments>
Report call_refusable(Function& function, Arguments&... arguments) {
  using Result = std::invoke_result_t<Function&, Arguments&...>;
  if constexpr (std::is_void_v<Result>) {
    function(arguments...);
    return {};
  } else {
    static_assert(std::same_as<std::remove_cvref_t<Result>, Report>,
                  "validates: a write's function must return nothing or a Report");
    return function(arguments...);
  }
}

}  // namespace validates::detail
