#pragma once

#include <validates/impl/store/postgres/lock_ids.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/sql/index_matching.hpp>
#include <validates/impl/store/sql/step_values.hpp>
#include <validates/impl/store/sql/table_binding.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <variant>

namespace validates::store::detail::postgres {

/// Collects the advisory locks of a commit that has listed. It locks each listed prefix exclusively
/// and shares each prefix that it writes under, so two such commits take turns if either writes
/// what the other has listed. Where the prefixes are too many or not known, it locks their table.
class ListingLocks {
 public:
  void add_listing(const ListQuery& query, const TableBinding& binding) {
    add_table(binding, query.prefix.empty());
    // A commit with `reads_guarded_by_versions` takes this lock in place of locks on its reads.
    add(fixed_locks_, table_id("validates: versions ", binding), false);
    if (!query.prefix.empty())
      add_prefix(binding, binding.table.indexes[query.index], query.prefix, true);
  }

  void add_write(const Step& step, const TableBinding& binding) {
    // The rows that a cascade changes are not known, and neither are their tables.
    add(fixed_locks_, lock_id("validates: listings"),
        step.action == Action::erase && binding.stored().has_cascades);
    add_table(binding, false);
    for (const Index& index : step.table->indexes) share_prefixes(step, binding, index);
    for (const StoredIndex& stored : binding.stored().indexes) {
      if (!stored.primary) share_prefixes(step, binding, as_model_index(stored, binding));
    }
  }

  void add_to(LockPlan& plan) {
    if (prefixes_.size() > max_row_locks) {
      prefixes_.clear();
      for (auto& [id, exclusive] : tables_) exclusive = true;
    }
    plan.add_locks(fixed_locks_, {});
    plan.add_locks(tables_, prefixes_);
  }

 private:
  void add_table(const TableBinding& binding, bool exclusive) {
    add(tables_, table_id("validates: listings ", binding), exclusive);
  }

  void add_prefix(const TableBinding& binding, const Index& index, const Row& values,
                  bool exclusive) {
    add(prefixes_, prefix_id("validates: listing ", binding, index, values), exclusive);
  }

  /// Returns the part of a stored index by which another model of the table could list it. A column
  /// that this model lacks has a position past the table's columns.
  static Index as_model_index(const StoredIndex& stored, const TableBinding& binding) {
    const Table& table = binding.table;
    Index index{.ignore_case = stored.terms.front().folding != Folding::none};
    for (const IndexTerm& term : stored.terms) {
      if (term.column.empty()) break;
      index.columns.push_back(
          column_position(table, term.column, *binding.dialect).value_or(table.columns.size()));
    }
    // The key that ends one of the library's own indexes would cost a lock for each row.
    if (index.columns.size() > 1 && table.primary_key.size() == 1 &&
        index.columns.back() == table.primary_key[0])
      index.columns.pop_back();
    return index;
  }

  /// Returns the value that the step's row has in a column before or after the step, or null if the
  /// step does not show it.
  static const Value* value_in(const Step& step, std::size_t column, bool after) {
    const auto assigns = [&](const Assignment& each) { return each.column == column; };
    return after && ranges::any_of(step.assignments, assigns) ? value_after(step, column)
                                                              : value_before(step, column);
  }

  void share_prefixes(const Step& step, const TableBinding& binding, const Index& index) {
    if (step.action != Action::insert) share_prefixes(step, binding, index, false);
    if (step.action != Action::erase) share_prefixes(step, binding, index, true);
  }

  void share_prefixes(const Step& step, const TableBinding& binding, const Index& index,
                      bool after) {
    Row values;
    Index present;
    for (const std::size_t column : index.columns) {
      const Value* const value = value_in(step, column, after);
      if (value == nullptr) add_table(binding, true);
      if (value == nullptr || (index.unique && is_null(*value))) return;
      // The rows that have a null are listed by their other columns.
      if (is_null(*value)) continue;
      if (values.empty())
        present.ignore_case = index.ignore_case && column == index.columns.front();
      present.columns.push_back(column);
      values.push_back(*value);
      if (!index.unique || values.size() == index.columns.size())
        add_prefix(binding, present, values, false);
    }
  }

  Locks tables_;
  Locks prefixes_;
  /// These locks stay as they are, however many prefixes there are.
  Locks fixed_locks_;
};

}  // namespace validates::store::detail::postgres
