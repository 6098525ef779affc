#pragma once

#include <validates/store/schema_error.hpp>
#include <validates/store/table.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

namespace validates::store::detail {

/// Other writers can put anything in a column, so each value read is checked. `value` is none where
/// the database holds one of another type.
inline Value checked_value(const Table& table, const Column& column, std::optional<Value> value) {
  if (!value)
    throw schema_error(table, column,
                       fmt::format("holds a value that is not of type {}", name_of(column.type)));
  if (is_null(*value) && !column.nullable) throw schema_error(table, column, "holds a null");
  if (const auto why = why_unstorable(column.type, *value); !why.empty()) {
    throw schema_error(table, column, fmt::format("holds a value that {}", why));
  }
  return std::move(*value);
}

/// The one spelling that a uuid column gives back.
inline bool is_lower_uuid(std::string_view text) {
  constexpr std::string_view shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  if (text.size() != shape.size()) return false;
  for (std::size_t at = 0; at < shape.size(); ++at) {
    const std::string_view allowed = shape[at] == '-' ? "-" : "0123456789abcdef";
    if (allowed.find(text[at]) == std::string_view::npos) return false;
  }
  return true;
}

}  // namespace validates::store::detail
