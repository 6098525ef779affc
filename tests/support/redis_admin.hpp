#pragma once

#include <validates/impl/store/redis/connection.hpp>
#include <validates/impl/store/redis/url.hpp>

#include "support/servers.hpp"

#include <catch2/catch.hpp>

#include <chrono>

namespace support {

/// Runs a command as the server's operator would.
inline validates::store::detail::redis::Fields admin(
    const RedisServer& server, const validates::store::detail::redis::Command& command) {
  namespace redis = validates::store::detail::redis;
  redis::Connection connection{redis::parse_url(server.url())};
  const redis::Reply reply =
      connection.call(command, std::chrono::steady_clock::now() + std::chrono::seconds{30});
  REQUIRE(reply.error == "");
  return reply.fields;
}

}  // namespace support
