#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/rules/member_declarations.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/rules/changed.hpp>
#include <validates/rules/members.hpp>
#include <validates/rules/record.hpp>
#include <validates/rules/transitions.hpp>

#include <boost/hana/basic_tuple.hpp>

#include <initializer_list>
#include <string_view>

// This header checks the preconditions that need only the old and the new record, and no store.
namespace validates {
namespace detail {

/// Calls `visit` with each top-level rule of a declaration, and of the declarations that it
/// includes through `rules_of`.
template <class Rules>
constexpr void for_each_top_level_rule(const auto& visit) {
  const auto enter = [&]<class Declared>(Declared declared) {
    if constexpr (requires { typename Declared::Included; }) {
      for_each_top_level_rule<typename Declared::Included>(visit);
    } else {
      visit(declared);
    }
  };
  [&]<class... Declared>(boost::hana::basic_tuple<Declared...>* /*list*/) {
    (enter(Declared{}), ...);
  }(static_cast<typename Rules::List*>(nullptr));
}

template <class Declared>
inline constexpr bool is_state_machine = false;
template <auto Member, class... Rows>
inline constexpr bool is_state_machine<Transitions<Member, Rows...>> = true;

template <class Model>
constexpr void for_each_state_machine(const auto& visit) {
  for_each_top_level_rule<RulesFor<Model>>([&]<class Declared>(Declared declared) {
    if constexpr (is_state_machine<Declared>) visit(declared);
  });
}

/// Returns a member's name in error paths, which is its C++ name unless a `field` of the model
/// renames it.
constexpr std::string_view path_name(const Description& model, std::string_view member) {
  for (const Description& rule : model.rules) {
    if (rule.name == "field" && rule.param("member").text == member) return rule.param("name").text;
    if (rule.name == "rules_of" && path_name(rule, member) != member)
      return path_name(rule, member);
  }
  return member;
}

/// Adds an error on `member`, or on the whole record if `member` is empty. `model` and `member`
/// must have static storage.
inline ErrorData& add_precondition_error(Report& report, const ErrorKind& kind,
                                         const Description& model, std::string_view member = {}) {
  ErrorData& error = Internals::add(report, kind, model.param("type").text);
  error.path.prepend_declared({path_name(model, member), member, &model});
  return error;
}

/// Returns true if the model has a built-in declaration of this name whose identity is
/// `about_members`. Unless `member` is empty, the declaration must list that member.
constexpr bool declares_for_member(const Description& model, std::string_view name,
                                   std::string_view member = {}) {
  return any_rule_outside_fields(model, [&](const Description& rule) {
    return rule.identity == about_members && rule.name == name &&
           (member.empty() ||
            precondition_lists_member({.name = name, .params = rule.params}, name, member));
  });
}

template <PlainEquality, class Model>
void check_unchanged(const Rule& /*other*/, const Model& /*before*/, const Model& /*after*/,
                     Report& /*report*/) {}

template <PlainEquality Plain, auto... Members, class Model>
void check_unchanged(const Immutable<Members...>& /*declared*/, const Model& before,
                     const Model& after, Report& report) {
  const auto check = [&](bool is_same, std::string_view member) {
    // Several declarations can make one member immutable.
    if (!is_same &&
        !report.added(path_name(shallow_description_of<Model>, member), immutable_changed.code))
      add_precondition_error(report, immutable_changed, shallow_description_of<Model>, member);
  };
  (check(same_named_member<Members, Plain>(before, after), name_of<Members>), ...);
}

/// Reports each `is::immutable` member that has changed.
template <PlainEquality Plain = PlainEquality::by_members, class Model>
void check_immutable_members(const Model& before, const Model& after, Report& report) {
  if constexpr (declares_for_member(shallow_description_of<Model>, "immutable")) {
    for_each_top_level_rule<RulesFor<Model>>(
        [&](auto declared) { check_unchanged<Plain>(declared, before, after, report); });
  }
}

template <class Model>
void check_starting_states(const Model& record, Report& report) {
  for_each_state_machine<Model>([&]<class Machine>(Machine) {
    if (!Machine::starts(record.*Machine::member)) {
      add_precondition_error(report, illegal_start, shallow_description_of<Model>,
                             name_of<Machine::member>);
    }
  });
}

/// Reports an illegal transition for each state member whose change no edge allows. The member
/// named `moved` is checked even if its value has not changed.
template <PlainEquality Plain = PlainEquality::by_members, class Model, class Inputs>
void check_transitions(const Model& before, const Model& after, const Inputs& inputs,
                       Report& report, std::string_view moved = {}) {
  const Scope<Report, Contexts<"update">, Model, Inputs,
              ChangedModelPlace<FlatModelPlace, Model, Plain>>
      scope{&report, &after, &inputs, {{}, &before, &after}};
  for_each_state_machine<Model>([&]<class Machine>(Machine) {
    constexpr auto state = Machine::member;
    if (before.*state == after.*state && name_of<state> != moved) return;
    if (!Machine::allows(before, after, scope)) {
      add_precondition_error(report, illegal_transition, shallow_description_of<Model>,
                             name_of<state>);
    }
  });
}

/// Returns true if each state of `after` that `check_transitions` would check can be reached from
/// the state of `before` along one or more edges. Guards are ignored.
template <class Model>
bool states_are_reachable(const Model& before, const Model& after, std::string_view moved) {
  bool ahead = true;
  for_each_state_machine<Model>([&]<class Machine>(Machine) {
    constexpr auto state = Machine::member;
    if (before.*state != after.*state || name_of<state> == moved)
      ahead = ahead && Machine::can_reach(before.*state, after.*state);
  });
  return ahead;
}

template <class Model>
void check_version(const auto& /*other*/, const Model& /*before*/, const Model& /*after*/,
                   Report& /*report*/) {}

template <auto Member, class Model>
void check_version(const LockVersion<Member>& /*declared*/, const Model& before, const Model& after,
                   Report& report) {
  if (before.*Member != after.*Member)
    add_precondition_error(report, stale_version, shallow_description_of<Model>, name_of<Member>);
}

}  // namespace detail

/// Validates a change without a store. It runs the rules on `after` in the context "update", and
/// then checks the immutable members, the transitions and the lock version against `before`.
template <class Model, class Inputs = detail::NoInputs>
Report validate_change(const Model& before, const Model& after, const Inputs& inputs = {}) {
  using Rules = detail::RulesFor<Model>;
  constexpr auto plain = detail::PlainEquality::by_operator_or_members;
  Report report;
  detail::run_on_change<Rules, detail::Contexts<"update">, plain>(&before, after, report, inputs);
  detail::check_immutable_members<plain>(before, after, report);
  detail::check_transitions<plain>(before, after, inputs, report);
  detail::for_each_top_level_rule<Rules>(
      [&](auto declared) { detail::check_version(declared, before, after, report); });
  return report;
}

}  // namespace validates
