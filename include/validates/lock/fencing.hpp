#pragma once

#include <validates/rules/change.hpp>
#include <validates/store/store.hpp>
#include <validates/write/backoff.hpp>
#include <validates/write/fence.hpp>
#include <validates/write/options.hpp>
#include <validates/write/outcome.hpp>

namespace validates {

/// Shuts the lock's earlier holders out of the store from now on, so that what this holder reads
/// next stays true. Returns false if a later holder has already written to the store or claimed its
/// fence. The table of fences must exist; any repository's `create_table` makes it.
[[nodiscard]] bool claim_fence(Store& store, const Fence& fence);

/// Makes `fence` the highest fence of its name, whatever the store held before. Call this when
/// locks move to other leases, or when their server has lost its count. No holder of an earlier
/// fence may still be running. The table of fences must exist.
void reset_fence(Store& store, const Fence& fence);

}  // namespace validates
