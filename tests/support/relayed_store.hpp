#pragma once

#include <validates/store/postgres.hpp>
#include <validates/store/redis.hpp>

#include "support/relay.hpp"
#include "support/stores.hpp"

#include <fmt/format.h>

#include <memory>
#include <string>

namespace support {

/// A fresh database of the kind "postgres" or "redis", with a store that reaches it through a
/// relay.
struct RelayedStore {
  explicit RelayedStore(const std::string& kind)
      : db{kind},
        relay{kind == "redis" ? std::stoi(db.url().substr(db.url().rfind(':') + 1))
                              : shared_postgres().port()} {
    if (kind == "redis") {
      store = std::make_unique<validates::RedisStore>(
          fmt::format("redis://127.0.0.1:{}", relay.port()),
          validates::RedisOptions{.key_namespace = db.name(), .accept_data_loss = true});
    } else {
      store = std::make_unique<validates::PostgresStore>(
          fmt::format("{} port={}", db.conninfo(), relay.port()));
    }
  }

  Database db;
  Relay relay;
  std::unique_ptr<validates::Store> store;
};

}  // namespace support
