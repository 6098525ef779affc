#pragma once

#include <validates/core/error.hpp>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates {

/// The errors of one validation or write, in declaration order. Warnings are kept in a separate
/// list.
class [[nodiscard]] Report {
 public:
  Report() = default;

  using value_type = Error;
  using const_iterator = std::vector<Error>::const_iterator;

  /// Returns true if there are no errors. Warnings do not count.
  [[nodiscard]] bool ok() const { return errors_.empty(); }
  [[nodiscard]] bool empty() const { return errors_.empty(); }
  [[nodiscard]] std::size_t size() const { return errors_.size(); }
  [[nodiscard]] const_iterator begin() const { return errors_.begin(); }
  [[nodiscard]] const_iterator end() const { return errors_.end(); }

  [[nodiscard]] const Error& operator[](std::size_t position) const& {
    return errors_.at(position);
  }
  [[nodiscard]] Error operator[](std::size_t position) const&& { return errors_.at(position); }

  [[nodiscard]] const std::vector<Error>& warnings() const& { return warnings_; }
  [[nodiscard]] std::vector<Error> warnings() const&& { return warnings_; }

  /// Returns the errors whose path is exactly `path`.
  [[nodiscard]] std::vector<Error> on(std::string_view path) const {
    std::vector<Error> found;
    for (const Error& error : errors_) {
      if (error.path() == path) found.push_back(error);
    }
    return found;
  }

  [[nodiscard]] bool added(std::string_view path, std::string_view code) const {
    for (const Error& error : errors_) {
      if (error.code() == code && error.path() == path) return true;
    }
    return false;
  }

  [[nodiscard]] std::vector<std::string> full_messages() const {
    std::vector<std::string> messages;
    messages.reserve(size());
    for (const Error& error : errors_) messages.push_back(error.full_message());
    return messages;
  }

  /// Returns the errors' full messages, joined by "; ".
  [[nodiscard]] std::string to_string() const {
    std::string text;
    for (const Error& error : errors_)
      text.append(text.empty() ? "" : "; ").append(error.full_message());
    return text;
  }

  void add(Error error) { errors_.push_back(std::move(error)); }
  void add(std::string_view path, std::string code, std::string message = "is not valid") {
    add(Error{path, std::move(code), std::move(message)});
  }

  /// Appends another report's errors and warnings. If `path` is given, it is prepended to their
  /// paths.
  void merge(Report other, std::string_view path = {}) {
    const std::vector<PathStep> prefix = detail::Path::parse(path).steps();
    move_with_prefix(prefix, other.errors_, errors_);
    move_with_prefix(prefix, other.warnings_, warnings_);
  }

  friend bool operator==(const Report& one, const Report& other) {
    return one.errors_ == other.errors_ && one.warnings_ == other.warnings_;
  }

 private:
  friend detail::Internals;

  static void move_with_prefix(const std::vector<PathStep>& prefix, std::vector<Error>& from,
                               std::vector<Error>& to);

  std::vector<Error> errors_;
  std::vector<Error> warnings_;
};

/// This exception is thrown when a caller requires a valid value and validation has failed.
class ValidationError : public std::runtime_error {
 public:
  explicit ValidationError(Report report)
      : std::runtime_error{report.to_string()}, report_{std::move(report)} {}

  [[nodiscard]] const Report& report() const { return report_; }

 private:
  Report report_;
};

namespace detail {

/// Gives the library access to the private data of errors and reports.
struct Internals {
  static ErrorData& data(Error& error) { return error.data_; }
  static const ErrorData& data(const Error& error) { return error.data_; }
  static std::vector<Error>& errors(Report& report) { return report.errors_; }
  static std::vector<Error>& warnings(Report& report) { return report.warnings_; }

  static ErrorData& add(Report& report, const ErrorKind& kind, std::string_view model) {
    constexpr std::size_t initial_capacity = 4;
    if (report.errors_.empty()) report.errors_.reserve(initial_capacity);
    ErrorData& error = report.errors_.emplace_back(kind).data_;
    error.model = model;
    return error;
  }
};

}  // namespace detail

inline void Report::move_with_prefix(const std::vector<PathStep>& prefix, std::vector<Error>& from,
                                     std::vector<Error>& to) {
  for (Error& error : from) {
    for (std::size_t i = prefix.size(); i-- > 0;)
      detail::Internals::data(error).path.prepend(prefix[i]);
    to.push_back(std::move(error));
  }
}

}  // namespace validates

/// Formats a report as its `to_string()`.
template <>
struct fmt::formatter<validates::Report> : validates::detail::TextFormatter {
  static auto format(const validates::Report& report, auto& context) {
    return write(report.to_string(), context);
  }
};
