#pragma once

#include <validates/detail/core/uuid.hpp>
#include <validates/detail/rules/syntax/base64.hpp>
#include <validates/detail/rules/syntax/check_digits.hpp>
#include <validates/detail/rules/syntax/email.hpp>
#include <validates/detail/rules/syntax/host.hpp>
#include <validates/detail/rules/syntax/http_url.hpp>
#include <validates/detail/rules/syntax/phone.hpp>
#include <validates/detail/rules/syntax/time.hpp>
#include <validates/detail/rules/syntax/uri.hpp>
#include <validates/rules/cidr.hpp>
#include <validates/rules/text.hpp>

/// These rules check the string formats of JSON Schema, and other common ones. Each takes linear
/// time and allocates nothing.
namespace validates::is {

inline constexpr detail::Format<"email", "is not an email address", detail::is_email> email{};
inline constexpr detail::Format<"idn_email", "is not an email address", detail::is_idn_email>
    idn_email{};
inline constexpr detail::Format<"uuid", "is not a UUID", detail::is_uuid> uuid{};
inline constexpr detail::Format<"ipv4", "is not an IPv4 address", detail::is_ipv4> ipv4{};
inline constexpr detail::Format<"ipv6", "is not an IPv6 address", detail::is_ipv6> ipv6{};
inline constexpr detail::Format<"hostname", "is not a host name", detail::is_hostname> hostname{};
inline constexpr detail::Format<"date", "is not a date", detail::is_date> date{};
inline constexpr detail::Format<"time", "is not a time with an offset", detail::is_time> time{};
inline constexpr detail::Format<"date_time", "is not a date and time with an offset",
                                detail::is_date_time>
    date_time{};
inline constexpr detail::Format<"duration", "is not a duration", detail::is_duration> duration{};
inline constexpr detail::Format<"uri", "is not a URI", detail::is_uri> uri{};
inline constexpr detail::Format<"http_url", "is not an HTTP or HTTPS URL", detail::is_http_url>
    http_url{};
inline constexpr detail::Format<"e164", "is not a phone number such as +14155550123",
                                detail::is_e164>
    e164{};
inline constexpr detail::Format<"iban", "is not an IBAN", detail::is_iban> iban{};
inline constexpr detail::Format<"luhn", "is not a number with a correct check digit",
                                detail::is_luhn>
    luhn{};
inline constexpr detail::Format<"base64", "is not Base64", detail::is_base64> base64{};

}  // namespace validates::is
