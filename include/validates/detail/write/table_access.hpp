#pragma once

#include <validates/detail/write/index_lookup.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/store/value.hpp>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace validates::detail {

class Attempt;

/// Says how much of a listing a read wants.
enum class Extent : std::uint8_t { all, first, last };

/// One model's table as one attempt sees it. Every read shows the attempt's own writes, and its
/// commit holds only if the answer is still true.
struct TableAccess {
  Attempt& attempt;
  const TableMapping& mapping;
  /// Unless this is null, the rows of other tenants do not exist.
  const store::Value* tenant = nullptr;

  /// Returns the table of another model of the same `Repositories`. `type` is its `type_key`.
  [[nodiscard]] TableAccess of_model(std::string_view type) const;
  [[nodiscard]] TableAccess of(const TableMapping& other) const { return {attempt, other, tenant}; }

  /// An empty key stands for one that no row can have.
  [[nodiscard]] std::optional<store::Row> read(const store::Row& key) const;
  [[nodiscard]] std::vector<store::Row> list(const IndexLookup& lookup,
                                             Extent extent = Extent::all) const;
};

}  // namespace validates::detail
