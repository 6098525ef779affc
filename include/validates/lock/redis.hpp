#pragma once

#include <validates/detail/store/process_local.hpp>
#include <validates/lock/leases.hpp>
#include <validates/lock/quorum.hpp>

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace validates {

namespace detail {
class RedisNode;
}  // namespace detail

struct RedisLeaseOptions {
  std::string key_namespace = "validates";
  /// The timeout applies to each exchange with the server. Keep it well below a third of the TTL.
  std::chrono::milliseconds timeout = std::chrono::seconds{1};
  std::size_t pool_size = 8;
  /// If true, the leases also take a server that does not sync each write to disk, or that hides
  /// its settings. After a crash of that server, two holders can have one lock and the same fence.
  bool accept_data_loss = false;
};

/// Keeps leases on one Redis server, and connects when it is first used. The URL has the form that
/// `RedisStore` takes. In a forked child, every call on inherited leases throws `StoreError`.
class RedisLeases final : public Leases {
 public:
  explicit RedisLeases(std::string_view url, const RedisLeaseOptions& options = {});
  ~RedisLeases() override;

  [[nodiscard]] std::optional<Grant> acquire(const Lease& lease) override;
  [[nodiscard]] std::optional<Grant> acquire_until(
      const Lease& lease, std::chrono::steady_clock::time_point deadline) override;
  [[nodiscard]] std::vector<Renewal> renew(std::span<const Lease> leases) override;
  void release(const Lease& lease) override;

 private:
  store::detail::ProcessLocal<detail::RedisNode> node_;
};

}  // namespace validates
