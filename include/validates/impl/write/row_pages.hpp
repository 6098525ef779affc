#pragma once

#include <validates/detail/write/draft.hpp>
#include <validates/impl/write/retry.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

// These functions change any number of the library's rows, with one commit for each page.
namespace validates::detail {

/// Lets `rewrite` add steps for each row in a range of the primary key, and counts the rows for
/// which it returns true. After a lost race, `rewrite` sees the rows of that page again.
inline std::size_t rewrite_rows(Store& store, const store::Table& table, store::Range range,
                                const std::function<bool(Draft&, const store::Row&)>& rewrite) {
  range.limit = 32;  // A row can hold many megabytes.
  std::size_t rewritten = 0;
  bool finished = false;
  const auto rewrite_page = [&](RowTurns& turns) {
    const std::vector<store::Row> rows = store.scan(table, range);
    finished = rows.empty();
    if (finished) return true;
    Draft draft{store, turns};
    std::size_t in_page = 0;
    for (const store::Row& row : rows) in_page += rewrite(draft, row) ? 1U : 0U;
    if (draft.commit()) return false;
    rewritten += in_page;
    const store::Row last = store::project(rows.back(), table.primary_key);
    range.after.assign(last.begin() + std::ssize(range.prefix), last.end());
    return true;
  };
  while (!finished) retry_or_throw(store, "the rows of " + table.name, rewrite_page);
  return rewritten;
}

/// Adds the steps that move a row to the key whose first value is `name`. The stored row must exist
/// and meet `conditions`.
inline void add_rename(Draft& draft, const store::Table& table, store::Row row, std::string name,
                       std::vector<store::Condition> conditions = {}) {
  draft.add({store::Action::erase, &table, store::project(row, table.primary_key),
             std::move(conditions)});
  row[table.primary_key.front()] = std::move(name);
  draft.add(store::insertion(table, std::move(row)));
}

}  // namespace validates::detail
