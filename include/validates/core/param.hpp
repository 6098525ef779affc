#pragma once

// fmt::format from the lightest header that has it.
#include <fmt/core.h>
#if FMT_VERSION >= 110000
#include <fmt/format.h>
#endif

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace validates {

/// One setting of a rule or one parameter of a message. It views its text and does not own it.
struct Scalar {
  enum class Kind : std::uint8_t {
    boolean,           ///< `integer` is 0 or 1
    integer,           ///< `integer`
    unsigned_integer,  ///< `integer`, to be read as unsigned
    real,              ///< `real`
    text,              ///< `text`
    enumerator,        ///< `integer`, named by `text`
    date,              ///< `integer` days since 1970, spelled by `text`
    member,            ///< the member that `text` names; `integer` is 1 for a function
    input,             ///< the run-time input that `text` names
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
  constexpr Scalar(T value) : kind{Kind::real}, real{static_cast<double>(value)} {}

  template <std::convertible_to<std::string_view> T>
  constexpr Scalar(const T& value) : text{value} {}

  friend constexpr bool operator==(const Scalar&, const Scalar&) = default;

  [[nodiscard]] std::string to_string() const {
    switch (kind) {
      case Kind::boolean: return integer != 0 ? "true" : "false";
      case Kind::integer: return std::to_string(integer);
      case Kind::unsigned_integer: return std::to_string(static_cast<std::uint64_t>(integer));
      case Kind::real: return fmt::format(fmt::runtime("{}"), real);  // cheaper to compile
      default: return std::string{text};
    }
  }
};

/// A named value, which a message shows where it says `%{name}`.
struct Param {
  std::string_view name{};
  Scalar value{};

  friend constexpr bool operator==(const Param&, const Param&) = default;
};

}  // namespace validates
