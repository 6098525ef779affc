#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/rules/uniqueness.hpp>
#include <validates/store/table.hpp>

#include <range/v3/algorithm/contains.hpp>

#include <cstddef>
#include <utility>
#include <vector>

// These functions make and find an index's `NullPart`s.
namespace validates::detail {

/// Returns each set of the index's columns that can be null together, in the index's order. There
/// are none if the sets would be too many.
inline std::vector<std::vector<std::size_t>> sets_of_nullable_columns(const store::Table& table,
                                                                      const store::Index& index) {
  std::vector<std::vector<std::size_t>> sets;
  std::size_t nullable = 0;
  for (const std::size_t column : index.columns) {
    if (!table.columns[column].nullable) continue;
    if (++nullable > max_optionals_in_index) return {};
    for (std::size_t at = 0, earlier = sets.size(); at <= earlier; ++at) {
      std::vector<std::size_t> set = at < earlier ? sets[at] : std::vector<std::size_t>{};
      set.push_back(column);
      sets.push_back(std::move(set));
    }
  }
  return sets;
}

inline store::Index null_part_of(store::Index index, const std::vector<std::size_t>& nulls) {
  if (nulls.front() == index.columns.front()) index.ignore_case = index.by_digest = false;
  for (const std::size_t column : nulls) {
    std::erase(index.columns, column);
    if (!store::detail::requires_null(index, column))
      index.filters.push_back({column, store::Null{}});
  }
  return index;
}

/// Returns the unique index of which this one is a null part, or else this one.
inline const store::Index& whole_index(const TableMapping& mapping, std::size_t index) {
  for (const NullPart& part : mapping.null_parts) {
    if (part.index == index) return mapping.table.indexes[part.whole];
  }
  return mapping.table.indexes[index];
}

/// Selects the rows of one of a store's indexes that start with some values.
struct IndexPart {
  std::size_t index = 0;
  store::Row prefix{};
  /// True if the rows have a null in the whole index's first column after the given values.
  bool starts_with_null = false;
};

/// Returns the parts that hold the rows with these values in the leading columns of an index. There
/// are none if no stored row can have the values.
inline std::vector<IndexPart> parts_with(const TableMapping& mapping, std::size_t whole,
                                         store::Row values) {
  const std::vector<std::size_t>& columns = mapping.table.indexes[whole].columns;
  std::vector<IndexPart> parts;
  if (!mapping.could_be_stored(columns, values)) return parts;
  for (const NullPart& part : mapping.null_parts) {
    const auto is_null_in_part = [&](std::size_t at) {
      return at < columns.size() && ranges::contains(part.nulls, columns[at]);
    };
    bool agrees = part.whole == whole;
    for (std::size_t at = 0; agrees && at < values.size(); ++at)
      agrees = is_null_in_part(at) == store::is_null(values[at]);
    if (!agrees) continue;
    parts.push_back({part.index, values, is_null_in_part(values.size())});
    std::erase_if(parts.back().prefix, store::is_null);
  }
  if (!store::detail::has_null(values)) parts.insert(parts.begin(), {whole, std::move(values)});
  return parts;
}

}  // namespace validates::detail
