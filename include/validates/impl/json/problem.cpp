#include <validates/json/problem.hpp>

#include <validates/detail/json/document.hpp>
#include <validates/detail/json/serialization.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/impl/core/parse_real.hpp>

#include <nlohmann/json.hpp>

#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace validates::detail {

namespace {

/// A user's rule may use any code, so an error is identified by its code and its English message
/// together.
bool is_of_kind(const Error& error, const ErrorKind& kind) {
  const ErrorKind& given = Internals::data(error).kind;
  return given.code == kind.code && given.message == kind.message;
}

int http_status_of_error(const Error& error) {
  static constexpr std::pair<ErrorKind, int> statuses[] = {
      {json_syntax, 400},        {json_duplicate, 400},     {json_too_deep, 400},
      {json_name_too_long, 400}, {json_too_large, 413},     {already_taken, 409},
      {illegal_start, 409},      {illegal_transition, 409}, {stale_version, 412},
      {stale_record, 412},       {invalid_key, 400},        {not_found, 404},
      {broken_constraint, 409},  {stale_fence, 409},        {contended, 503},
      {invalid_cursor, 400},     {form_syntax, 400},        {form_too_many_fields, 413}};
  if (Internals::data(error).conflicts_with_rows) return 409;
  for (const auto& [kind, status] : statuses) {
    if (is_of_kind(error, kind)) return status;
  }
  return 422;
}

std::string_view http_reason_phrase(int status) {
  switch (status) {
    case 200: return "OK";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 402: return "Payment Required";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 409: return "Conflict";
    case 410: return "Gone";
    case 412: return "Precondition Failed";
    case 413: return "Content Too Large";
    case 415: return "Unsupported Media Type";
    case 422: return "Unprocessable Content";
    case 428: return "Precondition Required";
    case 429: return "Too Many Requests";
    case 500: return "Internal Server Error";
    case 503: return "Service Unavailable";
    default: return "Error";
  }
}

/// A `FixedDecimal` is a string, as in `to_json`, and a `float` has the digits of its message.
nlohmann::ordered_json json_of_param(const Scalar& value) {
  if (value.kind != Scalar::Kind::real) return json_of_scalar(value);
  if (!value.text.empty()) return value.text;
  return parse_real(value.to_string()).value_or(value.real);
}

}  // namespace

int http_status_of(const Report& report) {
  return report.ok() ? 200 : http_status_of_error(report[0]);
}

// The parameter `name` is a constraint's name or the database's message, and nothing says which.
Error error_for_client(const Error& error) {
  static constexpr ErrorKind refused_by_database{"constraint", "was refused by the database"};
  const bool is_constraint = is_of_kind(error, broken_constraint);
  Error shown = error;
  if (!is_constraint && !is_of_kind(error, already_taken)) return shown;
  ErrorData& data = Internals::data(shown);
  if (is_constraint) data.kind = refused_by_database;
  data.params = {};
  for (const Param& param : error.params()) {
    if (param.name != "name") data.add(param);
  }
  return shown;
}

std::string problem_document(std::span<const ProblemEntry> entries, int status,
                             const ProblemOptions& options) {
  auto errors = nlohmann::ordered_json::array();
  for (const auto& [error, message, full_message] : entries) {
    auto params = nlohmann::ordered_json::object();
    for (const Param& param : error.params())
      params[std::string{param.name}] = json_of_param(param.value);
    errors.push_back({{"pointer", json_pointer(steps_in_body(Internals::data(error).path))},
                      {"code", error.code()},
                      {"params", std::move(params)},
                      {"message", message},
                      {"detail", full_message}});
  }
  status = options.status.value_or(status);
  return dump_replacing_invalid_utf8(
      {{"type", options.type},
       {"title",
        options.title.empty() ? http_reason_phrase(status) : std::string_view{options.title}},
       {"status", status},
       {"errors", std::move(errors)}});
}

}  // namespace validates::detail
