#pragma once

#include <validates/impl/store/sql/session.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// These functions build and measure the lists of statements that go to the server together.
namespace validates::store::detail::postgres {

/// Adds a statement that has no parameters.
inline void append_statement(std::vector<Statement>& statements, std::string_view text) {
  statements.push_back({std::string{text}});
}

/// Appends a write, with the change of time zone that it may need, and returns its position.
inline std::size_t append_write(std::vector<Statement>& statements, Statement write) {
  const bool needs_utc = write.needs_utc;
  if (needs_utc) {
    append_statement(statements,
                     "SELECT set_config('validates.zone', current_setting('TimeZone'), true), "
                     "set_config('TimeZone', 'UTC', true)");
  }
  const std::size_t at = statements.size();
  statements.push_back(std::move(write));
  if (needs_utc) {
    append_statement(statements,
                     "SELECT set_config('TimeZone', current_setting('validates.zone'), true)");
  }
  return at;
}

/// Returns an upper bound on the bytes that it takes to run these statements once they are
/// prepared.
inline std::size_t bound_size(std::span<const Statement> statements) {
  constexpr std::size_t bytes_per_statement = 80;
  constexpr std::size_t bytes_per_parameter = 36;
  std::size_t size = bytes_per_statement * statements.size();
  for (const Statement& statement : statements) {
    for (const Parameter& parameter : statement.parameters)
      size += bytes_per_parameter + byte_size(parameter.value);
  }
  return size;
}

}  // namespace validates::store::detail::postgres
