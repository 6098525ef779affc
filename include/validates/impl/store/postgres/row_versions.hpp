#pragma once

#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/postgres/parameter_types.hpp>
#include <validates/impl/store/sql/reads.hpp>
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
/// table. Reading a row's version needs a grant on the whole table. So if all the rows are to be
/// absent, one that is found gets the time as its version, and never counts as unchanged.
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
    matches.push_back(
        fmt::format("t.{} = {}", binding.sql_columns[columns[part]],
                    cast_text("k." + names.back(), binding.stored(columns[part]).parameter_type)));
  }
  query.text += fmt::format(
      ", (SELECT string_agg(concat(k.number{}), ' ' ORDER BY k.number) FROM unnest({}) WITH "
      "ORDINALITY AS k ({}, number) JOIN {} AS t ON {})",
      has_present ? ", t.ctid, t.xmin" : ", clock_timestamp()", join_terms(arrays),
      join_terms(names), binding.sql_name, join_terms(matches, " AND "));
}

inline bool could_have_key(Session& session, const TableBinding& binding, const Row& key) {
  const std::vector<std::size_t>& columns = binding.table.primary_key;
  return binding.could_hold(columns, key) && server_can_hold(session, binding, columns, key);
}

/// Returns a query for one text, which changes whenever a row appears, changes or goes that one of
/// the first `count` steps reads without being able to lock it. Keys that no row can have are left
/// out, so that the query finds no row which a step would miss.
inline Statement row_versions(Session& session, const Commit& commit, const StepBindings& bindings,
                              std::size_t count) {
  std::map<const TableBinding*, std::vector<const Step*>> by_table;
  for (std::size_t at = 0; at < count; ++at) {
    const Step& step = commit.steps[at];
    const TableBinding& binding = *bindings[at];
    if (cannot_lock_row(step, binding) && could_have_key(session, binding, step.key))
      by_table[&binding].push_back(&step);
  }
  Statement query{.text = "SELECT md5(array_to_string(ARRAY[''", .worth_preparing = false};
  for (const auto& [binding, steps] : by_table) append_versions(query, *binding, steps);
  query.text += "], ',', ''))";
  return query;
}

}  // namespace validates::store::detail::postgres
