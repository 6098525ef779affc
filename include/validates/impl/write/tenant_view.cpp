#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/tenant_view.hpp>
#include <validates/impl/store/position.hpp>
#include <validates/impl/store/table_validation.hpp>
#include <validates/impl/write/row_owner.hpp>

#include <range/v3/algorithm/any_of.hpp>
#include <range/v3/algorithm/none_of.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace validates::detail {
namespace {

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
  const auto names_parent = [&](const ParentLink* link) {
    return link->parent_key(child).has_value();
  };
  const auto is_left_open = [&](const ParentLink* link) {
    return store::detail::has_null(store::project(child, link->reference.columns));
  };
  const Owner owner = owner_of(view.mapping, child, view.attempt);
  // The children of a shared parent may be different tenants' through another reference.
  if (!links.empty() && (owner.is_shared ? ranges::any_of(links, is_left_open)
                                         : ranges::none_of(links, names_parent))) {
    throw_invalid_table(view.mapping.table,
                        "a tenant can list it only by a parent of that tenant's, unless its model "
                        "has an is::tenant");
  }
  return owner.includes(*view.tenant);
}

}  // namespace

bool TenantView::shows(const store::Row& row) const {
  return tenant == nullptr || OwnerSearch{attempt, deadline}.of(mapping, row).includes(*tenant);
}

const ParentLink* TenantView::link_to_missing_owner(const store::Row& row) const {
  return mapping.tenant || shows(row) ? nullptr : links_to_tenant(mapping).front();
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
