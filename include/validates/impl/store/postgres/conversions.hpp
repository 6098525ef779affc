#pragma once

#include <validates/detail/core/decimal_text.hpp>
#include <validates/impl/store/postgres/column_compatibility.hpp>
#include <validates/impl/store/sql/catalogue.hpp>
#include <validates/impl/store/sql/column_forms.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/column_form.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

/// These functions map the model's values to the PostgreSQL types that only resemble them. No
/// expression here depends on a setting of the session.
namespace validates::store::detail::postgres {

inline bool decimal_to_parameter(const StoredColumn& column, std::int64_t places, Value& value) {
  const auto text = validates::detail::DecimalText::shortest(std::get<std::int64_t>(value),
                                                             static_cast<int>(places));
  value.emplace<std::string>(text.view());
  return numeric_round_trips(DeclaredType{column}, text.view(), false);
}

/// Writes a duration as hours, minutes and seconds, which both `time` and `interval` read.
inline bool duration_to_parameter(const StoredColumn& column, std::int64_t tick, Value& value) {
  constexpr std::int64_t hour = 3'600'000'000;
  const DeclaredType type{column};
  const bool is_interval = type.name == "interval";
  // Servers before version 15 read the hours as a 32-bit number.
  const std::int64_t highest = is_interval ? hour * INT32_MAX : hour * 24;
  const std::int64_t ticks = std::get<std::int64_t>(value);
  std::int64_t exact = 0;
  const bool fits = tick % 1000 == 0
                        ? !__builtin_mul_overflow(ticks, tick / 1000, &exact)
                        : !__builtin_mul_overflow(ticks, tick, &exact) && exact % 1000 == 0;
  if (tick % 1000 != 0) exact /= 1000;
  const std::int64_t micros = std::clamp(exact, is_interval ? -highest : 0, highest);
  const std::int64_t size = micros < 0 ? -micros : micros;
  value = fmt::format("{}{}:{:02}:{:02}.{:06}", micros < 0 ? "-" : "", size / hour,
                      size / 60'000'000 % 60, size / 1'000'000 % 60, size % 1'000'000);
  return fits && micros == exact && micros % time_unit(type) == 0;
}

inline bool uuid_to_parameter(const StoredColumn& /*column*/, std::int64_t /*scale*/,
                              Value& value) {
  const bool fits = byte_size(value) == 16;
  value = hex_text(std::get<Bytes>(value));
  return fits;
}

/// Holds for the types of which only the server knows which texts it takes, and how it spells them.
inline bool is_spelled_by_server(std::string_view type) {
  return type == "inet" || type == "cidr" || type == "time" || type.starts_with("time with");
}

/// Returns the type of the arrays that hold every such item unchanged, or nothing if an array of
/// `item` cannot hold such items at all.
inline std::string_view widest_item_type(const StoredColumn& item, ColumnForm::Items items) {
  using enum ColumnForm::Items;
  const std::string_view name = DeclaredType{item}.name;
  const auto if_holds = [&](Type type, std::string_view widest) {
    return column_type_is_compatible(item, type) ? widest : "";
  };
  switch (items) {
    case boolean: return if_holds(Type::boolean, "boolean");
    case integer: return if_holds(Type::integer, "numeric");
    case real: return if_holds(Type::real, "double precision");
    case short_real: return if_holds(Type::real, "real");
    case decimal: return name == "numeric" ? "numeric" : "";
    case date: return if_holds(Type::date, "date");
    case timestamp:
      return if_holds(Type::timestamp,
                      item.declared.ends_with("without time zone") ? "timestamp" : "timestamptz");
    case text:
      if (name == "numeric") return "";
      return is_spelled_by_server(name) ? "text" : if_holds(Type::text, "text");
    default: return "";
  }
}

/// Returns the expression that reads an array as JSON. One of several dimensions comes as nested
/// arrays, which the member then refuses.
inline std::string_view array_as_json(std::string_view widest_item) {
  if (widest_item == "double precision" || widest_item == "real") {
    return "CASE array_ndims({0}) WHEN 1 THEN concat('[', array_to_string(ARRAY(SELECT "
           "to_char(x::float8, '9.9999999999999999EEEE') FROM unnest({0}) x), ',', 'null'), ']') "
           "ELSE to_json({0})::text END";
  }
  if (widest_item != "timestamp" && widest_item != "timestamptz") return "to_json({0})::text";
  // JSON has no infinite time. Plain SQL can fail with a message of its own only by casting it.
  const auto with_times = [](std::string_view in_utc) {
    return concatenate(
        {"CASE array_ndims({0}) WHEN 1 THEN to_json(ARRAY(SELECT CASE WHEN NOT isfinite(x) THEN "
         "concat('validates: the array ', {3}, ' has an infinite time, which its member cannot "
         "hold: ', x)::int::text ELSE (to_json(",
         in_utc,
         ") #>> '{{}}') || 'Z' END FROM unnest({0}) x))::text ELSE to_json({0})::text END"});
  };
  static const std::string without_zone = with_times("x");
  static const std::string with_zone = with_times("x AT TIME ZONE 'UTC'");
  return widest_item == "timestamp" ? without_zone : with_zone;
}

/// Returns the conversion between a JSON array and an array whose items have this type.
inline std::optional<Conversion> array_conversion(const StoredColumn& item,
                                                  ColumnForm::Items items) {
  const std::string_view widest = widest_item_type(item, items);
  if (widest.empty()) return std::nullopt;
  Conversion conversion{.read = array_as_json(widest),
                        .write =
                            "(SELECT ARRAY(SELECT json_array_elements_text(j))::{1} FROM "
                            "(VALUES ({0}::json)) v (j) WHERE j IS NOT NULL)"};
  const std::string_view type = item.declared;
  // The server refuses the year 0, so dates always need the check.
  if ((type == widest && type != "date") || type == "character varying") return conversion;

  constexpr std::string_view given = "ARRAY(SELECT json_array_elements_text($1::text::json))";
  conversion.check =
      fmt::format(fmt::runtime(widest == "text" ? "SELECT to_jsonb({0}::{1}[]) = $1::text::jsonb"
                                                : "SELECT {0}::{1}[]::{2}[] = {0}::{2}[]"),
                  given, type, widest);
  if (type == "smallint") conversion.unsafe_digits = 5;
  if (type == "integer") conversion.unsafe_digits = 10;
  if (type == "bigint") conversion.unsafe_digits = 19;
  return conversion;
}

inline std::optional<Conversion> conversion_for(const StoredColumn& column, Type type,
                                                const std::optional<ColumnForm>& form) {
  const std::string_view name = DeclaredType{column}.name;
  if (column.declared.ends_with("[]")) {
    if (!form) return std::nullopt;
    return array_conversion({.declared = column.declared.substr(0, column.declared.size() - 2),
                             .labels = column.labels},
                            form->items);
  }
  if (!form) {
    if (type == Type::bytes && name == "uuid")
      return Conversion{.read = "uuid_send({0})", .to_parameter = uuid_to_parameter};
    if (type != Type::text || !is_spelled_by_server(name)) return std::nullopt;
    // Unlike the cast to text, `abbrev` leaves the mask off a single host, as psql does.
    const char* const to_text = name == "inet" ? "abbrev" : "concat";
    return Conversion{
        .read = name == "inet" ? "abbrev({0})" : "{0}::text",
        .check = fmt::format("SELECT {}($1::text::{}) = $1::text", to_text, column.declared)};
  }
  if (form->kind == ColumnForm::Kind::json)
    return name == "json" || name == "jsonb" ? std::optional{Conversion{"{0}::text"}}
                                             : std::nullopt;
  // A value that the member cannot hold is read as text that is no integer.
  if (form->kind == ColumnForm::Kind::decimal) {
    if (name != "numeric") return std::nullopt;
    return Conversion{.read = "trim_scale({0} * 1e{2})::text",
                      .scale = form->scale,
                      .to_parameter = decimal_to_parameter};
  }
  if (name != "interval" && !(is_spelled_by_server(name) && column.lacks_time_zone))
    return std::nullopt;
  return Conversion{
      .read =
          "CASE WHEN date_trunc('month', {0}::interval) <> interval '0' THEN 'months' "
          "ELSE trim_scale(extract(epoch FROM {0})::numeric * 1e9 / {2})::text END",
      .scale = form->scale,
      .to_parameter = duration_to_parameter};
}

}  // namespace validates::store::detail::postgres
