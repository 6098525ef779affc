#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/redis/url.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

/// Values as strings whose bytes order as the values do. Lua's numbers would round an `int64_t`.
namespace validates::store::detail::redis {

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

/// Numbers become 16 hex digits; text and bytes stay as they are. Not for null.
inline std::string encoded(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return fmt::format("{:016x}", static_cast<std::uint64_t>(*integer) ^ sign_bit);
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

/// The parts of a key or a bound, which order as their values do. A null gives a key that no row
/// has.
inline std::string joined(const Row& values) {
  std::string parts;
  for (const Value& value : values) {
    if (is_null(value)) return {};
    parts += ':';
    for (const char c : encoded(value)) {
      parts += c;
      if (c == '\0') parts += '\xFF';
    }
    parts += '\0';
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
  if (!bits || text.size() != 16) return std::nullopt;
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
