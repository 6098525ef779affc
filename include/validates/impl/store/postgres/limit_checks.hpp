#pragma once

#include <validates/impl/store/group_semantics.hpp>
#include <validates/impl/store/postgres/guarded_statement.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/sql/group_query.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <optional>
#include <vector>

// These functions make the server fail a commit of one round trip unless its limits are met.
namespace validates::store::detail::postgres {

/// Appends to a SELECT a term that fails unless the limit is met.
inline void append_limit_check(Statement& select, const TableBinding& binding,
                               const GroupLimit& limit) {
  select.text += ", ";
  GroupQuery{binding, limit}.append_verdict(select, "0", precondition_failed_message);
  select.text += "::int";
}

/// Lets the statement of an insert judge the limits itself, which saves a statement for each. It
/// cannot see its own row, so that is added to each limit. Returns false, with the statement as it
/// was, for any other step.
inline bool append_limit_checks(Statement& insert, const Step& step,
                                const std::vector<GroupLimit>& limits,
                                const StepBindings& bindings) {
  if (step.action != Action::insert) return false;
  for (const GroupLimit& limit : limits) {
    if (limit.table != step.table || limit.extra != 0) return false;
  }
  const std::optional<Row> row = inserted_row(step);
  if (!row) return false;
  for (std::size_t at = 0; at < limits.size(); ++at) {
    GroupLimit with_new_row = limits[at];
    with_new_row.extra = share_in(limits[at], *row);
    append_limit_check(insert, *bindings[at], with_new_row);
  }
  return true;
}

}  // namespace validates::store::detail::postgres
