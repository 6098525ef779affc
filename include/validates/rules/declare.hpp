#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/core/rules_sighting.hpp>
#include <validates/detail/rules/review/cross_row_flaws.hpp>
#include <validates/detail/rules/review/flaws.hpp>
#include <validates/detail/rules/review/member_flaws.hpp>
#include <validates/detail/rules/unprefixed_rule_names.hpp>

#include <type_traits>

namespace validates::detail {

template <class R, class Model>
constexpr auto review_declared() {
  if constexpr (std::is_base_of_v<Precondition, R>) {
    return R::template review<Model, Model>();
  } else {
    return review_rule<R, Model, Model>();
  }
}

constexpr bool nests_models(const Description& model) {
  return any_rule(model, [](const Description& node) { return node.name == "nested"; });
}

/// Appends the declarations that the list lacks.
template <class... Rules, class... More>
constexpr auto with_missing(TypeList<Rules...> rules, TypeList<More...> /*more*/) {
  return (rules + ... +
          std::conditional_t<OneOfTypes<More, Rules...>, TypeList<>, TypeList<More>>{});
}

/// Appends the declarations that each of `Rules` names as `Implied`.
template <class List, class... Rules>
constexpr auto with_implied(List list, TypeList<Rules...> /*rules*/) {
  if constexpr (!(requires { typename Rules::Implied; } || ...)) {
    return list;
  } else {
    return [list]<class First, class... Rest>(TypeList<First, Rest...> /*split*/) {
      if constexpr (requires { typename First::Implied; }) {
        return with_implied(with_missing(list, typename First::Implied{}), TypeList<Rest...>{});
      } else {
        return with_implied(list, TypeList<Rest...>{});
      }
    }(TypeList<Rules...>{});
  }
}

template <class List>
using WithImplied = decltype(with_implied(List{}, List{}));

/// Checks a model's rules and returns their `Declaration`. The return type is `auto` so that the
/// compiler instantiates the function, and reports mistakes, where the rules are declared.
template <class Model, FixedString RuleSet, class... Rules>
constexpr auto declare(TypeList<Rules...> /*rules*/) {
  if constexpr (RuleSet.view().empty()) record_sighting<Model, true>();
  if constexpr ((decltype(review_declared<Rules, Model>())::value && ...)) {
    constexpr const Description& outline =
        model_description<Declaration<Model, false, Rules...>, false>;
    constexpr Finding found = find_flaw(outline);
    constexpr CrossRowFlaw across_rows =
        has_cross_row_rules(outline) ? find_cross_row_flaw(outline) : CrossRowFlaw::none;
    if constexpr (found.flaw != Flaw::none) {
      report_flaw<found.flaw, FixedString<found.subject.size() + 1>{found.subject}>();
      return InvalidDeclaration<Model>{};
    } else if constexpr (across_rows != CrossRowFlaw::none) {
      report_cross_row_flaw<across_rows>();
      return InvalidDeclaration<Model>{};
    } else if constexpr (constexpr MemberFlaw clash = find_member_flaw(outline);
                         clash != MemberFlaw::none) {
      report_member_flaw<clash>();
      return InvalidDeclaration<Model>{};
    } else {
      return Declaration<Model, nests_models(outline), Rules...>{};
    }
  } else {
    return InvalidDeclaration<Model>{};
  }
}

}  // namespace validates::detail

/// Declares an additional, named set of rules, which `validator_for<Model, "name">` runs.
// The local struct inherits the rules' names, so that no member of the model can hide them.
#define VALIDATES_AS(Model, name, ...)                                                          \
  [[maybe_unused]] inline auto validates_declaration(::validates::DeclarationOf<Model, name>) { \
    namespace is = ::validates::is;                                                             \
    struct ValidatesRules : ::validates::detail::UnprefixedRuleNames {                          \
      static auto list() {                                                                      \
        return ::validates::detail::Builder<::validates::detail::TypeList>{}(__VA_ARGS__);      \
      }                                                                                         \
    };                                                                                          \
    return ::validates::detail::declare<Model, name>(                                           \
        ::validates::detail::WithImplied<decltype(ValidatesRules::list())>{});                  \
  }

/// Declares a model's rules. Write it in the model's namespace, in the public part of the class,
/// or, for a third-party type, in `namespace validates`.
#define VALIDATES(Model, ...) VALIDATES_AS(Model, "", __VA_ARGS__)
