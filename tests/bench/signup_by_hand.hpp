#pragma once

#include "signup_form.hpp"

#include <re2/re2.h>

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

// The baseline: the same checks with no library. It takes well-formed UTF-8 for granted, and of
// email addresses knows only the usual form, so it does a little less than the rules do.
namespace by_hand {

using Codes = std::vector<std::string_view>;

inline std::size_t characters(std::string_view text) {
  std::size_t count = 0;
  for (const char c : text) count += (static_cast<unsigned char>(c) & 0xC0U) != 0x80 ? 1U : 0U;
  return count;
}

inline bool shorter(std::string_view text, std::size_t least) {
  return text.size() < least * 4 && characters(text) < least;
}
inline bool longer(std::string_view text, std::size_t most) {
  return text.size() > most && characters(text) > most;
}

inline bool blank(std::string_view text) {
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead == ' ' || (lead >= 9 && lead <= 13)) {
      text.remove_prefix(1);
    } else if (lead == 0xC2 && (text.starts_with("\u0085") || text.starts_with("\u00a0"))) {
      text.remove_prefix(2);
    } else if (const auto three = text.substr(0, 3);
               lead >= 0xE1 && lead <= 0xE3 &&
               ((three >= "\u2000" && three <= "\u200a") || three == "\u1680" ||
                three == "\u2028" || three == "\u2029" || three == "\u202f" || three == "\u205f" ||
                three == "\u3000")) {
      text.remove_prefix(3);
    } else {
      return false;
    }
  }
  return true;
}

inline constexpr auto kinds = [] {
  std::array<char, 256> table{};  // 1 in a local part, 2 in a host name too
  for (const char c : std::string_view{"!#$%&'*+/=?^_`{|}~"})
    table[static_cast<unsigned char>(c)] = 1;
  for (const char c :
       std::string_view{"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"})
    table[static_cast<unsigned char>(c)] = 2;
  return table;
}();

inline bool email(const std::string& text) {
  const char* at = text.c_str();
  const auto run = [&](char least) {
    const char* start = at;
    while (kinds[static_cast<unsigned char>(*at)] >= least) ++at;
    return at - start;
  };
  for (bool more = true; more; more = *at++ == '.') {
    if (run(1) == 0 || (*at != '.' && *at != '@')) return false;
  }
  if (text.c_str() + text.size() - at > 253) return false;
  for (;; ++at) {
    const auto size = run(2);
    if (size == 0 || size > 63 || at[-size] == '-' || at[-1] == '-') return false;
    if (*at != '.') return at == text.c_str() + text.size();
  }
}

template <bool Whole>
Codes check(const Signup& form) {
  Codes codes;
  const auto add = [&](std::string_view code) {
    if (codes.empty()) codes.reserve(4);
    codes.push_back(code);
  };
  if (blank(form.name)) add("blank");
  if (shorter(form.name, 2)) add("too_short");
  if (longer(form.name, 50)) add("too_long");
  if (form.age < 18 || form.age > 130) add("in");
  const std::string_view role = form.role;
  if (role != "member" && role != "editor" && role != "admin") add("inclusion");
  if (form.tags.size() > 8) add("too_long");
  for (const std::string& tag : form.tags) {
    if (tag.empty()) add("too_short");
    if (longer(tag, 20)) add("too_long");
  }
  if (shorter(form.password, 8)) add("too_short");
  if (form.password != form.password_confirmation) add("confirmation");
  if constexpr (Whole) {
    static const re2::RE2 postal_code{R"(\d{5}(-\d{4})?)"};
    if (!email(form.email)) add("invalid");
    if (!postal_code.Match(form.postal_code, 0, form.postal_code.size(), re2::RE2::ANCHOR_BOTH,
                           nullptr, 0))
      add("invalid");
  }
  return codes;
}

}  // namespace by_hand
