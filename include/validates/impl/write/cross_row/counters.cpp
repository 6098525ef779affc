#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/counters.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/draft.hpp>
#include <validates/impl/write/cross_row/children.hpp>

#include <range/v3/algorithm/count_if.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

namespace validates::detail {
namespace {

/// Returns the key of the parent that counts this row, which may be null.
std::optional<store::Row> counting_parent(const ParentLink& link, const Counter& counter,
                                          const store::Row* child) {
  return child != nullptr && counter.filters.admit(*child) ? link.parent_key(*child) : std::nullopt;
}

/// An orphan that others have left has no parent to count it. An adopted count that was too low
/// stops at zero.
void add_to_count(Attempt& attempt, const TableMapping& parent, const store::Row& key,
                  const Counter& counter, int change) {
  Draft& draft = attempt.draft();
  draft.wait_for_turn(parent.table, key);
  follow_cascades(attempt, parent, key);
  std::optional<store::Row> row = draft.peek(parent.table, key);
  if (!row || attempt.refused()) return;

  const std::int64_t count = count_in((*row)[counter.column]);
  if (change > 0 && count >= counter.highest) {
    Report report;
    parent.report_unstorable(counter.column, "has reached the largest value of its type", report);
    attempt.refuse(Status::invalid, std::move(report));
    return;
  }
  (*row)[counter.column] = std::max<std::int64_t>(count, -change) + change;
  if (draft.assign(parent.table, key, counter.column, (*row)[counter.column],
                   attempt.role_of_next_write()))
    attempt.accept({&parent, "count"}, std::move(*row), {});
}

}  // namespace

void count_in_parents(const RelatedWrite& write) {
  for (const ParentLink& link : write.access.mapping.relations->parents) {
    for (const Counter& counter : link.counters) {
      const std::optional<store::Row> left = counting_parent(link, counter, write.before);
      const std::optional<store::Row> joined = counting_parent(link, counter, write.after);
      if (left == joined) continue;
      if (left) add_to_count(write.access.attempt, *link.parent, *left, counter, -1);
      if (joined) add_to_count(write.access.attempt, *link.parent, *joined, counter, 1);
    }
  }
}

store::Row recounted(const TableAccess& parents, store::Row parent) {
  const store::Row key = store::project(parent, parents.mapping.table.primary_key);
  for (const std::size_t column : parents.mapping.counts) parent[column] = std::int64_t{0};
  for (const ChildLink& children : parents.mapping.relations->children) {
    if (children.link->counters.empty()) continue;
    const std::vector<store::Row> rows = all_children(parents.attempt, children, key);
    for (const Counter& counter : children.link->counters) {
      std::get<std::int64_t>(parent[counter.column]) +=
          ranges::count_if(rows, [&](const store::Row& row) { return counter.filters.admit(row); });
    }
  }
  return parent;
}

}  // namespace validates::detail
