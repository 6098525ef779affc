#pragma once

#include <validates/detail/store/deadline.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace validates::store::detail {

/// Lets the threads that write one busy row of a store take turns, in the order of their arrival.
///
/// A turn only spares its holder from losing races, and no guarantee depends on it. A row has a
/// queue from the time that a writer loses a race for it until no writer is left. A holder loses
/// its turn after `longest_turn`, and all who wait then go on without one.
class RowQueues {
 public:
  /// Rows whose hashes are equal share a queue, which is harmless.
  using RowHash = std::uint64_t;
  /// Any address serves that no other writer uses at the same time.
  using Writer = const void*;

  static constexpr std::chrono::seconds longest_turn{1};

  enum class IfNoQueue : bool { skip, create };

  struct Turn {
    bool is_held = false;
    bool has_waited = false;
  };

  [[nodiscard]] bool empty() const { return count_ == 0; }

  /// Waits for the row's turn. It returns without the turn at the deadline, after a turn has run
  /// out, or if the calling thread already holds the turn for an enclosing write.
  Turn take(RowHash row, Writer writer, IfNoQueue if_no_queue, Deadline deadline) {
    std::unique_lock lock{mutex_};
    Waiter waiter{{writer, std::this_thread::get_id()}};
    const auto found = queues_.find(row);
    if (found == queues_.end()) {
      if (if_no_queue == IfNoQueue::skip) return {};
      queues_[row].give_to(waiter.identity);
      count_ = queues_.size();
      return {.is_held = true};
    }
    Queue& queue = found->second;
    if (queue.holder.thread == waiter.identity.thread) return {};
    queue.waiters.push_back(&waiter);
    // The queue exists for as long as this waiter is in it.
    while (waiter.is_queued) {
      const Deadline now = std::chrono::steady_clock::now();
      if (now >= queue.turn_ends_at) {
        dissolve(found);
      } else if (now >= deadline) {
        std::erase(queue.waiters, &waiter);
        waiter.is_queued = false;
      } else {
        waiter.woken.wait_until(lock, Deadline{std::min(deadline, queue.turn_ends_at)});
      }
    }
    return {.is_held = waiter.has_turn, .has_waited = true};
  }

  /// Returns false if the writer has lost the turn.
  [[nodiscard]] bool holds(RowHash row, Writer writer) {
    const std::scoped_lock lock{mutex_};
    return held_by(row, writer) != queues_.end();
  }

  /// Passes the turn on, unless the writer has lost it.
  void release(RowHash row, Writer writer) {
    const std::scoped_lock lock{mutex_};
    const auto found = held_by(row, writer);
    if (found == queues_.end()) return;
    Queue& queue = found->second;
    if (queue.waiters.empty()) {
      dissolve(found);
      return;
    }
    Waiter& next = *queue.waiters.front();
    queue.waiters.erase(queue.waiters.begin());
    queue.give_to(next.identity);
    next.has_turn = true;
    next.wake();
  }

 private:
  struct Identity {
    Writer writer = nullptr;
    std::thread::id thread{};
  };

  struct Waiter {
    Identity identity;
    bool is_queued = true;
    bool has_turn = false;
    std::condition_variable woken{};

    void wake() {
      is_queued = false;
      woken.notify_one();
    }
  };

  struct Queue {
    Identity holder{};
    Deadline turn_ends_at{};
    std::vector<Waiter*> waiters{};

    void give_to(Identity identity) {
      holder = identity;
      turn_ends_at = std::chrono::steady_clock::now() + longest_turn;
    }
  };

  using Queues = std::map<RowHash, Queue>;

  Queues::iterator held_by(RowHash row, Writer writer) {
    const auto found = queues_.find(row);
    return found != queues_.end() && found->second.holder.writer == writer ? found : queues_.end();
  }

  void dissolve(Queues::iterator queue) {
    for (Waiter* const waiter : queue->second.waiters) waiter->wake();
    queues_.erase(queue);
    count_ = queues_.size();
  }

  std::mutex mutex_;
  Queues queues_;
  /// This counts the queues, so that writers take no lock while there is none.
  std::atomic<std::size_t> count_ = 0;
};

}  // namespace validates::store::detail
