#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/case_folding.hpp>
#include <validates/store/store.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/any_of.hpp>
#include <range/v3/algorithm/contains.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store::detail {

/// Evaluates a relation. A null equals only a null, and is neither less nor greater than any value.
inline bool holds(const Value& left, Relation relation, const Value& right) {
  const bool ordered = !is_null(left) && !is_null(right);
  switch (relation) {
    case Relation::equal: return left == right;
    case Relation::not_equal: return left != right;
    case Relation::less: return ordered && left < right;
    case Relation::less_or_equal: return ordered && left <= right;
    case Relation::greater: return ordered && left > right;
    case Relation::greater_or_equal: return ordered && left >= right;
  }
  return false;
}

inline std::vector<Violation> single_violation(Violation violation) {
  return {std::move(violation)};
}

inline std::vector<Violation> single_violation(Violation::Kind kind) { return {{kind}}; }

/// Lists the step's conditions that the row does not meet. `value_of` evaluates an operand.
template <class ValueOf>
std::vector<Violation> failed_conditions(const Step& step, const Row& row,
                                         const ValueOf& value_of) {
  std::vector<Violation> failed;
  for (std::size_t which = 0; which < step.conditions.size(); ++which) {
    const auto& [column, relation, operand, alternatives] = step.conditions[which];
    if (!holds(row.at(column), relation, value_of(operand)) &&
        !ranges::contains(alternatives, row[column]))
      failed.push_back({Violation::Kind::condition, which});
  }
  return failed;
}

/// Returns the value that the step assigns to a text column, or null if it assigns none.
inline const Value* assigned_text(const Step& step, std::size_t column) {
  for (const Assignment& assignment : step.assignments) {
    if (assignment.column == column) return std::get_if<Value>(&assignment.operand);
  }
  return nullptr;
}

/// Executes the steps of a commit, for stores that can hold a lock while this process evaluates
/// conditions on rows. An adapter supplies the virtual functions, takes the lock first, and undoes
/// the writes unless every step succeeds.
class StepExecutor {
 public:
  explicit StepExecutor(const Commit& commit) : commit_{commit} {}
  StepExecutor(const StepExecutor&) = delete;
  StepExecutor& operator=(const StepExecutor&) = delete;
  virtual ~StepExecutor() = default;

  /// Applies the commit, except for the `done` steps at its start that have been applied already.
  [[nodiscard]] std::optional<Failure> apply(std::size_t done = 0) {
    for (const Reference* reference : commit_.references)
      constraint_names_.push_back(require_reference(*reference));
    if (auto failure = apply_steps(std::span{commit_.steps}.subspan(done), done)) return failure;
    for (std::size_t which = 0; which < commit_.limits.size(); ++which) {
      if (!meets(commit_.limits[which])) failure_.broken_limits.push_back(which);
    }
    if (!failure_.broken_limits.empty())
      return failed(at_commit, single_violation(Kind::constraint));
    if (commit_.on_altered_row) report_altered_rows(commit_, inserted_);
    if (!commit_.finish) return std::nullopt;
    return apply_steps(commit_.finish(inserted_), commit_.steps.size());
  }

  /// Applies a part of a commit, in which the first of these steps has the position `first`.
  [[nodiscard]] std::optional<Failure> apply_steps(std::span<const Step> steps, std::size_t first) {
    for (std::size_t at = 0; at < steps.size(); ++at) {
      Violations violations = apply(steps[at]);
      if (!violations.empty()) return failed(first + at, std::move(violations));
    }
    return std::nullopt;
  }

  [[nodiscard]] virtual bool meets(const GroupLimit& limit) = 0;

 protected:
  /// Holds the reason why a write was refused, in which case nothing was written. If keys or
  /// indexes are violated, an adapter need report only one: this class looks for the others.
  using WriteRefusal = std::optional<Violation>;

  /// Names the table whose rows have refused the current erase.
  void note_children_table(std::string name) { failure_.children_table = std::move(name); }

 private:
  using Violations = std::vector<Violation>;
  using Kind = Violation::Kind;

  /// Throws unless the store holds the reference. Returns the name of the constraint that refuses
  /// an orphan as it is written. If the name is empty, this class looks for the parent beforehand.
  virtual std::string require_reference(const Reference& reference) = 0;
  virtual Timestamp clock() = 0;
  /// Rounds a time up to the precision that the column stores.
  virtual Value round_up_to_column(const Table& /*table*/, std::size_t /*column*/, Value time) {
    return time;
  }
  /// Reads the row for an action. A row that is to be written or checked must stay as it is until
  /// the transaction ends.
  virtual std::optional<Row> read_for_action(Action action, const Table& table, const Row& key) = 0;
  /// Reads a row that may change before the transaction ends.
  virtual std::optional<Row> read_unlocked(const Table& table, const Row& key) {
    return read_for_action(Action::check_absent, table, key);
  }
  /// Looks for a parent, which must then stay until the transaction ends.
  virtual bool parent_exists(const Reference& reference, const Row& key) {
    return read_for_action(Action::check_present, reference.parent, key).has_value();
  }

