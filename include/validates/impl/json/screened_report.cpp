#include <validates/detail/json/screened_report.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace validates::detail {

inline constexpr ErrorKind too_many_errors{"too_many_errors",
                                           "there are more than %{count} errors"};
inline constexpr ErrorKind partly_checked{"partly_checked",
                                          "the rest of the document was not checked"};

ScreenedReport::ScreenedReport(Report initial, std::set<std::string> unread, std::size_t max_errors)
    : Report{std::move(initial)},
      unread_{std::move(unread)},
      max_errors_{max_errors},
      admits_all_{unread_.empty() && size() < max_errors} {}

ScreenedReport::~ScreenedReport() = default;

Report ScreenedReport::finish() {
  if (over_error_limit()) {
    while (over_error_limit()) Internals::errors(*this).pop_back();
    Internals::add(*this, too_many_errors, {}).add({"count", max_errors_});
  } else if (over_budget()) {
    Internals::add(*this, partly_checked, {});
  }
  return std::move(static_cast<Report&>(*this));
}

std::string ScreenedReport::pointer_of(const Path& path) { return json_pointer(path.steps()); }

bool ScreenedReport::can_run(const Description& rule, const std::string& here,
                             const std::string& model) const {
  if (unread_.contains(here)) return false;
  if (rule.name == "field") return rule.param("member").integer == 0 || is_fully_read(here);
  const auto needs_unread = [&](const Description& part) {
    return depends_on_unread(part, part.name.ends_with("one_of") ? here : model);
  };
  // The rules inside these three depend on each other's results, so either all of them run or
  // none does.
  const bool all_or_none =
      rule.name == "any_of" || rule.name == "none_of" || rule.name == "in_turn";
  if (all_or_none ? any_rule(rule, needs_unread) : needs_unread(rule)) return false;
  return is_fully_read(here) || (!all_or_none && !rule.rules.empty()) ||
         ignores_contents(rule.name);
}

bool ScreenedReport::depends_on_unread(const Description& rule, const std::string& model) const {
  const bool opaque = rule.name == "custom" ||
                      ((rule.name == "when" || rule.name == "unless") && rule.params.empty());
  if (opaque) return !is_fully_read(model);
  return std::ranges::any_of(rule.params, [&](const Param& param) {
    if (param.value.kind != Scalar::Kind::member) return false;
    return !is_fully_read(param.value.integer == 0 ? model + "/" + std::string{param.value.text}
                                                   : model);
  });
}

bool ScreenedReport::ignores_contents(std::string_view name) {
  return name == "nested" || name == "presence" || name == "absence" || name.ends_with("length") ||
         name.ends_with("one_of");
}

bool ScreenedReport::is_fully_read(const std::string& pointer) const {
  const auto below = unread_.lower_bound(pointer + "/");
  return !unread_.contains(pointer) &&
         (below == unread_.end() || !below->starts_with(pointer + "/"));
}

}  // namespace validates::detail
