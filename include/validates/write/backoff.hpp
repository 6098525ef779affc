#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>
#include <stdexcept>

namespace validates {

/// How often a write runs after losing races, and how long it pauses in between. Each pause is
/// random, up to a ceiling that doubles from `first_pause` to `longest_pause`.
struct RetryPolicy {
  int attempts = 100;
  std::chrono::microseconds first_pause{100};
  std::chrono::microseconds longest_pause{50'000};
};

namespace detail {

inline void check_policy(const RetryPolicy& policy) {
  if (policy.attempts < 1 || policy.first_pause.count() < 0 ||
      policy.longest_pause < policy.first_pause) {
    throw std::invalid_argument{
        "a retry policy needs at least one attempt, and 0 <= first_pause <= longest_pause"};
  }
}

/// The longest pause after the failure of attempt number `attempt`, counted from 1.
inline std::chrono::microseconds pause_ceiling(const RetryPolicy& policy, int attempt) {
  const int doublings = std::min(attempt - 1, 62);
  const std::int64_t first = policy.first_pause.count();
  return first > (policy.longest_pause.count() >> doublings)
             ? policy.longest_pause
             : std::chrono::microseconds{first << doublings};
}

inline std::chrono::microseconds jittered_pause(const RetryPolicy& policy, int attempt) {
  std::random_device entropy;  // a seeded generator would be state, which forked processes share
  std::uniform_int_distribution<std::int64_t> pause{0, pause_ceiling(policy, attempt).count()};
  return std::chrono::microseconds{pause(entropy)};
}

}  // namespace detail
}  // namespace validates
