#pragma once

#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/table_access.hpp>
#include <validates/detail/write/tenant_view.hpp>
#include <validates/store/value.hpp>

#include <range/v3/algorithm/any_of.hpp>

#include <cstdint>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace validates::detail {

enum class Owner : std::uint8_t { this_tenant, all_tenants, not_this_tenant };

/// Finds out whose a row is. A row without a tenant of its own belongs to its nearest ancestors
/// that have one, so the search goes up one generation at a time. A row that has no such ancestor
/// is no tenant's, unless a polymorphic reference leads from it to a model that all tenants share.
class OwnerSearch {
 public:
  /// The view must have a tenant.
  explicit OwnerSearch(const TenantView& view) : view_{view} {}

  Owner of(const store::Row& row) && {
    const TableMapping& mapping = view_.mapping;
    if (mapping.tenant)
      return row[*mapping.tenant] == *view_.tenant ? Owner::this_tenant : Owner::not_this_tenant;
    if (!belongs_to_tenants(mapping)) return Owner::all_tenants;

    seen_.emplace(&mapping, store::project(row, mapping.table.primary_key));
    bool is_shared = false;
    for (Generation rows{{&mapping, row}}; !rows.empty(); rows = parents_of(rows, false)) {
      if (const Generation owners = parents_of(rows, true); !owners.empty()) return judge(owners);
      is_shared = is_shared || ranges::any_of(rows, refers_to_shared_kind);
    }
    return is_shared && !lacks_ancestor_ ? Owner::all_tenants : Owner::not_this_tenant;
  }

 private:
  using TableRow = std::pair<const TableMapping*, store::Row>;
  using Generation = std::vector<TableRow>;

  static bool refers_to_shared_kind(const TableRow& child) {
    const std::vector<ParentLink>& links = child.first->relations->parents;
    return ranges::any_of(links, [&](const ParentLink& link) {
      const auto is_owned_kind = [&](const ParentLink& other) {
        return other.leads_to_tenant && other.reference.columns == link.reference.columns;
      };
      return !link.leads_to_tenant && link.parent_key(child.second) &&
             ranges::any_of(links, is_owned_kind);
    });
  }

  [[nodiscard]] Owner judge(const Generation& owners) const {
    for (const auto& [mapping, row] : owners) {
      if (row[mapping->tenant.value()] != *view_.tenant) return Owner::not_this_tenant;
    }
    return Owner::this_tenant;
  }

  /// Returns the parents that have a tenant of their own, or else those that may inherit one.
  Generation parents_of(const Generation& children, bool with_tenant) {
    Generation parents;
    for (const auto& [mapping, row] : children) {
      for (const ParentLink& link : mapping->relations->parents) {
        if (!link.leads_to_tenant || link.parent->tenant.has_value() != with_tenant) continue;
        const std::optional<store::Row> key = link.parent_key(row);
        if (!key || !seen_.emplace(link.parent.get(), *key).second) continue;
        std::optional<store::Row> parent = read(*link.parent, *key);
        if (parent) parents.emplace_back(link.parent.get(), std::move(*parent));
        lacks_ancestor_ = lacks_ancestor_ || !parent;
      }
    }
    return parents;
  }

  [[nodiscard]] std::optional<store::Row> read(const TableMapping& mapping,
                                               const store::Row& key) const {
    return view_.attempt != nullptr ? TableAccess{*view_.attempt, mapping}.read(key)
                                    : mapping.store->read(mapping.table, key);
  }

  TenantView view_;
  /// These are the keys of the rows that the search has reached.
  std::set<TableRow> seen_;
  bool lacks_ancestor_ = false;
};

}  // namespace validates::detail
