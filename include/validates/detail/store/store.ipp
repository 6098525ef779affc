#pragma once

#include <validates/store/store.hpp>

#include <validates/detail/core/config.hpp>
#include <validates/detail/store/child_table.hpp>
#include <validates/detail/store/process_local.hpp>
#include <validates/detail/store/row_queues.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace validates::store::detail {

struct ProcessRowQueues : ProcessLocal<RowQueues> {};

VALIDATES_INLINE RowQueues* row_queues_of(Store& store, bool create) {
  ProcessRowQueues* queues = store.row_queues_;
  if (queues == nullptr && create) {
    auto* const made = new ProcessRowQueues;
    if (!store.row_queues_.compare_exchange_strong(queues, made)) delete made;
    queues = store.row_queues_;
  }
  return queues == nullptr ? nullptr : queues->get_if_owned();
}

/// Returns an arbitrary key whose values have the types of the primary key's columns.
VALIDATES_INLINE Row any_key(const Table& table) {
  Row key;
  for (const std::size_t column : table.primary_key) {
    const Type type = table.columns[column].type;
    Value part = std::int64_t{0};
    if (type == Type::text) part = Value{std::string{}};
    if (type == Type::bytes) part = Value{Bytes{}};
    if (type == Type::real) part = Value{0.0};
    key.push_back(std::move(part));
  }
  return key;
}

VALIDATES_INLINE std::vector<Mismatch> verify_by_reading(Store& store, const Table& table) {
  try {
    if (table.scans_by_key) {
      static_cast<void>(store.scan(table, {}));
    } else {
      static_cast<void>(store.read(table, any_key(table)));
    }
    for (std::size_t index = 0; index < table.indexes.size(); ++index)
      static_cast<void>(store.scan(table, {.index = index}));
  } catch (const StoreError& error) {
    if (error.cause() != StoreError::Cause::schema) throw;
    return {{error.what()}};
  }
  return {};
}

}  // namespace validates::store::detail

VALIDATES_INLINE validates::Store::~Store() {
  delete row_queues_.load();
  delete child_tables_.load();
}
