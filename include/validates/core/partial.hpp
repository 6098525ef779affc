#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/core/json_names.hpp>

#include <string>
#include <string_view>
#include <vector>

// Partial validation runs the `field` rules of the selected members, and no rule that applies to
// the whole object.
namespace validates {
namespace detail {

template <auto... Chosen>
struct ChosenMembers : EveryMember {
  template <auto Member>
  static constexpr bool has(std::string_view /*name*/) {
    return (same_member<Member, Chosen> || ...);
  }
};

struct NamedMembers : EveryMember {
  const std::vector<std::string>* names;
  /// This is null unless the model gives members other names in JSON.
  const Description* json_naming;

  template <auto Member>
  [[nodiscard]] bool has(std::string_view name) const {
    std::string json_name;
    if (json_naming != nullptr)
      spell_json_name(*json_naming, name_of<Member>, [&](char c) { json_name += c; });
    for (const std::string_view chosen : *names) {
      if (json_naming != nullptr && chosen == json_name) return true;
      if (chosen == name || chosen == name_of<Member>) return true;
    }
    return false;
  }
};

/// Selects one member, and gives its rules a candidate value instead of the model's value.
template <auto Chosen>
struct CandidateValue : ChosenMembers<Chosen> {
  const TypeOf<Chosen>* value;

  template <auto Member>
  [[nodiscard]] constexpr decltype(auto) read(const auto& model) const {
    if constexpr (same_member<Member, Chosen>) {
      return *value;
    } else {
      return read_member<Member>(model);
    }
  }
};

template <FixedString... Context, class Model>
Report validate_selection(const Model& model, const auto& inputs, auto selection) {
  using Rules = RulesFor<Model>;
  Report report;
  run_model<Rules, decltype(declared_contexts<Rules, Context...>())>(model, report, inputs,
                                                                     selection);
  return report;
}

}  // namespace detail

/// Validates only the listed members, as in `validate_only<&User::name, &User::age>(user)`.
template <auto... Members, class Model, class Inputs = detail::NoInputs>
  requires(sizeof...(Members) > 0 && detail::ReviewMembers<Model, Members...>::value)
Report validate_only(const Model& model, const Inputs& inputs = {}) {
  return detail::validate_selection(model, inputs, detail::ChosenMembers<Members...>{});
}

/// Validates only the members that are named at run time, for example by a request. A member goes
/// by its name in C++, in paths or in JSON. A name that has no rules produces no errors.
template <FixedString... Context, class Model, class Inputs = detail::NoInputs>
Report validate_members(const Model& model, const std::vector<std::string>& names,
                        const Inputs& inputs = {}) {
  return detail::validate_selection<Context...>(
      model, inputs, detail::NamedMembers{{}, &names, detail::json_naming_of<Model>()});
}

/// Returns the errors that `Member` would have if its value were `candidate`. Conditions see the
/// unchanged model.
template <auto Member, FixedString... Context, class Model, class Inputs = detail::NoInputs>
  requires(detail::ReviewMembers<Model, Member>::value)
Report validate_candidate(const Model& model, const detail::TypeOf<Member>& candidate,
                          const Inputs& inputs = {}) {
  return detail::validate_selection<Context...>(model, inputs,
                                                detail::CandidateValue<Member>{{}, &candidate});
}

}  // namespace validates
