#pragma once

#include <validates/core/description.hpp>
#include <validates/core/report.hpp>
#include <validates/detail/core/scope.hpp>
#include <validates/detail/json/serialization.hpp>

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace validates::detail {

/// This report stops rules from running on the values that could not be read from a document. It
/// stops growing once it holds one error more than `max_errors`.
class ScreenedReport : public Report {
 public:
  /// `unread` holds the JSON pointers of the values that could not be read.
  ScreenedReport(Report initial, std::set<std::string> unread, std::size_t max_errors);
  ScreenedReport(const ScreenedReport&) = delete;
  ScreenedReport& operator=(const ScreenedReport&) = delete;
  ~ScreenedReport();

  /// Returns true if `rule` may run on the value at `place`.
  [[gnu::always_inline, nodiscard]] bool admits(const Description& rule, auto place) {
    return admits_all_ || admits_by_screening(rule, place);
  }

  /// Returns true once screening has built more than 8 MiB of pointers, after which no rule runs.
  /// Screening builds a pointer for each rule, and the document is refused anyway, so the work is
  /// bounded.
  [[nodiscard]] bool over_budget() const { return pointer_bytes_ > std::size_t{8} << 20U; }

  /// Gives up the errors, cut down to `max_errors`, with a last one if some were left out.
  [[nodiscard]] Report finish();

  /// `Scope::fail` calls this function to add an error. The limit is checked here too, because one
  /// rule, such as `distinct`, may fail on any number of items.
  template <class Place>
  friend ErrorData& add_error(ScreenedReport& report, const ErrorKind& kind, std::string_view model,
                              Place place) {
    if (report.over_error_limit()) return report.dropped_ = {};
    if (report.size() + report.warnings().size() + 1 >= report.max_errors_)
      report.admits_all_ = false;
    return add_error(static_cast<Report&>(report), kind, model, place);
  }

 private:
  [[nodiscard]] bool over_error_limit() const { return size() > max_errors_; }

  [[nodiscard]] bool admits_by_screening(const Description& rule, auto place) {
    if (over_error_limit() || over_budget()) return false;
    if (warnings().size() >= max_errors_ && rule.name == "as_warning") return false;
    if (unread_.empty()) return true;
    const std::string here = pointer_to(place);
    pointer_bytes_ += here.size();
    return can_run(rule, here, pointer_to(place.model()));
  }

  static std::string pointer_to(const auto& place) {
    Path path;
    place.write(path);
    return pointer_of(path);
  }

  static std::string pointer_of(const Path& path);

  /// `here` is the pointer to the value that the rule checks, and `model` is the pointer to the
  /// model that holds the value.
  [[nodiscard]] bool can_run(const Description& rule, const std::string& here,
                             const std::string& model) const;

  /// Returns true if `rule` may read an unread member of the model. A lambda, a getter or a user's
  /// rule is assumed to read every member.
  [[nodiscard]] bool depends_on_unread(const Description& rule, const std::string& model) const;

  /// Returns true for a rule that can run on a value even if parts of the value are unread.
  static bool ignores_contents(std::string_view name);

  /// Returns true if the value at `pointer`, and everything inside it, was read.
  [[nodiscard]] bool is_fully_read(const std::string& pointer) const;

  std::set<std::string> unread_;
  std::size_t max_errors_;
  /// True while every value has been read, and neither errors nor warnings are at their limit.
  bool admits_all_;
  std::size_t pointer_bytes_ = 0;
  ErrorData dropped_;
};

}  // namespace validates::detail
