#pragma once

#include <validates/rules/change.hpp>
#include <validates/write/backoff.hpp>
#include <validates/write/fence.hpp>
#include <validates/write/options.hpp>
#include <validates/write/outcome.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace validates {

template <class T>
struct BulkOptions {
  /// Returns a record's idempotency key. Without this function, the inserts have no keys.
  std::function<std::string(const T&)> key{};
  std::string scope{};
  std::optional<Fence> fence{};
  /// The most records in one commit.
  std::size_t group_size = 1000;
  /// This function is called after each commit with the number of records that have their outcome.
  std::function<void(std::size_t done)> progress{};
  /// This works as in `WriteOptions`, for the call as a whole. The earlier groups stay written, so
  /// the error's `outcome_unknown()` is true if there are any.
  std::optional<std::chrono::steady_clock::time_point> deadline{};
};

}  // namespace validates
