#pragma once

#include <validates/store/reference.hpp>

#include <cstddef>
#include <vector>

namespace validates::store::detail {

/// Returns the referring columns that `OnErase::nullify` empties.
inline std::vector<std::size_t> nullified_columns(const Reference& reference) {
  std::vector<std::size_t> columns;
  for (const std::size_t column : reference.columns) {
    if (reference.child->columns[column].nullable) columns.push_back(column);
  }
  return columns;
}

/// Returns whether the parent's erase empties some of the referring columns and keeps others.
inline bool nullifies_in_part(const Reference& reference) {
  return reference.on_erase == OnErase::nullify &&
         nullified_columns(reference).size() < reference.columns.size();
}

}  // namespace validates::store::detail
