#include <validates/lock/quorum.hpp>

#include <validates/impl/lock/quorum_client.hpp>

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace validates {

QuorumLeases::QuorumLeases(const std::vector<std::string>& urls, const QuorumOptions& options)
    : client_{std::in_place, urls, options} {}

QuorumLeases::~QuorumLeases() = default;

std::optional<Leases::Grant> QuorumLeases::acquire(const Lease& lease) {
  return client_->acquire(lease);
}

std::optional<Leases::Grant> QuorumLeases::acquire_until(
    const Lease& lease, std::chrono::steady_clock::time_point deadline) {
  return client_->acquire(lease, deadline);
}

std::vector<Leases::Renewal> QuorumLeases::renew(std::span<const Lease> leases) {
  return client_->renew(leases);
}

void QuorumLeases::release(const Lease& lease) { client_->release(lease); }

}  // namespace validates
