#pragma once

#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/postgres/parameter_types.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// These functions join many conditions into one statement, whose size depends only on how many
// different texts they have.
namespace validates::store::detail::postgres {

/// Returns the SQL with each placeholder outside quotes replaced by the term at its position.
inline std::string replace_placeholders(std::string_view sql, const Terms& terms) {
  std::string replaced;
  char quote = '\0';
  for (std::size_t at = 0; at < sql.size();) {
    const char next = sql[at++];
    if (next == '$' && quote == '\0') {
      const std::size_t end = std::min(sql.find_first_not_of("0123456789", at), sql.size());
      replaced += terms.at(std::stoul(std::string{sql.substr(at, end - at)}) - 1);
      at = end;
      continue;
    }
    if (next == quote) {
      quote = '\0';
    } else if (quote == '\0' && (next == '\'' || next == '"')) {
      quote = next;
    }
    replaced += next;
  }
  return replaced;
}

/// Appends a condition to a statement, with its parameters.
inline void append_condition(Statement& query, std::string_view condition,
                             std::vector<Parameter> parameters) {
  Terms placeholders;
  for (Parameter& parameter : parameters) {
    query.parameters.push_back(std::move(parameter));
    placeholders.push_back(fmt::format("${}", query.parameters.size()));
  }
  query.text += replace_placeholders(condition, placeholders);
}

/// Appends the test that a condition is true for each list of parameters. The lists must have the
/// same types and must not be empty. Their values go in one array for each placeholder.
inline void append_condition_for_all(Statement& query, std::string_view condition,
                                     std::span<const std::vector<Parameter>> lists) {
  Terms arrays;
  Terms names;
  Terms values;
  for (std::size_t at = 0; at < lists.front().size(); ++at) {
    ArrayText array;
    for (const std::vector<Parameter>& list : lists) array.add(list[at].type, list[at].value);
    query.add_parameter(Type::text, std::move(array).take());
    arrays.push_back(fmt::format("${}::text[]", query.parameters.size()));
    names.push_back(fmt::format("value{}", at));
    values.push_back(cast_text("validates_each." + names.back(), sql_type_of(lists.front()[at])));
  }
  query.text += fmt::format(
      "NOT EXISTS (SELECT FROM unnest({}) AS validates_each ({}) WHERE ({}) IS NOT TRUE)",
      join_terms(arrays), join_terms(names), replace_placeholders(condition, values));
}

}  // namespace validates::store::detail::postgres
