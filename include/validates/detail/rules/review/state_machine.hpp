#pragma once

#include <validates/core/description.hpp>

#include <cstddef>
#include <vector>

// These functions inspect the description of a `transitions` declaration.
namespace validates::detail {

constexpr bool contains_state(const std::vector<Scalar>& states, const Scalar& state) {
  for (const Scalar& known : states) {
    if (known == state) return true;
  }
  return false;
}

constexpr std::vector<Scalar> starting_states(const Description& machine) {
  std::vector<Scalar> states;
  for (const Description& row : machine.rules) {
    if (row.name != "starts_at") continue;
    for (const Param& state : row.params) states.push_back(state.value);
  }
  return states;
}

/// Returns `states` together with every state that can be reached from them.
constexpr std::vector<Scalar> reachable_from(const Description& machine,
                                             std::vector<Scalar> states) {
  for (std::size_t next = 0; next < states.size(); ++next) {
    for (const Description& row : machine.rules) {
      if (row.name != "from_to" || row.params[0].value != states[next]) continue;
      if (!contains_state(states, row.params[1].value)) states.push_back(row.params[1].value);
    }
  }
  return states;
}

}  // namespace validates::detail
