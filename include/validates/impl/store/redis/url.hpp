#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace validates::store::detail::redis {

struct Url {
  std::string host{};
  std::uint16_t port = 6379;
  /// An empty name selects the server's default user.
  std::string user{};
  std::optional<std::string> password{};
  std::uint32_t database = 0;

  bool operator==(const Url&) const = default;
};

/// Returns `host:port`, which names the server in error messages.
inline std::string address_of(const Url& url) {
  if (url.host.find(':') == std::string::npos) return fmt::format("{}:{}", url.host, url.port);
  return fmt::format("[{}]:{}", url.host, url.port);
}

/// Parses an integer. Returns nothing unless all of `digits` is one number that fits in `Number`.
template <class Number>
std::optional<Number> whole_number(std::string_view digits, int base = 10) {
  Number number{};
  const char* const last = std::to_address(digits.end());
  const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, number, base);
  if (error != std::errc{} || end != last) return std::nullopt;
  return number;
}

/// Reads `redis://[[user]:password@]host[:port][/database]`, or throws `std::invalid_argument`.
Url parse_url(std::string_view text);

}  // namespace validates::store::detail::redis
