#pragma once

#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/postgres/statements.hpp>
#include <validates/impl/store/sql/session.hpp>

#include <fmt/format.h>

#include <string_view>
#include <vector>

namespace validates::store::detail::postgres {

/// Returns statements that run a boolean query on one text or byte string. The last gives `t` if
/// the query is true, and `f` if it is not or fails for the value. A block catches that failure,
/// whose message would put the value in the server's log.
inline std::vector<Statement> value_check(std::string_view query, Type type, const Value& value) {
  constexpr std::string_view block = R"(DECLARE
  "$1" {} := current_setting('validates.value');
  validates_passes boolean;
BEGIN
  {} INTO validates_passes;
  PERFORM set_config('validates.passes', (validates_passes IS TRUE)::text, true);
EXCEPTION WHEN data_exception OR integrity_constraint_violation OR raise_exception THEN
  PERFORM set_config('validates.passes', 'false', true);
END)";
  std::vector<Statement> statements;
  statements.push_back(with_text_parameters(
      "SELECT set_config('validates.value', $1, true) IS NULL", {value_text(type, value)}));
  append_statement(statements, "DO " + string_literal(fmt::format(
                                           block, type == Type::bytes ? "bytea" : "text", query)));
  append_statement(statements, "SELECT current_setting('validates.passes')::boolean");
  return statements;
}

}  // namespace validates::store::detail::postgres
