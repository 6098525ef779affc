#pragma once

#include <range/v3/algorithm/find_if.hpp>

#include <cstddef>

namespace validates::store::detail {

/// Returns the position of the first item that passes the test, or the number of items if none
/// does. Columns and indexes are known by their positions.
std::size_t find_position(const auto& items, const auto& test) {
  return static_cast<std::size_t>(ranges::find_if(items, test) - items.begin());
}

}  // namespace validates::store::detail
