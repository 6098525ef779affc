#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace validates::store::detail {

using Deadline = std::chrono::steady_clock::time_point;

/// Zero means no waiting. More than a year counts as a year, so that deadlines cannot overflow.
inline std::chrono::milliseconds checked_timeout(std::chrono::milliseconds timeout) {
  if (timeout.count() < 0) throw std::invalid_argument{"a store's timeout is negative"};
  return std::min<std::chrono::milliseconds>(timeout, std::chrono::years{1});
}

/// Lends at most `size` connections, opened on demand. Callers are served in the order they came,
/// so a thread in a tight loop cannot starve the others.
template <class Connection>
class Pool {
 public:
  using Open = std::function<std::unique_ptr<Connection>(Deadline)>;

  /// Gives its connection back on destruction, which must precede the pool's.
  class Loan {
   public:
    Connection& operator*() const { return *connection_; }
    Connection* operator->() const { return connection_.get(); }

    /// Closes a broken connection. The pool opens another when it needs one.
    void discard() { connection_.reset(); }

    Loan(Loan&& other) noexcept
        : pool_{std::exchange(other.pool_, nullptr)}, connection_{std::move(other.connection_)} {}
    Loan& operator=(Loan&&) = delete;

    ~Loan() {
      if (pool_) pool_->give_back(std::move(connection_));
    }

   private:
    friend Pool;
    Loan(Pool& pool, std::unique_ptr<Connection> connection)
        : pool_{&pool}, connection_{std::move(connection)} {}

    Pool* pool_;
    std::unique_ptr<Connection> connection_;
  };

  Pool(std::size_t size, Open open) : open_{std::move(open)}, free_(size) {}

  /// None if every connection is still lent at the deadline.
  [[nodiscard]] std::optional<Loan> borrow(Deadline deadline) {
    std::optional<Loan> loan = wait_for_slot(deadline);
    if (loan && !loan->connection_) loan->connection_ = open_(deadline);
    return loan;
  }

 private:
  std::optional<Loan> wait_for_slot(Deadline deadline) {
    std::unique_lock lock{mutex_};
    const auto turn = queue_.emplace(queue_.end());
    const bool served =
        turn->wait_until(lock, deadline, [&] { return turn == queue_.begin() && !free_.empty(); });
    queue_.erase(turn);
    std::unique_ptr<Connection> connection;
    if (served) {
      connection = std::move(free_.back());
      free_.pop_back();
    }
    wake_next();
    lock.unlock();
    if (!served) return std::nullopt;
    return Loan{*this, std::move(connection)};
  }

  void give_back(std::unique_ptr<Connection> connection) {
    const std::scoped_lock lock{mutex_};
    free_.push_back(std::move(connection));
    wake_next();
  }

  void wake_next() {
    if (!queue_.empty() && !free_.empty()) queue_.front().notify_one();
  }

  Open open_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> free_;  // null where none is open yet
  std::list<std::condition_variable> queue_;
};

}  // namespace validates::store::detail
