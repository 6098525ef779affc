#pragma once

#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/listing/list_rows.hpp>
#include <validates/store/value.hpp>

#include <cstdint>
#include <vector>

namespace validates::detail {

/// Returns all the children of one parent, whoever their tenant is and however many there are. The
/// attempt commits only if none has changed, gone or appeared.
inline std::vector<store::Row> all_children(Attempt& attempt, const ChildLink& children,
                                            const store::Row& key) {
  return list_in_attempt(attempt, *children.child, children.link->children_of(key), Extent::all,
                         INT32_MAX);
}

}  // namespace validates::detail
