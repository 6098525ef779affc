#include <validates/store/store.hpp>

#include <validates/detail/store/process_local.hpp>
#include <validates/impl/store/child_table.hpp>
#include <validates/impl/store/row_queues.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace validates::store::detail {

struct ProcessRowQueues : ProcessLocal<RowQueues> {};

RowQueues* row_queues_of(Store& store, bool create) {
  ProcessRowQueues* queues = store.row_queues_;
  if (queues == nullptr && create) {
    auto* const made = new ProcessRowQueues;
    if (!store.row_queues_.compare_exchange_strong(queues, made)) delete made;
    queues = store.row_queues_;
  }
  return queues == nullptr ? nullptr : queues->get_if_owned();
}

}  // namespace validates::store::detail

namespace validates::store {

Step insertion(const Table& table, Row row) {
  Step step{.action = Action::insert, .table = &table, .key = project(row, table.primary_key)};
  step.assignments.reserve(row.size());
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (!table.columns[column].generated)
      step.assignments.push_back({column, std::move(row[column])});
  }
  return step;
}

}  // namespace validates::store

namespace validates {

Store::~Store() {
  delete row_queues_.load();
  delete child_tables_.load();
}

std::vector<store::Row> Store::select(const store::Table& table, const std::string& /*sql*/,
                                      std::span<const store::SqlParameter> /*parameters*/,
                                      store::Deadline /*deadline*/) {
  throw std::invalid_argument{"the store of table '" + table.name + "' cannot run SQL"};
}

std::optional<store::Row> Store::read(const store::Table& table, const store::Row& key,
                                      store::Deadline deadline) {
  return std::move(read_many(table, {&key, 1}, deadline).front());
}

}  // namespace validates
