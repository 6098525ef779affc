#pragma once

#include <validates/detail/core/compiler.hpp>
#include <validates/detail/lock/loss_signal.hpp>
#include <validates/detail/store/process_local.hpp>
#include <validates/lock/fencing.hpp>
#include <validates/lock/leases.hpp>
#include <validates/lock/store_leases.hpp>
#include <validates/write/fence.hpp>
#include <validates/write/observer.hpp>

#include <chrono>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#ifdef VALIDATES_HAS_STOP_TOKEN
#include <stop_token>
#endif

namespace validates {

namespace detail {
class LockState;
class Watchdog;
}  // namespace detail

struct LockOptions {
  /// A holder that has died keeps others out for this long. The TTL must be from 10 ms to 30 days.
  std::chrono::milliseconds ttl = std::chrono::seconds{30};
  /// If true, a held lease is renewed each time a third of its TTL has passed.
  bool renew = true;
  /// This observer hears of the factory's locks, and must outlive them. If it is null, locks on
  /// `StoreLeases` report to their store's observer.
  StoreObserver* observer = nullptr;
};

/// A `Lock` is one owner's handle on a named lease, and meets the TimedLockable requirements. The
/// thread that holds it may lock it again, and other threads wait as other owners do. A wait ends
/// in `false` if the lock stays held, and in `StoreError` if its server cannot be reached.
/// Destruction releases the lock.
///
/// A lock that a forked child inherits stays the parent's. In the child, `unlock` and destruction
/// do nothing, and every other call throws `StoreError`.
class Lock {
 public:
  Lock(Lock&& other) noexcept;
  Lock& operator=(Lock&& other) noexcept;
  ~Lock();

  /// Throws `std::runtime_error` if this thread holds the lock already and has lost its lease.
  void lock();

  [[nodiscard]] bool try_lock();

  /// Makes a single try, under the server's own timeout, if `wait` is zero or less. Otherwise it
  /// gives up on a request that has no answer 50 ms after the deadline, though never within the
  /// first 250 ms, which leaves a short wait the time to connect.
  [[nodiscard]] bool try_lock_for(std::chrono::duration<double> wait);

  template <class Clock, class Duration>
  [[nodiscard]] bool try_lock_until(const std::chrono::time_point<Clock, Duration>& deadline) {
    using Seconds = std::chrono::duration<double>;
    return try_lock_for(Seconds{deadline.time_since_epoch()} -
                        Seconds{Clock::now().time_since_epoch()});
  }

  /// If the server cannot be reached, the lease runs out by itself.
  void unlock() noexcept;

  /// Returns the fence of the current acquisition, even if its lease is lost. Throws
  /// `std::logic_error` unless the lock is held.
  [[nodiscard]] Fence fence() const;

  /// Returns true if the lease of the latest acquisition stopped being trustworthy while the lock
  /// was held.
  [[nodiscard]] bool lost() const;

#ifdef VALIDATES_HAS_STOP_TOKEN
  /// Returns a token that is stopped when `lost` turns true. A slow callback on it delays the
  /// tokens of the factory's other locks. Throws `std::logic_error` unless the lock is held.
  [[nodiscard]] std::stop_token stop_token() const {
    return loss_signal()->token<std::stop_source>();
  }
#endif

 private:
  friend class LockFactory;
  static constexpr std::chrono::years forever{100};

  Lock(std::shared_ptr<detail::Watchdog> watchdog, Lease lease, StoreObserver* observer);

  [[nodiscard]] std::shared_ptr<detail::LossSignal> loss_signal() const;

  store::detail::ProcessLocal<detail::LockState> state_;
};

/// Makes locks, renews their leases and reports their loss. Threads can share a factory. The leases
/// must outlive the factory and its locks. In a forked child, `make` on an inherited factory throws
/// `StoreError`.
class LockFactory {
 public:
  explicit LockFactory(Leases& leases, const LockOptions& options = {});

  /// Returns a new owner of the named lock. The owner does not hold the lock yet.
  [[nodiscard]] Lock make(std::string name) const;

 private:
  using LocalWatchdog = store::detail::ProcessLocal<detail::Watchdog>;

  std::chrono::milliseconds ttl_;
  StoreObserver* observer_;
  std::shared_ptr<LocalWatchdog> watchdog_;
};

}  // namespace validates
