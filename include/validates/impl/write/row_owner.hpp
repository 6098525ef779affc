#pragma once

#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/draft.hpp>
#include <validates/detail/write/tenant_view.hpp>
#include <validates/store/value.hpp>

#include <range/v3/algorithm/any_of.hpp>

#include <cstddef>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace validates::detail {

/// Says whose a row is.
struct Owner {
  /// This is empty if the row is shared or no tenant's. It has several values only if a write
  /// outside `within` has given the row parents of different tenants.
  std::set<store::Value> tenants{};
  bool is_shared = false;

  [[nodiscard]] bool includes(const store::Value& tenant) const {
    return is_shared || (tenants.size() == 1 && tenants.contains(tenant));
  }
};

/// Reads a row, and makes the commit depend only on whether it exists and on the columns that say
/// whose it is.
inline std::optional<store::Row> read_for_owner(Draft& draft, const TableMapping& mapping,
                                                const store::Row& key) {
  if (!mapping.tenant && mapping.relations) {
    for (const ParentLink& link : mapping.relations->parents) {
      if (!link.leads_to_tenant) continue;
      for (const std::size_t column : link.reference.columns)
        draft.read_presence(mapping.table, key, column);
      for (const store::Filter& kind : link.kind)
        draft.read_presence(mapping.table, key, kind.column);
    }
  }
  return draft.read_presence(mapping.table, key, mapping.tenant);
}

/// A row without a tenant of its own belongs to its nearest ancestors that have one, so the search
/// goes up one generation at a time. A row that has no such ancestor is no tenant's, unless a
/// polymorphic reference leads from it to a model that all tenants share.
class OwnerSearch {
 public:
  /// Ancestors are read through the attempt, or if it is null, straight from the store.
  explicit OwnerSearch(Attempt* attempt, store::Deadline deadline = store::no_deadline)
      : attempt_{attempt}, deadline_{deadline} {}

  Owner of(const TableMapping& mapping, const store::Row& row) && {
    if (mapping.tenant) return {.tenants = {row[*mapping.tenant]}};
    if (!belongs_to_tenants(mapping)) return {.is_shared = true};

    seen_.emplace(&mapping, store::project(row, mapping.table.primary_key));
    bool is_shared = false;
    for (Generation rows{{&mapping, row}}; !rows.empty(); rows = parents_of(rows, false)) {
      Owner owner;
      for (const auto& [table, parent] : parents_of(rows, true))
        owner.tenants.insert(parent[table->tenant.value()]);
      if (!owner.tenants.empty()) return owner;
      is_shared = is_shared || ranges::any_of(rows, refers_to_shared_kind);
    }
    return {.is_shared = is_shared && !lacks_ancestor_};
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
    if (attempt_ == nullptr) return mapping.store->read(mapping.table, key, deadline_);
    follow_cascades(*attempt_, mapping, key);
    return read_for_owner(attempt_->draft(), mapping, key);
  }

  Attempt* attempt_;
  store::Deadline deadline_;
  /// These are the keys of the rows that the search has reached.
  std::set<TableRow> seen_;
  bool lacks_ancestor_ = false;
};

inline Owner owner_of(const TableMapping& mapping, const store::Row& row, Attempt* attempt) {
  return OwnerSearch{attempt}.of(mapping, row);
}

}  // namespace validates::detail
