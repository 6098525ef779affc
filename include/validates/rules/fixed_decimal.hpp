#pragma once

#include <validates/core/description.hpp>
#include <validates/detail/core/compiler.hpp>
#include <validates/detail/core/decimal_text.hpp>
#include <validates/detail/core/message_text.hpp>
#include <validates/detail/core/type_concepts.hpp>
#include <validates/detail/rules/decimal.hpp>

#include <compare>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace validates {

/// An exact number with `Places` decimal places, such as an amount of money. It never rounds: a
/// conversion or a calculation whose result it cannot hold throws `std::range_error`.
template <int Places>
struct FixedDecimal {
  static_assert(Places >= 0 && Places <= detail::max_decimal_places,
                "validates: a FixedDecimal has from 0 to 18 decimal places");

  using IsFixedDecimal = void;
  static constexpr int places = Places;
  static constexpr ValueDescription description{ValueDescription::Kind::real};

  /// This counts the last decimal place, so it is 1999 for 19.99.
  std::int64_t units = 0;

  constexpr FixedDecimal() = default;

  /// Reads text such as "19.99", "-3" or "1.5e2".
  constexpr explicit FixedDecimal(std::string_view text) {
    if (const char* reason = detail::Decimal{text}.to_units(Places, units))
      detail::throw_or_abort(std::range_error{reason});
  }

  constexpr explicit FixedDecimal(detail::Integer auto whole) {
    require_in_range(__builtin_mul_overflow(whole, detail::power_of_ten(Places), &units));
  }

  template <int Other>
  constexpr explicit FixedDecimal(FixedDecimal<Other> other)
      : FixedDecimal{detail::DecimalText{other.units, Other}.view()} {}

  [[nodiscard]] static constexpr FixedDecimal from_units(std::int64_t count) {
    FixedDecimal number;
    number.units = count;
    return number;
  }

  /// Returns the number with all its decimal places, such as "20.00".
  [[nodiscard]] std::string to_string() const {
    return std::string{detail::DecimalText{units, Places}.view()};
  }

  constexpr FixedDecimal& operator+=(FixedDecimal other) { return *this = *this + other; }
  constexpr FixedDecimal& operator-=(FixedDecimal other) { return *this = *this - other; }

  friend constexpr FixedDecimal operator+(FixedDecimal one, FixedDecimal other) {
    require_in_range(__builtin_add_overflow(one.units, other.units, &one.units));
    return one;
  }
  friend constexpr FixedDecimal operator-(FixedDecimal one, FixedDecimal other) {
    require_in_range(__builtin_sub_overflow(one.units, other.units, &one.units));
    return one;
  }
  friend constexpr FixedDecimal operator-(FixedDecimal number) { return FixedDecimal{} - number; }
  friend constexpr FixedDecimal operator*(FixedDecimal number, detail::Integer auto factor) {
    require_in_range(__builtin_mul_overflow(number.units, factor, &number.units));
    return number;
  }
  friend constexpr FixedDecimal operator*(detail::Integer auto factor, FixedDecimal number) {
    return number * factor;
  }

  template <int Other>
  constexpr std::strong_ordering operator<=>(FixedDecimal<Other> other) const {
    if constexpr (Other == Places) {
      return units <=> other.units;
    } else if constexpr (Other < Places) {
      return compare_with_multiple<Places - Other>(other.units);
    } else {
      return 0 <=> (other <=> *this);
    }
  }
  constexpr std::strong_ordering operator<=>(detail::Integer auto whole) const {
    return compare_with_multiple<Places>(whole);
  }
  template <int Other>
  constexpr bool operator==(FixedDecimal<Other> other) const {
    return std::is_eq(*this <=> other);
  }
  constexpr bool operator==(detail::Integer auto whole) const {
    return std::is_eq(*this <=> whole);
  }

 private:
  static constexpr void require_in_range(bool overflowed) {
    if (overflowed) detail::throw_or_abort(std::range_error{"is out of its type's range"});
  }

  /// Compares `units` with `number` times 10 to the power of `Exponent`.
  template <int Exponent>
  [[nodiscard]] constexpr std::strong_ordering compare_with_multiple(auto number) const {
    std::int64_t product = 0;
    if (!__builtin_mul_overflow(number, detail::power_of_ten(Exponent), &product))
      return units <=> product;
    return number > 0 ? std::strong_ordering::less : std::strong_ordering::greater;
  }
};

}  // namespace validates

template <int Places>
struct fmt::formatter<validates::FixedDecimal<Places>> : validates::detail::TextFormatter {
  static auto format(validates::FixedDecimal<Places> number, auto& context) {
    return write(validates::detail::DecimalText{number.units, Places}.view(), context);
  }
};
