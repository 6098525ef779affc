#pragma once

#include <validates/impl/store/sql/session.hpp>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdint>
#include <string>

#include <fmt/format.h>

// These are the server's settings that the store makes for its own statements.
namespace validates::store::detail::postgres {

/// The store's transactions use this isolation level. At a stricter level, a statement would not
/// see what was committed while it waited for a lock. SET TRANSACTION would log a warning outside
/// BEGIN, and this form too lasts only for the current transaction.
inline constexpr const char* read_committed = "SET transaction_isolation = 'read committed'";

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

/// This statement undoes the session's own settings for a query that the library has not written.
inline constexpr const char* free_planning =
    "SELECT set_config('enable_seqscan', NULL, true), set_config('enable_incremental_sort', NULL, "
    "true)";

inline std::string milliseconds_setting(std::chrono::nanoseconds time) {
  const std::int64_t count = std::chrono::floor<std::chrono::milliseconds>(time).count();
  return std::to_string(std::clamp<std::int64_t>(count, 1, INT_MAX));
}

/// The server gives up on a lock shortly before the client gives up on the server, so that the
/// outcome is known.
template <class Duration>
Duration lock_timeout_within(Duration time_left) {
  return time_left / 5 * 4;
}

/// The server ends a transaction only well after its client has given up on it.
template <class Duration>
Duration transaction_timeout_after(Duration time_left) {
  return time_left + time_left / 2;
}

/// `transaction_timeout` exists from this version of the server on.
inline constexpr int first_with_transaction_timeout = 17'00'00;

/// Returns a query that makes the settings for a whole session, and gives no rows unless that
/// session has this process id. The timeouts end the transaction of a client that the network has
/// cut off in the middle of a request. A setting that the server lacks is left out.
inline Statement session_settings(std::chrono::milliseconds timeout, int process) {
  const auto probe_after = std::chrono::ceil<std::chrono::seconds>(timeout / 2);
  return {.text = fmt::format(
              "SELECT set_config(name, value, false) FROM (VALUES ('jit', 'off'), "
              "('enable_seqscan', 'off'), ('enable_incremental_sort', 'off'), "
              "('default_transaction_isolation', 'read committed'), ('lock_timeout', '{0}'), "
              "('transaction_timeout', '{1}'), ('tcp_user_timeout', '{1}'), "
              "('tcp_keepalives_idle', '{2}'), ('tcp_keepalives_interval', '{2}')) "
              "AS wanted (name, value) "
              "WHERE pg_backend_pid() = {3} AND current_setting(name, true) IS NOT NULL",
              milliseconds_setting(lock_timeout_within(timeout)),
              milliseconds_setting(transaction_timeout_after(timeout)),
              std::min<std::int64_t>(probe_after.count(), INT16_MAX), process),
          .worth_preparing = false};
}

}  // namespace validates::store::detail::postgres
