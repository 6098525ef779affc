#pragma once

namespace validates::detail {

/// Does what `std::isnan` does, which is not `constexpr` in C++20.
template <class Real>
constexpr bool is_nan(Real number) {
  return number != number;  // NOLINT(misc-redundant-expression)
}

}  // namespace validates::detail
