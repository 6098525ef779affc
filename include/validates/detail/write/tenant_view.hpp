#pragma once

#include <validates/detail/write/index_lookup.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

namespace validates::detail {

class Attempt;
struct ParentLink;

/// Decides which rows of a table exist for one tenant. A model without an `is::tenant` belongs to
/// the tenants of its ancestors, and is shared by all if none of them has one.
struct TenantView {
  const TableMapping& mapping;
  /// If this is null, all rows exist.
  const store::Value* tenant;
  /// Ancestors are read through this attempt, or if it is null, straight from the store.
  Attempt* attempt = nullptr;
  /// This limits the reads that go straight to the store.
  store::Deadline deadline = store::no_deadline;

  [[nodiscard]] bool shows(const store::Row& row) const;

  /// Returns the first link through which the row could inherit the tenant, if the view does not
  /// show the row. Returns null otherwise, and for a model that has a tenant of its own.
  [[nodiscard]] const ParentLink* link_to_missing_owner(const store::Row& row) const;

  /// Returns the lookup for the tenant's own part of a listing, and that of a unique value as it
  /// is. Throws `std::invalid_argument` if no index can keep the tenants apart.
  [[nodiscard]] IndexLookup narrowed(IndexLookup lookup) const;
};

/// Returns whether the model has a tenant, or an ancestor that has.
bool belongs_to_tenants(const TableMapping& mapping);

/// Returns the index by which one tenant lists what `index` lists for all.
store::Index index_for_tenant(const TableMapping& mapping, store::Index index);

}  // namespace validates::detail
