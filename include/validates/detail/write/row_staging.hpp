#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/table_access.hpp>
#include <validates/detail/write/table_mapping.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace validates::detail {

/// The part of staging one write that is the same for every model. `Staging` adds the typed part.
/// Each function that ends the write returns whether the write was accepted.
class RowStaging {
 public:
  RowStaging(const RowStaging&) = delete;
  RowStaging& operator=(const RowStaging&) = delete;

 protected:
  /// `version` is the one that the stored record must have.
  RowStaging(const TableAccess& table, std::string_view operation,
             std::optional<std::int64_t> version);
  /// Tells the attempt if an exception ends the write after a part of it has been accepted.
  ~RowStaging();

  /// Reads the row into `stored_`. Refuses the write and returns false unless the row is there with
  /// the wanted version. An empty key stands for one that no row can have.
  bool load_row(store::Row key);

  /// Reports each column of the primary key in which `row_` differs from `before`.
  void check_key_is_unchanged(const store::Row& before);

  /// Throws if a user's function has written this write's own row through the batch, since saving
  /// the function's result would silently undo that.
  void check_row_was_left_alone();

  /// Reports each text in `row_` that only folds to ASCII, and returns the status with which to
  /// refuse the write if there is one.
  std::optional<Status> report_ascii_lookalikes();

  bool insert_row();
  /// `before` is the stored record, encoded again.
  bool update_row(const store::Row& before);
  bool erase_row();
  bool recount_row();

  /// Replaces the row that has version `expected` and meets `conditions` with `row_`, without
  /// reading it.
  bool update_row_without_read(std::vector<store::Condition> conditions, std::int64_t expected);

  /// `too_early` says that the row may yet appear, or yet reach a state from which the write can
  /// go.
  bool refuse(Status status, bool too_early = false);
  bool refuse_as_stale();
  /// Refuses the write with these errors in place of its others, until the parent appears.
  bool refuse_as_orphan(Report missing_parents, std::optional<RowId> parent);

  /// Call this once the write has been accepted. Further writes follow it up while the result
  /// exists.
  [[nodiscard]] Attempt::FollowUps follow_ups() { return {attempt_, write_, true}; }

  TableAccess table_;
  Attempt& attempt_;
  const TableMapping& mapping_;
  std::optional<std::int64_t> version_;
  Report report_;
  /// The row as it was read.
  store::Row stored_;
  /// The row to write.
  store::Row row_;
  /// Once the write has been accepted, this is its position among all the attempt's writes.
  std::size_t position_ = 0;

 private:
  bool accept();
  void start_accepting();

  Attempt::Write write_;
  store::Row key_;
  /// These count the attempt's writes and the exceptions in flight when `start_accepting` ran.
  std::optional<std::size_t> earlier_writes_;
  int earlier_exceptions_ = 0;
};

}  // namespace validates::detail
