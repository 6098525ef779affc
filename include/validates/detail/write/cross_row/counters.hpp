#pragma once

#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/store/value.hpp>

// These functions implement `is::counted_in`.
namespace validates::detail {

/// Stages the changes that a child's write makes to its parents' counts, or refuses the attempt.
/// The attempt must be following up that write.
void count_in_parents(const RelatedWrite& write);

/// Returns the parent's row with the counts that its children really have.
store::Row recounted(const TableAccess& parents, store::Row parent);

}  // namespace validates::detail
