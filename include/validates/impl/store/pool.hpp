#pragma once

#include <validates/detail/store/deadline.hpp>
#include <validates/detail/store/process_local.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <range/v3/algorithm/any_of.hpp>

namespace validates::store::detail {

/// Returns the timeout, or throws if it is negative. Zero means no waiting. More than a year counts
/// as a year, so that deadlines cannot overflow.
inline std::chrono::milliseconds checked_timeout(std::chrono::milliseconds timeout) {
  if (timeout.count() < 0) throw std::invalid_argument{"a store's timeout is negative"};
  return std::min<std::chrono::milliseconds>(timeout, std::chrono::years{1});
}

/// Lends at most `size` connections, and opens one only when none is idle. Callers are served in
/// the order they came, so a thread in a tight loop cannot starve the others.
///
/// In a forked child, borrowing throws `StoreError`, and destroying the pool or a loan leaves
/// the connections untouched.
template <class Connection>
class Pool {
 public:
  using Open = std::function<std::unique_ptr<Connection>(Deadline)>;

  /// A loan gives its connection back when it is destroyed, which must happen before the pool is
  /// destroyed.
  class Loan {
   public:
    Connection& operator*() const { return *connection_; }
    Connection* operator->() const { return &**this; }

    /// True in a forked child, where the connection still belongs to the parent.
    [[nodiscard]] bool is_inherited() const noexcept { return pool_->state_.is_inherited(); }

    /// Closes a broken connection. The pool opens another when it needs one.
    void discard() {
      if (!is_inherited()) connection_.reset();
    }

    /// Replaces the connection with a newly opened one. If opening throws, the loan is left empty,
    /// as after `discard`.
    void reopen(Deadline deadline) {
      discard();
      connection_ = pool_->state_->open(deadline);
    }

    Loan(Loan&& other) noexcept
        : pool_{std::exchange(other.pool_, nullptr)}, connection_{std::move(other.connection_)} {}
    Loan& operator=(Loan&&) = delete;

    ~Loan() {
      if (!pool_) return;
      if (State* const state = pool_->state_.get_if_owned()) {
        state->give_back(std::move(connection_));
      } else {
        [[maybe_unused]] const Connection* const leaked = connection_.release();
      }
    }

   private:
    friend Pool;
    Loan(Pool& pool, std::unique_ptr<Connection> connection)
        : pool_{&pool}, connection_{std::move(connection)} {}

    Pool* pool_;
    std::unique_ptr<Connection> connection_;
  };

  Pool(std::size_t size, Open open) : state_{std::in_place, size, std::move(open)} {}

  /// Lends a connection, or returns nothing if every connection is still lent at the deadline.
  ///
  /// If opening a connection fails, the caller keeps its place in the queue and waits for one that
  /// is lent or is being opened. The opening error is thrown when no such connection is left, or at
  /// the deadline.
  [[nodiscard]] std::optional<Loan> borrow(Deadline deadline) {
    return loan_of(state_->take(deadline));
  }

  /// Lends an idle connection, or returns nothing. It neither waits nor opens a connection.
  [[nodiscard]] std::optional<Loan> borrow_idle() { return loan_of(state_->take_idle()); }

  /// Closes all idle connections. Those that are lent are not affected.
  void discard_idle() { state_->discard_idle(); }

  /// Throws `StoreError` in a forked child.
  void throw_if_inherited() const { state_.throw_if_inherited(); }

 private:
  /// Hands connections directly to the callers that wait, so a connection is idle only while nobody
  /// is waiting for one.
  class State {
   public:
    State(std::size_t size, Open open) : size_{size}, open_{std::move(open)} {
      idle_.reserve(size);  // Giving a connection back must not fail for lack of memory.
    }

    [[nodiscard]] std::unique_ptr<Connection> open(Deadline deadline) const {
      return open_(deadline);
    }

