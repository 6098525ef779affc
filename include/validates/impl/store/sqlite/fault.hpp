#pragma once

#include <validates/detail/store/operating_system.hpp>
#include <validates/store/store_error.hpp>

#include <fmt/format.h>
#include <sqlite3.h>

#include <string_view>

namespace validates::store::detail::sqlite {

/// Holds the outcome of a call: SQLite's extended code, and the system's code that lies behind an
/// I/O error.
struct Result {
  int code = SQLITE_OK;
  int system_error = 0;

  [[nodiscard]] int primary() const { return code & 0xFF; }

  [[nodiscard]] StoreError::Cause cause() const {
    using enum StoreError::Cause;
    switch (primary()) {
      case SQLITE_BUSY:
      case SQLITE_LOCKED:
      case SQLITE_PROTOCOL: return busy;
      case SQLITE_CANTOPEN:
      case SQLITE_PERM: return unreachable;
      case SQLITE_FULL: return full;
      case SQLITE_READONLY: return read_only;
      case SQLITE_CORRUPT:
      case SQLITE_NOTADB: return corrupt;
      case SQLITE_ERROR:
      case SQLITE_CONSTRAINT:
      case SQLITE_MISMATCH: return schema;
      case SQLITE_IOERR: return means_out_of_space(system_error) ? full : other;
      default: return other;
    }
  }

  /// Returns whether a COMMIT with this result may have left a whole transaction in the log. It has
  /// not if it was refused, or if the log could not be written.
  [[nodiscard]] bool may_have_committed() const {
    return primary() != SQLITE_BUSY && primary() != SQLITE_CONSTRAINT &&
           primary() != SQLITE_READONLY && primary() != SQLITE_FULL && code != SQLITE_IOERR_WRITE;
  }
};

inline std::string_view describe(StoreError::Cause cause) {
  using enum StoreError::Cause;
  switch (cause) {
    case busy: return "is busy";
    case unreachable: return "cannot be opened";
    case full: return "is full";
    case read_only: return "is read-only";
    case corrupt: return "is corrupt";
    case schema: return "does not fit the model";
    default: return "failed";
  }
}

inline StoreError fault(std::string_view file, StoreError::Cause cause, std::string_view details,
                        bool outcome_unknown = false) {
  return {cause, fmt::format("SQLite database '{}' {}: {}", file, describe(cause), details),
          outcome_unknown};
}

}  // namespace validates::store::detail::sqlite
