#pragma once

#include <validates/impl/messaging/message_identity.hpp>
#include <validates/impl/write/identifiers.hpp>
#include <validates/messaging/message.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

namespace validates::detail {

inline void check_stream_name(const std::string& stream) {
  if (!stream.empty()) check_identifier("a stream's name", stream);
}

inline void check_message_id(const std::string& id) {
  check_identifier("a message's id", id);
  if (id.starts_with(reuse_key_prefix)) {
    throw std::invalid_argument{
        fmt::format("a message's id must not start with '{}'", reuse_key_prefix)};
  }
}

/// `id` is the message's own, or the one that it is to get.
inline void check_message(const Message& message, const std::string& id) {
  check_message_id(id);
  check_stream_name(message.stream);
  if (message.sequence == std::numeric_limits<std::int64_t>::max())
    throw std::invalid_argument{"a message's sequence must be below 2^63 - 1"};
  if (message.payload.size() > max_payload_bytes) {
    throw std::length_error{fmt::format("the payload of message '{}' is larger than 16 MiB", id)};
  }
}

}  // namespace validates::detail
