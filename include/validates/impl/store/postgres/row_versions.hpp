#pragma once

#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/statement_writer.hpp>
#include <validates/store/commit.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

// A commit can depend on more absent rows than the server has locks. It then locks none of them,
// and instead shows that all its reads held at one moment at which it had its other locks. It takes
// the versions of those rows before it checks them and again afterwards, each time in one statement
// and so from one snapshot. If no version has changed, the checks were true in the second snapshot.
namespace validates::store::detail::postgres {

/// Appends a term for the versions of the rows that these steps read, all of which are in one
/// table. Reading a row's version needs a grant on the whole table, and a row that is to be absent
/// needs none.
inline void append_versions(Statement& query, const TableBinding& binding,
                            const std::vector<const Step*>& steps) {
  const std::vector<std::size_t>& columns = binding.table.primary_key;
  std::vector<ArrayText> parts(columns.size());
  bool has_present = false;
  for (const Step* step : steps) {
    has_present = has_present || step->action == Action::check_present;
    const Statement lookup = StatementWriter{binding}.select(step->key, "");
    for (std::size_t part = 0; part < parts.size(); ++part)
      parts[part].add(lookup.parameters[part].type, lookup.parameters[part].value);
  }
  Terms arrays;
  Terms names;
  Terms matches;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    query.add_parameter(Type::text, std::move(parts[part]).take());
    arrays.push_back(fmt::format("${}::text[]", query.parameters.size()));
    names.push_back(fmt::format("part{}", part));
    matches.push_back(fmt::format("t.{} = k.part{}::{}", binding.sql_columns[columns[part]], part,
                                  binding.stored(columns[part]).parameter_type));
  }
  query.text += fmt::format(
      ", (SELECT string_agg(concat(k.number{}), ' ' ORDER BY k.number) FROM unnest({}) WITH "
      "ORDINALITY AS k ({}, number) JOIN {} AS t ON {})",
      has_present ? ", t.ctid, t.xmin" : "", join_terms(arrays), join_terms(names),
      binding.sql_name, join_terms(matches, " AND "));
}

/// Returns a query for one text, which changes whenever a row appears, changes or goes that one of
/// the first `count` steps reads without being able to lock it.
inline Statement row_versions(const Commit& commit, const StepBindings& bindings,
                              std::size_t count) {
  std::map<const TableBinding*, std::vector<const Step*>> by_table;
  for (std::size_t at = 0; at < count; ++at) {
    const Step& step = commit.steps[at];
    const TableBinding& binding = *bindings[at];
    if (cannot_lock_row(step, binding) && binding.could_hold(binding.table.primary_key, step.key))
      by_table[&binding].push_back(&step);
  }
  Statement query{.text = "SELECT md5(array_to_string(ARRAY[''", .worth_preparing = false};
  for (const auto& [binding, steps] : by_table) append_versions(query, *binding, steps);
  query.text += "], ',', ''))";
  return query;
}

}  // namespace validates::store::detail::postgres
