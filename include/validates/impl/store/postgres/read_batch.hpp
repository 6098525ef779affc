#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/postgres/connection.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/sql/binding_cache.hpp>
#include <validates/impl/store/sql/reads.hpp>
#include <validates/impl/store/sql/statement_writer.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

/// Collects lookups, and runs them in order in one round trip. They take no locks, and each may see
/// a later moment than the one before it.
class ReadBatch {
 public:
  /// Identifies a lookup, whose row can be fetched after `run`.
  struct Ticket {
    const Table* table = nullptr;
    /// This is empty if no row can have the values, so that there is no query.
    std::optional<std::size_t> query{};
  };

  ReadBatch(Connection& session, BindingCache& bindings) : session_{session}, bindings_{bindings} {}

  [[nodiscard]] Ticket by_key(const Table& table, const Row& key) {
    const auto binding = binding_for_lookup(session_, bindings_, table, table.primary_key, key);
    return binding ? add(table, StatementWriter{*binding}.select(key, "")) : Ticket{};
  }

  /// Looks up the row that has the same entry as `row` in a unique index.
  [[nodiscard]] Ticket by_entry(const Table& table, std::size_t index, const Row& row) {
    const Range range{.index = index, .prefix = project(row, table.indexes[index].columns)};
    std::optional<Statement> query = scan_query(session_, bindings_, table, range);
    return query ? add(table, std::move(*query)) : Ticket{};
  }

  void run() {
    if (!queries_.empty()) results_ = session_.query_all(std::move(queries_));
  }

  [[nodiscard]] std::optional<Row> row(const Ticket& ticket) const {
    if (!ticket.query || results_[*ticket.query].row_count() == 0) return std::nullopt;
    Row found;
    results_[*ticket.query].read_row(0, *ticket.table, found);
    return found;
  }

 private:
  Ticket add(const Table& table, Statement query) {
    queries_.push_back(std::move(query));
    return {&table, queries_.size() - 1};
  }

  Connection& session_;
  BindingCache& bindings_;
  std::vector<Statement> queries_;
  std::vector<Result> results_;
};

}  // namespace validates::store::detail::postgres
