#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/model_set.hpp>
#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/detail/write/listing/list_rows.hpp>
#include <validates/detail/write/table_access.hpp>
#include <validates/detail/write/tenant_view.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace validates::detail {

TableAccess TableAccess::of_model(std::string_view type) const {
  attempt.note_other_read();
  return of(mapping.set->mapping_of(type));
}

std::optional<store::Row> TableAccess::read(const store::Row& key) const {
  if (key.empty()) return std::nullopt;
  follow_cascades(attempt, mapping, key);
  std::optional<store::Row> row = attempt.read(mapping.table, key);
  if (row && !TenantView{mapping, tenant, &attempt}.shows(*row)) row.reset();
  return row;
}

std::vector<store::Row> TableAccess::list(const IndexLookup& lookup, Extent extent) const {
  const TenantView view{mapping, tenant, &attempt};
  std::vector<store::Row> rows = list_in_attempt(attempt, mapping, view.narrowed(lookup), extent);
  if (!rows.empty() && mapping.table.indexes[lookup.index].unique && !view.shows(rows.front()))
    rows.clear();
  return rows;
}

}  // namespace validates::detail
