#pragma once

#include <validates/detail/rules/syntax/cidr.hpp>
#include <validates/rules/text.hpp>

namespace validates {
namespace detail {

struct Cidr : TextRule {
  static constexpr ErrorKind invalid{"invalid", "is not a network such as 192.0.2.0/24"};
  static constexpr ErrorKind host_bits{"invalid", "must be the first address of its network"};

  template <class At>
  static constexpr Description describe() {
    return {.name = "cidr"};
  }

  static constexpr void check(const auto& value, const auto& scope) {
    if (!is_address_with_prefix(as_text(value))) {
      scope.fail(invalid);
    } else if (has_host_bits(as_text(value))) {
      scope.fail(host_bits);
    }
  }
};

}  // namespace detail

namespace is {

/// Requires an IPv4 or IPv6 network. `10.1.2.3/8` is refused, because it reads as one host but
/// would let in a whole network.
inline constexpr detail::Cidr cidr{};

}  // namespace is
}  // namespace validates
