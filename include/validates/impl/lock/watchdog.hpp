#pragma once

#include <validates/detail/lock/loss_signal.hpp>
#include <validates/impl/lock/lease_validity.hpp>
#include <validates/lock/leases.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

namespace validates::detail {

/// Describes a lease that was granted. Only the watchdog may access its times.
struct Hold {
  Lease lease{};
  LossSignal lost{};
  SteadyTime trusted_until{};
  SteadyTime renew_at{};
};

/// Watches all the locks of one factory. One thread renews their leases. A second thread reports
/// lost leases, and never calls a server, so that a renewal that hangs cannot delay the report.
class Watchdog {
 public:
  Watchdog(Leases& leases, bool renews) : leases_{&leases}, renews_{renews} {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  ~Watchdog() {
    {
      const std::scoped_lock lock{mutex_};
      stopping_ = true;
    }
    changed_.notify_all();
    // A stop callback that destroys the last lock runs this destructor on the expiry thread.
    if (expiry_thread_.get_id() == std::this_thread::get_id()) {
      *destroyed_by_callback_ = true;
      expiry_thread_.detach();
    }
    if (renewal_thread_.joinable()) renewal_thread_.join();
    if (expiry_thread_.joinable()) expiry_thread_.join();
  }

  [[nodiscard]] Leases& leases() const { return *leases_; }

  void watch(const std::shared_ptr<Hold>& hold, SteadyTime asked_at) {
    const std::scoped_lock lock{mutex_};
    if (!expiry_thread_.joinable()) expiry_thread_ = std::thread{[this] { report_expiries(); }};
    if (renews_ && !renewal_thread_.joinable())
      renewal_thread_ = std::thread{[this] { renew_until_stopped(); }};
    schedule(hold, asked_at);
    if (expiries_.begin()->second == hold || renewals_.begin()->second == hold)
      changed_.notify_all();
  }

  void unwatch(const std::shared_ptr<Hold>& hold) {
    const std::scoped_lock lock{mutex_};
    unschedule(hold);
  }

  /// Reads the clock itself, because the watchdog's threads may not have run yet after a pause of
  /// the process.
  [[nodiscard]] bool is_lost(const std::shared_ptr<Hold>& hold) {
    std::unique_lock lock{mutex_};
    const bool overdue =
        is_watched(hold) && hold->trusted_until <= std::chrono::steady_clock::now();
    lock.unlock();
    if (!overdue && !hold->lost.is_raised()) return false;
    hold->lost.raise();  // Another thread that has raised it may not have stopped its token yet.
    return true;
  }

 private:
  using Holds = std::vector<std::shared_ptr<Hold>>;
  using TimerQueue = std::set<std::pair<SteadyTime, std::shared_ptr<Hold>>>;

  static constexpr std::size_t max_renewals_per_call = 200;

  [[nodiscard]] bool is_watched(const std::shared_ptr<Hold>& hold) const {
    return expiries_.contains({hold->trusted_until, hold});
  }

  void schedule(const std::shared_ptr<Hold>& hold, SteadyTime asked_at) {
    hold->trusted_until = trusted_until(asked_at, hold->lease.ttl);
    hold->renew_at = asked_at + hold->lease.ttl / 3;
    expiries_.emplace(hold->trusted_until, hold);
    renewals_.emplace(hold->renew_at, hold);
  }

  void unschedule(const std::shared_ptr<Hold>& hold) {
    expiries_.erase({hold->trusted_until, hold});
    renewals_.erase({hold->renew_at, hold});
  }

  /// Waits until the first entry of `queue` is due. Returns false if the watchdog stops first.
  bool wait_until_due(const TimerQueue& queue, std::unique_lock<std::mutex>& lock) {
    while (!stopping_) {
      if (queue.empty()) {
        changed_.wait(lock);
      } else if (const SteadyTime due = queue.begin()->first;
                 due > std::chrono::steady_clock::now()) {
        changed_.wait_until(lock, due);
      } else {
        return true;
      }
    }
    return false;
  }

  void report_expiries() {
    const std::shared_ptr<const bool> destroyed = destroyed_by_callback_;
    std::unique_lock lock{mutex_};
    while (wait_until_due(expiries_, lock)) {
      const std::shared_ptr<Hold> hold = expiries_.begin()->second;
      lock.unlock();
      hold->lost.raise();  // This runs the holder's callbacks, which may destroy the lock.
      if (*destroyed) return;
      lock.lock();
      unschedule(hold);
    }
  }

  void renew_until_stopped() {
    std::unique_lock lock{mutex_};
    while (wait_until_due(renewals_, lock)) {
      const SteadyTime asked_at = std::chrono::steady_clock::now();
      const Holds due = take_due(asked_at);
      lock.unlock();
      const std::vector<Leases::Renewal> answers = ask_to_renew(due);
      lock.lock();
      for (std::size_t at = 0; at < due.size(); ++at)
        record_renewal(due[at], answers[at], asked_at);
      changed_.notify_all();
    }
  }

  /// Takes the leases that are due for renewal. It includes those that are nearly due, so that many
  /// locks need few calls.
  Holds take_due(SteadyTime now) {
    Holds due;
    while (!renewals_.empty() && due.size() < max_renewals_per_call) {
      const auto& [time, hold] = *renewals_.begin();
      if (time > now + hold->lease.ttl / 30) break;
      due.push_back(hold);
      renewals_.erase(renewals_.begin());
    }
    return due;
  }

  [[nodiscard]] std::vector<Leases::Renewal> ask_to_renew(const Holds& due) const {
    std::vector<Lease> leases;
    leases.reserve(due.size());
    for (const std::shared_ptr<Hold>& hold : due) leases.push_back(hold->lease);
    try {
      return leases_->renew(leases);
    } catch (const std::exception&) {
      return std::vector(due.size(), Leases::Renewal::unknown);
    }
  }

  void record_renewal(const std::shared_ptr<Hold>& hold, Leases::Renewal answer,
                      SteadyTime asked_at) {
    const SteadyTime now = std::chrono::steady_clock::now();
    // The answer no longer matters if the lease has been released or has run out.
    if (!is_watched(hold) || hold->trusted_until <= now) return;
    unschedule(hold);
    if (answer == Leases::Renewal::renewed) {
      schedule(hold, asked_at);
      return;
    }
    if (answer == Leases::Renewal::gone) hold->trusted_until = now;
    expiries_.emplace(hold->trusted_until, hold);
    hold->renew_at = now + std::max(hold->lease.ttl / 20, std::chrono::milliseconds{1});
    if (answer == Leases::Renewal::unknown) renewals_.emplace(hold->renew_at, hold);
  }

  Leases* leases_;
  bool renews_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopping_ = false;
  TimerQueue expiries_;
  TimerQueue renewals_;
  /// Only the expiry thread uses this flag, which it reads after the watchdog may have ended.
  std::shared_ptr<bool> destroyed_by_callback_ = std::make_shared<bool>(false);
  std::thread expiry_thread_;
  std::thread renewal_thread_;
};

}  // namespace validates::detail
