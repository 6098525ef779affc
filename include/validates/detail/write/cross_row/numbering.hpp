#pragma once

#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/table_access.hpp>
#include <validates/store/value.hpp>

#include <cstdint>
#include <optional>

// These functions implement `is::numbered`. One row among the fences holds the highest number that
// was given in a scope, so that an erase frees none.
namespace validates::detail {

/// Returns the number for a new row, or nothing if no integer is high enough.
std::optional<std::int64_t> next_number(const TableAccess& table, const Numbering& numbering,
                                        const store::Row& row);

/// Makes the commit record that the numbers of this row are used up.
void use_up_numbers(const TableAccess& table, const store::Row& row);

}  // namespace validates::detail
