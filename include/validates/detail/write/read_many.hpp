#pragma once

#include <validates/store/cross_row.hpp>
#include <validates/store/store.hpp>

#include <optional>
#include <span>
#include <vector>

namespace validates::detail {

/// Returns what `Store::read` gives for each key, in as few round trips as the store allows.
inline std::vector<std::optional<store::Row>> read_many(Store& store, const store::Table& table,
                                                        std::span<const store::Row> keys) {
  std::vector<std::optional<store::Row>> rows;
  if (store.cross_row() != nullptr && !keys.empty())
    rows = store.cross_row()->read_many(table, keys);
  while (rows.size() < keys.size()) rows.push_back(store.read(table, keys[rows.size()]));
  return rows;
}

}  // namespace validates::detail
