#pragma once

#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/record.hpp>
#include <validates/store/store.hpp>
#include <validates/write/options.hpp>
#include <validates/write/outcome.hpp>

#include <cstdint>
#include <functional>
#include <string_view>

namespace validates::detail {

class RowTurns;

/// Checks a write and adds it to the attempt. It is called again after each lost race.
using Stage = std::function<void(Attempt&)>;

/// When a write looks for the receipt of its key.
enum class ReceiptLookup : std::uint8_t {
  /// Only after a refusal, which saves a round trip.
  after_refusal,
  /// Also before staging, because staging calls a user's function, which a replay should not run.
  before_staging,
};

/// Runs a single write or a batch until it is applied, replayed or refused. `table` is only for the
/// store's observer.
WriteResult run_write(Store& store, std::string_view table, const Request& request,
                      const WriteOptions& options, ReceiptLookup lookup, const Stage& stage);

/// Calls `stage` once, with an attempt that is never committed.
void run_dry(Store& store, const Stage& stage);
void run_dry(Store& store, RowTurns& turns, const Stage& stage);

}  // namespace validates::detail
