#include <validates/lock/fencing.hpp>

#include <validates/detail/write/write_path.hpp>
#include <validates/impl/write/fence_table.hpp>
#include <validates/impl/write/retry.hpp>

namespace validates {

bool claim_fence(Store& store, const Fence& fence) {
  const auto no_writes = [](detail::Attempt& /*attempt*/) {};
  return detail::run_write(store, "", {.operation = "claim_fence"}, {.fence = fence},
                           detail::ReceiptLookup::after_refusal, no_writes)
             .status == Status::applied;
}

void reset_fence(Store& store, const Fence& fence) {
  const store::Row row = detail::fence_row(store, fence);
  detail::retry_or_throw(store, "the fence", [&](detail::RowTurns& turns) {
    detail::Draft draft{store, turns};
    draft.put(detail::fences_table(), row);
    return !draft.commit();
  });
}

}  // namespace validates
