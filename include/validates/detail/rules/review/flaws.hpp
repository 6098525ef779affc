#pragma once

#include <validates/core/description.hpp>
#include <validates/core/fixed_string.hpp>
#include <validates/detail/rules/review/satisfiable.hpp>
#include <validates/detail/rules/review/state_machine.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// This header searches a model's description, at compile time, for mistakes that cannot be seen in
// any single rule.
namespace validates::detail {

enum class Flaw : std::uint8_t {
  none,
  unsatisfiable,
  no_start,
  repeated_edge,
  unreachable_state,
  two_primary_keys,
  two_versions,
  two_machines,
  two_tenants,
};

struct Finding {
  Flaw flaw = Flaw::none;
  /// This names the member or state that has the flaw.
  std::string_view subject{};
};

using RuleList = std::vector<const Description*>;

/// Appends the rules to `flat`. A wrapper that adds no condition, such as `in_turn`, is replaced by
/// the rules inside it.
constexpr void flatten(std::span<const Description> rules, RuleList& flat) {
  for (const Description& rule : rules) {
    const std::string_view name = rule.name;
    if (!rule.rules.empty() &&
        (name == "rules_of" || name == "in_turn" || name.starts_with("with_"))) {
      flatten(rule.rules, flat);
    } else {
      flat.push_back(&rule);
    }
  }
}

/// Returns true if two nodes apply their inner rules to the same value under the same condition.
constexpr bool same_value_and_condition(const Description& one, const Description& other) {
  // Some compilers leave a function template's arguments out of its name, so two functions are
  // never treated as the same.
  if (one.identity != other.identity || one.param("member").integer != 0) return false;
  if (one.name == "field") return true;
  const bool opaque = one.params.empty() &&
                      (one.name == "when" || one.name == "unless" || one.name == "alternative");
  if (opaque || one.name != other.name || one.params.size() != other.params.size()) return false;
  for (std::size_t i = 0; i < one.params.size(); ++i) {
    if (one.params[i] != other.params[i]) return false;
  }
  return true;
}

/// Searches for rules that no value can satisfy together. It removes the entries of `rules` as it
/// goes.
constexpr Finding find_contradiction(RuleList& rules, std::string_view member);

constexpr Finding find_contradiction_among(std::span<const Description> alternatives,
                                           std::string_view member) {
  for (std::size_t i = 0; i < alternatives.size(); ++i) {
    RuleList alone;
    flatten(alternatives.subspan(i, 1), alone);
    if (const Finding found = find_contradiction(alone, member); found.flaw != Flaw::none)
      return found;
  }
  return {};
}

constexpr Finding find_contradiction(RuleList& rules, std::string_view member) {
  Constraints constraints;
  while (!rules.empty()) {
    const Description& rule = *rules.back();
    rules.pop_back();
    if (rule.rules.empty()) {
      constraints.add(rule);
      continue;
    }
    Finding found;
    if (rule.name == "any_of" || rule.name == "none_of") {
      found = find_contradiction_among(rule.rules, member);
    } else {
      RuleList inner;
      flatten(rule.rules, inner);
      for (std::size_t i = rules.size(); i-- > 0;) {
        if (!same_value_and_condition(rule, *rules[i])) continue;
        flatten(rules[i]->rules, inner);
        rules[i] = rules.back();
        rules.pop_back();
      }
      found = find_contradiction(inner, rule.name == "field" ? rule.params[1].value.text : member);
    }
    if (found.flaw != Flaw::none) return found;
  }
  return {constraints.satisfiable() ? Flaw::none : Flaw::unsatisfiable, member};
}

constexpr Finding find_machine_flaw(const Description& machine) {
  const std::vector<Scalar> reachable = reachable_from(machine, starting_states(machine));
  if (reachable.empty()) return {Flaw::no_start, machine.params[0].value.text};
  for (std::size_t i = 0; i < machine.rules.size(); ++i) {
    const Description& edge = machine.rules[i];
    if (edge.name != "from_to") continue;
    const Scalar& from = edge.params[0].value;
    if (!contains_state(reachable, from)) return {Flaw::unreachable_state, from.text};
    for (const Description& earlier : machine.rules.first(i)) {
      if (earlier.name == "from_to" && earlier.params[0] == edge.params[0] &&
          earlier.params[1] == edge.params[1]) {
        return {Flaw::repeated_edge, from.text};
      }
    }
  }
  return {};
}

constexpr Finding find_flaw(const Description& model) {
  RuleList rules;
  flatten(model.rules, rules);
  int keys = 0;
  int versions = 0;
  int tenants = 0;
  std::vector<Scalar> machines;
  for (const Description* rule : rules) {
    if (rule->name == "primary_key" && ++keys > 1)
      return {Flaw::two_primary_keys, rule->params[0].value.text};
    if (rule->name == "lock_version" && ++versions > 1)
      return {Flaw::two_versions, rule->params[0].value.text};
    if (rule->name == "tenant" && rule->identity == about_members && ++tenants > 1)
      return {Flaw::two_tenants, rule->params[0].value.text};
    if (rule->name != "transitions") continue;
    if (contains_state(machines, rule->params[0].value))
      return {Flaw::two_machines, rule->params[0].value.text};
    machines.push_back(rule->params[0].value);
    if (const Finding found = find_machine_flaw(*rule); found.flaw != Flaw::none) return found;
  }
  return find_contradiction(rules, {});
}

/// Fails to compile with the message for the flaw `Found`. `Subject` is a template argument only so
/// that the compiler prints it in the diagnostic.
template <Flaw Found, FixedString Subject>
constexpr auto report_flaw() {
  static_assert(Found != Flaw::unsatisfiable,
                "validates: no value of this member's type can satisfy its rules");
  static_assert(Found != Flaw::no_start,
                "validates: transitions needs a starting state; add starts_at");
  static_assert(Found != Flaw::repeated_edge, "validates: the same from_to edge is declared twice");
  static_assert(Found != Flaw::unreachable_state,
                "validates: a state cannot be reached from any starting state");
  static_assert(Found != Flaw::two_primary_keys,
                "validates: a model has one primary_key; list all its members in that one");
  static_assert(Found != Flaw::two_versions, "validates: a model has one lock_version");
  static_assert(Found != Flaw::two_tenants, "validates: a model has one tenant");
  static_assert(Found != Flaw::two_machines,
                "validates: a member has one transitions; list all its edges in that one");
}

}  // namespace validates::detail
