#pragma once

#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/sql/time_text.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

/// These functions write values as PostgreSQL text and literals.
namespace validates::store::detail::postgres {

/// Returns a value as text that every session reads alike, whatever its settings. The value must
/// not be null.
inline std::string value_text(Type type, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* bytes = std::get_if<Bytes>(&value)) return "\\x" + hex_text(*bytes);
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  const auto count = std::get<std::int64_t>(value);
  if (type == Type::date || (type == Type::timestamp && is_infinite(count)))
    return time_text(type, count);
  return type == Type::timestamp ? time_text(type, count) + "+00" : std::to_string(count);
}

/// Appends a string literal that means the same under any setting: an E string if it has a
/// backslash.
inline void append_quoted(std::string& sql, std::string_view text) {
  if (text.find('\\') == std::string_view::npos) {
    append_doubling(sql += '\'', text, '\'');
  } else {
    std::string escaped;
    append_doubling(escaped, text, '\\');
    append_doubling(sql += "E'", escaped, '\'');
  }
  sql += '\'';
}

inline std::string string_literal(std::string_view text) {
  std::string sql;
  append_quoted(sql, text);
  return sql;
}

/// Builds the text of an array, which can be bound as one parameter.
class ArrayText {
 public:
  void add(Type type, const Value& value) {
    text_ += text_.empty() ? '{' : ',';
    if (is_null(value)) {
      text_ += "NULL";
      return;
    }
    text_ += '"';
    for (const char next : value_text(type, value)) {
      if (next == '"' || next == '\\') text_ += '\\';
      text_ += next;
    }
    text_ += '"';
  }

  [[nodiscard]] std::string take() && { return text_.empty() ? "{}" : std::move(text_) + '}'; }

 private:
  std::string text_;
};

inline std::string literal(Type type, const Value& value) {
  const std::string text = value_text(type, value);
  if (type == Type::boolean) return text == "0" ? "false" : "true";
  return type == Type::integer ? text : string_literal(text);
}

}  // namespace validates::store::detail::postgres
