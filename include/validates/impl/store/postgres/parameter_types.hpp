#pragma once

#include <validates/impl/store/sql/session.hpp>

#include <fmt/format.h>

#include <string>
#include <string_view>

// A value that arrives inside an array of texts must be given its column's type. A statement can
// name a type only with USAGE on the type's schema, which a role that uses the column may lack.
namespace validates::store::detail::postgres {

/// Returns the parameter's type in the form of `StoredColumn::parameter_type`.
inline std::string_view sql_type_of(const Parameter& parameter) {
  if (!parameter.sql_type.empty()) return parameter.sql_type;
  return parameter.type == Type::integer ? "int8" : "text";
}

inline bool is_type_name(std::string_view type) { return !type.starts_with('('); }

/// Returns an expression that gives a text this `parameter_type`. The text of an enumerated type
/// must be one of its labels.
inline std::string cast_text(std::string_view text, std::string_view type) {
  if (is_type_name(type)) return fmt::format("(({})::{})", text, type);
  return fmt::format("((enum_range{0})[array_position(enum_range{0}::text[], ({1})::text)])", type,
                     text);
}

}  // namespace validates::store::detail::postgres
