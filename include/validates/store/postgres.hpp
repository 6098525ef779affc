#pragma once

#include <validates/store/forwarding_store.hpp>

#include <libpq-fe.h>

#include <chrono>
#include <cstddef>
#include <string>

namespace validates {

struct PostgresOptions {
  /// Limits how long one call may take, from waiting for a connection to the last answer. It must
  /// be above zero.
  std::chrono::milliseconds timeout = std::chrono::seconds{10};
  std::size_t pool_size = 8;
  /// If true, connections prepare their statements. A connection stops preparing by itself once a
  /// pooler has lost one of its statements; turning this off spares it that one failed attempt.
  bool prepare_statements = true;
};

/// Stores rows in a PostgreSQL database. Using the store in a forked child throws `StoreError`.
class PostgresStore final : public ForwardingStore {
 public:
  /// `conninfo` is libpq's connection string or URL. Connections are made when they are needed.
  explicit PostgresStore(const std::string& conninfo, const PostgresOptions& options = {});

  /// Works on the caller's connection, which must outlive the store, under the caller's timeouts.
  /// Inside an open transaction a write is a savepoint, and lasts only if the caller commits.
  explicit PostgresStore(PGconn* connection);
};

}  // namespace validates
