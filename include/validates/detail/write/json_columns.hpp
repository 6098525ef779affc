#pragma once

#include <validates/detail/write/declared_keys.hpp>
#include <validates/detail/write/row_conversion.hpp>

#include <cstddef>
#include <optional>
#include <stdexcept>

// `to_row` gives a JSON column a text that depends on the member alone, so that rows and requests
// can be compared. These functions turn that text into the one to store.
namespace validates::detail {

template <class T>
concept HasJsonColumns = declares_for_member(shallow_description_of<T>, "stored_as_json");

/// `row` is `to_row(record)`. For an update, `before` is the record that was decoded from `stored`,
/// and the column of an unchanged member is left as it is. For an insert, `before` is null.
template <class T>
void write_json_columns(const T& record, const T* before, const store::Row& stored, store::Row& row,
                        const TableMapping& mapping, Report& report) {
  for_each_column<T>([&]<class Name, class Get>(Name name, [[maybe_unused]] Get get) {
    using Column = ColumnFor<T, Name, Get>;
    if constexpr (requires { &Column::to_stored_value; }) {
      const std::size_t column = mapping.column_of(name);
      try {
        if (before == nullptr) {
          row[column] = Column::to_stored_value(get(record), {});
        } else if (Column::to_value(get(*before)) != row[column]) {
          row[column] = Column::to_stored_value(get(record), stored[column]);
        }
      } catch (const std::range_error& unfit) {
        mapping.report_unstorable(column, unfit.what(), report);
      }
    }
  });
}

/// Reports the JSON columns for which an update to `record` would be refused right now.
template <class T>
void dry_run_json_columns([[maybe_unused]] const T& record,
                          [[maybe_unused]] const TableMapping& mapping,
                          [[maybe_unused]] Report& report) {
  if constexpr (HasJsonColumns<T>) {
    Report unfit;
    store::Row row = to_row(record, mapping, unfit);
    if (!unfit.ok()) return;
    const std::optional<store::Row> stored =
        mapping.store->read(mapping.table, key_row<T>(KeyTraitsOf<T>::of(record), mapping));
    if (!stored) return;
    const T before = from_row<T>(*stored, mapping);
    write_json_columns(record, &before, *stored, row, mapping, report);
  }
}

}  // namespace validates::detail
