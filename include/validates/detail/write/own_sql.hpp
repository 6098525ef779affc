#pragma once

#include <validates/detail/write/tenant_view.hpp>
#include <validates/detail/write/value_conversion.hpp>
#include <validates/store/query.hpp>

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// These functions implement `Repository::find_by_sql`.
namespace validates::detail {

template <class Value>
store::SqlParameter sql_parameter(const Value& value) {
  if constexpr (std::convertible_to<const Value&, std::string_view>) {
    return {store::Type::text, std::string{std::string_view{value}}};
  } else {
    static_assert(!AnyFixedDecimal<Unwrapped<Value>>,
                  "validates: columns hold a FixedDecimal in several ways, so pass a query its "
                  "units or its text");
    return {column_type<Value>(), encode(value)};
  }
}

/// Returns those rows of the query that the view shows.
std::vector<store::Row> select_rows(const TenantView& view, std::string_view sql,
                                    std::span<const store::SqlParameter> parameters);

}  // namespace validates::detail
