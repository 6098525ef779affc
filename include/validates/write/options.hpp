#pragma once

#include <validates/write/fence.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace validates {

struct WriteOptions {
  /// The idempotency key: a write that repeats it gets the first result. Empty means none.
  std::string key{};
  /// The caller's tenant. Keys of different scopes never meet.
  std::string scope{};
  /// Stands for the caller's values when a repeat is compared with the first request.
  std::optional<std::string> request{};
  /// The version that the record must have, as in If-Match.
  std::optional<std::int64_t> version{};
  std::optional<Fence> fence{};
};

}  // namespace validates
