#pragma once

// These lines include the lightest header that declares `fmt::format` in this version of fmt.
#include <fmt/core.h>
#if FMT_VERSION >= 110000
#include <fmt/format.h>
#endif

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace validates {

/// The value of one setting of a rule, or of one parameter of a message. It does not own its text.
struct Scalar {
  enum class Kind : std::uint8_t {
    boolean,           ///< `integer` is 0 or 1.
    integer,           ///< `integer` holds the value.
    unsigned_integer,  ///< `integer` holds the value, and must be read as unsigned.
    real,              ///< `real` holds the value. `integer` is 1 for a `float`, and a
                       ///< `FixedDecimal` has its exact digits in `text`.
    text,              ///< `text` holds the value.
    enumerator,        ///< `integer` holds the value, and `text` holds its name.
    date,              ///< `integer` counts days since 1970, and `text` is the written date.
    member,            ///< `text` names a member, and `integer` is 1 if it is a function.
    input,             ///< `text` names a run-time input.
  };

  Kind kind = Kind::text;
  std::int64_t integer = 0;
  double real = 0;
  std::string_view text{};

  constexpr Scalar() = default;
  constexpr Scalar(Kind what, std::string_view spelling, std::int64_t number = 0)
      : kind{what}, integer{number}, text{spelling} {}

  template <std::same_as<bool> T>
  constexpr Scalar(T value) : kind{Kind::boolean}, integer{value ? 1 : 0} {}

  template <std::integral T>
    requires(!std::same_as<T, bool>)
  constexpr Scalar(T value) : kind{Kind::integer}, integer{static_cast<std::int64_t>(+value)} {
    if (std::unsigned_integral<T> && integer < 0) kind = Kind::unsigned_integer;
  }

  template <std::floating_point T>
  constexpr Scalar(T value)
      : kind{Kind::real},
        integer{std::same_as<T, float> ? 1 : 0},
        real{static_cast<double>(value)} {}

  template <std::convertible_to<std::string_view> T>
  constexpr Scalar(const T& value) : text{value} {}

  friend constexpr bool operator==(const Scalar& one, const Scalar& other) {
    return one.kind == other.kind && one.real == other.real && one.text == other.text &&
           (one.kind == Kind::real || one.integer == other.integer);
  }

  [[nodiscard]] std::string to_string() const {
    switch (kind) {
      case Kind::boolean: return integer != 0 ? "true" : "false";
      case Kind::integer: return std::to_string(integer);
      case Kind::unsigned_integer: return std::to_string(static_cast<std::uint64_t>(integer));
      case Kind::real:
        if (!text.empty()) return std::string{text};
        return integer != 0 ? fmt::format("{}", static_cast<float>(real)) : fmt::format("{}", real);
      default: return std::string{text};
    }
  }
};

/// A named value. A message shows the value in place of `%{name}`.
struct Param {
  std::string_view name{};
  Scalar value{};

  friend constexpr bool operator==(const Param&, const Param&) = default;
};

}  // namespace validates
