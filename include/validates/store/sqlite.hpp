#pragma once

#include <validates/store/forwarding_store.hpp>

#include <sqlite3.h>

#include <chrono>
#include <cstdint>
#include <filesystem>

namespace validates {

struct SqliteOptions {
  enum class Synchronous : std::uint8_t {
    full,    ///< A commit survives a power cut.
    normal,  ///< A commit is faster and survives a process crash, but a power cut may undo it.
  };

  /// Limits how long one call waits for other threads and processes. Zero means no waiting.
  std::chrono::milliseconds timeout = std::chrono::seconds{10};
  Synchronous synchronous = Synchronous::full;
};

/// Stores rows in a SQLite file, which the processes of one machine can share. Each process opens
/// its own store: in a forked child, using an inherited one throws `StoreError`.
class SqliteStore final : public ForwardingStore {
 public:
  /// Opens or creates the file. `":memory:"` is a database private to this store.
  explicit SqliteStore(const std::filesystem::path& path, const SqliteOptions& options = {});

  /// Works on the caller's connection, which must outlive the store, with the caller's settings.
  /// Inside an open transaction a write is a savepoint, and lasts only if the caller commits.
  explicit SqliteStore(sqlite3* connection);
};

}  // namespace validates
