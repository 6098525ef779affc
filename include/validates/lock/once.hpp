#pragma once

#include <validates/lock/lock.hpp>
#include <validates/store/store.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace validates {

namespace detail {
class Tenant;
}  // namespace detail

enum class OnceStatus : std::uint8_t {
  /// This call ran the effect.
  ran,
  /// An earlier call ran the effect.
  replayed,
  /// An earlier call began the effect and left no result. `resolve` or `forget` settles the key.
  in_doubt,
  /// Another call held the key's lock for the whole wait.
  busy,
};

struct [[nodiscard]] OnceResult {
  OnceStatus status = OnceStatus::ran;
  /// If `ok()` is true, this is the text that the effect returned.
  std::string value{};

  [[nodiscard]] bool ok() const {
    return status == OnceStatus::ran || status == OnceStatus::replayed;
  }
};

struct OnceOptions {
  /// A call waits this long for another call with the same key. With zero or less, it does not
  /// wait.
  std::chrono::milliseconds wait = std::chrono::seconds{30};
};

/// Runs an effect outside any store at most once for each key. Threads can share a `Once`.
/// Each tenant has its own keys.
class Once {
 public:
  /// An effect receives the key, which it can pass on as a provider's idempotency key, and the
  /// lock's fence.
  using Effect = std::function<std::string(const std::string& key, const Fence& fence)>;

  /// Creates the table of results.
  Once(Store& store, LockFactory locks, const OnceOptions& options = {});

  /// Runs the effect, unless an earlier call with this key began it. An exception from the effect
  /// passes through, and leaves the key in doubt.
  OnceResult operator()(const std::string& key, const Effect& effect) const;

  /// Settles a key in doubt whose effect did happen, with `value` as its result. Returns false if
  /// the key is not in doubt, or if its lock stayed held for the whole wait.
  [[nodiscard]] bool resolve(const std::string& key, std::string_view value) const;

  /// Settles a key in doubt whose effect did not happen, so that the next call runs it. Returns
  /// false in the same cases as `resolve`.
  [[nodiscard]] bool forget(const std::string& key) const;

  /// Erases results that are at least `age` old, and returns their number. Keys in doubt stay.
  std::size_t prune(std::chrono::duration<double> age) const;  // NOLINT(modernize-use-nodiscard)

  /// Gives the current tenant the keys that were stored without a tenant, and for which `is_own`
  /// returns true. Returns their number. Until then, using such a key throws `StoreError`, except
  /// for the tenant in the table's own schema.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::size_t adopt(const std::function<bool(const std::string& key)>& is_own) const;

 private:
  enum Column : std::size_t { key_column, acquisition, result, finished_at };

  [[nodiscard]] detail::Tenant tenant_for(const std::string& key) const;
  [[nodiscard]] Lock lock_for(const detail::Tenant& tenant, const std::string& key) const;
  [[nodiscard]] std::optional<store::Row> find(const detail::Tenant& tenant,
                                               const std::string& key) const;
  [[nodiscard]] static OnceResult result_from(const std::optional<store::Row>& row);
  [[nodiscard]] store::Step result_step(std::string_view value) const;
  [[nodiscard]] bool settle(const std::string& key, store::Step step) const;
  [[nodiscard]] bool commit_with_retries(const store::Step& step) const;

  Store* store_;
  LockFactory locks_;
  std::chrono::milliseconds wait_;
  store::Table table_;
};

}  // namespace validates
