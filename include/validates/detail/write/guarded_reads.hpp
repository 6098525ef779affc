#pragma once

#include <validates/detail/write/row_conversion.hpp>
#include <validates/detail/write/table_access.hpp>

#include <optional>
#include <utility>
#include <vector>

// These functions decode the reads of a batch or of a rule.
namespace validates::detail {

template <class T>
std::optional<T> record_with_key(const TableAccess& table, const store::Row& key) {
  std::optional<store::Row> row = table.read(key);
  if (!row) return std::nullopt;
  return take_row<T>(*row, table.mapping);
}

template <class T>
std::vector<T> listed_records(const TableAccess& table, const IndexLookup& lookup,
                              Extent extent = Extent::all) {
  std::vector<store::Row> rows = table.list(lookup, extent);
  std::vector<T> records;
  records.reserve(rows.size());
  for (store::Row& row : rows) records.push_back(take_staged_row<T>(row, table.mapping));
  return records;
}

/// The lookup is for a unique value, or else `extent` is one end of its listing.
template <class T>
std::optional<T> listed_record(const TableAccess& table, const IndexLookup& lookup,
                               Extent extent = Extent::all) {
  std::vector<T> found = listed_records<T>(table, lookup, extent);
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

}  // namespace validates::detail
