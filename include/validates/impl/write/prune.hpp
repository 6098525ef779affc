#pragma once

#include <validates/impl/write/retry.hpp>
#include <validates/store/store.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace validates::detail {

struct PruneHooks {
  /// Rows for which this returns true stay.
  std::function<bool(const store::Row&)> spares{};
  /// This gives further steps for the commit that erases a page of rows.
  std::function<std::vector<store::Step>(const std::vector<store::Row>&)> with_page{};
};

/// Erases the rows of `old` that are at least `age` old by the store's clock, and counts them. The
/// range's index must have the rows' time in the column that follows the prefix.
inline std::size_t prune_rows(Store& store, const store::Table& table, store::Range old,
                              std::chrono::duration<double> age, const PruneHooks& hooks = {}) {
  if (!(age.count() >= 0)) throw std::invalid_argument{"the age to prune at must not be negative"};
  const Timestamp::duration now = store.now().time_since_epoch();
  if (age > now) return 0;
  const std::size_t time = table.indexes.at(old.index.value()).columns.at(old.prefix.size());
  old.before = {(now - std::chrono::ceil<Timestamp::duration>(age)).count() + 1};
  old.limit = 200;
  std::size_t pruned = 0;
  bool finished = false;
  const auto erase_page = [&](RowTurns& /*turns*/) {
    std::vector<store::Row> rows = store.scan(table, old);
    finished = rows.empty();
    if (finished) return true;
    store::Row last = store::project(rows.back(), table.primary_key);
    last.insert(last.begin(), rows.back()[time]);
    const bool has_spared = hooks.spares && std::erase_if(rows, hooks.spares) > 0;
    store::Commit commit;
    if (hooks.with_page) commit.steps = hooks.with_page(rows);
    for (const store::Row& row : rows) {
      // The condition spares a row that was pruned by another caller and written anew.
      commit.steps.push_back({.action = store::Action::erase,
                              .table = &table,
                              .key = store::project(row, table.primary_key),
                              .conditions = {{time, store::Relation::equal, row[time]}}});
    }
    if (!rows.empty() && store.commit(commit)) return false;
    pruned += rows.size();
    if (has_spared) old.after = std::move(last);
    return true;
  };
  while (!finished) retry_or_throw(store, "the rows to prune", erase_page);
  return pruned;
}

}  // namespace validates::detail
