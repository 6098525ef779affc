#pragma once

#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/store/commit.hpp>

#include <cstddef>
#include <string>

// A commit can depend on more absent rows than the server has locks. It then locks none of them,
// and instead shows that all its reads held at one moment at which it had its other locks. It takes
// the versions of those rows before it checks them and again afterwards, each time in one statement
// and so from one snapshot. If no version has changed, the checks were true in the second snapshot.
namespace validates::store::detail::postgres {

/// Returns a query for one text, which changes whenever a row appears, changes or goes that one of
/// the first `count` steps reads without being able to lock it.
inline Statement row_versions(const Commit& commit, const StepBindings& bindings,
                              std::size_t count) {
  constexpr std::size_t max_keys_in_one_scan = 200;  // Planning a longer list is slow.
  Statement query{.text = "SELECT md5(array_to_string(ARRAY[''", .worth_preparing = false};
  const TableBinding* scanned = nullptr;
  std::size_t keys = 0;
  for (std::size_t at = 0; at < count; ++at) {
    const Step& step = commit.steps[at];
    const TableBinding& binding = *bindings[at];
    const Table& table = binding.table;
    if (!cannot_lock_row(step, binding) || !binding.could_hold(table.primary_key, step.key))
      continue;
    if (&binding != scanned || keys == max_keys_in_one_scan) {
      query.text.append(scanned ? ")" : "")
          .append(", (SELECT string_agg(concat(ctid, xmin), ' ' ORDER BY ctid) FROM ")
          .append(binding.sql_name)
          .append(" WHERE false");
      scanned = &binding;
      keys = 0;
    }
    ++keys;
    for (std::size_t part = 0; part < step.key.size(); ++part) {
      const std::size_t column = table.primary_key[part];
      query.add_parameter(table.columns[column].type, step.key[part]);
      query.text.append(part == 0 ? " OR " : " AND ")
          .append(binding.sql_columns[column])
          .append(" = $")
          .append(std::to_string(query.parameters.size()));
    }
  }
  query.text.append(scanned ? ")" : "").append("], ',', ''))");
  return query;
}

}  // namespace validates::store::detail::postgres
