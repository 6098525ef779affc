#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/impl/store/group_semantics.hpp>
#include <validates/rules/bound.hpp>
#include <validates/rules/change.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include <range/v3/algorithm/none_of.hpp>

// These functions work out how a write moves the groups of a rule, and what the store must check.
namespace validates::detail {

/// The effect of one write on one group.
struct GroupMove {
  /// This is the written row as it is or was in the group.
  const store::Row* row;
  /// These are the row's shares of the count or the sum, before and after the write.
  std::int64_t before;
  std::int64_t after;
  bool is_judged;
};

/// One limit on one group.
struct GroupCheck {
  const TableMapping* mapping;
  const GroupDefinition* group;
  /// This row is in the group, or was. If `parent` is set, it may have only the group's scope.
  store::Row row;
  DeclaredLimit limit;
  /// If a write of the parent has tightened the limit, this is the parent's mapping.
  const TableMapping* parent = nullptr;
};

inline store::Overlap interval_of(const GroupDefinition& group, const store::Row& row) {
  return {group.column,          group.end_column,       row[group.column],
          row[group.end_column], group.open_ended_index, group.includes_end};
}

/// Returns whether the row takes part in the rule. A null row does not.
inline bool takes_part(const store::Table& table, const GroupDefinition& group,
                       const store::Row* row) {
  const auto is_null = [&](std::size_t column) { return store::is_null((*row)[column]); };
  return row != nullptr && ranges::none_of(group.scope, is_null) &&
         store::detail::passes_all(table.indexes[group.index].filters, *row) &&
         !store::detail::passes_any(group.excluded, *row) &&
         (group.measure != GroupDefinition::Measure::overlap ||
          store::detail::precedes((*row)[group.column], (*row)[group.end_column],
                                  group.includes_end));
}

inline std::int64_t share_of(const GroupDefinition& group, const store::Row& row) {
  if (group.measure != GroupDefinition::Measure::sum) return 1;
  const auto* amount = std::get_if<std::int64_t>(&row[group.column]);
  return amount == nullptr ? 0 : *amount;
}

inline bool extends_interval(const GroupDefinition& group, const store::Row& before,
                             const store::Row& after) {
  if (group.measure != GroupDefinition::Measure::overlap) return false;
  const auto exceeds = [&](std::size_t column, const store::Row& low, const store::Row& high) {
    return !store::is_null(before[column]) && store::detail::precedes(low[column], high[column]);
  };
  return exceeds(group.column, after, before) || exceeds(group.end_column, before, after);
}

/// Returns a move for each group that the row is in before or after the write. `before` is null for
/// an insert, and `after` is null for an erase.
inline std::vector<GroupMove> group_moves(const store::Table& table, const GroupDefinition& group,
                                          const store::Row* before, const store::Row* after) {
  const bool was_in = takes_part(table, group, before);
  const bool is_in = takes_part(table, group, after);
  std::vector<GroupMove> moves;
  const auto add = [&](const store::Row* row, std::int64_t from, std::int64_t to) {
    moves.push_back({row, from, to, group.at_most ? to > from : to < from});
  };
  if (was_in && is_in &&
      store::project(*before, group.scope) == store::project(*after, group.scope)) {
    add(after, share_of(group, *before), share_of(group, *after));
    // A condition may have spared the write that brought the row in, and hold for this one.
    if (group.is_conditional || extends_interval(group, *before, *after))
      moves.back().is_judged = true;
    return moves;
  }
  if (was_in) add(before, share_of(group, *before), 0);
  if (is_in) add(after, 0, share_of(group, *after));
  return moves;
}

/// Returns the limit for the group that `row` is in. No interval overlaps another if the row itself
/// is the only one that overlaps the row's interval.
inline store::GroupLimit limit_for(const store::Table& table, const GroupDefinition& group,
                                   const store::Row& row, std::int64_t value) {
  store::GroupLimit limit{.table = &table,
                          .index = group.index,
                          .scope = store::project(row, group.scope),
                          .excluded = group.excluded,
                          .at_most = group.at_most,
                          .limit = value};
  if (group.measure == GroupDefinition::Measure::sum) limit.summed = group.column;
  if (group.measure == GroupDefinition::Measure::overlap) limit.overlap = interval_of(group, row);
  return limit;
}

inline const ErrorKind& error_kind_of(const GroupDefinition& group) {
  using enum GroupDefinition::Measure;
  if (group.measure == overlap) return overlaps_another;
  if (group.measure == sum) return group.at_most ? sum_too_large : sum_too_small;
  if (group.scope.empty()) return group.at_most ? too_many_in_table : too_few_in_table;
  return group.at_most ? too_many_in_group : too_few_in_group;
}

/// Adds the error for a broken limit, on the member of the write that has broken it.
inline ErrorData& add_limit_error(const GroupCheck& check, Report& report) {
  const GroupDefinition& group = *check.group;
  const bool counts = group.measure == GroupDefinition::Measure::count;
  if (check.parent != nullptr) {
    const ErrorKind& on_count = group.at_most ? limit_below_count : limit_above_count;
    const ErrorKind& on_sum = group.at_most ? limit_below_sum : limit_above_sum;
    return add_precondition_error(report, counts ? on_count : on_sum, *check.parent->model,
                                  check.limit.input_name);
  }
  if (check.limit.reported_on)
    return add_precondition_error(report, error_kind_of(group), *check.mapping->model,
                                  *check.limit.reported_on);
  std::optional<std::size_t> column;
  if (!group.scope.empty()) column = group.scope.front();
  if (!counts) column = group.column;
  return check.mapping->report_on(column, error_kind_of(group), report);
}

inline void report_broken(const GroupCheck& check, Report& report) {
  const TableMapping& mapping = *check.mapping;
  const GroupDefinition& group = *check.group;
  const DeclaredLimit& limit = check.limit;
  ErrorData& error = add_limit_error(check, report);
  if (limit.secret_name) {
    error.add({"count", Scalar{Scalar::Kind::input, *limit.secret_name}});
  } else if (group.measure != GroupDefinition::Measure::overlap) {
    const bool is_sum = group.measure == GroupDefinition::Measure::sum;
    const std::optional<int> places = is_sum ? mapping.decimal_places(group.column) : std::nullopt;
    error.add({"count", places ? Scalar{ShownDecimal{limit.value, *places}} : Scalar{limit.value}});
  }
  if (limit.code) error.kind.code = *limit.code;
  if (limit.message) error.kind.message = *limit.message;
  error.reworded = limit.message.has_value();
  error.conflicts_with_rows = true;
}

inline void report_missing_parent(const TableMapping& mapping, const store::Reference& reference,
                                  Report& report) {
  mapping.report_on(reference.columns.front(), parent_required, report).conflicts_with_rows = true;
}

inline RowId parent_id(const store::Reference& reference, const store::Row& child) {
  return {reference.parent.schema, reference.parent.name, store::project(child, reference.columns)};
}

}  // namespace validates::detail
