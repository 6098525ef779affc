#pragma once

#include <validates/core/description.hpp>
#include <validates/core/rule.hpp>
#include <validates/detail/rules/review/flaws.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// This header searches a model's description, at compile time, for mistakes in its rules across
// rows.
namespace validates::detail {

enum class CrossRowFlaw : std::uint8_t {
  none,
  misplaced_group,
  group_under_record_condition,
  misplaced_option,
  misplaced_reference,
  misplaced_reading,
  negative_count,
  crossed_limits,
  lower_limit_from_inputs,
  other_scope_in_child_of,
  unsafe_cascade,
  unsafe_nullify,
  required_but_nullified,
};

constexpr bool is_group_rule(const Description& rule) {
  return rule.identity == spans_rows &&
         (rule.name.ends_with("_at_most") || rule.name.ends_with("_at_least") ||
          rule.name == "non_overlapping");
}

constexpr bool is_option_of_child_of(const Description& rule) {
  return rule.identity == spans_rows &&
         (rule.name == "cascade" || rule.name == "nullify" || rule.name == "acyclic" ||
          rule.name == "counted_in" || rule.name == "without_foreign_key");
}

/// Returns whether a rule of this name stands directly in the other.
constexpr bool has_option(const Description& rule, std::string_view name) {
  for (const Description& option : rule.rules) {
    if (option.name == name) return true;
  }
  return false;
}

/// Returns whether the rule's `member` parameters are exactly these, in this order.
constexpr bool has_exactly(const Description& rule, std::span<const std::string_view> members) {
  std::size_t at = 0;
  for (const Param& param : rule.params) {
    if (param.name == "member" && (at == members.size() || param.value.text != members[at++]))
      return false;
  }
  return at == members.size();
}

/// Returns whether each `member` parameter of `part` is also one of `whole`.
constexpr bool has_members_of(const Description& whole, const Description& part) {
  for (const Param& param : part.params) {
    if (param.name == "member" && !lists(whole, "member", param.value.text)) return false;
  }
  return true;
}

/// Returns whether `rule` or a rule inside it names a member that the nullify of `reference`
/// empties.
constexpr bool mentions_emptied_member(const Description& rule, const Description& reference) {
  return any_rule(rule, [&](const Description& node) {
    for (const Param& param : node.params) {
      if (param.value.kind == Scalar::Kind::member && lists(reference, "emptied", param.value.text))
        return true;
    }
    return false;
  });
}

/// Says which rules across rows may stand at some place in a declaration.
struct MayHold {
  bool groups = true;
  bool references = true;
  bool reading = true;
};

constexpr CrossRowFlaw find_misplaced(const Description& outer, MayHold allowed) {
  for (const Description& rule : outer.rules) {
    const std::string_view name = rule.name;
    if (is_group_rule(rule) && !allowed.groups) return CrossRowFlaw::misplaced_group;
    if (name == "child_of" && !allowed.references) return CrossRowFlaw::misplaced_reference;
    if (is_across_rows(rule, "reading") && !allowed.reading) return CrossRowFlaw::misplaced_reading;
    if (is_option_of_child_of(rule) && outer.name != "child_of")
      return CrossRowFlaw::misplaced_option;
    const bool wraps = name == "when" || name == "unless" || name == "on" || name == "except_on" ||
                       name.starts_with("with_") || name == "child_of" || name == "rules_of" ||
                       name == "reported_on";
    const MayHold inside{allowed.groups && wraps, allowed.references && name == "rules_of",
                         allowed.reading && name != "any_of" && name != "none_of"};
    if (const auto flaw = find_misplaced(rule, inside); flaw != CrossRowFlaw::none) return flaw;
  }
  return CrossRowFlaw::none;
}

/// Such a condition would choose the writes that are judged, while every row would still count.
constexpr bool is_record_condition_on_group(const Description& rule) {
  return (rule.name == "when" || rule.name == "unless") &&
         rule.param("takes_inputs").integer == 0 && any_rule(rule, is_group_rule);
}

/// Checks where the limits inside `outer` come from. `reference` is the enclosing `child_of`, or
/// empty. `may_erase` is false under a context that leaves erases out.
constexpr CrossRowFlaw find_unavailable_limit(const Description& outer,
                                              const Description& reference, bool may_erase) {
  for (const Description& rule : outer.rules) {
    if (is_group_rule(rule) && !has_members_of(rule, reference))
      return CrossRowFlaw::other_scope_in_child_of;
    if (is_group_rule(rule) && rule.param("count").kind == Scalar::Kind::input && may_erase &&
        rule.name.ends_with("_at_least") && rule.param("owner") != reference.param("parent"))
      return CrossRowFlaw::lower_limit_from_inputs;
    const bool leaves_erase_out = (rule.name == "on" || rule.name == "except_on") &&
                                  lists(rule, "context", "erase") != (rule.name == "on");
    const CrossRowFlaw flaw = find_unavailable_limit(
        rule, rule.name == "child_of" ? rule : reference, may_erase && !leaves_erase_out);
    if (flaw != CrossRowFlaw::none) return flaw;
  }
  return CrossRowFlaw::none;
}

/// Returns whether `narrow` has every filter of `wide`, and so selects no row that `wide` does not.
constexpr bool has_filters_of(const Description& narrow, const Description& wide) {
  for (const Description& wanted : wide.rules) {
    bool found = false;
    for (const Description& filter : narrow.rules) {
      found = found || (filter.name == wanted.name && filter.params[0] == wanted.params[0] &&
                        filter.param("value") == wanted.param("value"));
    }
    if (!found) return false;
  }
  return true;
}

constexpr bool is_number(const Scalar& bound) {
  return bound.kind == Scalar::Kind::integer || bound.kind == Scalar::Kind::real;
}

constexpr double approximate(const Scalar& number) {
  return number.kind == Scalar::Kind::real ? number.real : static_cast<double>(number.integer);
}

/// Returns whether no group can meet both rules, because `lower` asks for more than `upper` allows.
constexpr bool limits_cross(const Description& lower, const Description& upper) {
  if (!is_group_rule(lower) || !is_group_rule(upper)) return false;
  const bool counts = lower.name == "count_at_least" && upper.name == "count_at_most";
  const bool sums = lower.name == "sum_at_least" && upper.name == "sum_at_most" &&
                    lower.params[0] == upper.params[0] && has_filters_of(upper, lower);
  if (!counts && !sums) return false;
  const Scalar least = lower.param("count");
  const Scalar most = upper.param("count");
  const bool are_integers =
      least.kind == Scalar::Kind::integer && most.kind == Scalar::Kind::integer;
  return is_number(least) && is_number(most) &&
         (are_integers ? least.integer > most.integer : approximate(least) > approximate(most)) &&
         has_filters_of(lower, upper) && has_members_of(lower, upper) &&
         has_members_of(upper, lower);
}

/// Compares the limits that apply whenever `outer` does.
constexpr bool holds_crossed_limits(const Description& outer) {
  RuleList rules;
  flatten(outer.rules, rules);
  for (std::size_t at = 0; at < rules.size(); ++at) {
    if (rules[at]->name == "child_of") flatten(rules[at]->rules, rules);
  }
  for (const Description* lower : rules) {
    for (const Description* upper : rules) {
      if (limits_cross(*lower, *upper)) return true;
    }
  }
  return false;
}

/// Returns whether `test` holds for an unconditional rule on this member.
constexpr bool any_field_rule(const RuleList& rules, std::string_view member, const auto& test) {
  for (const Description* field : rules) {
    if (field->name != "field" || field->param("member").text != member) continue;
    RuleList inner;
    flatten(field->rules, inner);
    for (const Description* rule : inner) {
      if (test(*rule)) return true;
    }
  }
  return false;
}

/// Returns whether losing a row can move the group the wrong way.
constexpr bool erase_can_break(const Description& group, const RuleList& rules) {
  if (group.name.ends_with("_at_least")) return true;
  return group.param("signed").integer != 0 &&
         !any_field_rule(rules, group.param("amount").text, [](const Description& rule) {
           if (!rule.name.starts_with("greater_than") && rule.name != "between") return false;
           const Scalar& least = rule.params[0].value;
           return is_number(least) && approximate(least) >= 0;
         });
}

/// A cascade or a nullify runs none of the child's rules, so it must be unable to break any.
constexpr CrossRowFlaw find_unsafe_erase(const Description& model, const RuleList& rules,
                                         const Description& reference) {
  const auto any_other_group = [&](const auto& test) {
    return any_rule(model, [&](const Description& rule) {
      return is_group_rule(rule) && !has_members_of(rule, reference) && test(rule);
    });
  };
  if (has_option(reference, "cascade") &&
      any_other_group([&](const Description& group) { return erase_can_break(group, rules); }))
    return CrossRowFlaw::unsafe_cascade;
  if (!has_option(reference, "nullify")) return CrossRowFlaw::none;

  const bool is_required = any_rule(model, [&](const Description& rule) {
    const bool needs_value = rule.name == "field" && any_rule(rule, [](const Description& inner) {
                               return inner.name == "presence";
                             });
    if (rule.name == "immutable") return mentions_emptied_member(rule, reference);
    return (needs_value || rule.name == "where_null") &&
           lists(reference, "emptied", rule.param("member").text);
  });
  if (is_required) return CrossRowFlaw::required_but_nullified;
  // Emptying a member of the scope only takes the row out of its group. Emptying any other member
  // that the rule names can also bring it into one.
  const auto can_break = [&](const Description& group) {
    for (const Param& param : group.params) {
      if (param.value.kind == Scalar::Kind::member &&
          lists(reference, "emptied", param.value.text) &&
          (param.name != "member" || erase_can_break(group, rules)))
        return true;
    }
    return mentions_emptied_member({.rules = group.rules}, reference);
  };
  return any_other_group(can_break) ? CrossRowFlaw::unsafe_nullify : CrossRowFlaw::none;
}

constexpr CrossRowFlaw find_cross_row_flaw(const Description& model) {
  if (const auto flaw = find_misplaced(model, {}); flaw != CrossRowFlaw::none) return flaw;
  if (any_rule(model, is_record_condition_on_group))
    return CrossRowFlaw::group_under_record_condition;
  if (const auto flaw = find_unavailable_limit(model, {}, true); flaw != CrossRowFlaw::none)
    return flaw;
  if (any_rule(model, [](const Description& rule) {
        const Scalar limit = rule.param("count");
        return is_group_rule(rule) && rule.name.starts_with("count") &&
               limit.kind == Scalar::Kind::integer && limit.integer < 0;
      }))
    return CrossRowFlaw::negative_count;

  RuleList rules;
  flatten(model.rules, rules);
  for (const Description* rule : rules) {
    if (rule->name != "child_of") continue;
    if (const auto flaw = find_unsafe_erase(model, rules, *rule); flaw != CrossRowFlaw::none)
      return flaw;
  }
  return any_rule(model, holds_crossed_limits) ? CrossRowFlaw::crossed_limits : CrossRowFlaw::none;
}

constexpr bool has_cross_row_rules(const Description& model) {
  return any_rule(model, [](const Description& rule) { return rule.identity == spans_rows; });
}

/// Fails to compile with the message for the flaw `Found`.
template <CrossRowFlaw Found>
constexpr auto report_cross_row_flaw() {
  using enum CrossRowFlaw;
  static_assert(Found != misplaced_group,
                "validates: a rule on a group can stand only under when, unless, on, except_on, "
                "with_code, with_message, reported_on or child_of");
  static_assert(Found != group_under_record_condition,
                "validates: a condition on the record cannot stand around a rule on a group; "
                "choose the group's rows with where, where_null or is::where_not");
  static_assert(Found != misplaced_option,
                "validates: acyclic, counted_in, without_foreign_key, cascade and nullify must "
                "stand directly in child_of");
  static_assert(Found != misplaced_reading,
                "validates: reading cannot stand inside any_of or none_of; put it around them");
  static_assert(Found != misplaced_reference,
                "validates: a rules_of that brings a child_of must stand directly in VALIDATES");
  static_assert(Found != negative_count, "validates: the limit of a count cannot be negative");
  static_assert(Found != crossed_limits, "validates: a group's lower limit is above its upper one");
  static_assert(
      Found != lower_limit_from_inputs,
      "validates: an erase takes no inputs, so a lower limit is a constant or the parent's");
  static_assert(Found != other_scope_in_child_of,
                "validates: a group inside child_of needs the referring members in its scope");
  static_assert(Found != unsafe_cascade,
                "validates: cascade could break a lower limit, or a sum that may have negative "
                "amounts, whose scope omits the referring members");
  static_assert(Found != unsafe_nullify,
                "validates: nullify could break a group whose scope omits the referring members");
  static_assert(Found != required_but_nullified,
                "validates: nullify cannot empty a member that is in a presence, a where_null or "
                "an immutable");
}

}  // namespace validates::detail
