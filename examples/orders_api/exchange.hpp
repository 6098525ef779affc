#pragma once

#include "languages.hpp"
#include "order.hpp"

#include <validates/json/problem.hpp>
#include <validates/json/write.hpp>
#include <validates/write/outcome.hpp>
#include <validates/write/repository.hpp>

#include <fmt/core.h>
#include <httplib.h>

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>

using Orders = validates::Repository<Order>;

/// A failure that the service itself detects, as opposed to an error that the library reports.
struct Failure {
  int status;
  const char* code;
  const char* message;
};

inline constexpr Failure bad_request{400, "bad_request", "the request cannot be read"};
inline constexpr Failure bad_if_match{400, "bad_if_match",
                                      R"(If-Match must be * or one ETag, such as "1")"};
inline constexpr Failure bad_page_size{400, "bad_page_size", "size must be from 1 to 100"};
inline constexpr Failure nothing_here{404, "not_found", "there is nothing at this address"};
inline constexpr Failure too_large{413, "too_large", "the body is too large"};
inline constexpr Failure internal_error{500, "internal_error", "the service failed"};
inline constexpr Failure unavailable{503, "unavailable",
                                     "the database failed; retry with the same Idempotency-Key"};
inline constexpr Failure send_again{503, "send_again", "the database failed; send the form again"};

inline validates::Report report_of(const Failure& failure) {
  validates::Report report;
  report.add("", failure.code, failure.message);
  return report;
}

struct MalformedIfMatch : std::exception {};

/// One request and its response. This class translates HTTP headers into the library's options,
/// and the library's outcomes into HTTP responses.
class Exchange {
 public:
  Exchange(const httplib::Request& request, httplib::Response& response, const Languages& languages)
      : request_{&request}, response_{&response}, languages_{&languages} {}

  [[nodiscard]] const std::string& body() const { return request_->body; }
  [[nodiscard]] std::int64_t order_id() const { return std::stoll(request_->matches[1]); }
  [[nodiscard]] std::string key() const { return request_->get_header_value("Idempotency-Key"); }
  [[nodiscard]] std::string form_key() const { return request_->matches[1]; }
  [[nodiscard]] std::string cursor() const { return request_->get_param_value("after"); }

  [[nodiscard]] const validates::Locale& locale() const {
    return languages_->choose(request_->get_header_value("Accept-Language"));
  }

  /// Returns none unless the parameter `size` is absent or a number from 1 to 100.
  [[nodiscard]] std::optional<std::size_t> page_size() const {
    const std::string given =
        request_->has_param("size") ? request_->get_param_value("size") : "20";
    std::size_t size = 0;
    std::from_chars(given.data(), given.data() + given.size(), size);
    if (size < 1 || size > 100 || given != std::to_string(size)) return std::nullopt;
    return size;
  }

  /// Returns the version that If-Match asks for, if any. Throws `MalformedIfMatch` if the header
  /// is neither `*` nor a single ETag from this service.
  [[nodiscard]] std::optional<std::int64_t> version() const {
    const auto given = request_->get_header_value_count("If-Match");
    const std::string tag = request_->get_header_value("If-Match");
    if (given == 0 || tag == "*") return std::nullopt;
    std::int64_t number = 0;
    if (!tag.empty()) std::from_chars(tag.data() + 1, tag.data() + tag.size(), number);
    if (given > 1 || tag != etag_of(number)) throw MalformedIfMatch{};
    return number;
  }

  void send(const Order& order, int status = 200) const {
    response_->status = status;
    response_->set_header("ETag", etag_of(order.version));
    if (status == 201) response_->set_header("Location", fmt::format("/orders/{}", order.id));
    response_->set_content(validates::to_json(order), "application/json");
  }

  void send(const OrderPage& page) const {
    response_->set_content(validates::to_json(page), "application/json");
  }

  /// Sends the outcome of a write. A replayed outcome has the first write's record, so a retry gets
  /// the same response.
  void send(const validates::Outcome<Order>& outcome, int status = 200) const {
    outcome.ok() ? send(outcome.record(), status) : refuse(outcome.report());
  }

  void send_page(const std::string& html, int status = 200) const {
    response_->set_header("Content-Security-Policy",
                          "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'");
    send_translated(status, html, "text/html; charset=utf-8");
  }

  void redirect(const std::string& address) const { response_->set_redirect(address, 303); }

  void refuse(const validates::Report& report) const {
    send_problem(validates::http_status(report), validates::problem_json(report, locale()));
  }

  void refuse(const Failure& failure) const {
    send_problem(failure.status,
                 validates::problem_json(report_of(failure), locale(), {.status = failure.status}));
  }

 private:
  static std::string etag_of(std::int64_t version) { return fmt::format(R"("{}")", version); }

  void send_problem(int status, const std::string& problem) const {
    send_translated(status, problem, "application/problem+json");
  }

  void send_translated(int status, const std::string& content, const char* type) const {
    response_->status = status;
    response_->set_header("Content-Language", locale().name());
    response_->set_header("Vary", "Accept-Language");
    response_->set_content(content, type);
  }

  const httplib::Request* request_;
  httplib::Response* response_;
  const Languages* languages_;
};
