#pragma once

#include <validates/store/value.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace validates {

struct Message {
  /// Every delivery of one message must carry the same id, and no other message may have it.
  std::string id{};
  /// Messages are ordered within their stream, by `sequence` if they have one, else by `sent_at`.
  /// With neither, they are only de-duplicated.
  std::string stream{};
  std::optional<std::int64_t> sequence{};
  std::optional<std::chrono::system_clock::time_point> sent_at{};
  /// The payload may hold any bytes.
  std::string payload{};

  bool operator==(const Message&) const = default;
};

inline constexpr std::size_t max_payload_bytes = std::size_t{16} << 20U;

}  // namespace validates