    std::unique_ptr<Connection> take(Deadline deadline) {
      std::unique_lock lock{mutex_};
      if (!idle_.empty()) return lend_idle();

      const auto waiter = queue_.emplace(queue_.end());
      waiter->ticket = ++last_ticket_;
      dispatch();
      waiter->woken.wait_until(lock, deadline, [&] { return waiter->stage != Stage::queued; });
      if (waiter->stage == Stage::opening) open_for(*waiter, lock, deadline);
      waiter->woken.wait_until(lock, deadline, [&] { return waiter->stage != Stage::open_failed; });

      std::unique_ptr<Connection> connection = std::move(waiter->connection);
      const std::exception_ptr error = waiter->error;
      queue_.erase(waiter);
      if (!connection && error) std::rethrow_exception(error);
      return connection;
    }

    std::unique_ptr<Connection> take_idle() {
      const std::scoped_lock lock{mutex_};
      return idle_.empty() ? nullptr : lend_idle();
    }

    /// Ends a loan. `connection` is null if the borrower has discarded it.
    void give_back(std::unique_ptr<Connection> connection) {
      const std::scoped_lock lock{mutex_};
      --lent_;
      if (connection) idle_.push_back(std::move(connection));
      dispatch();
    }

    void discard_idle() {
      // The connections are closed after the mutex is released, since closing can be slow.
      std::vector<std::unique_ptr<Connection>> closing;
      closing.reserve(size_);
      const std::scoped_lock lock{mutex_};
      idle_.swap(closing);
    }

   private:
    enum class Stage : std::uint8_t { queued, opening, open_failed, done };

    struct Waiter {
      /// Tickets rise in the order of arrival.
      std::uint64_t ticket = 0;
      /// After a failure to open, the waiter waits only for the attempts of callers up to this
      /// ticket. Otherwise a stream of new callers would delay the news that a server is down.
      std::uint64_t last_ticket_at_failure = 0;
      Stage stage = Stage::queued;
      std::unique_ptr<Connection> connection{};
      std::exception_ptr error{};
      std::condition_variable woken{};
    };

    std::unique_ptr<Connection> lend_idle() {
      std::unique_ptr<Connection> connection = std::move(idle_.back());
      idle_.pop_back();
      ++lent_;
      return connection;
    }

    /// Opens a connection with the mutex released, and records the result in `waiter`.
    void open_for(Waiter& waiter, std::unique_lock<std::mutex>& lock, Deadline deadline) {
      lock.unlock();
      try {
        waiter.connection = open(deadline);
      } catch (...) {
        waiter.error = std::current_exception();
      }
      lock.lock();
      --opening_;
      if (waiter.connection) ++lent_;
      const bool may_wait = waiter.error && std::chrono::steady_clock::now() < deadline;
      waiter.stage = may_wait ? Stage::open_failed : Stage::done;
      waiter.last_ticket_at_failure = last_ticket_;
      dispatch();
    }

    /// Gives idle connections, and then permission to open new ones, to the waiters in order. Wakes
    /// the waiters that failed to open a connection and have nothing left to wait for.
    void dispatch() {
      for (Waiter& waiter : queue_) {
        if (waiter.stage == Stage::opening || waiter.stage == Stage::done) continue;
        if (!idle_.empty()) {
          waiter.connection = lend_idle();
          waiter.stage = Stage::done;
        } else if (waiter.stage == Stage::queued && lent_ + opening_ < size_) {
          ++opening_;
          waiter.stage = Stage::opening;
        } else if (waiter.stage == Stage::open_failed && !may_get_connection(waiter)) {
          waiter.stage = Stage::done;
        } else {
          continue;
        }
        waiter.woken.notify_one();
      }
    }

    [[nodiscard]] bool may_get_connection(const Waiter& failed) const {
      return lent_ > 0 || ranges::any_of(queue_, [&](const Waiter& other) {
               return other.stage == Stage::opening &&
                      other.ticket <= failed.last_ticket_at_failure;
             });
    }

    std::size_t size_;
    Open open_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Connection>> idle_;
    std::size_t lent_ = 0;
    std::size_t opening_ = 0;
    std::list<Waiter> queue_;
    std::uint64_t last_ticket_ = 0;
  };

  std::optional<Loan> loan_of(std::unique_ptr<Connection> connection) {
    if (!connection) return std::nullopt;
    return Loan{*this, std::move(connection)};
  }

  ProcessLocal<State> state_;
};

}  // namespace validates::store::detail
