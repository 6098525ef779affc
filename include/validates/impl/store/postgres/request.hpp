#pragma once

#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/time_text.hpp>
#include <validates/impl/store/text_building.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// These functions write statements with their values into one message of PostgreSQL's simple query
// protocol.
namespace validates::store::detail::postgres {

// These two add a statement that has no parameters. Building one in place would repeat much code.

inline void append_statement(std::vector<Statement>& statements, std::string_view text) {
  statements.push_back({std::string{text}});
}

inline void prepend_statement(std::vector<Statement>& statements, std::string_view text) {
  statements.insert(statements.begin(), {std::string{text}});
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

/// The server refuses a message of 1 GiB, and needs several times a message's size in memory.
inline constexpr std::size_t max_request_bytes = 1000 << 20U;

/// Returns an upper bound on the size of these statements in a request.
inline std::size_t request_size(std::span<const Statement> statements) {
  std::size_t size = 0;
  for (const Statement& statement : statements) {
    size += statement.text.size();
    for (const Parameter& parameter : statement.parameters)
      size += 2 * byte_size(parameter.value) + 40;
  }
  return size;
}

/// Appends a parameter as an untyped literal, which takes the type of the column that it is used
/// with.
inline void append_argument(std::string& request, const Parameter& parameter) {
  if (is_null(parameter.value)) {
    request += "NULL";
  } else if (const auto* text = std::get_if<std::string>(&parameter.value)) {
    append_quoted(request, *text);
  } else if (const auto* bytes = std::get_if<Bytes>(&parameter.value)) {
    append_parts(request, {R"(E'\\x)", hex_text(*bytes), "'"});
  } else if (const auto* number = std::get_if<std::int64_t>(&parameter.value);
             number != nullptr && !is_time(parameter.type)) {
    append_parts(request, {"'", Digits{*number}, "'"});
  } else {
    append_quoted(request, value_text(parameter.type, parameter.value));
  }
}

inline void append_execute(std::string& request, const std::string& name,
                           const Statement& statement) {
  append_parts(request, {"EXECUTE ", name});
  char separator = '(';
  for (const Parameter& parameter : statement.parameters) {
    request += separator;
    append_argument(request, parameter);
    separator = ',';
  }
  request += statement.parameters.empty() ? ";" : ");";
}

/// Appends a statement with its placeholders replaced by their values. A dollar sign inside a
/// quoted name or literal is not a placeholder.
inline void append_unprepared(std::string& request, const Statement& statement) {
  std::string_view rest = statement.text;
  while (!rest.empty() && !statement.parameters.empty()) {
    if (rest.front() == '$') {
      std::size_t number = 0;
      const char* end = std::from_chars(rest.data() + 1, rest.data() + rest.size(), number).ptr;
      append_argument(request, statement.parameters.at(number - 1));
      rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
      continue;
    }
    const bool quoted = rest.front() == '\'' || rest.front() == '"';
    const std::size_t size = quoted ? std::min(rest.find(rest.front(), 1), rest.size() - 1) + 1
                                    : std::min(rest.find_first_of("$'\""), rest.size());
    request += rest.substr(0, size);
    rest.remove_prefix(size);
  }
  append_parts(request, {rest, ";"});
}

}  // namespace validates::store::detail::postgres
