#pragma once

#include <validates/impl/store/sql/checked_value.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/time_text.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <sqlite3.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

/// These functions bind values to SQLite's statements, and read values from their results.
namespace validates::store::detail::sqlite {

/// Binds a parameter, and returns SQLite's result code. The parameter must outlive the binding.
inline int bind(sqlite3_stmt* statement, int at, const Parameter& parameter) {
  const auto& [type, value, sql_type] = parameter;
  if (const auto* text = std::get_if<std::string>(&value)) {
    return sqlite3_bind_text64(statement, at, text->data(), text->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  if (const auto* bytes = std::get_if<Bytes>(&value)) {
    // The null pointer of an empty vector would bind NULL.
    if (bytes->empty()) return sqlite3_bind_zeroblob(statement, at, 0);
    return sqlite3_bind_blob64(statement, at, bytes->data(), bytes->size(), SQLITE_STATIC);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, at, *real);
  }
  if (is_null(value)) return sqlite3_bind_null(statement, at);
  const auto count = std::get<std::int64_t>(value);
  if (!is_time(type)) return sqlite3_bind_int64(statement, at, count);
  const std::string text = time_text(type, count);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite defines the constant so.
  return sqlite3_bind_text64(statement, at, text.data(), text.size(), SQLITE_TRANSIENT,
                             SQLITE_UTF8);
}

/// Appends a stored value to the row, and returns false if it is not a value of the type.
inline bool append_value(sqlite3_value* stored, Type type, Row& row) {
  const auto size = [&] { return static_cast<std::size_t>(sqlite3_value_bytes(stored)); };
  switch (sqlite3_value_type(stored)) {
    case SQLITE_INTEGER: {
      const std::int64_t whole = sqlite3_value_int64(stored);
      row.emplace_back(whole);
      // A NUMERIC column keeps a whole number as an integer.
      if (type == Type::real) row.back() = static_cast<double>(whole);
      return type == Type::integer || type == Type::real ||
             (type == Type::boolean && (whole == 0 || whole == 1));
    }
    case SQLITE_FLOAT: row.emplace_back(sqlite3_value_double(stored)); return type == Type::real;
    case SQLITE_TEXT: {
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(stored));
      row.emplace_back(std::in_place_type<std::string>, text, size());
      if (!is_time(type)) return type == Type::text;
      const std::optional<std::int64_t> time = parse_time(type, std::get<std::string>(row.back()));
      if (time) row.back() = *time;
      return time.has_value();
    }
    case SQLITE_BLOB: {
      const auto* bytes = static_cast<const std::byte*>(sqlite3_value_blob(stored));
      row.emplace_back(Bytes(bytes, bytes + size()));
      return type == Type::bytes;
    }
    default: row.emplace_back(); return true;
  }
}

/// Reads the statement's current row. Its values are what SQLite calls unprotected, which is safe
/// because one thread at a time uses a connection.
inline void read_current_row(sqlite3_stmt* statement, const Table& shape, Row& row) {
  read_checked_row(shape, row, [&](int at, Type type) {
    return append_value(sqlite3_column_value(statement, at), type, row);
  });
}

}  // namespace validates::store::detail::sqlite
