#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/table_access.hpp>
#include <validates/detail/write/tenant_view.hpp>
#include <validates/impl/store/position.hpp>
#include <validates/impl/store/table_validation.hpp>

#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/any_of.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace validates::detail {
namespace {

bool shows_parent(const TenantView& view, const ParentLink& link, const store::Row& child) {
  const std::optional<store::Row> key = link.parent_key(child);
  if (!key) return true;
  const TableMapping& parent = *link.parent;
  if (view.attempt != nullptr)
    return TableAccess{*view.attempt, parent, view.tenant}.read(*key).has_value();
  const std::optional<store::Row> row = parent.store->read(parent.table, *key);
  return row && TenantView{parent, view.tenant}.shows(*row);
}

std::vector<const ParentLink*> links_to_tenant(const TableMapping& mapping) {
  std::vector<const ParentLink*> links;
  if (!mapping.relations) return links;
  for (const ParentLink& link : mapping.relations->parents) {
    if (link.leads_to_tenant) links.push_back(&link);
  }
  return links;
}

/// Returns whether the tenant has the parent that the values of a listing name.
bool shows_listed_parent(const TenantView& view, const store::Index& index,
                         const store::Row& values) {
  store::Row child(view.mapping.table.columns.size());
  for (std::size_t at = 0; at < values.size(); ++at) child[index.columns[at]] = values[at];
  const std::vector<const ParentLink*> links = links_to_tenant(view.mapping);
  bool names_parent = links.empty();
  for (const ParentLink* link : links) names_parent = names_parent || link->parent_key(child);
  if (!names_parent) {
    throw_invalid_table(
        view.mapping.table,
        "a tenant can list it only by its parent, unless its model has an is::tenant");
  }
  return view.shows(child);
}

}  // namespace

bool TenantView::shows(const store::Row& row) const {
  if (tenant == nullptr) return true;
  if (mapping.tenant) return row[*mapping.tenant] == *tenant;
  return link_to_missing_owner(row) == nullptr &&
         ranges::all_of(links_to_tenant(mapping),
                        [&](const ParentLink* link) { return shows_parent(*this, *link, row); });
}

const ParentLink* TenantView::link_to_missing_owner(const store::Row& row) const {
  if (tenant == nullptr) return nullptr;
  const std::vector<const ParentLink*> links = links_to_tenant(mapping);
  const auto is_used = [&](const ParentLink* link) {
    return mapping.relations->refers_to_any_kind(*link, row);
  };
  return links.empty() || ranges::any_of(links, is_used) ? nullptr : links.front();
}

IndexLookup TenantView::narrowed(IndexLookup lookup) const {
  if (tenant == nullptr || lookup.spellings.empty()) return lookup;
  const std::vector<store::Index>& indexes = mapping.table.indexes;
  const store::Index& index = indexes[lookup.index];
  if (index.unique) return lookup;
  if (!mapping.tenant) {
    std::erase_if(lookup.spellings, [&](const store::Row& values) {
      return !shows_listed_parent(*this, index, values);
    });
    return lookup;
  }

  const store::Index wanted = index_for_tenant(mapping, index);
  IndexLookup own{store::detail::find_position(
      indexes, [&](const store::Index& each) { return each == wanted; })};
  for (store::Row& values : lookup.spellings) {
    store::Row prefix{*tenant};
    bool names_other_tenant = false;
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (index.columns[at] == mapping.tenant) {
        names_other_tenant = values[at] != *tenant;
      } else {
        prefix.push_back(std::move(values[at]));
      }
    }
    if (!names_other_tenant) own.spellings.push_back(std::move(prefix));
  }
  return own;
}

bool belongs_to_tenants(const TableMapping& mapping) {
  return mapping.tenant || !links_to_tenant(mapping).empty();
}

store::Index index_for_tenant(const TableMapping& mapping, store::Index index) {
  std::erase(index.columns, mapping.tenant.value());
  index.columns.insert(index.columns.begin(), *mapping.tenant);
  return index;
}

}  // namespace validates::detail
