#include <validates/lock/redis.hpp>

#include <validates/impl/lock/redis_node.hpp>

#include <chrono>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace validates {

RedisLeases::RedisLeases(std::string_view url, const RedisLeaseOptions& options)
    : node_{std::in_place, url, options.key_namespace,
            store::detail::redis::ServerOptions{options.timeout, options.pool_size,
                                                options.accept_data_loss}} {}

RedisLeases::~RedisLeases() = default;

std::optional<Leases::Grant> RedisLeases::acquire(const Lease& lease) {
  return node_->acquire(lease);
}

std::optional<Leases::Grant> RedisLeases::acquire_until(
    const Lease& lease, std::chrono::steady_clock::time_point deadline) {
  return node_->acquire(lease, deadline);
}

std::vector<Leases::Renewal> RedisLeases::renew(std::span<const Lease> leases) {
  return node_->renew(leases);
}

void RedisLeases::release(const Lease& lease) { node_->release(lease); }

}  // namespace validates
