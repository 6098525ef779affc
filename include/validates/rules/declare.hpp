#pragma once

#include <validates/core/validator.hpp>
#include <validates/rules/names.hpp>

#include <type_traits>

namespace validates::detail {

template <class... Rules>
struct Parts {};

template <class R, class Model>
constexpr auto review_declared() {
  if constexpr (std::is_base_of_v<Precondition, R>) {
    return R::template review<Model, Model>();
  } else {
    return review_rule<R, Model, Model>();
  }
}

/// Returns `auto`, so that the compiler reviews the rules where they are declared.
template <class Model, class... Rules>
constexpr auto declare(Parts<Rules...> /*rules*/) {
  if constexpr ((decltype(review_declared<Rules, Model>())::value && ...)) {
    return Declaration<Model, false, Rules...>{};
  } else {
    return Mistaken<Model>{};
  }
}

}  // namespace validates::detail

/// Declares a second set of rules, which `validator_for<Model, "name">` runs.
// The local struct inherits the rules' names, so that no member of the model can hide them.
#define VALIDATES_AS(Model, name, ...)                                                          \
  [[maybe_unused]] inline auto validates_declaration(::validates::DeclarationOf<Model, name>) { \
    namespace is = ::validates::is;                                                             \
    struct ValidatesRules : ::validates::detail::Names {                                        \
      static auto list() {                                                                      \
        return ::validates::detail::Builder<::validates::detail::Parts>{}(__VA_ARGS__);         \
      }                                                                                         \
    };                                                                                          \
    return ::validates::detail::declare<Model>(decltype(ValidatesRules::list()){});             \
  }

/// Declares a model's rules. It stands in the model's namespace, in the public part of the class,
/// or, for someone else's type, in `namespace validates`.
#define VALIDATES(Model, ...) VALIDATES_AS(Model, "", __VA_ARGS__)
