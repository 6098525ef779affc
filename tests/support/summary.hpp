#pragma once

#include <validates/core/error.hpp>

#include <fmt/format.h>

#include <string>

namespace support {

/// "number:taken state:illegal_transition", for a report or its warnings.
template <class Errors>
std::string summary(const Errors& errors) {
  std::string text;
  for (const validates::Error& error : errors)
    text += fmt::format("{}{}:{}", text.empty() ? "" : " ", error.path(), error.code());
  return text;
}

/// "applied", or "conflict number:taken"
template <class Outcome>
  requires requires(const Outcome& outcome) { outcome.status(); }
std::string summary(const Outcome& outcome) {
  const std::string errors = summary(outcome.report());
  return fmt::format("{}{}{}", outcome.status(), errors.empty() ? "" : " ", errors);
}

}  // namespace support
