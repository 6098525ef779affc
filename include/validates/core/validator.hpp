#pragma once

#include <validates/core/fixed_string.hpp>
#include <validates/core/report.hpp>
#include <validates/core/rule.hpp>

#include <boost/hana/basic_tuple.hpp>

#include <type_traits>
#include <utility>

namespace validates {

/// The tag that selects a model's declaration. It is in `namespace validates` so that
/// argument-dependent lookup finds declarations placed there for third-party types.
template <class Model, FixedString RuleSet>
struct DeclarationOf {};

namespace detail {

/// A declaration that passed its compile-time checks. `HasNested` is true if any rule validates a
/// nested model.
template <class M, bool HasNested, class... Rules>
struct Declaration {
  using Model = M;
  using List = boost::hana::basic_tuple<Rules...>;
  static constexpr bool has_nested = HasNested;
  static constexpr bool is_well_formed = true;

  template <class At>
  static constexpr std::span<const Description> describe() {
    return descriptions<At, Rules...>;
  }

  template <class AnyScope>
  [[gnu::always_inline]] static constexpr void check([[maybe_unused]] const Model& model,
                                                     [[maybe_unused]] const AnyScope& scope) {
    // This repeats the body of `run_all` instead of calling it, because the compiler optimises the
    // whole model again at each level of forced inlining.
    static_cast<void>(((run<Rules>(model, scope), !scope.is_decided()) && ...));
  }
};

/// Replaces a declaration after a mistake in it has been reported, so that uses of the model cause
/// no further compiler errors.
template <class Model>
struct InvalidDeclaration : Declaration<Model, false> {
  static constexpr bool is_well_formed = false;
};

template <class Model, FixedString RuleSet>
concept DeclaresInClass =
    requires(Model& model) { model.validates_declaration(DeclarationOf<Model, RuleSet>{}); };

template <class Model, FixedString RuleSet>
concept DeclaresInNamespace = requires { validates_declaration(DeclarationOf<Model, RuleSet>{}); };

template <class Model, FixedString RuleSet = "">
concept Declares = DeclaresInClass<Model, RuleSet> || DeclaresInNamespace<Model, RuleSet>;

template <class Model, FixedString RuleSet>
constexpr auto find_declaration() {
  constexpr DeclarationOf<Model, RuleSet> tag;
  if constexpr (DeclaresInClass<Model, RuleSet>) {
    return decltype(std::declval<Model&>().validates_declaration(tag)){};
  } else if constexpr (DeclaresInNamespace<Model, RuleSet>) {
    return decltype(validates_declaration(tag)){};
  } else if constexpr (RuleSet.view().empty()) {
    static_assert(dependent_false<Model>,
                  "validates: this type has no rules; declare them with VALIDATES before this use");
    return InvalidDeclaration<Model>{};
  } else {
    static_assert(
        dependent_false<Model>,
        "validates: this type has no rule set of that name; declare it with VALIDATES_AS");
    return InvalidDeclaration<Model>{};
  }
}

template <class Model, FixedString RuleSet = "">
using RulesFor = decltype(find_declaration<Model, RuleSet>());

template <class Model>
inline constexpr std::array model_params{Param{"name", type_name<Model>},
                                         Param{"type", type_key<Model>}};

template <class Rules, bool Deep = true, class Model = typename Rules::Model>
inline constexpr Description model_description{
    .name = "model",
    .params = model_params<Model>,
    .rules = Rules::template describe<Site<Model, Model, Deep>>()};

constexpr bool renames_in_json(const Description& model) {
  return any_rule_outside_fields(model, [](const Description& rule) {
    return rule.identity == about_members &&
           (rule.name == "json_name" || rule.name == "json_camel_case");
  });
}

template <class Model>
const Description* json_naming_of() {
  if constexpr (requires {
                  requires Declares<Model>;
                  requires renames_in_json(model_description<RulesFor<Model>, false>);
                })
    return &model_description<RulesFor<Model>, false>;
  return nullptr;
}

constexpr bool declares_context(const Description& model, std::string_view context) {
  return any_rule_including_nested(model, [context](const Description& node) {
    if (node.name != "on" && node.name != "except_on") return false;
    for (const Param& param : node.params) {
      if (param.value.text == context) return true;
    }
    return false;
  });
}

template <class Rules, FixedString... Names>
constexpr auto declared_contexts() {
  if constexpr (Rules::is_well_formed && sizeof...(Names) > 0) {
    constexpr bool declared = (declares_context(model_description<Rules>, Names.view()) && ...);
    static_assert(declared, "validates: neither this model nor its children declare this context");
  }
  return Contexts<Names...>{};
}

/// Runs a model's rules. Every form of validation goes through this function.
template <class Rules, class Active, class Sink, class Inputs, class Selection = EveryMember>
[[gnu::always_inline]] constexpr void run_model(const typename Rules::Model& model, Sink& sink,
                                                const Inputs& inputs, Selection selection = {}) {
  using Model = typename Rules::Model;
  if constexpr (Rules::has_nested) {
    Visited visited;
    const Ancestor root{.object = &model, .type = &type_key<Model>, .visited = &visited};
    Rules::check(model, Scope<Sink, Active, Model, Inputs, NestedModelPlace, Selection>{
                            &sink, &model, &inputs, {&root}, selection});
  } else {
    Rules::check(model, Scope<Sink, Active, Model, Inputs, FlatModelPlace, Selection>{
                            &sink, &model, &inputs, {}, selection});
  }
}

template <class Declared>
struct Validator {
  using Rules = Declared;
  using Model = typename Rules::Model;

  template <FixedString... Context, class Inputs = NoInputs>
  static Report validate(const Model& model, const Inputs& inputs = {}) {
    Report report;
    run_model<Rules, decltype(declared_contexts<Rules, Context...>())>(model, report, inputs);
    return report;
  }

  template <FixedString... Context, class Inputs = NoInputs>
  [[nodiscard]] static constexpr bool is_valid(const Model& model, const Inputs& inputs = {}) {
    PassFail verdict;
    run_model<Rules, decltype(declared_contexts<Rules, Context...>())>(model, verdict, inputs);
    return !verdict.failed;
  }

  template <class Inputs = NoInputs>
  Report operator()(const Model& model, const Inputs& inputs = {}) const {
    return validate(model, inputs);
  }
};

}  // namespace detail

/// A model's validator is an empty constant with `validate` and `is_valid`, which all threads can
/// share. The second template argument selects a rule set declared with `VALIDATES_AS`.
template <class Model, FixedString RuleSet = "", class Rules = detail::RulesFor<Model, RuleSet>>
inline constexpr detail::Validator<Rules> validator_for{};

}  // namespace validates
