#include <validates/impl/store/redis/url.hpp>

#include <fmt/format.h>
#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace validates::store::detail::redis {

namespace {

/// The message quotes no part of the URL, because any part of a malformed URL may be the password.
[[noreturn]] void refuse_url(std::string_view problem) {
  throw std::invalid_argument{fmt::format("the Redis URL {}", problem)};
}

std::string decoded(std::string_view text) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (!encoded) refuse_url("has a % that two hex digits do not follow");
  return encoded->decode();
}

}  // namespace

Url parse_url(std::string_view text) {
  constexpr std::string_view scheme = "redis://";
  if (text.starts_with("rediss://")) refuse_url("asks for TLS (rediss://), which is not supported");
  if (!text.starts_with(scheme)) refuse_url("does not start with redis://");
  text.remove_prefix(scheme.size());

  Url url;
  // People paste passwords as they are, so all before the last @ counts as the credentials.
  if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
    const std::size_t colon = text.find(':');
    if (colon > at) refuse_url("needs user:password or :password before its @");
    url.user = decoded(text.substr(0, colon));
    url.password = decoded(text.substr(colon + 1, at - colon - 1));
    text.remove_prefix(at + 1);
  }

  const std::string address = fmt::format("{}{}", scheme, text);
  const auto parsed = boost::urls::parse_uri(address);
  if (!parsed || (!parsed->encoded_path().empty() && !parsed->encoded_path().starts_with('/')))
    refuse_url("is malformed: check its host, any [ ] around that, and its port");
  if (parsed->has_query() || parsed->has_fragment()) refuse_url("has a query or a fragment");
  url.host = parsed->host_address();
  if (url.host.empty() || std::ranges::any_of(url.host, [](unsigned char c) { return c <= ' '; }))
    refuse_url("has no valid host");
  if (parsed->has_port()) url.port = whole_number<std::uint16_t>(parsed->port()).value_or(0);
  if (url.port == 0) refuse_url("has a port that is not from 1 to 65535");
  if (const std::string path = parsed->path(); path.size() > 1) {
    const auto database = whole_number<std::uint32_t>(std::string_view{path}.substr(1));
    if (!database) refuse_url("has a path that is not the number of a database");
    url.database = *database;
  }
  return url;
}

}  // namespace validates::store::detail::redis
