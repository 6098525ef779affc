#pragma once

#include <validates/store/schema_error.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/sql/text.hpp>
#include <validates/store/sql/time_text.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

/// How values are declared, spelt, bound and read in SQLite.
namespace validates::store::detail::sqlite {

inline bool is_time(Type type) { return type == Type::date || type == Type::timestamp; }

inline std::string_view column_type(Type type) {
  switch (type) {
    case Type::integer: return "INTEGER";
    case Type::boolean: return "BOOLEAN";
    case Type::real: return "REAL";
    case Type::text: return "TEXT";
    case Type::bytes: return "BLOB";
    case Type::date: return "DATE";
    case Type::timestamp: return "TIMESTAMP";
  }
  return "";
}

inline std::string literal(Type type, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return enclosed(*text, '\'');
  if (const auto* bytes = std::get_if<Bytes>(&value)) {
    const std::span octets{reinterpret_cast<const unsigned char*>(bytes->data()), bytes->size()};
    return fmt::format("x'{:02x}'", fmt::join(octets, ""));
  }
  if (const auto* real = std::get_if<double>(&value)) {
    if (std::isinf(*real)) return *real < 0 ? "-9e999" : "9e999";
    return fmt::format("{:.17e}", *real);
  }
  const auto count = std::get<std::int64_t>(value);
  return is_time(type) ? enclosed(time_text(type, count), '\'') : fmt::to_string(count);
}

/// A write transaction locks the whole database, so rows need no lock of their own.
inline constexpr Dialect dialect{.column_type = column_type, .literal = literal, .row_lock = ""};

/// Returns SQLite's result code. The parameter must outlive its binding.
inline int bind(sqlite3_stmt* statement, int at, const Parameter& parameter) {
  const auto& [type, value] = parameter;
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

inline Value stored_value(sqlite3_stmt* statement, int at) {
  const auto size = [&] { return static_cast<std::size_t>(sqlite3_column_bytes(statement, at)); };
  switch (sqlite3_column_type(statement, at)) {
    case SQLITE_INTEGER: return std::int64_t{sqlite3_column_int64(statement, at)};
    case SQLITE_FLOAT: return sqlite3_column_double(statement, at);
    case SQLITE_TEXT: {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, at));
      return std::string(text, size());
    }
    case SQLITE_BLOB: {
      const auto* bytes = static_cast<const std::byte*>(sqlite3_column_blob(statement, at));
      return Bytes(bytes, bytes + size());
    }
    default: return {};
  }
}

/// None if what SQLite holds is no value of this type.
inline std::optional<Value> as_type(Type type, Value stored) {
  const auto if_holds = [&](bool holds) {
    return holds ? std::optional{std::move(stored)} : std::nullopt;
  };
  switch (type) {
    case Type::integer: return if_holds(std::holds_alternative<std::int64_t>(stored));
    case Type::boolean: return if_holds(stored == Value{0} || stored == Value{1});
    case Type::real: return if_holds(std::holds_alternative<double>(stored));
    case Type::text: return if_holds(std::holds_alternative<std::string>(stored));
    case Type::bytes: return if_holds(std::holds_alternative<Bytes>(stored));
    case Type::date:
    case Type::timestamp: break;
  }
  const auto* text = std::get_if<std::string>(&stored);
  return text ? parse_time(type, *text) : std::nullopt;
}

/// Other writers can put anything in any column, so each value is checked.
inline Row current_row(sqlite3_stmt* statement, const Table& shape) {
  Row row;
  row.reserve(shape.columns.size());
  for (const Column& column : shape.columns) {
    Value stored = stored_value(statement, static_cast<int>(row.size()));
    if (is_null(stored)) {
      if (!column.nullable) throw schema_error(shape, column, "holds a null");
      row.emplace_back();
      continue;
    }
    std::optional<Value> value = as_type(column.type, std::move(stored));
    if (!value) {
      throw schema_error(shape, column,
                         fmt::format("holds a value that is not of type {}", name_of(column.type)));
    }
    if (const auto why = why_unstorable(column.type, *value); !why.empty()) {
      throw schema_error(shape, column, fmt::format("holds a value that {}", why));
    }
    row.push_back(std::move(*value));
  }
  return row;
}

}  // namespace validates::store::detail::sqlite
