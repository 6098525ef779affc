#pragma once

#include <validates/store/store.hpp>

#include <fmt/format.h>
#include <xxhash.h>

#include <optional>
#include <string>
#include <string_view>

// Tenants can share the library's tables, so the name of a lease, a fence, an effect, an inbox or
// an outbox is stored together with its tenant. A row under the bare name is a legacy row: it dates
// from format version 2 or earlier, and could be any tenant's.
namespace validates::detail {

/// Every stored name that is not a legacy name starts with this text.
inline constexpr std::string_view reserved_name_prefix = "validates:";

inline bool is_legacy_name(std::string_view stored) {
  return !stored.starts_with(reserved_name_prefix);
}

/// Identifies the tenant that a store acts for in one of the library's tables. A borrowed
/// connection can change its tenant, so each call of the library makes its own `Tenant`.
class Tenant {
 public:
  Tenant(Store& store, const store::Table& table, store::Deadline deadline = store::no_deadline)
      : name_{store.traits_of(table, deadline).tenant} {}

  /// True for the tenant in the table's own schema, and on every store that has no tenants.
  [[nodiscard]] bool owns_table() const { return name_.empty(); }

  [[nodiscard]] const std::string& name() const { return name_; }

  /// The stored names of this tenant, and of no other, start with the result.
  [[nodiscard]] std::string prefix() const {
    return fmt::format("{}{}:{}:", reserved_name_prefix, name_.size(), name_);
  }

  /// Returns the name under which this tenant stores `name`. A hash stands in for a name that would
  /// no longer fit in a key, which only that of a fence can do.
  [[nodiscard]] std::string qualify(std::string_view name) const {
    std::string stored = prefix().append(name);
    if (stored.size() <= store::max_key_bytes) return stored;
    const XXH128_hash_t hash = XXH3_128bits(stored.data(), stored.size());
    return fmt::format("{}long:{:016x}{:016x}", reserved_name_prefix, hash.high64, hash.low64);
  }

 private:
  std::string name_;
};

/// Reads the legacy row of a name from a table whose key is that name. A caller cannot reach a
/// tenant's row by spelling out its stored name.
inline std::optional<store::Row> read_legacy_row(Store& store, const store::Table& table,
                                                 const std::string& name,
                                                 store::Deadline deadline = store::no_deadline) {
  return is_legacy_name(name) ? store.read(table, {name}, deadline) : std::nullopt;
}

/// Returns the error for legacy rows that an operator has yet to assign with the function `call`.
/// Its cause is not `schema`, which an inbox would hold against the message that it is handling.
inline StoreError unassigned_rows_error(std::string_view subject, std::string_view call) {
  return {StoreError::Cause::other,
          fmt::format("{} was stored without its tenant, in a table that tenants can share; call "
                      "{} on the search path of the tenant that it belongs to",
                      subject, call)};
}

}  // namespace validates::detail
