#pragma once

#include <validates/core/description.hpp>
#include <validates/detail/core/characters.hpp>
#include <validates/detail/core/type_concepts.hpp>
#include <validates/detail/rules/syntax/number_to_text.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

namespace validates::detail {

/// Interprets text such as "-1.50" or ".5e3" as a number of any size and precision. It does not own
/// the text.
class Decimal {
 public:
  static constexpr ValueDescription description{ValueDescription::Kind::real};

  constexpr explicit Decimal(std::string_view text) {
    negative_ = take_sign(text);
    whole_ = take_while(text, ascii_digits);
    plain_ = text.empty();
    if (skip(text, '.')) {
      fraction_ = take_while(text, ascii_digits);
      if (fraction_.empty()) return;
    }
    if (whole_.empty() && fraction_.empty()) return;
    if (skip_word(text, "e") && !take_exponent(text)) return;
    ok_ = text.empty();
    normalize();
  }

  [[nodiscard]] constexpr bool ok() const { return ok_; }
  /// Returns true if the number was written with no decimal point and no exponent.
  [[nodiscard]] constexpr bool plain() const { return plain_; }

  /// `divisor` must be at most 10^18.
  [[nodiscard]] constexpr bool is_multiple_of(std::uint64_t divisor) const {
    if (digits() == 0) return true;
    const std::int64_t zeros = magnitude_ - static_cast<std::int64_t>(digits());
    if (zeros < 0) return false;
    // A divisor has fewer than 64 factors of 2 or 5, so trailing zeros beyond 64 cannot change the
    // answer.
    const std::size_t places = digits() + static_cast<std::size_t>(zeros < 64 ? zeros : 64);
    std::uint64_t rest = 0;
    for (std::size_t i = 0; i < places; ++i)
      rest = ((rest * 10) + static_cast<std::uint64_t>(digit(i) - '0')) % divisor;
    return rest == 0;
  }

  /// Sets `units` to this number times 10 to the power of `places`. Returns why it cannot hold
  /// that, or null if it can.
  constexpr const char* to_units(int places, Integer auto& units) const {
    units = 0;
    if (!ok_) return "is not a decimal number";
    if (digits() == 0) return nullptr;
    const std::int64_t count = magnitude_ + places;
    if (count < static_cast<std::int64_t>(digits())) return "has too many decimal places";
    for (std::size_t at = 0; at < static_cast<std::uint64_t>(count); ++at) {
      if (__builtin_mul_overflow(units, 10, &units) ||
          __builtin_add_overflow(units, sign() * (digit(at) - '0'), &units))
        return "is out of its type's range";
    }
    return nullptr;
  }

  constexpr std::partial_ordering operator<=>(const Decimal& other) const {
    if (!ok_ || !other.ok_) return std::partial_ordering::unordered;
    if (sign() != other.sign() || sign() == 0) return sign() <=> other.sign();
    return negative_ ? other.compare_absolute(*this) : compare_absolute(other);
  }

  template <Text T>
  constexpr std::partial_ordering operator<=>(const T& text) const {
    return *this <=> Decimal{as_text(text)};
  }

  template <Number T>
  constexpr std::partial_ordering operator<=>(T number) const {
    if constexpr (!Integer<T>) {
      constexpr T largest = std::numeric_limits<T>::max();
      if (!(number >= -largest && number <= largest)) return T{0} <=> number;
    }
    return *this <=> Spelled{number}.text();
  }

 private:
  static constexpr bool take_sign(std::string_view& text) {
    return !skip(text, '+') && skip(text, '-');
  }

  constexpr bool take_exponent(std::string_view& text) {
    constexpr std::int64_t exponent_limit = 100'000'000'000'000'000;
    const bool negative = take_sign(text);
    const std::string_view exponent_digits = take_while(text, ascii_digits);
    for (const char c : exponent_digits) {
      if (magnitude_ < exponent_limit) magnitude_ = (magnitude_ * 10) + (c - '0');
    }
    if (negative) magnitude_ = -magnitude_;
    return !exponent_digits.empty();
  }

  /// Strips leading and trailing zeros so that only the significant digits remain. The number is
  /// then 0.digits times 10^`magnitude_`.
  constexpr void normalize() {
    while (whole_.starts_with('0')) whole_.remove_prefix(1);
    magnitude_ += static_cast<std::int64_t>(whole_.size());
    for (; whole_.empty() && fraction_.starts_with('0'); --magnitude_) fraction_.remove_prefix(1);
    while (fraction_.ends_with('0')) fraction_.remove_suffix(1);
    while (fraction_.empty() && whole_.ends_with('0')) whole_.remove_suffix(1);
  }

  [[nodiscard]] constexpr std::size_t digits() const { return whole_.size() + fraction_.size(); }

  [[nodiscard]] constexpr char digit(std::size_t at) const {
    if (at >= digits()) return '0';
    return at < whole_.size() ? whole_[at] : fraction_[at - whole_.size()];
  }

  [[nodiscard]] constexpr int sign() const {
    if (digits() == 0) return 0;
    return negative_ ? -1 : 1;
  }

  [[nodiscard]] constexpr std::strong_ordering compare_absolute(const Decimal& other) const {
    if (magnitude_ != other.magnitude_) return magnitude_ <=> other.magnitude_;
    for (std::size_t i = 0; i < digits() && i < other.digits(); ++i) {
      if (digit(i) != other.digit(i)) return digit(i) <=> other.digit(i);
    }
    return digits() <=> other.digits();
  }

  std::string_view whole_;
  std::string_view fraction_;
  std::int64_t magnitude_ = 0;
  bool negative_ = false;
  bool plain_ = false;
  bool ok_ = false;
};

struct WholeDecimal : Decimal {
  static constexpr ValueDescription description{ValueDescription::Kind::integer};
  using Decimal::Decimal;
};

}  // namespace validates::detail
