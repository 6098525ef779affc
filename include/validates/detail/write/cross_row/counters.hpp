#pragma once

#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/store/value.hpp>

#include <cstdint>
#include <variant>

// These functions implement `is::counted_in`.
namespace validates::detail {

/// An adopted count may be null, which stands for zero.
inline std::int64_t count_in(const store::Value& value) {
  return store::is_null(value) ? 0 : std::get<std::int64_t>(value);
}

/// Stages the changes that a child's write makes to its parents' counts, or refuses the attempt.
/// The attempt must be following up that write.
void count_in_parents(const RelatedWrite& write);

/// Returns the parent's row with the counts that its children really have.
store::Row recounted(const TableAccess& parents, store::Row parent);

}  // namespace validates::detail
