#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/postgres/guarded_statement.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/postgres/read_batch.hpp>
#include <validates/impl/store/step_executor.hpp>
#include <validates/store/commit.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <optional>
#include <variant>
#include <vector>

#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/any_of.hpp>

namespace validates::store::detail::postgres {

/// Finds the common reasons why the server rejected a step, from reads that take no locks: a row
/// that has changed, and a key or a unique value that is taken. Where the stored rows alone might
/// give a wrong or partial answer, it gives none.
class FailureProbe {
 public:
  /// Adds the reads for the step at `position`, before which every step has applied.
  FailureProbe(ReadBatch& reads, const Commit& commit, const StepBindings& bindings,
               std::size_t position, bool is_unique_violation)
      : reads_{reads}, step_{commit.steps[position]} {
    const bool inserts = step_.action == Action::insert;
    // The reads come after the rollback, so they miss what the earlier steps did to the table.
    for (std::size_t at = 0; at < position; ++at) {
      const Step& earlier = commit.steps[at];
      if (!is_write(earlier)) continue;
      const bool is_same_table = earlier.table->name == step_.table->name;
      const bool reaches_other_rows =
          earlier.action == Action::erase || bindings[at]->stored().has_triggers;
      if (inserts ? is_same_table || reaches_other_rows : is_same_table && earlier.key == step_.key)
        return;
    }
    const auto uses_clock = [](const Condition& condition) {
      return std::holds_alternative<Now>(condition.operand);
    };
    if (inserts != is_unique_violation || ranges::any_of(step_.conditions, uses_clock)) return;
    if (inserts) {
      const std::optional<Row> row = inserted_row(step_);
      if (!row) return;
      add_insert_reads(*row, commit);
    }
    if (!has_null(step_.key)) same_key_ = reads_.by_key(*step_.table, step_.key);
    can_answer_ = true;
  }

  /// Returns the step's violations once the reads have run, or an empty list for no answer.
  [[nodiscard]] std::vector<Violation> violations() const {
    using Kind = Violation::Kind;
    const auto is_found = [&](const ReadBatch::Ticket& read) {
      return reads_.row(read).has_value();
    };
    // A missing parent comes before every other violation.
    if (!can_answer_ || !ranges::all_of(parents_, is_found)) return {};
    const std::optional<Row> row = reads_.row(same_key_);
    if (step_.action != Action::insert && step_.action != Action::check_absent) {
      const auto value_of = [](const Operand& operand) { return std::get<Value>(operand); };
      return row ? failed_conditions(step_, *row, value_of) : single_violation(Kind::row_missing);
    }
    std::vector<Violation> found;
    if (row) found.push_back({Kind::row_exists});
    for (std::size_t which = 0; which < same_entries_.size(); ++which) {
      if (is_found(same_entries_[which])) found.push_back({Kind::unique, which});
    }
    return found;
  }

 private:
  void add_insert_reads(const Row& row, const Commit& commit) {
    const Table& table = *step_.table;
    for (const Reference* reference : commit.references) {
      if (reference->child != &table) continue;
      const Row key = project(row, reference->columns);
      if (!has_null(key)) parents_.push_back(reads_.by_key(reference->parent, key));
    }
    same_entries_.resize(table.indexes.size());
    for (std::size_t which = 0; which < table.indexes.size(); ++which) {
      if (table.indexes[which].unique && is_indexed(table.indexes[which], row))
        same_entries_[which] = reads_.by_entry(table, which, row);
    }
  }

  ReadBatch& reads_;
  const Step& step_;
  bool can_answer_ = false;
  ReadBatch::Ticket same_key_;
  /// This has a lookup for each of the table's indexes.
  std::vector<ReadBatch::Ticket> same_entries_;
  std::vector<ReadBatch::Ticket> parents_;
};

}  // namespace validates::store::detail::postgres
