#include "support/verdicts.hpp"

#include <validates/rules/mermaid.hpp>

#include <string>

namespace describe_test {

using support::summary;

enum class State { open, paid, note };

struct Order {
  std::string id;
  State state = State::open;
  int total = 1;
  int version = 1;
};
VALIDATES(Order, field<&Order::total>(between<1, 9>, on<"update">(odd)), primary_key<&Order::id>,
          uniqueness<&Order::total>(where<&Order::state, State::paid>),
          transitions<&Order::state>(starts_at<State::open>,
                                     from_to<State::open, State::paid>([](const Order& o) {
                                       return o.total > 2;
                                     }),
                                     from_to<State::paid, State::note>),
          lock_version<&Order::version>)

std::string spelled(const validates::Description& node) {
  std::string text{node.name};
  for (const validates::Param& param : node.params)
    text += fmt::format(" {}={}", param.name, param.value.to_string());
  for (const validates::Description& inner : node.rules) text += " (" + spelled(inner) + ")";
  return text;
}

TEST_CASE("describe lists rules, bounds and preconditions as data") {
  constexpr const validates::Description& model = validates::describe<Order>();
  static_assert(model.rules[0].rules[0].param("max").integer == 9);
  REQUIRE(model.rules.size() == 5);
  CHECK(model.param("name").text == "Order");
  CHECK(spelled(model.rules[0]) ==
        "field name=total member=total (between min=1 max=9) (on context=update (odd))");
  CHECK(spelled(model.rules[1]) == "primary_key member=id");
  CHECK(spelled(model.rules[2]) == "uniqueness member=total (where member=state value=paid)");
  CHECK(spelled(model.rules[4]) == "lock_version member=version");
}

TEST_CASE("a state machine prints as Mermaid") {
  CHECK(validates::to_mermaid(validates::describe<Order>()) ==
        "stateDiagram-v2\n  state \"note\" as state_2\n  [*] --> open\n  open --> paid : guarded\n "
        " paid --> state_2\n");
}

TEST_CASE("validate_change adds edges, guards and the version to the rules") {
  const auto errors = [](const Order& after) {
    return summary(validates::validate_change(Order{}, after));
  };
  CHECK(errors({"", State::open, 1, 1}).empty());
  CHECK(errors({"", State::paid, 3, 1}).empty());
  CHECK(errors({"", State::paid, 1, 1}) == "state:illegal_transition");
  CHECK(errors({"", State::note, 4, 2}) ==
        "total:odd state:illegal_transition version:stale_version");
}

}  // namespace describe_test
