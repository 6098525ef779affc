#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/write/record.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/write/outcome.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

class Draft;
class ErasedVersions;
struct Rejection;
struct StepRole;

/// One run of a write, or of a batch's function: the records that it has staged, or the refusal
/// that ended it. Its steps go into a draft, which several attempts may share.
class Attempt {
 public:
  /// One write of the attempt. Each that is begun ends in `refuse` or in `accept`.
  struct Write {
    const TableMapping* mapping;
    std::string_view operation;

    /// The position of the write's step in the draft.
    std::size_t step = 0;

    /// True if the attempt erases the write's row, by this write or a later one.
    bool is_erased = false;
    /// True for a write that a declaration has made in the course of one of the caller's.
    bool is_follow_up = false;
    /// The position among the caller's own writes of this write, or of the one that it follows.
    std::size_t position = 0;
  };

  /// While this exists, the attempt's further writes follow up the given one. They have no part in
  /// the result, and their refusals count as its own.
  class FollowUps {
   public:
    /// Throws `std::length_error` if the chain of writes is too long.
    FollowUps(Attempt& attempt, Write write, bool is_accepted);
    FollowUps(const FollowUps&) = delete;
    FollowUps& operator=(const FollowUps&) = delete;
    ~FollowUps() { attempt_.chain_.pop_back(); }

   private:
    Attempt& attempt_;
  };

  Attempt(Draft& draft, ErasedVersions& erased_versions, bool may_skip_read)
      : draft_{&draft}, erased_versions_{&erased_versions}, may_skip_read_{may_skip_read} {}
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() = default;

  /// True if an update may go without its read, because another attempt will read if it fails.
  [[nodiscard]] bool may_skip_read() const { return may_skip_read_; }

  [[nodiscard]] Draft& draft() const { return *draft_; }
  [[nodiscard]] bool refused() const { return result_.status != Status::applied; }
  [[nodiscard]] const std::vector<WrittenRecord>& records() const { return result_.records; }
  [[nodiscard]] const std::vector<Write>& writes() const { return writes_; }
  [[nodiscard]] const std::vector<std::shared_ptr<const TableMapping>>& mappings() const {
    return mappings_;
  }
  [[nodiscard]] bool is_following_up() const { return !chain_.empty(); }

  /// Returns the result, which has records only for the caller's own writes.
  WriteResult take_result();

  /// True if the attempt will never be committed, so that it must use up no key.
  [[nodiscard]] bool is_dry_run() const { return is_dry_run_; }
  void note_dry_run() { is_dry_run_ = true; }

  /// True if the attempt has been used through a `Batch`, so that any write may be followed by
  /// others.
  [[nodiscard]] bool is_batch() const { return is_batch_; }

  /// Makes the request take the tenant of the first repository that the batch uses through
  /// `within`. A batch that uses a service with tenants only outside `within` takes a null tenant,
  /// since a receipt without any is replayed before a batch has shown whose it is.
  void take_tenant_into(Request& request) { batch_request_ = &request; }

  /// Does what `use` does, for a repository of a batch. `tenant` may be null.
  const TableMapping& use_in_batch(const std::shared_ptr<const TableMapping>& mapping,
                                   const store::Value* tenant);

  /// Reads a row through the draft, so that the commit holds only if the answer is still true.
  [[nodiscard]] std::optional<store::Row> read(const store::Table& table,
                                               const store::Row& key) const;

  /// Returns the row of an accepted write.
  [[nodiscard]] store::Row row_of(std::size_t write) const;

  void note_erased(std::size_t write) { writes_[write].is_erased = true; }

  /// Returns the lowest version that a new record may have, or nothing if no integer is high
  /// enough.
  std::optional<std::int64_t> first_version(const TableMapping& mapping);

  /// Makes later records of the table start above the version of this row, which is being erased.
  void retire_version(const TableMapping& mapping, const store::Row& row);

  /// True if a row other than the written one has been read, so that a refusal may not hold at
  /// another moment.
  [[nodiscard]] bool has_read_other_row() const { return has_read_other_row_; }
  void note_other_read() { has_read_other_row_ = true; }

  /// Returns the precision of a timestamp column, and remembers it.
  std::chrono::microseconds time_unit(const TableMapping& mapping, std::size_t column);
  /// False if a migration has changed such a precision, which the store may notice only at a
  /// commit.
  [[nodiscard]] bool time_units_are_current() const;

  /// Counts the steps in the draft.
  [[nodiscard]] std::size_t step_count() const;

  /// Returns the policy of the first repository that the attempt used.
  [[nodiscard]] RetryPolicy retry_policy() const;

  /// Keeps the mapping alive for the draft. Throws if it belongs to another store.
  const TableMapping& use(const std::shared_ptr<const TableMapping>& mapping);

  /// Returns the role for the step of the write that is being staged.
  [[nodiscard]] StepRole role_of_next_write();

  /// Records a write whose step is in the draft. `warnings` are those of its rules.
  void accept(const Write& write, store::Row row, Report warnings);

  /// Records that an exception has left a write in the draft without all that must go with it.
  void note_unfinished_write() { has_unfinished_write_ = true; }

  /// Throws `std::invalid_argument` if the attempt has such a write and would still be committed.
  void throw_if_unfinished() const;

  /// Ends the attempt. Only the first refusal is kept.
  void refuse(Status status, Report report, const Write* write = nullptr,
              std::optional<RowId> awaited_row = {});

  /// Ends the attempt with the store's reasons for rejecting one of its writes.
  void refuse_for_store(Rejection rejection);

  /// Returns whether the records lack values that the store will generate.
  [[nodiscard]] bool awaits_generated() const;

  /// Completes those records from the front of `inserted`, and returns the rows that are left.
  std::span<const store::Row> take_generated(std::span<const store::Row> inserted);

  /// Replaces the record of a write by the row as the store has altered it.
  void take_stored_row(std::size_t write, store::Row row);

  /// Lists the rows that the attempt wrote through repositories. The attempt must have committed,
  /// because generated keys are not known before that.
  [[nodiscard]] std::vector<RowId> written_rows() const;

 private:
  struct TimeUnit {
    const TableMapping* mapping;
    std::size_t column;
    std::chrono::microseconds unit;
  };

  static bool generates_values(const Write& write);
  static RefusedWrite describe(const Write& write);

  Draft* draft_;
  ErasedVersions* erased_versions_;
  bool may_skip_read_;
  bool has_read_other_row_ = false;
  bool is_dry_run_ = false;
  bool is_batch_ = false;
  bool has_unfinished_write_ = false;
  Request* batch_request_ = nullptr;
  std::vector<std::shared_ptr<const TableMapping>> mappings_;
  std::vector<Write> writes_;
  std::size_t own_writes_ = 0;
  /// This lists the writes that are being followed up, from the caller's own onwards.
  std::vector<Write> chain_;
  std::vector<TimeUnit> time_units_;
  WriteResult result_;
};

}  // namespace validates::detail
