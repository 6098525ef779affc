#pragma once

#include <validates/detail/core/is_nan.hpp>
#include <validates/detail/core/utf8.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace validates {

using Bytes = std::vector<std::byte>;
using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// This namespace holds the types of the `Store` interface. Only adapters, and code that reads a
/// table without a model, need them.
namespace store {

using Null = std::monostate;
using Value = std::variant<Null, std::int64_t, double, std::string, Bytes>;
using Row = std::vector<Value>;

/// A column's type decides which alternative of `Value` the column holds.
enum class Type : std::uint8_t {
  /// The value is an `int64_t`.
  integer,
  /// The value is an `int64_t` that is 0 or 1.
  boolean,
  /// The value is a `double` that is never NaN or -0.0.
  real,
  /// The value is a `string` of UTF-8 without NUL.
  text,
  /// The value is `Bytes`.
  bytes,
  /// The value is an `int64_t` of days since 1970-01-01, in the years 1 to 9999 or infinite.
  date,
  /// The value is an `int64_t` of microseconds since 1970-01-01 UTC, in the years 1 to 9999 or
  /// infinite.
  timestamp,
};

/// These dates and timestamps come after and before all others.
inline constexpr std::int64_t infinite_future = INT64_MAX;
inline constexpr std::int64_t infinite_past = INT64_MIN;

constexpr bool is_infinite(std::int64_t time) {
  return time == infinite_future || time == infinite_past;
}

inline constexpr std::size_t max_value_bytes = std::size_t{64} << 20U;
/// This limit applies to all the text and bytes in one key or index entry. PostgreSQL's B-trees
/// accept about 2,700 bytes.
inline constexpr std::size_t max_key_bytes = 2000;

inline bool is_null(const Value& value) { return std::holds_alternative<Null>(value); }

/// Returns the length of text or bytes, and 0 for any other value.
inline std::size_t byte_size(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return text->size();
  if (const auto* bytes = std::get_if<Bytes>(&value)) return bytes->size();
  return 0;
}

/// Returns the reason why some store could not give this text back unchanged, or an empty string if
/// every store can.
inline std::string_view why_unstorable(std::string_view text) {
  if (text.size() > max_value_bytes) return "is larger than 64 MiB";
  if (validates::detail::is_plain_ascii(text)) return "";
  if (text.find('\0') != std::string_view::npos) return "contains a NUL character";
  return validates::detail::is_utf8(text) ? "" : "is not well-formed UTF-8";
}

/// Returns the reason why some store could not give this value back unchanged, or an empty string
/// if every store can. Callers refuse such values, so stores never receive them.
inline std::string_view why_unstorable(Type type, const Value& value) {
  using namespace std::chrono;
  if (const auto* text = std::get_if<std::string>(&value)) return why_unstorable(*text);
  if (const auto* real = std::get_if<double>(&value))
    return validates::detail::is_nan(*real) ? "is NaN" : "";
  if (const auto* count = std::get_if<std::int64_t>(&value)) {
    if ((type != Type::date && type != Type::timestamp) || is_infinite(*count)) return "";
    const std::int64_t day =
        type == Type::date ? *count : floor<days>(microseconds{*count}).count();
    const bool in_range = day >= sys_days{year{1} / 1 / 1}.time_since_epoch().count() &&
                          day <= sys_days{year{9999} / 12 / 31}.time_since_epoch().count();
    return in_range ? "" : "is outside the years 1 to 9999";
  }
  return byte_size(value) > max_value_bytes ? "is larger than 64 MiB" : "";
}

}  // namespace store
}  // namespace validates