  /// Calls `Commit::on_altered_row`, if the database may have altered the rows that were written.
  virtual void report_altered_rows(const Commit& /*commit*/, const std::vector<Row>& /*inserted*/) {
  }

  virtual std::vector<Row> scan(const Table& table, const Range& range) = 0;
  /// Inserts the row, and fills in its generated columns. A generated key that is not null stays.
  virtual WriteRefusal insert(const Table& table, Row& row) = 0;
  /// Writes the `changed` columns of `row`, and no others.
  virtual WriteRefusal update(const Table& table, const Row& row,
                              const std::vector<std::size_t>& changed) = 0;
  virtual WriteRefusal erase(const Table& table, const Row& key) = 0;
  /// Erases a row. A store that could not lock the row in `read_for_action` overrides this to
  /// replace `row` by the row that it actually erased, or by nothing if the row had already gone.
  /// The step's conditions are then evaluated again.
  virtual WriteRefusal erase_and_reread(const Table& table, const Row& key,
                                        std::optional<Row>& /*row*/) {
    return erase(table, key);
  }

  /// Returns whether another row has the entry of `row`, which has just been written, in another
  /// spelling. A store whose writes already refuse such a row need not override this.
  virtual bool has_other_spelling(const Table& /*table*/, std::size_t /*which*/,
                                  const Row& /*row*/) {
    return false;
  }

  Failure failed(std::size_t step, Violations violations) {
    failure_.step = step;
    failure_.violations = std::move(violations);
    return std::move(failure_);
  }

  [[nodiscard]] bool write_concerns(std::size_t which, const Table& table,
                                    const std::vector<std::size_t>& changed) const {
    const Reference& reference = *commit_.references[which];
    return reference.child == &table && ranges::any_of(reference.columns, [&](std::size_t column) {
             return ranges::contains(changed, column);
           });
  }

  /// Looks for the parents whose absence the store would not notice at the write itself.
  bool lacks_unchecked_parent(const Table& table, const Row& row,
                              const std::vector<std::size_t>& changed) {
    for (std::size_t which = 0; which < constraint_names_.size(); ++which) {
      if (constraint_names_[which].empty() && write_concerns(which, table, changed) &&
          !has_parent(*commit_.references[which], row))
        return record_missing_parents(table, row, changed, "");
    }
    return false;
  }

  /// Returns whether any parent is missing. One whose constraint has refused the write counts as
  /// missing even if it has appeared since.
  bool record_missing_parents(const Table& table, const Row& row,
                              const std::vector<std::size_t>& changed,
                              const std::string& refusing_constraint) {
    for (std::size_t which = 0; which < constraint_names_.size(); ++which) {
      const std::string& name = constraint_names_[which];
      if (write_concerns(which, table, changed) &&
          ((!name.empty() && name == refusing_constraint) ||
           !has_parent(*commit_.references[which], row)))
        failure_.missing_parents.push_back(which);
    }
    return !failure_.missing_parents.empty();
  }

  bool has_parent(const Reference& reference, const Row& row) {
    const Row key = project(row, reference.columns);
    const Table& table = *reference.child;
    return has_null(key) ||
           (is_same_table(table, reference.parent) && key == project(row, table.primary_key)) ||
           parent_exists(reference, key);
  }

  Violations apply(const Step& step) {
    if (step.action == Action::insert) return apply_insert(step);
    std::optional<Row> row = step.needs_lock ? read_for_action(step.action, *step.table, step.key)
                                             : read_unlocked(*step.table, step.key);
    if (step.action == Action::check_absent) {
      return row ? single_violation(Kind::row_exists) : Violations{};
    }
    if (!row) return single_violation(Kind::row_missing);
    if (Violations failed = failed_conditions(step, *row); !failed.empty()) return failed;
    if (step.action == Action::update) return apply_update(step, *row);
    return step.action == Action::erase ? apply_erase(step, row) : Violations{};
  }

  Violations apply_erase(const Step& step, std::optional<Row>& row) {
    if (const WriteRefusal refusal = erase_and_reread(*step.table, step.key, row))
      return single_violation(*refusal);
    return row ? failed_conditions(step, *row) : single_violation(Kind::row_missing);
  }

  Violations apply_insert(const Step& step) {
    Row row(step.table->columns.size());
    const std::vector<std::size_t> given = assign(step, row);
    if (lacks_unchecked_parent(*step.table, row, given)) return single_violation(Kind::constraint);
    if (const WriteRefusal refusal = insert(*step.table, row))
      return all_violations(step, {}, row, given, *refusal);
    if (Violations taken = taken_spellings(*step.table, {}, row); !taken.empty()) return taken;
    if (has_generated(*step.table)) inserted_.push_back(std::move(row));
    return {};
  }

