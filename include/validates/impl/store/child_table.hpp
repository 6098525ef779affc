#pragma once

#include <validates/store/table.hpp>

#include <cstddef>
#include <memory>
#include <optional>

namespace validates::store::detail {

/// Describes a table whose rows are erased together with their parents. It is a node of the list
/// that each `Store` keeps for `CascadeRegistry`.
struct ChildTable {
  /// This view has the columns of the key, of the reference and of the version. Its only index is
  /// on the referring columns.
  Table view{};
  std::optional<std::size_t> version{};
  Table parent{};

  std::unique_ptr<const ChildTable> next{};
};

}  // namespace validates::store::detail
