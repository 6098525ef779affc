#pragma once

#include <validates/core/validator.hpp>

#include <string>
#include <string_view>
#include <vector>

// Validation of some members only. It runs their `field` rules, and no rule on the whole object.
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

  template <auto Member>
  [[nodiscard]] bool has(std::string_view name) const {
    for (const std::string_view chosen : *names) {
      if (chosen == name || chosen == name_of<Member>) return true;
    }
    return false;
  }
};

template <auto Chosen>
struct Candidate : ChosenMembers<Chosen> {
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

/// The errors of the members given as `validate_only<&User::name, &User::age>(user)`.
template <auto... Members, class Model, class Inputs = detail::NoInputs>
  requires(sizeof...(Members) > 0 && detail::ReviewMembers<Model, Members...>::value)
Report validate_only(const Model& model, const Inputs& inputs = {}) {
  return detail::validate_selection(model, inputs, detail::ChosenMembers<Members...>{});
}

/// The errors of the members that a request names. A name with no rules has no errors.
template <FixedString... Context, class Model, class Inputs = detail::NoInputs>
Report validate_members(const Model& model, const std::vector<std::string>& names,
                        const Inputs& inputs = {}) {
  return detail::validate_selection<Context...>(model, inputs, detail::NamedMembers{{}, &names});
}

/// The errors that `Member` would have with this value. Conditions see the model as it is.
template <auto Member, FixedString... Context, class Model, class Inputs = detail::NoInputs>
  requires(detail::ReviewMembers<Model, Member>::value)
Report validate_candidate(const Model& model, const detail::TypeOf<Member>& candidate,
                          const Inputs& inputs = {}) {
  return detail::validate_selection<Context...>(model, inputs,
                                                detail::Candidate<Member>{{}, &candidate});
}

}  // namespace validates
