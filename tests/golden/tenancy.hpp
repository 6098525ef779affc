#pragma once

// The model and the requests from which the part `tenants` of the golden data was recorded. The
// tenants `ta` and `tb` each have a table of wallets, and share the library's tables in `public`,
// which has wallets too. The recorded data depends on every value here.

#include <validates/lock/leases.hpp>
#include <validates/store/postgres.hpp>
#include <validates/write/repository.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace golden {

struct Wallet {
  std::int64_t id = 0;
  std::string holder{};
  std::int64_t balance = 0;

  bool operator==(const Wallet&) const = default;
};

VALIDATES(Wallet, primary_key<&Wallet::id>)

}  // namespace golden

BOOST_HANA_ADAPT_STRUCT(golden::Wallet, id, holder, balance);

namespace golden {

struct Tenant {
  /// The tenant `public` has no other schema in its search path.
  Tenant(const std::string& conninfo, const std::string& schema)
      : name{schema},
        store{conninfo + " options=-csearch_path=" + schema +
              (schema == "public" ? "" : ",public")} {}

  /// Makes one keyed write of each kind. All tenants use the same keys.
  [[nodiscard]] std::vector<validates::Outcome<Wallet>> open_and_top_up(
      const validates::WriteOptions& top_up) const {
    return {wallets.insert({1, name, 0}, {.key = "open"}),
            wallets.modify(1, [](Wallet& wallet) { wallet.balance += 5; }, top_up)};
  }

  [[nodiscard]] validates::BatchOutcome open_in_batch(const validates::WriteOptions& options) {
    return validates::transact(
        store, [&](validates::Batch& batch) { batch.insert(wallets, {2, name, 7}); }, options);
  }

  std::string name;
  validates::PostgresStore store;
  validates::Repository<Wallet> wallets{store, "wallets"};
};

/// The tenant `ta` holds this lease whenever the test runs.
inline validates::Lease tenants_held_lease() {
  return {"held", "holder", 2, std::chrono::years{1000}};
}

}  // namespace golden
