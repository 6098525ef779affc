#pragma once

#include <validates/impl/store/redis/message_pack.hpp>
#include <validates/impl/store/redis/url.hpp>
#include <validates/store/commit.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

/// Values are encoded as strings whose bytes sort in the same order as the values. Numbers are
/// strings too, because Lua's numbers would round an `int64_t`.
namespace validates::store::detail::redis {

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

inline constexpr std::size_t number_digits = 16;

/// Encodes a value that is not null. A number becomes hex digits. Text and bytes are not copied, so
/// the value must outlive this object.
class EncodedValue {
 public:
  explicit EncodedValue(const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
      write_hex(static_cast<std::uint64_t>(*integer) ^ sign_bit);
    } else if (const auto* real = std::get_if<double>(&value)) {
      const auto bits = std::bit_cast<std::uint64_t>(*real);
      write_hex(*real < 0 ? ~bits : bits | sign_bit);
    } else if (const auto* bytes = std::get_if<Bytes>(&value)) {
      text_ = {reinterpret_cast<const char*>(bytes->data()), bytes->size()};
    } else {
      text_ = std::get<std::string>(value);
    }
  }
  EncodedValue(const EncodedValue&) = delete;
  EncodedValue& operator=(const EncodedValue&) = delete;

  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  void write_hex(std::uint64_t bits) {
    digits_.fill('0');
    char* const start = digits_.data() + number_digits;
    const char* const end = std::to_chars(start, start + number_digits, bits, 16).ptr;
    text_ = {end - number_digits, number_digits};
  }

  /// The first half of this buffer supplies the leading zeros.
  std::array<char, 2 * number_digits> digits_{};
  std::string_view text_;
};

/// Packs null as `false`, and any other value as its encoded string.
inline void pack_value(MessagePack& out, const Value& value) {
  if (is_null(value)) {
    out.flag(false);
  } else {
    out.text(EncodedValue{value}.text());
  }
}

inline void pack_set(MessagePack& out, const Row& values) {
  out.map(values.size());
  for (const Value& value : values) {
    pack_value(out, value);
    out.flag(true);
  }
}

inline void append_key_part(std::string& parts, const Value& value) {
  const EncodedValue encoded{value};
  std::string_view rest = encoded.text();
  parts += ':';
  for (auto nul = rest.find('\0'); nul != std::string_view::npos; nul = rest.find('\0')) {
    parts.append(rest.substr(0, nul + 1)) += '\xFF';
    rest.remove_prefix(nul + 1);
  }
  parts.append(rest) += '\0';
}

/// Encodes a key or a range's bound, so that the results sort as the rows of values do. If a value
/// is null, the result is a key that no row has.
inline std::string encoded_key(const Row& values) {
  std::string parts;
  for (const Value& value : values) {
    if (is_null(value)) return {};
    append_key_part(parts, value);
  }
  return parts;
}

/// Decodes a stored value. Returns nothing if `text` is not the encoding of a value of this type.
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

/// Limits the offset so that adding it to a time cannot overflow. An offset that had to be limited
/// still gives a time outside the valid years.
inline std::chrono::microseconds clamped_offset(Now now) {
  constexpr std::chrono::microseconds far = std::chrono::years{10'000};
  return std::clamp(now.plus, -far, far);
}

inline Value time_from(Timestamp clock, Now now) {
  Value time = (clock + clamped_offset(now)).time_since_epoch().count();
  if (const auto why = why_unstorable(Type::timestamp, time); !why.empty()) {
    throw std::invalid_argument{fmt::format("a time counted from the store's clock {}", why)};
  }
  return time;
}

}  // namespace validates::store::detail::redis
