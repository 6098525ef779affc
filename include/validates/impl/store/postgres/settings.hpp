#pragma once

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdint>

// These are the server's settings that the store makes for its own statements.
namespace validates::store::detail::postgres {

/// The store's transactions use this isolation level. At a stricter level, a statement would not
/// see what was committed while it waited for a lock.
inline constexpr const char* read_committed = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";

/// This term for a SELECT makes the planner use indexes. Every statement of the library has an
/// index to use, but a plan that is made while the statistics call a table empty would go on
/// scanning that table as it grows.
inline constexpr const char* prefer_indexes = "set_config('enable_seqscan', 'off', true)";

/// This term goes with `prefer_indexes` wherever a query may lack an index. Its plan would then
/// look costly enough for JIT compilation.
inline constexpr const char* avoid_jit = "set_config('jit', 'off', true)";

/// This term for a SELECT discourages sorting. Only reads use it, since it could spoil the plans of
/// a trigger.
inline constexpr const char* avoid_sort = "set_config('enable_sort', 'off', true)";

/// This term goes with `avoid_sort`, or the planner would sort in runs instead.
inline constexpr const char* avoid_incremental_sort =
    "set_config('enable_incremental_sort', 'off', true)";

/// This term lets a read whose index gives only part of its order sort just the ties.
inline constexpr const char* allow_incremental_sort =
    "set_config('enable_incremental_sort', 'on', true)";

inline std::int64_t milliseconds_setting(std::chrono::nanoseconds time) {
  const std::int64_t count = std::chrono::floor<std::chrono::milliseconds>(time).count();
  return std::clamp<std::int64_t>(count, 1, INT_MAX);
}

}  // namespace validates::store::detail::postgres
