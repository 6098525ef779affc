#pragma once

#include <validates/detail/core/characters.hpp>
#include <validates/detail/rules/syntax/host.hpp>

#include <cstddef>
#include <string_view>

namespace validates::detail {

/// Returns true for an IPv4 or IPv6 address, a slash, and a prefix length without leading zeros.
constexpr bool is_address_with_prefix(std::string_view text) {
  const std::string_view address = take_until(text, '/');
  if (!skip(text, '/') || text.empty() || text.size() > 3) return false;
  const int prefix = digits_value(text);
  if (prefix < 0 || (text.size() > 1 && text[0] == '0')) return false;
  return is_ipv4(address) ? prefix <= 32 : is_ipv6(address) && prefix <= 128;
}

/// Counts the bits of an address, or of its part on one side of `::`, and the zeros at their end.
struct AddressBits {
  int count = 0;
  int final_zeros = 0;

  constexpr explicit AddressBits(std::string_view text) {
    while (!text.empty()) {
      std::string_view group = take_until(text, ':');
      skip(text, ':');
      if (hex_digits.contains_all(group)) {
        append(0, 4 * (4 - static_cast<int>(group.size())));
        for (const char c : group) append(c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10, 4);
      } else {
        for (; !group.empty(); skip(group, '.')) append(digits_value(take_until(group, '.')), 8);
      }
    }
  }

 private:
  constexpr void append(int value, int bits) {
    count += bits;
    while (bits-- > 0) final_zeros = (value >> bits) % 2 == 0 ? final_zeros + 1 : 0;
  }
};

/// Returns true if a bit after the prefix is set. `is_address_with_prefix` must hold for the text.
constexpr bool has_host_bits(std::string_view text) {
  const std::string_view address = take_until(text, '/');
  const int width = is_ipv4(address) ? 32 : 128;
  std::size_t gap = 0;
  while (gap < address.size() && !address.substr(gap).starts_with("::")) ++gap;
  const AddressBits front{address.substr(0, gap)};
  const AddressBits back{address.substr(gap < address.size() ? gap + 2 : gap)};
  const int final_zeros =
      back.final_zeros < back.count ? back.final_zeros : width - front.count + front.final_zeros;
  return digits_value(text.substr(1)) + final_zeros < width;
}

}  // namespace validates::detail
