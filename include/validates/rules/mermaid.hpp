#pragma once

#include <validates/core/description.hpp>
#include <validates/detail/core/reflection.hpp>
#include <validates/detail/rules/review/state_machine.hpp>

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <vector>

namespace validates {
namespace detail {

/// Escapes punctuation as codes such as `#59;`. Mermaid shows the character with that code, and
/// does not treat it as syntax.
inline std::string escape_for_mermaid(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    escaped += is_identifier_byte(c) || c == ' ' ? std::string(1, c)
                                                 : fmt::format("#{};", static_cast<int>(c));
  }
  return escaped;
}

/// Returns true if Mermaid accepts the name as a state's id. Mermaid's keywords are not accepted.
inline bool is_mermaid_id(const std::string& name) {
  for (const char* keyword : {"state", "note", "class", "classDef", "style", "direction", "default",
                              "scale", "hide", "click", "as"}) {
    if (name == keyword) return false;
  }
  for (const char c : name) {
    if (!is_identifier_byte(c)) return false;
  }
  return !name.empty();
}

/// Appends one state machine to `diagram`. If it is the diagram's only machine, state names cannot
/// clash with another machine's, so they are used as ids where possible.
inline void draw_machine(const Description& machine, bool is_only_machine, std::string& diagram) {
  const std::vector<Scalar> states = reachable_from(machine, starting_states(machine));
  const auto id = [&](const Scalar& state) {
    if (is_only_machine && is_mermaid_id(state.to_string())) return state.to_string();
    std::size_t position = 0;
    while (states[position] != state) ++position;
    return fmt::format("{}_{}", machine.params[0].value.text, position);
  };
  for (const Scalar& state : states) {
    if (id(state) != state.to_string())
      diagram +=
          fmt::format("  state \"{}\" as {}\n", escape_for_mermaid(state.to_string()), id(state));
  }
  for (const Scalar& state : starting_states(machine))
    diagram += fmt::format("  [*] --> {}\n", id(state));
  for (const Description& edge : machine.rules) {
    if (edge.name != "from_to") continue;
    diagram += fmt::format("  {} --> {}{}\n", id(edge.param("from")), id(edge.param("to")),
                           edge.param("guarded").integer != 0 ? " : guarded" : "");
  }
}

}  // namespace detail

/// Returns the state machines of `describe<Model>()` as a Mermaid diagram.
inline std::string to_mermaid(const Description& model) {
  std::vector<const Description*> machines;
  detail::any_rule(model, [&](const Description& node) {
    if (node.name == "transitions") machines.push_back(&node);
    return false;
  });
  std::string diagram = "stateDiagram-v2\n";
  for (const Description* machine : machines)
    detail::draw_machine(*machine, machines.size() == 1, diagram);
  return diagram;
}

}  // namespace validates
