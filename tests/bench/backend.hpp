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
#include <string_view>

namespace bench {

/// A fresh database with a server of its own, which syncs every commit to disk or else none.
struct Backend {
  support::TempDir directory;
  std::optional<support::PostgresServer> postgres;
  std::optional<support::RedisServer> redis;
  std::unique_ptr<validates::Store> store;
  std::string store_kind;
  bool has_syncs;

  Backend(const std::string& kind, bool syncs) : store_kind{kind}, has_syncs{syncs} {
    if (kind == "postgres") {
      const std::string on = syncs ? "on" : "off";
      postgres.emplace(support::Settings{{"fsync", on},
                                         {"full_page_writes", on},
                                         {"autovacuum", "on"},
                                         {"shared_buffers", "1GB"}});
    } else if (kind == "redis") {
      redis.emplace(syncs ? support::RedisServer::durable() : support::Settings{});
    }
    store = open();
  }

  /// Opens another store on the same data, as a child process needs.
  [[nodiscard]] std::unique_ptr<validates::Store> open() const {
    using Synchronous = validates::SqliteOptions::Synchronous;
    if (postgres) return std::make_unique<validates::PostgresStore>(postgres->conninfo());
    if (redis)
      return std::make_unique<validates::RedisStore>(
          redis->url(), validates::RedisOptions{.accept_data_loss = !has_syncs});
    if (store_kind == "memory") return std::make_unique<validates::MemoryStore>();
    return std::make_unique<validates::SqliteStore>(
        file(), validates::SqliteOptions{.synchronous =
                                             has_syncs ? Synchronous::full : Synchronous::normal});
  }

  [[nodiscard]] std::string file() const { return directory.path() / "bench.db"; }
};

/// Ends a pipeline, and returns whether it has inserted a row without an error.
inline bool inserted_one_row(PGconn* connection) {
  PQpipelineSync(connection);
  bool has_inserted = false;
  for (bool has_failed = false;;) {
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result{PQgetResult(connection), PQclear};
    if (!result) continue;
    if (PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC) return has_inserted && !has_failed;
    has_failed = has_failed || PQresultStatus(result.get()) == PGRES_FATAL_ERROR;
    has_inserted = has_inserted || std::string_view{PQcmdStatus(result.get())} == "INSERT 0 1";
  }
}

}  // namespace bench
