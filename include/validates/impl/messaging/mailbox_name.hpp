#pragma once

#include <validates/impl/write/tenant_names.hpp>
#include <validates/store/store.hpp>

#include <fmt/format.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

/// Says under which name the rows of an inbox or outbox are stored for one call.
struct StoredName {
  std::string text{};
  /// If `text` is a legacy name, this is the key of the row that marks the start of its adoption.
  /// A commit must check that this row is absent, since the adoption would miss what it writes.
  std::optional<store::Row> adoption_mark{};
};

/// Finds the rows that a mailbox, which is an inbox or an outbox, has for the current tenant.
/// Threads can share it.
///
/// The tenant that owns the tables goes on with a mailbox's legacy rows until an adoption begins.
/// In every other case, a mailbox is refused for as long as it has a legacy stream.
class MailboxName {
 public:
  /// `kind` is the name of the mailbox's class. The key of `streams` is a mailbox and a stream.
  MailboxName(Store& store, const store::Table& streams, std::string_view kind, std::string name)
      : store_{&store}, streams_{&streams}, kind_{kind}, name_{std::move(name)} {}

  [[nodiscard]] Store& store() const { return *store_; }
  [[nodiscard]] const store::Table& streams() const { return *streams_; }

  /// Returns the name that the user has given, which is also that of the legacy rows.
  [[nodiscard]] const std::string& given() const { return name_; }

  [[nodiscard]] store::Row adoption_mark() const {
    return {fmt::format("{}adopting:{}", reserved_name_prefix, name_), std::string{}};
  }

  /// Throws `StoreError` if the mailbox has legacy rows that may be another tenant's.
  [[nodiscard]] StoredName resolve(store::Deadline deadline = store::no_deadline) const {
    const Tenant tenant{*store_, *streams_, deadline};
    const Legacy known = may_remember() ? legacy_.load() : Legacy::unknown;
    if (known == Legacy::absent) return {tenant.qualify(name_)};

    std::optional<std::string> stream;
    if (known == Legacy::unknown) stream = first_legacy_stream(deadline);
    // Only an adoption removes legacy streams, and it leaves its mark first.
    if (known == Legacy::seen || stream) {
      if (tenant.owns_table() && !store_->read(*streams_, adoption_mark(), deadline))
        return {name_, adoption_mark()};
      stream = first_legacy_stream(deadline);
    }
    if (!stream) return {tenant.qualify(name_)};
    throw unassigned_rows_error(fmt::format("the stream '{}' of '{}'", *stream, name_),
                                fmt::format("{}::adopt", kind_));
  }

  /// Returns the name of a stream that is still stored under the legacy name.
  [[nodiscard]] std::optional<std::string> first_legacy_stream(
      store::Deadline deadline = store::no_deadline) const {
    std::vector<store::Row> rows;
    if (is_legacy_name(name_)) rows = store_->scan(*streams_, {.prefix = {name_}}, deadline);
    legacy_ = rows.empty() ? Legacy::absent : Legacy::seen;
    if (rows.empty()) return std::nullopt;
    return std::get<std::string>(rows.front()[streams_->primary_key[1]]);
  }

 private:
  enum class Legacy : std::uint8_t { unknown, seen, absent };

  /// Another search path may lead to other tables, with other legacy rows.
  [[nodiscard]] bool may_remember() const { return !store_->traits().can_change_tenant; }

  Store* store_;
  const store::Table* streams_;
  std::string_view kind_;
  std::string name_;
  mutable std::atomic<Legacy> legacy_ = Legacy::unknown;
};

}  // namespace validates::detail
