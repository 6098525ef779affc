#pragma once

#include <validates/detail/core/characters.hpp>
#include <validates/detail/json/document.hpp>
#include <validates/impl/form/form_field.hpp>
#include <validates/impl/form/form_refusals.hpp>
#include <validates/impl/form/shape_queries.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <system_error>

// These functions decide which fields of a list make which item. Each gives the fields of an item
// one rank, and returns null or else why it cannot. The step that follows the list's name has been
// taken.
namespace validates::detail {

/// Ranks fields such as `lines[7][qty]` by their indexes. `too_large` has the largest one allowed.
inline const JsonRefusal* rank_by_index(FormFields fields, const JsonRefusal& too_large) {
  for (FormField& field : fields) {
    const std::string_view index = field.key;
    if (index.empty()) return &form_mixed_indexes;
    if (!ascii_digits.contains_all(index) || (index.size() > 1 && index.front() == '0'))
      return &form_bad_index;
    if (std::from_chars(index.data(), index.data() + index.size(), field.rank).ec != std::errc{} ||
        field.rank > too_large.count)
      return &too_large;
  }
  return nullptr;
}

/// Ranks fields such as `tags[]` or `lines[][qty]`: the first value of each name belongs to the
/// first item, and so on. A row that lacks a field, as it does an unchecked box, would take its
/// neighbour's, so every name must have as many values.
inline const JsonRefusal* rank_by_occurrence(FormFields fields) {
  for (FormField& field : fields) {
    field.key = field.rest_of_name();
    if (field.key.find("[]") != std::string_view::npos) return &form_uneven_rows;
  }
  sort_into_groups(fields);
  std::size_t rows = 0;
  while (!fields.empty()) {
    const FormFields column = take_group(fields);
    if (rows != 0 && column.size() != rows) return &form_uneven_rows;
    rows = 0;
    for (FormField& field : column) {
      field.rank = rows++;
      field.key = {};
    }
  }
  return nullptr;
}

/// Ranks fields without indexes, unless their order cannot tell the items apart.
inline const JsonRefusal* rank_unindexed(const FormShape& item, FormFields fields) {
  if (fields.empty()) return nullptr;
  if (item.kind == Shape::array) return &form_uneven_rows;
  const auto is_checkbox = [&](const FormField& field) { return is_checkbox_of(item, field); };
  return std::ranges::all_of(fields, is_checkbox) ? &form_unindexed_checkboxes
                                                  : rank_by_occurrence(fields);
}

}  // namespace validates::detail
