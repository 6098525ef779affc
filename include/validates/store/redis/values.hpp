#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/redis/message_pack.hpp>
#include <validates/store/redis/url.hpp>
#include <validates/store/value.hpp>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

/// Values as strings whose bytes order as the values do. Lua's numbers would round an `int64_t`.
namespace validates::store::detail::redis {

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

inline constexpr std::size_t number_digits = 16;

/// Numbers become hex digits; text and bytes stay as they are. Not for null.
inline std::string encoded(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return fmt::format(FMT_COMPILE("{:016x}"), static_cast<std::uint64_t>(*integer) ^ sign_bit);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    const auto bits = std::bit_cast<std::uint64_t>(*real);
    return fmt::format("{:016x}", *real < 0 ? ~bits : bits | sign_bit);
  }
  if (const auto* bytes = std::get_if<Bytes>(&value)) {
    return {reinterpret_cast<const char*>(bytes->data()), bytes->size()};
  }
  return std::get<std::string>(value);
}

/// Lua's `false` stands for null.
inline void pack_value(MessagePack& out, const Value& value) {
  if (is_null(value)) {
    out.flag(false);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    out.text(*text);
  } else {
    out.text(encoded(value));
  }
}

inline void pack_set(MessagePack& out, const Row& values) {
  out.map(values.size());
  for (const Value& value : values) {
    pack_value(out, value);
    out.flag(true);
  }
}

inline void append_part(std::string& parts, const Value& value) {
  const std::string text = encoded(value);
  std::string_view rest = text;
  parts += ':';
  for (auto nul = rest.find('\0'); nul != std::string_view::npos; nul = rest.find('\0')) {
    parts.append(rest.substr(0, nul + 1)) += '\xFF';
    rest.remove_prefix(nul + 1);
  }
  parts.append(rest) += '\0';
}

/// The parts of a key or a bound, which order as their values do. A null gives a key that no row
/// has.
inline std::string joined(const Row& values) {
  std::string parts;
  for (const Value& value : values) {
    if (is_null(value)) return {};
    append_part(parts, value);
  }
  return parts;
}

/// None if no value of the type has this form.
inline std::optional<Value> decoded(Type type, std::string text) {
  if (type == Type::text) return Value{std::move(text)};
  if (type == Type::bytes) {
    const auto bytes = std::as_bytes(std::span{text});
    return Bytes(bytes.begin(), bytes.end());
  }
  const auto bits = whole_number<std::uint64_t>(text, 16);
  if (!bits || text.size() != number_digits) return std::nullopt;
  if (type != Type::real) return static_cast<std::int64_t>(*bits ^ sign_bit);
  return std::bit_cast<double>(*bits >= sign_bit ? *bits ^ sign_bit : ~*bits);
}

/// Cut short of overflow, yet too far for a valid time if it was.
inline std::chrono::microseconds offset_of(Now now) {
  constexpr std::chrono::microseconds far = std::chrono::years{10'000};
  return std::clamp(now.plus, -far, far);
}

inline Value time_from(Timestamp clock, Now now) {
  Value time = (clock + offset_of(now)).time_since_epoch().count();
  if (const auto why = why_unstorable(Type::timestamp, time); !why.empty()) {
    throw std::invalid_argument{fmt::format("a time counted from the store's clock {}", why)};
  }
  return time;
}

}  // namespace validates::store::detail::redis
