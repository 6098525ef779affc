#pragma once

#include <validates/impl/write/row_turns.hpp>
#include <validates/store/store_error.hpp>
#include <validates/write/backoff.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

namespace validates::detail {

inline void check_policy(const RetryPolicy& policy) {
  if (policy.attempts < 1 || policy.first_pause.count() < 0 ||
      policy.longest_pause < policy.first_pause) {
    throw std::invalid_argument{
        "a retry policy needs at least one attempt, and 0 <= first_pause <= longest_pause"};
  }
}

/// Returns the longest pause after the failure of attempt number `attempt`, counted from 1.
inline std::chrono::microseconds pause_ceiling(const RetryPolicy& policy, int attempt) {
  const int doublings = std::min(attempt - 1, 62);
  const std::int64_t first = policy.first_pause.count();
  return first > (policy.longest_pause.count() >> doublings)
             ? policy.longest_pause
             : std::chrono::microseconds{first << doublings};
}

inline std::chrono::microseconds jittered_pause(const RetryPolicy& policy, int attempt) {
  std::random_device entropy;  // A seeded generator would be state, which forked processes share.
  std::uniform_int_distribution<std::int64_t> pause{0, pause_ceiling(policy, attempt).count()};
  return std::chrono::microseconds{pause(entropy)};
}

inline void sleep_for(std::chrono::microseconds pause) { std::this_thread::sleep_for(pause); }

/// Calls `try_once` until it returns true, and lets `wait` spend the pauses between the calls.
/// Returns false if the attempts run out first. The policy is read after each attempt, so
/// `try_once` may change it.
template <class Try, class Wait>
[[nodiscard]] bool retry(const RetryPolicy& policy, const Try& try_once, const Wait& wait) {
  for (int attempt = 1; !try_once(); ++attempt) {
    if (attempt >= policy.attempts) return false;
    wait(jittered_pause(policy, attempt));
  }
  return true;
}

/// Retries a write to the library's own rows, which has no outcome that could say `contended`.
/// Throws `StoreError` if it loses every race for `subject`.
inline void retry_or_throw(Store& store, std::string_view subject,
                           const std::function<bool(RowTurns&)>& try_once) {
  RowTurns turns{store};
  if (retry(
          {.attempts = 200}, [&] { return try_once(turns); },
          [&](std::chrono::microseconds pause) { turns.wait_to_retry(pause); }))
    return;
  throw StoreError{StoreError::Cause::busy,
                   "too many other writes to " + std::string{subject} + " got there first"};
}

}  // namespace validates::detail
