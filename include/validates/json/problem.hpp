#pragma once

#include <validates/core/description.hpp>
#include <validates/core/report.hpp>
#include <validates/json/options.hpp>

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace validates {

/// Sets the members of a problem document that the report would otherwise decide.
struct ProblemOptions {
  /// By default this is `http_status` of the report.
  std::optional<int> status{};
  std::string type = "about:blank";
  /// By default this is the status's reason phrase.
  std::string title{};
};

namespace detail {

struct EnglishMessages {
  static std::string message(const Error& error) { return error.message(); }
  static std::string full_message(const Error& error) { return error.full_message(); }
};

template <class T>
concept HasReport = std::same_as<T, Report> || requires(const T& result) {
  { result.report() } -> std::convertible_to<const Report&>;
};

template <HasReport T>
const Report& report_from(const T& result) {
  if constexpr (std::same_as<T, Report>) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): Callers keep the result alive.
    return result;
  } else {
    return result.report();
  }
}

/// Holds one error of a response, and its two texts in the language of that response.
struct ProblemEntry {
  Error error;
  std::string message;
  std::string full_message;
};

/// Returns the error without any text that comes from the database, such as a trigger's message.
Error error_for_client(const Error& error);

int http_status_of(const Report& report);

/// Returns the problem document as JSON text. `status` applies unless the options give another.
std::string problem_document(std::span<const ProblemEntry> entries, int status,
                             const ProblemOptions& options);

}  // namespace detail

/// Returns the HTTP status for a report, or for the outcome of a parse or a write. The first error
/// decides the status, which is 200 if there are no errors.
[[nodiscard]] int http_status(const detail::HasReport auto& result) {
  return detail::http_status_of(detail::report_from(result));
}

/// Returns an RFC 9457 document, to be sent as `application/problem+json`. `language` may be a
/// `Locale`.
template <class Language>
  requires(!std::same_as<Language, ProblemOptions>)
[[nodiscard]] std::string problem_json(const detail::HasReport auto& result,
                                       const Language& language,
                                       const ProblemOptions& options = {}) {
  const Report& report = detail::report_from(result);
  std::vector<detail::ProblemEntry> entries;
  entries.reserve(report.size());
  for (const Error& reported : report) {
    const Error error = detail::error_for_client(reported);
    entries.push_back(
        {error, std::string{language.message(error)}, std::string{language.full_message(error)}});
  }
  return detail::problem_document(entries, detail::http_status_of(report), options);
}

/// Returns the document with English messages.
[[nodiscard]] std::string problem_json(const detail::HasReport auto& result,
                                       const ProblemOptions& options = {}) {
  return problem_json(result, detail::EnglishMessages{}, options);
}

}  // namespace validates
