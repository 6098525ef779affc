#pragma once

#include <validates/messaging/message.hpp>
#include <validates/store/value.hpp>

#include <chrono>
#include <cstdint>
#include <optional>

namespace validates::detail {

/// Returns the message's `sent_at` in nanoseconds since 1970, or null if it has none.
inline store::Value stored_time(const Message& message) {
  if (!message.sent_at) return {};
  return std::chrono::nanoseconds{message.sent_at->time_since_epoch()}.count();
}

/// Converts a result of `stored_time` back to a `sent_at`.
inline std::optional<std::chrono::system_clock::time_point> sent_time(const store::Value& stored) {
  using std::chrono::system_clock;
  if (store::is_null(stored)) return std::nullopt;
  return system_clock::time_point{std::chrono::floor<system_clock::duration>(
      std::chrono::nanoseconds{std::get<std::int64_t>(stored)})};
}

}  // namespace validates::detail
