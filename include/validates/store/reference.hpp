#pragma once

#include <validates/store/table.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace validates::store {

/// Says what erasing a parent does to the rows that refer to it.
enum class OnErase : std::uint8_t {
  refuse,
  cascade,
  /// Empties those of the referring columns that are nullable, and keeps the others. At least one
  /// must be nullable.
  nullify,
};

/// Describes a foreign key. A row with a null in any of `columns` refers to nothing.
struct Reference {
  /// This is the same object to which the steps that write the child's rows point. It has an index
  /// on exactly `columns`, without filters.
  const Table* child = nullptr;
  std::vector<std::size_t> columns{};
  /// This view of the parent's table has only the columns of its primary key, in the key's order.
  Table parent{};
  OnErase on_erase = OnErase::refuse;
};

using References = std::span<const Reference* const>;

}  // namespace validates::store
