#pragma once

#include <validates/detail/store/deadline.hpp>
#include <validates/impl/store/packing.hpp>
#include <validates/impl/store/row_queues.hpp>
#include <validates/store/store.hpp>

#include <xxhash.h>
#include <range/v3/algorithm/contains.hpp>

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

namespace validates::detail {

/// Decides when each attempt of one write may run. It holds the write's turns on busy rows until it
/// is destroyed, and none of its waits passes the write's deadline.
///
/// A write waits for a row only while it holds no row with a greater hash, so writes cannot wait
/// for each other in a circle.
class RowTurns {
 public:
  using Deadline = store::Deadline;

  explicit RowTurns(Store& store, Deadline deadline = store::no_deadline)
      : store_{&store}, deadline_{deadline} {}
  RowTurns(const RowTurns&) = delete;
  RowTurns& operator=(const RowTurns&) = delete;
  ~RowTurns() { release_from(0); }

  [[nodiscard]] Deadline deadline() const { return deadline_; }
  void throw_if_late() const { store::detail::throw_if_passed(deadline_); }

  /// Waits behind the other writers of a row, if they have a queue and the order of rows allows it.
  void join(const store::Table& table, const store::Row& key) {
    RowQueues* const queues = store::detail::row_queues_of(*store_, false);
    if (queues == nullptr || queues->empty() || stays_out_) return;
    const RowHash row = hash_of(table, key);
    if (held_.empty() || held_.back() < row) take(*queues, row, RowQueues::IfNoQueue::skip);
  }

  /// Makes `join` do nothing.
  void stay_out_of_queues() { stays_out_ = true; }

  /// Records the row for which the current attempt has lost a race.
  void note_lost_race(const store::Table& table, const store::Row& key) {
    lost_ = hash_of(table, key);
  }

  /// True if a race that this attempt loses will be retried without a pause.
  [[nodiscard]] bool retries_without_pause() const { return has_paused_; }

  /// Waits between two attempts: in the queue of the row that was lost, or else for `pause`.
  ///
  /// A write that has the turn and still loses is racing another process. Its commit has failed
  /// just as the winner's ended, which is the best moment to read. So only every second such loss
  /// is followed by a pause.
  void wait_to_retry(std::chrono::microseconds pause) {
    const std::optional<RowHash> lost = std::exchange(lost_, std::nullopt);
    const bool has_queued = take_in_order(lost);
    const bool had_paused = std::exchange(has_paused_, false);
    if (has_queued || (lost && had_paused)) return;
    const auto left = deadline_ - std::chrono::steady_clock::now();
    std::this_thread::sleep_for(
        std::min(pause, std::chrono::floor<std::chrono::microseconds>(left)));
    has_paused_ = lost.has_value();
  }

 private:
  using RowQueues = store::detail::RowQueues;
  using RowHash = RowQueues::RowHash;

  static RowHash hash_of(const store::Table& table, const store::Row& key) {
    Packer packer;
    packer.put(table.schema);
    packer.put(table.name);
    for (const store::Value& part : key) packer.add(part);
    const Bytes packed = packer.take();
    return XXH3_64bits(packed.data(), packed.size());
  }

  /// Returns whether it had to wait.
  bool take(RowQueues& queues, RowHash row, RowQueues::IfNoQueue if_no_queue) {
    held_.reserve(held_.size() + 1);
    const RowQueues::Turn turn = queues.take(row, this, if_no_queue, deadline_);
    if (turn.is_held) held_.push_back(row);
    return turn.has_waited;
  }

  /// Keeps the turns that are held, and adds that of `wanted`. The turns that come after it in the
  /// order are given up and taken again. Returns whether it had to wait.
  bool take_in_order(std::optional<RowHash> wanted) {
    RowQueues* const queues = store::detail::row_queues_of(*store_, wanted.has_value());
    if (queues == nullptr) return false;
    std::erase_if(held_, [&](RowHash row) { return !queues->holds(row, this); });
    if (!wanted || ranges::contains(held_, *wanted)) return false;
    std::vector<RowHash> rows{*wanted};
    for (const RowHash row : held_) {
      if (row > *wanted) rows.push_back(row);
    }
    release_from(*wanted);
    bool has_waited = false;
    for (const RowHash row : rows)
      has_waited = take(*queues, row, RowQueues::IfNoQueue::create) || has_waited;
    return has_waited;
  }

  void release_from(RowHash first) {
    for (; !held_.empty() && held_.back() >= first; held_.pop_back()) {
      if (RowQueues* const queues = store::detail::row_queues_of(*store_, false))
        queues->release(held_.back(), this);
    }
  }

  Store* store_;
  Deadline deadline_;
  /// The hashes are in ascending order.
  std::vector<RowHash> held_;
  std::optional<RowHash> lost_;
  bool has_paused_ = false;
  bool stays_out_ = false;
};

}  // namespace validates::detail
