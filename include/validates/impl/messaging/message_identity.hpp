#pragma once

#include <validates/impl/store/packing.hpp>
#include <validates/messaging/message.hpp>

#include <fmt/format.h>
#include <xxhash.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

// An inbox stores the first message with an id under that id. Any other message with that id gets a
// reuse key, which is derived from the message, so that each of its deliveries finds the same row.
namespace validates::detail {

inline constexpr std::string_view reuse_key_prefix = "validates:reused:";

/// Returns the XXH3-128 hash of the bytes, in 32 hexadecimal digits.
inline std::string digest_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

inline std::string payload_digest(const Message& message) {
  return digest_of(std::as_bytes(std::span{message.payload}));
}

/// The reuse keys of this id, and of no other, start with the result.
inline std::string reuse_keys_of(const std::string& id) {
  return fmt::format("{}{}:{}:", reuse_key_prefix, id.size(), id);
}

inline std::string reuse_key(const Message& message, bool compare_payloads) {
  Packer identity;
  identity.put(message.stream);
  identity.add(message.sequence ? store::Value{*message.sequence} : store::Value{});
  identity.add(compare_payloads ? store::Value{payload_digest(message)} : store::Value{});
  return reuse_keys_of(message.id) + digest_of(identity.take());
}

/// Returns the id of the message that is stored under `key`.
inline std::string id_in_key(const std::string& key) {
  if (!key.starts_with(reuse_key_prefix)) return key;
  const std::size_t start = key.find(':', reuse_key_prefix.size()) + 1;
  return key.substr(start, key.rfind(':') - start);
}

}  // namespace validates::detail
