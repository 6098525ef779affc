#pragma once

#include <validates/detail/core/characters.hpp>

#include <cstddef>
#include <string_view>

// These functions check numbers that carry check digits. People copy such numbers in groups, so one
// separator may stand between any two characters.
namespace validates::detail {

/// Returns true for two or more digits that pass the Luhn check of ISO/IEC 7812. A separator is a
/// space or a hyphen.
constexpr bool is_luhn(std::string_view text) {
  int sum = 0;
  std::size_t count = 0;
  bool needs_digit = true;
  for (; !text.empty(); text.remove_suffix(1)) {
    const char c = text.back();
    if (ascii_digits.has(c)) {
      const int weighted = (c - '0') * (count++ % 2 == 0 ? 1 : 2);
      sum = (sum + (weighted / 10) + (weighted % 10)) % 10;
    } else if (needs_digit || (c != ' ' && c != '-')) {
      return false;
    }
    needs_digit = !ascii_digits.has(c);
  }
  return !needs_digit && count >= 2 && sum == 0;
}

/// Each country of SWIFT's IBAN registry, followed by the length of its IBANs.
inline constexpr std::string_view iban_lengths =
    "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 "
    "DK18 DO28 EE20 EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 "
    "IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 "
    "MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 "
    "SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30 ";

/// Returns 0 for a country that has no IBANs.
constexpr std::size_t iban_length(std::string_view country) {
  for (std::string_view rest = iban_lengths; !rest.empty(); rest.remove_prefix(5)) {
    if (rest.starts_with(country)) return static_cast<std::size_t>(digits_value(rest.substr(2, 2)));
  }
  return 0;
}

/// Returns true for an IBAN of ISO 13616, in either case. A separator is a space.
constexpr bool is_iban(std::string_view text) {
  constexpr std::size_t longest = 34;
  char compact[longest]{};
  std::size_t size = 0;
  do {
    if (size > 0) skip(text, ' ');
    if (text.empty() || size == longest || !letters_and_digits.has(text[0])) return false;
    compact[size++] = text[0] >= 'a' ? static_cast<char>(text[0] - 'a' + 'A') : text[0];
    text.remove_prefix(1);
  } while (!text.empty());

  // The check digits 00, 01 and 99 can pass the division, but are never issued.
  const int check_digits = digits_value({&compact[2], 2});
  if (size != iban_length({&compact[0], 2}) || check_digits < 2 || check_digits > 98) return false;
  int remainder = 0;
  for (std::size_t at = 0; at < size; ++at) {
    const char c = compact[(at + 4) % size];
    remainder = (c >= 'A' ? (remainder * 100) + (c - 'A' + 10) : (remainder * 10) + (c - '0')) % 97;
  }
  return remainder == 1;
}

}  // namespace validates::detail
