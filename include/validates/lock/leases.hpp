#pragma once

#include <validates/store/store_error.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace validates {

/// One attempt of one owner at a lock. An owner's later attempt takes over from its earlier ones,
/// so that neither a lost reply nor a late request can shut it out of its own lock.
struct Lease {
  std::string name{};
  std::string owner{};
  std::int64_t attempt = 0;
  std::chrono::milliseconds ttl{};
};

/// Where locks are kept. Every call is safe from any thread, and throws `StoreError` on a fault.
class Leases {
 public:
  struct Grant {
    std::string issuer{};
    /// Above that of every earlier grant of the name.
    std::int64_t number = 0;
  };

  enum class Renewal : std::uint8_t { renewed, gone, unknown };

  Leases() = default;
  Leases(const Leases&) = delete;
  Leases& operator=(const Leases&) = delete;
  virtual ~Leases() = default;

  /// None if another owner holds the name.
  [[nodiscard]] virtual std::optional<Grant> acquire(const Lease& lease) = 0;

  /// Gives each lease that is still held its TTL anew, and answers for each.
  [[nodiscard]] virtual std::vector<Renewal> renew(std::span<const Lease> leases) = 0;

  /// Frees the name if this attempt of its owner, or an earlier one, holds it.
  virtual void release(const Lease& lease) = 0;
};

namespace detail {

using SteadyTime = std::chrono::steady_clock::time_point;

/// Until when a lease can be trusted: counted from before it was asked for, less an allowance for
/// the drift between clocks.
inline SteadyTime trusted_until(SteadyTime asked_at, std::chrono::milliseconds ttl) {
  return asked_at + ttl - (ttl / 100) - std::chrono::milliseconds{2};
}

}  // namespace detail
}  // namespace validates
