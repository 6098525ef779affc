#pragma once

#include <validates/core/description.hpp>
#include <validates/core/report.hpp>
#include <validates/json/spelling.hpp>

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace validates::detail {

/// A report that keeps each rule away from the values that a document did not give.
class ScreenedReport : public Report {
 public:
  /// `unread` holds JSON pointers.
  ScreenedReport(Report so_far, std::set<std::string> unread)
      : Report{std::move(so_far)}, unread_{std::move(unread)} {}

  [[nodiscard]] bool admits(const Description& rule, const auto& place) const {
    return admits(rule, pointer_to(place), pointer_to(place.model()));
  }

 private:
  static std::string pointer_to(const auto& place) {
    Path path;
    place.write(path);
    return json_pointer(path.steps());
  }

  [[nodiscard]] bool admits(const Description& rule, const std::string& here,
                            const std::string& model) const {
    if (unread_.contains(here)) return false;
    if (rule.name == "field") return rule.param("member").integer == 0 || is_whole(here);
    const auto looks_at_unread = [&](const Description& part) {
      return consults_unread(part, model);
    };
    // The rules inside these are tried aside, where no screen stands.
    const bool sealed = rule.name == "any_of" || rule.name == "none_of";
    if (sealed ? any_rule(rule, looks_at_unread) : looks_at_unread(rule)) return false;
    return is_whole(here) || (!sealed && !rule.rules.empty()) || leaves_contents_alone(rule.name);
  }

  /// A lambda, a getter or a user's rule may look at any member of the model.
  [[nodiscard]] bool consults_unread(const Description& rule, const std::string& model) const {
    const bool opaque = rule.name == "custom" ||
                        ((rule.name == "when" || rule.name == "unless") && rule.params.empty());
    if (opaque) return !is_whole(model);
    return std::ranges::any_of(rule.params, [&](const Param& param) {
      if (param.value.kind != Scalar::Kind::member) return false;
      return !is_whole(param.value.integer == 0 ? model + "/" + std::string{param.value.text}
                                                : model);
    });
  }

  static bool leaves_contents_alone(std::string_view name) {
    return name == "nested" || name == "presence" || name == "absence" ||
           name.ends_with("length") || name.ends_with("one_of");
  }

  [[nodiscard]] bool is_whole(const std::string& pointer) const {
    const auto below = unread_.lower_bound(pointer + "/");
    return !unread_.contains(pointer) &&
           (below == unread_.end() || !below->starts_with(pointer + "/"));
  }

  std::set<std::string> unread_;
};

}  // namespace validates::detail
