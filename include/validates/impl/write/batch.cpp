#include <validates/detail/write/open_attempt.hpp>
#include <validates/impl/store/library_tables.hpp>
#include <validates/impl/write/receipt.hpp>
#include <validates/write/batch.hpp>

#include <chrono>
#include <cstddef>
#include <stdexcept>

namespace validates {

BatchOutcome detail::run_batch(Store& store, const WriteOptions& options, const Stage& stage) {
  if (options.version)
    throw std::invalid_argument{
        "a batch has no one version; pass it to batch.update with the record"};
  OpenAttempt::forbid(store, "transact", "use the batch that is open");
  const Request request{.owner = batch_owner, .operation = "transact"};
  return BatchOutcome{run_write(store, "", request, options, ReceiptLookup::before_staging, stage)};
}

std::size_t prune_batch_receipts(Store& store, std::chrono::duration<double> age) {
  return detail::prune_receipts(store, detail::batch_owner, age);
}

}  // namespace validates
