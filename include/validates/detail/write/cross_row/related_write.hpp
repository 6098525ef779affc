#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/relations.hpp>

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
  const TableMapping& mapping;
  /// Null in a dry run, which reads straight from the store.
  Attempt* attempt;
  /// Null for an insert.
  const store::Row* before;
  /// Null for an erase.
  const store::Row* after;

  /// Returns the row to which `child` refers through the link at this position. Returns none if it
  /// refers to nothing, or if that row is missing.
  [[nodiscard]] std::optional<store::Row> read_parent(std::size_t link,
                                                      const store::Row& child) const;

  /// Reports each missing parent that the write newly refers to or that a rule needs. Returns the
  /// first of them.
  std::optional<RowId> report_missing_parents(Report& report) const;

  /// Makes the commit enforce the references and the limits. This must be the write that the
  /// attempt has just accepted.
  void add_to_commit(const LimitSource& limit_of) const;

  /// Reports the limits that the write would break right now.
  void report_broken_limits(const LimitSource& limit_of, Report& report) const;
};

/// Makes the attempt's view of the row show the cascades of its own erases.
void follow_cascades(Attempt& attempt, const TableMapping& mapping, const store::Row& key);

/// Implements `Batch::next_id`.
std::int64_t next_generated_key(Attempt& attempt, const TableMapping& mapping);

}  // namespace validates::detail
