#pragma once

#include <validates/core/codec.hpp>
#include <validates/detail/core/chrono_concepts.hpp>
#include <validates/detail/core/plain_structs.hpp>
#include <validates/detail/core/reflection.hpp>
#include <validates/detail/core/type_concepts.hpp>
#include <validates/store/value.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <ratio>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

// Converts one member to and from the value of its column.
namespace validates::detail {

template <class T>
concept ByteString =
    Container<T> &&
    (std::same_as<ItemOf<T>, std::byte> || std::same_as<ItemOf<T>, unsigned char>) &&
    requires(T& bytes) { bytes.data(); } &&
    (requires(T& bytes) { bytes.resize(0); } || requires { std::tuple_size<T>::value; });

template <class T>
constexpr store::Type column_type() {
  using store::Type;
  if constexpr (HasCodec<T>) {
    return column_type<CodecColumnType<T>>();
  } else if constexpr (Optional<T>) {
    static_assert(
        !Optional<ContentOf<T>>,
        "validates: a column cannot tell the two empty cases of an optional optional apart");
    return column_type<ContentOf<T>>();
  } else if constexpr (std::same_as<T, bool>) {
    return Type::boolean;
  } else if constexpr (Integer<T> || std::is_enum_v<T> || AnyFixedDecimal<T>) {
    return Type::integer;
  } else if constexpr (std::same_as<T, double> || std::same_as<T, float>) {
    return Type::real;
  } else if constexpr (std::same_as<T, std::string>) {
    return Type::text;
  } else if constexpr (ByteString<T>) {
    return Type::bytes;
  } else if constexpr (std::same_as<T, std::chrono::year_month_day> ||
                       std::same_as<T, std::chrono::sys_days>) {
    return Type::date;
  } else if constexpr (SystemTime<T>) {
    // SQL's timestamps end at microseconds, so a finer time is kept whole as its count of ticks.
    return std::ratio_divide<typename T::period, std::micro>::den == 1 ? Type::timestamp
                                                                       : Type::integer;
  } else if constexpr (Duration<T>) {
    return column_type<typename T::rep>();
  } else if constexpr (Container<T> || Variant<T> || Reflected<T>) {
    static_assert(dependent_false<T>,
                  "validates: a container or a struct does not fit one column; declare the member "
                  "is::stored_as_json, or transient");
    return Type::integer;
  } else {
    static_assert(dependent_false<T>,
                  "validates: a member of this type cannot be stored; specialise validates::Codec "
                  "for it, or declare it transient");
    return Type::integer;
  }
}

template <SystemTime T>
inline constexpr std::int64_t stored_units_per_tick =
    column_type<T>() == store::Type::timestamp
        ? std::ratio_divide<typename T::period, std::micro>::num
        : 1;

/// Returns whether `encode` gives back every stored value that `decode` accepts.
template <class T>
constexpr bool round_trips_losslessly() {
  if constexpr (HasCodec<T>) {
    return false;
  } else if constexpr (Optional<T>) {
    return round_trips_losslessly<ContentOf<T>>();
  } else if constexpr (SystemTime<T>) {
    return stored_units_per_tick<T> == 1;
  } else if constexpr (Duration<T>) {
    return round_trips_losslessly<typename T::rep>();
  } else {
    return !std::same_as<T, float>;
  }
}

template <Integer To>
To narrow_or_throw(Integer auto number, const char* otherwise) {
  if (std::cmp_less(+number, +std::numeric_limits<To>::min()) ||
      std::cmp_greater(+number, +std::numeric_limits<To>::max())) {
    throw std::range_error{otherwise};
  }
  return static_cast<To>(number);
}

/// Returns the date or the time that is stored as this infinity: its type's greatest or least
/// value.
template <class T>
constexpr T infinity_of(std::int64_t stored) {
  using std::chrono::year;
  if constexpr (CalendarDate<T>) {
    return stored == store::infinite_future ? year::max() / 12 / 31 : year::min() / 1 / 1;
  } else {
    return stored == store::infinite_future ? T::max() : T::min();
  }
}

template <class T>
std::int64_t encode_time(const T& time) {
  for (const std::int64_t stored : {store::infinite_future, store::infinite_past}) {
    if (time == infinity_of<T>(stored)) return stored;
  }
  if constexpr (CalendarDate<T>) {
    if (!time.ok()) throw std::range_error{"is not a date that exists"};
    return encode_time(std::chrono::sys_days{time});
  } else {
    std::int64_t units = 0;
    if (__builtin_mul_overflow(time.time_since_epoch().count(), stored_units_per_tick<T>, &units))
      throw std::range_error{"is outside the years 1 to 9999"};
    return units;
  }
}

inline constexpr const char* too_large = "is larger than 64 MiB";

inline void require_storable_size(std::size_t bytes) {
  if (bytes > store::max_value_bytes) throw std::range_error{too_large};
}

/// Throws `std::range_error` for a value that no column can hold.
template <class T>
store::Value encode(const T& value) {
  if constexpr (HasCodec<T>) {
    return encode(Codec<T>::to_column(value));
  } else if constexpr (Optional<T>) {
    return value ? encode(*value) : store::Value{};
  } else if constexpr (std::same_as<T, bool>) {
    return std::int64_t{value ? 1 : 0};
  } else if constexpr (Integer<T>) {
    return narrow_or_throw<std::int64_t>(value, "does not fit a signed 64-bit integer");
  } else if constexpr (std::is_enum_v<T>) {
    return encode(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::floating_point<T>) {
    return value == 0 ? 0.0 : static_cast<double>(value);  // SQLite drops the sign of zero.
  } else if constexpr (ByteString<T>) {
    require_storable_size(value.size());
    const auto* first = reinterpret_cast<const std::byte*>(value.data());
    return Bytes(first, first + value.size());
  } else if constexpr (CalendarDate<T> || SystemTime<T>) {
    return encode_time(value);
  } else if constexpr (Duration<T>) {
    return encode(value.count());
  } else if constexpr (AnyFixedDecimal<T>) {
    return value.units;
  } else if constexpr (std::is_convertible_v<const T&, store::Value>) {
    if constexpr (Text<T>) require_storable_size(as_text(value).size());
    return value;
  } else {
    return {};  // `column_type` has refused to compile.
  }
}

template <class Held>
const Held& held_as(const store::Value& value) {
  const Held* held = std::get_if<Held>(&value);
  if (held == nullptr)
    throw std::range_error{store::is_null(value) ? "is null" : "has another type"};
  return *held;
}

template <ByteString T>
T decode_bytes(const Bytes& stored) {
  T bytes{};
  if constexpr (requires { bytes.resize(0); }) bytes.resize(stored.size());
  if (bytes.size() != stored.size()) throw std::range_error{"has another length"};
  if (!stored.empty()) std::memcpy(bytes.data(), stored.data(), stored.size());
  return bytes;
}

template <class T>
T decode_time(std::int64_t stored) {
  if (store::is_infinite(stored)) return infinity_of<T>(stored);
  if constexpr (CalendarDate<T>) {
    return T{decode_time<std::chrono::sys_days>(stored)};
  } else if constexpr (stored_units_per_tick<T> == 1) {
    return T{typename T::duration{
        narrow_or_throw<typename T::rep>(stored, "is out of its type's range")}};
  } else {
    return T{std::chrono::floor<typename T::duration>(Timestamp::duration{stored})};
  }
}

/// Throws `std::range_error` for a stored value that `T` cannot hold.
template <class T>
T decode(const store::Value& value) {
  if constexpr (HasCodec<T>) {
    return Codec<T>::from_column(decode<CodecColumnType<T>>(value));
  } else if constexpr (Optional<T>) {
    return store::is_null(value) ? T{} : T{decode<ContentOf<T>>(value)};
  } else if constexpr (std::same_as<T, bool>) {
    return held_as<std::int64_t>(value) != 0;
  } else if constexpr (Integer<T>) {
    return narrow_or_throw<T>(held_as<std::int64_t>(value), "is out of its type's range");
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(decode<std::underlying_type_t<T>>(value));
  } else if constexpr (std::floating_point<T>) {
    return static_cast<T>(held_as<double>(value));
  } else if constexpr (ByteString<T>) {
    return decode_bytes<T>(held_as<Bytes>(value));
  } else if constexpr (CalendarDate<T> || SystemTime<T>) {
    return decode_time<T>(held_as<std::int64_t>(value));
  } else if constexpr (Duration<T>) {
    return T{decode<typename T::rep>(value)};
  } else if constexpr (AnyFixedDecimal<T>) {
    const auto* in_receipt = std::get_if<std::string>(&value);
    return in_receipt ? T{*in_receipt} : T::from_units(held_as<std::int64_t>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    return held_as<T>(value);
  } else {
    return {};  // `column_type` has refused to compile.
  }
}

/// Does what the function above does, but takes a text over instead of copying it.
template <class T>
T decode(store::Value&& value) {
  if constexpr (std::same_as<Unwrapped<T>, std::string> && !HasCodec<T> &&
                !HasCodec<Unwrapped<T>>) {
    if (auto* text = std::get_if<std::string>(&value)) return std::move(*text);
  }
  return decode<T>(std::as_const(value));
}

}  // namespace validates::detail
