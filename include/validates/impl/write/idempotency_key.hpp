#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/impl/store/library_tables.hpp>
#include <validates/impl/write/identifiers.hpp>
#include <validates/store/commit.hpp>
#include <validates/write/options.hpp>

#include <string_view>

namespace validates::detail {

inline void report_invalid_key(std::string_view option, std::string_view reason, Report& report) {
  ErrorData& error = Internals::add(report, invalid_key, {});
  error.add({"option", option});
  error.add({"reason", reason});
}

/// Keys come from clients, so a bad one is a refusal and not an exception.
inline Report check_key(const WriteOptions& options) {
  Report report;
  const auto check = [&](std::string_view option, std::string_view text) {
    const std::string_view reason = why_no_identifier(text);
    if (!reason.empty()) report_invalid_key(option, reason, report);
  };
  if (!options.key.empty()) {
    check("key", options.key);
    check("scope", options.scope);
  }
  return report;
}

/// Returns the report for a key or a scope that the table of receipts could not hold.
inline Report report_unstorable_key(const store::Violation& violation) {
  Report report;
  report_invalid_key(violation.column == ReceiptColumn::scope ? "scope" : "key", violation.text,
                     report);
  return report;
}

}  // namespace validates::detail
