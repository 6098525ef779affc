// A form's text and its fields, split by a naive decoder, must give the same value or the same
// errors. A value that a form gives must pass through JSON unchanged.

#include "../form/shop.hpp"
#include "fuzz.hpp"

#include <validates/form/parse.hpp>

#include <chrono>
#include <cstddef>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using form_shop::Order;

std::string outcome(const validates::Validated<Order>& result) {
  return result.ok() ? validates::to_json(result.value()) : result.report().to_string();
}

/// The escapes must be well formed.
std::string decoded(const std::string& text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%') {
      plain += static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16));
      at += 2;
    } else {
      plain += text[at] == '+' ? ' ' : text[at];
    }
  }
  return plain;
}

std::vector<std::pair<std::string, std::string>> split(const std::string& text) {
  std::vector<std::pair<std::string, std::string>> fields;
  std::istringstream stream{text};
  for (std::string field; std::getline(stream, field, '&');) {
    const std::size_t equals = field.find('=');
    fields.emplace_back(decoded(field.substr(0, equals)),
                        equals == std::string::npos ? "" : decoded(field.substr(equals + 1)));
  }
  return fields;
}

}  // namespace

void examine(std::string_view text) {
  const validates::FormOptions options{
      .zone = validates::utc_offset(std::chrono::hours{1}),
      .unknown_members = static_cast<validates::UnknownMembers>(text.size() % 2)};
  const auto parsed = validates::parse_form<Order>(text, options);
  if (!parsed.ok() && parsed.report()[0].code() == "syntax") return;

  // The ampersands keep a question mark or a line break at either end from being removed.
  const std::string whole = fmt::format("&{}&", text);
  const auto from_text = validates::parse_form<Order>(whole, options);
  if (from_text.ok() || from_text.report()[0].code() != "syntax") {
    require(outcome(from_text) == outcome(validates::parse_form<Order>(split(whole), options)),
            "the outcome of the split fields");
  }

  const Order order = parsed.ok() ? *parsed.value() : Order{};
  const std::string json = validates::to_json(order);
  require(outcome(validates::parse_json<Order>(json)) == json, "the value's way through JSON");
  const auto patched = validates::patch_form<&Order::address, &Order::way, &Order::lines,
                                             &Order::stock, &Order::extra>(order, text, options);
  require(!patched.ok() || validates::validate(*patched.value()).ok(), "the patched value");
}
