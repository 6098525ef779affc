#pragma once

#include <validates/store/memory.hpp>
#include <validates/store/postgres.hpp>
#include <validates/store/redis.hpp>
#include <validates/store/sqlite.hpp>

#include "support/servers.hpp"
#include "support/temp_dir.hpp"

#include <memory>
#include <optional>
#include <string>

namespace bench {

/// A fresh database with a server of its own, which syncs every commit to disk or else none.
struct Backend {
  support::TempDir directory;
  std::optional<support::PostgresServer> postgres;
  std::optional<support::RedisServer> redis;
  std::unique_ptr<validates::Store> store;

  Backend(const std::string& kind, bool syncs) {
    using Synchronous = validates::SqliteOptions::Synchronous;
    if (kind == "postgres") {
      const std::string on = syncs ? "on" : "off";
      postgres.emplace(support::Settings{{"fsync", on},
                                         {"full_page_writes", on},
                                         {"autovacuum", "on"},
                                         {"shared_buffers", "1GB"}});
      store = std::make_unique<validates::PostgresStore>(postgres->conninfo());
    } else if (kind == "redis") {
      redis.emplace(syncs ? support::RedisServer::durable() : support::Settings{});
      store = std::make_unique<validates::RedisStore>(redis->url());
    } else if (kind == "sqlite") {
      store = std::make_unique<validates::SqliteStore>(
          file(),
          validates::SqliteOptions{.synchronous = syncs ? Synchronous::full : Synchronous::normal});
    } else {
      store = std::make_unique<validates::MemoryStore>();
    }
  }

  [[nodiscard]] std::string file() const { return directory.path() / "bench.db"; }
};

}  // namespace bench
