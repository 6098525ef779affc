#pragma once

#include <validates/lock/lock.hpp>
#include <validates/lock/redis.hpp>

#include "support/servers.hpp"
#include "support/stores.hpp"

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace sites {

/// Longer than any machine takes. A test waits for so long only where it is about to fail.
inline constexpr std::chrono::seconds patience{30};

inline bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  }
  return true;
}

inline std::vector<std::string> kinds() {
  std::vector<std::string> all = support::store_kinds();
  all.insert(all.end(), {"one server", "quorum", "quorum, two down", "quorum, two frozen"});
  return all;
}

/// Where the leases of one of the `kinds` are kept, and a database for the data that they guard.
class Site {
 public:
  explicit Site(const std::string& kind)
      : servers(server_count(kind)), database{servers.empty() ? kind : "sqlite"} {
    if (kind.ends_with("two down")) servers[0].kill(), servers[3].kill();
    if (kind.ends_with("two frozen")) servers[0].freeze(), servers[3].freeze();
  }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  /// Spares the leases their wait for the frozen.
  ~Site() {
    for (support::RedisServer& server : servers) server.kill();
  }

  [[nodiscard]] std::vector<std::string> urls() const {
    std::vector<std::string> all;
    all.reserve(servers.size());
    for (const support::RedisServer& server : servers) all.push_back(server.url());
    return all;
  }

  /// Another client, as a child process needs.
  [[nodiscard]] std::unique_ptr<validates::Leases> open(validates::Store& store) const {
    using namespace validates;
    constexpr std::chrono::seconds timeout{5};
    if (servers.empty()) return std::make_unique<StoreLeases>(store);
    if (servers.size() == 1)
      return std::make_unique<RedisLeases>(
          urls()[0], RedisLeaseOptions{.timeout = timeout, .accept_data_loss = true});
    return std::make_unique<QuorumLeases>(
        urls(), QuorumOptions{.timeout = timeout, .accept_data_loss = true});
  }

  validates::Leases& leases() {
    if (!leases_) leases_ = open(database.store());
    return *leases_;
  }

  std::deque<support::RedisServer> servers;
  support::Database database;

 private:
  static std::size_t server_count(const std::string& kind) {
    if (kind.starts_with("quorum")) return 5;
    return kind == "one server" ? 1 : 0;
  }

  std::unique_ptr<validates::Leases> leases_;
};

/// Real leases, whose calls a test counts, delays or breaks.
class Tapped final : public validates::Leases {
 public:
  explicit Tapped(Leases& real) : real_{&real} {}

  std::optional<Grant> acquire(const validates::Lease& lease) override {
    ++acquires;
    std::optional<Grant> grant = real_->acquire(lease);
    after_acquire();
    return grant;
  }

  std::vector<Renewal> renew(std::span<const validates::Lease> leases) override {
    ++renewals_begun;
    before_renewal();
    std::vector<Renewal> answers = real_->renew(leases);
    for (const Renewal answer : answers) ++(answer == Renewal::renewed ? renewed : gone);
    return answers;
  }

  void release(const validates::Lease& lease) override { real_->release(lease); }

  std::function<void()> after_acquire = [] {};
  std::function<void()> before_renewal = [] {};
  std::atomic<int> acquires = 0;
  std::atomic<int> renewals_begun = 0;
  std::atomic<int> renewed = 0;
  std::atomic<int> gone = 0;

 private:
  Leases* real_;
};

/// Whether a new owner gets the name at its first try.
inline bool is_free(validates::Leases& leases, const std::string& name) {
  return validates::LockFactory{leases}.make(name).try_lock();
}

}  // namespace sites
