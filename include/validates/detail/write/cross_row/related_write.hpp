#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/table_access.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace validates::detail {

/// Returns the limit of the group rule at this position, for the group that the row is or was in.
/// It returns none if a condition spares the write or if the limit is empty.
using LimitSource = std::function<std::optional<DeclaredLimit>(std::size_t, const store::Row&)>;

/// The untyped part of judging one write of a model that has rules across rows.
struct RelatedWrite {
  TableAccess access;
  /// Null for an insert.
  const store::Row* before;
  /// Null for an erase.
  const store::Row* after;

  /// Returns the row to which `child` refers through the link at this position. Returns none if it
  /// refers to nothing, or if that row is missing or another tenant's.
  [[nodiscard]] std::optional<store::Row> read_parent(std::size_t link,
                                                      const store::Row& child) const;

  /// Returns whether the write newly refers to a missing parent that the store would not refuse it
  /// for.
  [[nodiscard]] bool lacks_unchecked_parent() const;

  /// Reports each missing parent that the write newly refers to or that a rule needs. Returns the
  /// first of them.
  std::optional<RowId> report_missing_parents(Report& report) const;

  /// Reports each `is::acyclic` link by which the write would have a cycle among its ancestors.
  void report_cycles(Report& report) const;

  /// Makes the commit enforce the references, the limits on the row's groups, and those that the
  /// row sets for its children. `write` is the position at which the attempt has accepted this
  /// write.
  void add_to_commit(std::size_t write, const LimitSource& limit_of) const;

  /// Reports the limits that the write would break right now.
  void report_broken_limits(const LimitSource& limit_of, Report& report) const;
};

/// Makes the attempt's view of the row show the cascades of its own erases.
void follow_cascades(Attempt& attempt, const TableMapping& mapping, const store::Row& key);

/// Implements `Batch::next_id`.
std::int64_t next_generated_key(Attempt& attempt, const TableMapping& mapping);

/// Gives a new row its generated key if that has been promised, or if a declaration needs to know
/// it.
void assign_generated_key(Attempt& attempt, const TableMapping& mapping, store::Row& row);

}  // namespace validates::detail
