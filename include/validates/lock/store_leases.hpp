#pragma once

#include <validates/lock/leases.hpp>
#include <validates/store/store.hpp>

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace validates {

/// Keeps leases in any store, using compare-and-set and the store's clock. A name's row stays after
/// its release, because the row holds the name's fence number. Each tenant has its own leases.
class StoreLeases final : public Leases {
 public:
  /// Creates the table of leases.
  explicit StoreLeases(Store& store);

  [[nodiscard]] std::optional<Grant> acquire(const Lease& lease) override;
  [[nodiscard]] std::optional<Grant> acquire_until(
      const Lease& lease, std::chrono::steady_clock::time_point deadline) override;
  [[nodiscard]] std::vector<Renewal> renew(std::span<const Lease> leases) override;
  void release(const Lease& lease) override;
  [[nodiscard]] StoreObserver* store_observer() const override { return store_->observer(); }

 private:
  enum Column : std::size_t { name, issuer, number, owner, attempt, expires_at };

  std::optional<Grant> acquire_first(const std::string& key, const Lease& lease,
                                     store::Deadline deadline);
  [[nodiscard]] std::optional<std::vector<store::Condition>> conditions_to_take(
      const store::Row& row, const Lease& lease, store::Deadline deadline) const;
  [[nodiscard]] static bool redirect_to_legacy_row(store::Step& step, const Lease& lease,
                                                   const store::Failure& failure);

  Store* store_;
  store::Table table_;
};

}  // namespace validates
