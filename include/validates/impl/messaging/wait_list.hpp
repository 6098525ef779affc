#pragma once

#include <validates/write/outcome.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace validates::detail {

/// Identifies a parked message whose write came too early.
struct Waiter {
  std::string stream{};
  std::string key{};
  /// Counts the times that the message was woken and still stayed parked.
  std::size_t spurious_wakeups = 0;
};

/// Remembers, for the length of one call, which parked messages wait for which row. The list is
/// only a hint: a message that it forgets stays parked in the store, where a later pass finds it.
class WaitList {
 public:
  /// The list holds at most this many waiting messages and this many woken ones, so that its memory
  /// does not grow with the backlog.
  static constexpr std::size_t capacity = 50'000;

  [[nodiscard]] bool has_waiters() const { return !waiting_.empty(); }

  /// A full list starts afresh. The newest waiters are the ones to keep, because a chain that runs
  /// against the order of a pass is released from its end.
  void add(RowId row, Waiter waiter) {
    if (waiting_.size() == capacity) waiting_.clear();
    waiting_.emplace(std::move(row), std::move(waiter));
  }

  /// Moves the waiters on these rows to the queue of woken messages. A waiter is thus woken once,
  /// however often its row is written before it is served.
  void wake(const std::vector<RowId>& rows) {
    for (const RowId& row : rows) {
      const auto [first, last] = waiting_.equal_range(row);
      for (auto entry = first; entry != last && woken_.size() < capacity; ++entry) {
        const std::size_t priority = entry->second.spurious_wakeups;
        woken_.emplace(priority, std::move(entry->second));
      }
      waiting_.erase(first, last);
    }
  }

  /// Takes the woken message with the fewest spurious wake-ups. Messages that are stuck on a busy
  /// row therefore wait until a chain has ended, and are not tried again after each of its links.
  std::optional<Waiter> take_woken() {
    if (woken_.empty()) return std::nullopt;
    return std::move(woken_.extract(woken_.begin()).mapped());
  }

  void clear() {
    waiting_.clear();
    woken_.clear();
  }

 private:
  std::multimap<RowId, Waiter> waiting_;
  std::multimap<std::size_t, Waiter> woken_;
};

}  // namespace validates::detail