  Violations apply_update(const Step& step, Row& row) {
    // Only an update that involves other spellings pays for a copy of the row.
    const Row before = leaves_other_spellings(step, row) ? row : Row{};
    const std::vector<std::size_t> changed = assign(step, row);
    if (lacks_unchecked_parent(*step.table, row, changed))
      return single_violation(Kind::constraint);
    const WriteRefusal refusal =
        changed.empty() ? WriteRefusal{} : update(*step.table, row, changed);
    if (refusal) return all_violations(step, before, row, changed, *refusal);
    return before.empty() ? Violations{} : taken_spellings(*step.table, before, row);
  }

  /// Returns whether the updated row will have a text whose other spellings an index ignores.
  static bool leaves_other_spellings(const Step& step, const Row& row) {
    return ranges::any_of(step.table->indexes, [&](const Index& index) {
      if (!index.ignore_case) return false;
      const Value* const assigned = assigned_text(step, index.columns.front());
      return has_other_spellings(index, assigned ? *assigned : row[index.columns.front()]);
    });
  }

  /// The search follows the write, since only then are the row's generated values known.
  Violations taken_spellings(const Table& table, const Row& before, const Row& row) {
    Violations taken;
    for (std::size_t which = 0; which < table.indexes.size(); ++which) {
      if (needs_spelling_search(table.indexes[which], before, row) &&
          has_other_spelling(table, which, row))
        taken.push_back({Kind::unique, which});
    }
    return taken;
  }

  Violations failed_conditions(const Step& step, const Row& row) {
    return detail::failed_conditions(step, row,
                                     [&](const Operand& operand) { return evaluate(operand); });
  }

  /// Applies the step's assignments to `row`, and returns the columns whose values changed.
  std::vector<std::size_t> assign(const Step& step, Row& row) {
    std::vector<std::size_t> changed;
    for (const auto& [column, operand] : step.assignments) {
      Value value = evaluate(operand);
      if (std::holds_alternative<Now>(operand))
        value = round_up_to_column(*step.table, column, value);
      if (row.at(column) == value) continue;
      row[column] = std::move(value);
      changed.push_back(column);
    }
    return changed;
  }

  /// Lists all the reasons why a write was refused. A database names at most one violated index, so
  /// each unique index is probed.
  Violations all_violations(const Step& step, const Row& before, const Row& row,
                            const std::vector<std::size_t>& changed, const Violation& refusal) {
    if (refusal.kind != Kind::unfit &&
        record_missing_parents(*step.table, row, changed, refusal.text))
      return single_violation(Kind::constraint);
    if (refusal.kind > Kind::other_unique) return single_violation(refusal);
    const Table& table = *step.table;
    Violations found;
    const bool has_key = !has_null(project(row, table.primary_key));
    if (step.action == Action::insert && has_key && read_for_action(step.action, table, step.key)) {
      found.push_back({Kind::row_exists});
    }
    for (std::size_t which = 0; which < table.indexes.size(); ++which) {
      if (has_duplicate(step, before, row, which)) found.push_back({Kind::unique, which});
    }
    // No duplicate is found if it has been erased since, or if it is in an index that `table` does
    // not declare.
    if (found.empty()) return single_violation(refusal);
    return found;
  }

  bool has_duplicate(const Step& step, const Row& before, const Row& row, std::size_t which) {
    const Table& table = *step.table;
    const Index& index = table.indexes[which];
    if (!index.unique || !is_indexed(index, row)) return false;
    const Range same_entry{.index = which, .prefix = project(row, index.columns), .limit = 2};
    return ranges::any_of(scan(table, same_entry), [&](const Row& holder) {
      if (step.action == Action::insert) return true;
      return project(holder, table.primary_key) != step.key && blocks(index, holder, before, row);
    });
  }

  Value evaluate(const Operand& operand) {
    if (const auto* value = std::get_if<Value>(&operand)) return *value;
    if (!now_) now_ = clock();
    // The offset is limited so that the sum cannot overflow.
    constexpr std::chrono::microseconds max_offset = std::chrono::years{10'000};
    const Timestamp time = *now_ + std::clamp(std::get<Now>(operand).plus, -max_offset, max_offset);
    Value value = time.time_since_epoch().count();
    if (const auto why = why_unstorable(Type::timestamp, value); !why.empty()) {
      throw std::invalid_argument{fmt::format("a time counted from the store's clock {}", why)};
    }
    return value;
  }

  const Commit& commit_;
  /// This holds what `require_reference` has returned for each of the commit's references.
  std::vector<std::string> constraint_names_;
  Failure failure_;
  std::optional<Timestamp> now_;
  std::vector<Row> inserted_;
};

inline Timestamp system_time() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

}  // namespace validates::store::detail
