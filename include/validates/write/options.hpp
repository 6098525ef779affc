#pragma once

#include <validates/write/fence.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace validates {

struct WriteOptions {
  /// The idempotency key. A write that repeats it gets the first result. An empty key means no key.
  std::string key{};
  /// This says whose key it is, such as a client's id. Keys of different scopes never meet.
  std::string scope{};
  /// If set, this text stands for the caller's values when a repeat is compared with the first
  /// request. A write that has a key and takes a function needs it.
  std::optional<std::string> request{};
  /// The version that the record must have, as in If-Match.
  std::optional<std::int64_t> version{};
  std::optional<Fence> fence{};
  /// The write's waits, attempts and pauses all end by this time. It then throws `StoreError`,
  /// whose `outcome_unknown()` says whether the write may have happened.
  std::optional<std::chrono::steady_clock::time_point> deadline{};
};

}  // namespace validates
