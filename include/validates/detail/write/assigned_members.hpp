#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/rules/review/model_graph.hpp>
#include <validates/detail/write/cross_row/numbering.hpp>
#include <validates/detail/write/declared_keys.hpp>
#include <validates/detail/write/row_conversion.hpp>
#include <validates/detail/write/table_access.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

// These functions set the members whose values the library decides: the tenant, the counts and the
// numbers. For a model that can have none, they do nothing.
namespace validates::detail {

template <class T>
concept HasTenant = declares_for_member(shallow_description_of<T>, "tenant");

template <class T>
concept NeedsRepositories = needs_repositories(shallow_description_of<T>);

/// Sets the tenant and the counts of a new record.
template <class T>
void start_assigned_members([[maybe_unused]] T& record, [[maybe_unused]] const TableAccess& table) {
  if constexpr (HasTenant<T>) {
    const std::size_t column = table.mapping.tenant.value();
    if (table.tenant != nullptr && table.mapping.table.columns[column].generated)
      throw std::invalid_argument{
          "a record whose tenant is generated must be inserted outside within"};
    if (table.tenant != nullptr) set_value_at(record, column, *table.tenant);
  }
  if constexpr (NeedsRepositories<T>) {
    for (const std::size_t column : table.mapping.counts)
      set_value_at(record, column, std::int64_t{0});
  }
}

/// Numbers a new record, whose scope must have been normalised.
template <class T>
void assign_numbers([[maybe_unused]] T& record, [[maybe_unused]] const TableAccess& table,
                    [[maybe_unused]] Report& report) {
  if constexpr (declares_across_rows(shallow_description_of<T>, "numbered")) {
    for (const Numbering& numbering : table.mapping.relations->numberings) {
      Report ignored;  // The write reports the members that cannot be encoded.
      const auto number =
          next_number(table, numbering, to_row(record, table.mapping, ignored, true));
      try {
        if (!number) throw std::range_error{"is too large"};
        set_value_at(record, numbering.column, *number);
      } catch (const std::range_error&) {
        table.mapping.report_unstorable(numbering.column,
                                        "has reached the largest value of its type", report);
      }
    }
  }
}

template <class T>
bool is_unset_at(const T& record, std::size_t column) {
  try {
    return value_at(record, column) == value_at(T{}, column);
  } catch (const std::range_error&) {
    return false;
  }
}

/// Returns the primary key of a whole record that is to replace a stored one. A record from a body
/// lacks its tenant, which may be a part of that key.
template <class T>
KeyOf<T> key_to_replace(const T& given, [[maybe_unused]] const TableMapping& mapping,
                        [[maybe_unused]] const store::Value* tenant) {
  if constexpr (HasTenant<T>) {
    if (tenant != nullptr && is_unset_at(given, mapping.tenant.value())) {
      T own = given;
      set_value_at(own, mapping.tenant.value(), *tenant);
      return KeyTraitsOf<T>::of(own);
    }
  }
  return KeyTraitsOf<T>::of(given);
}

/// Gives a whole record the stored tenant and numbers where it lacks them, as one from a body does.
template <class T>
void keep_unset_members([[maybe_unused]] const T& stored, [[maybe_unused]] T& given,
                        [[maybe_unused]] const TableMapping& mapping) {
  if constexpr (HasTenant<T> || NeedsRepositories<T>) {
    const auto keep = [&](std::size_t column) {
      if (is_unset_at(given, column)) set_value_at(given, column, value_at(stored, column));
    };
    if (mapping.tenant) keep(*mapping.tenant);
    for (const std::size_t column : mapping.numbers) keep(column);
  }
}

/// Gives a record the stored counts, whatever its caller has put there.
template <class T>
void keep_counts([[maybe_unused]] const T& stored, [[maybe_unused]] T& after,
                 [[maybe_unused]] const TableMapping& mapping) {
  if constexpr (NeedsRepositories<T>) {
    for (const std::size_t column : mapping.counts)
      set_value_at(after, column, value_at(stored, column));
  }
}

}  // namespace validates::detail
