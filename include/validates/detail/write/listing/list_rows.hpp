#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/index_lookup.hpp>
#include <validates/detail/write/table_access.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/store/store.hpp>
#include <validates/write/list_options.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// The untyped part of listing.
namespace validates::detail {

/// Visits the rows that follow a position, and returns the position of the next page if there is
/// one. If `after` is not valid, it visits none and adds an error to `report`.
store::Row read_after(const TableMapping& mapping, const IndexLookup& lookup, store::Row after,
                      const ListOptions& options, const store::RowVisitor& visit, Report& report);

/// Does what `read_after` does, with the options' cursor and the next one in place of positions.
std::optional<std::string> read_page(const TableMapping& mapping, const IndexLookup& lookup,
                                     const ListOptions& options, const store::RowVisitor& visit,
                                     Report& report);

/// Returns the rows as the attempt's own writes leave them, and makes its commit guard the answer.
/// Throws `std::length_error` if all rows are wanted, and more than `most` are stored.
std::vector<store::Row> list_in_attempt(Attempt& attempt, const TableMapping& mapping,
                                        const IndexLookup& lookup, Extent extent = Extent::all,
                                        std::size_t most = max_batch_list_size);

}  // namespace validates::detail
