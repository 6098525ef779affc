#pragma once

#include <chrono>

namespace validates::detail {

using SteadyTime = std::chrono::steady_clock::time_point;

/// Returns the time until which a lease can be trusted. The TTL counts from before the request was
/// sent, and is shortened to allow for drift between clocks.
inline SteadyTime trusted_until(SteadyTime asked_at, std::chrono::milliseconds ttl) {
  return asked_at + ttl - (ttl / 100) - std::chrono::milliseconds{2};
}

}  // namespace validates::detail
