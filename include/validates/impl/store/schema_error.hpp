#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/store/store.hpp>
#include <validates/store/store_error.hpp>
#include <validates/store/table.hpp>

#include <fmt/format.h>

#include <string_view>

namespace validates::store::detail {

inline StoreError schema_error(const Table& table, std::string_view problem) {
  return {StoreError::Cause::schema, fmt::format("table '{}': {}", table.name, problem)};
}

inline StoreError schema_error(const Table& table, const Column& column, std::string_view problem) {
  return schema_error(table, fmt::format("column '{}' {}", column.name, problem));
}

/// Reports a reference that a store without SQL does not hold, or holds with another action.
inline StoreError reference_error(const Reference& reference, bool has_other_action) {
  return schema_error(
      *reference.child,
      fmt::format("the reference from {} {}", column_names(*reference.child, reference.columns),
                  has_other_action ? "is stored with another action for the parent's erase"
                                   : "does not exist; create_table() adds it"));
}

/// Returns how a store without SQL refuses to break a reference. The words are those of SQLite.
inline Violation broken_reference() {
  return {.kind = Violation::Kind::constraint, .text = "FOREIGN KEY constraint failed"};
}

inline std::string_view name_of(OnErase action) {
  if (action == OnErase::refuse) return "refuse";
  return action == OnErase::cascade ? "cascade" : "nullify";
}

inline std::string_view name_of(Type type) {
  switch (type) {
    case Type::integer: return "integer";
    case Type::boolean: return "boolean";
    case Type::real: return "real";
    case Type::text: return "text";
    case Type::bytes: return "bytes";
    case Type::date: return "date";
    case Type::timestamp: return "timestamp";
  }
  return "unknown";
}

}  // namespace validates::store::detail
