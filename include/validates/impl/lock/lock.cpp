#include <validates/lock/lock.hpp>

#include <validates/impl/lock/lock_state.hpp>
#include <validates/impl/lock/watchdog.hpp>
#include <validates/impl/write/identifiers.hpp>

#include <algorithm>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace validates {

Lock::Lock(std::shared_ptr<detail::Watchdog> watchdog, Lease lease, StoreObserver* observer)
    : state_{std::in_place, std::move(watchdog), std::move(lease), observer} {}

Lock::Lock(Lock&& other) noexcept = default;
Lock& Lock::operator=(Lock&& other) noexcept = default;
Lock::~Lock() = default;

void Lock::lock() {
  if (!try_lock_for(forever))
    throw std::runtime_error{"a lock whose lease is lost cannot be entered again"};
}

bool Lock::try_lock() { return try_lock_for(std::chrono::seconds{0}); }

bool Lock::try_lock_for(std::chrono::duration<double> wait) {
  const auto bounded =
      wait.count() > 0 ? std::min<std::chrono::duration<double>>(wait, forever) : wait.zero();
  return state_->enter(std::chrono::ceil<std::chrono::nanoseconds>(bounded));
}

void Lock::unlock() noexcept {
  if (detail::LockState* const state = state_.get_if_owned()) state->leave();
}

Fence Lock::fence() const { return state_->fence_and_signal().first; }

bool Lock::lost() const { return state_->lost(); }

std::shared_ptr<detail::LossSignal> Lock::loss_signal() const {
  return state_->fence_and_signal().second;
}

LockFactory::LockFactory(Leases& leases, const LockOptions& options)
    : ttl_{options.ttl},
      observer_{options.observer},
      watchdog_{std::make_shared<LocalWatchdog>(std::in_place, leases, options.renew)} {
  if (ttl_ < std::chrono::milliseconds{10} || ttl_ > std::chrono::days{30}) {
    throw std::invalid_argument{"a lock's TTL must be from 10 ms to 30 days"};
  }
}

Lock LockFactory::make(std::string name) const {
  detail::check_identifier("a lock's name", name);
  detail::Watchdog& watchdog = **watchdog_;
  return Lock{std::shared_ptr<detail::Watchdog>{watchdog_, &watchdog},
              Lease{std::move(name), detail::random_identifier(), 0, ttl_}, observer_};
}

}  // namespace validates
