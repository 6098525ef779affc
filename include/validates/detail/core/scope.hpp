#pragma once

#include <validates/core/fixed_string.hpp>
#include <validates/core/report.hpp>
#include <validates/detail/core/place.hpp>
#include <validates/detail/core/reflection.hpp>

#include <concepts>
#include <cstddef>
#include <string_view>
#include <type_traits>

namespace validates::detail {

struct NoInputs {};

/// The run-time inputs of the rules inside `child_of`: the parent, and the write's own inputs. It
/// converts to either.
template <class Parent, class Own>
struct InputsWithParent {
  const Parent& parent;
  const Own& own;

  constexpr operator const Parent&() const { return parent; }
  constexpr operator const Own&() const
    requires(!std::same_as<Own, Parent>)
  {
    return own;
  }
};

template <class Inputs>
inline constexpr bool has_parent = false;
template <class Parent, class Own>
inline constexpr bool has_parent<InputsWithParent<Parent, Own>> = true;

template <FixedString... Names>
struct Contexts {
  static constexpr bool has([[maybe_unused]] std::string_view name) {
    return ((text_of<Names> == name) || ...);
  }
};

/// The contexts of a write's second pass over a declaration, which runs only the rules inside
/// `is::reading`. It skips every rule that does not lead to what it still seeks.
template <class Named, bool SeeksReading, bool SeeksErase>
struct ReadingPass : Named {
  using Names = Named;
  static constexpr bool seeks_reading = SeeksReading;
  static constexpr bool seeks_erase = SeeksErase;
};

template <class Active>
concept IsReadingPass = requires { Active::seeks_reading; };

/// Replaces a `Report` when the caller needs to know only whether validation failed.
struct PassFail {
  bool failed = false;
};

/// Selects every member, as a full validation does. Partial validation uses other selections, which
/// make `field` skip members or read substitute values.
struct EveryMember {
  template <auto Member>
  static constexpr bool has(std::string_view /*name*/) {
    return true;
  }

  template <auto Member>
  [[gnu::always_inline]] static constexpr decltype(auto) read(const auto& model) {
    return read_member<Member>(model);
  }
};

template <class Place>
[[gnu::cold]] ErrorData& add_error(Report& report, const ErrorKind& kind, std::string_view model,
                                   Place place) {
  ErrorData& error = Internals::add(report, kind, model);
  place.write(error.path);
  return error;
}

/// The second argument of a rule's `check`, which rules take as `const auto& scope`. Only `fail`,
/// `at`, `at_model`, `model` and `inputs` are part of the public interface. `Derived` differs from
/// `Model` in the rules that it has included from that base.
template <class Sink, class ActiveContexts, class Model, class Inputs, class Place,
          class Selection = EveryMember, class Derived = Model>
struct Scope {
  using Active = ActiveContexts;
  static constexpr bool collects_errors = std::is_base_of_v<Report, Sink>;
  /// True if the sink is a subclass of `Report`, whose `admits` decides which rules run at each
  /// place.
  static constexpr bool filters_rules = collects_errors && !std::same_as<Sink, Report>;
  static constexpr bool partial = !std::same_as<Selection, EveryMember>;
  static constexpr bool has_inputs = !std::same_as<Inputs, NoInputs>;

  Sink* sink;
  const Model* object;
  const Inputs* given_inputs;
  [[no_unique_address]] Place place;
  [[no_unique_address]] Selection selection{};

  /// Reports an error at this scope's place. `params` are the parameters that are known only at run
  /// time.
  template <class... Params>
  [[gnu::always_inline]] constexpr void fail(const ErrorKind& kind, const Params&... params) const {
    if constexpr (collects_errors) {
      [[maybe_unused]] ErrorData& error = add_error(*sink, kind, type_key<Model>, place);
      if constexpr (!std::same_as<Derived, Model>) error.derived_model = type_key<Derived>;
      (error.add(params), ...);
    } else {
      sink->failed = true;
    }
  }

  /// Returns the scope of a member or an item of the value.
  [[nodiscard]] constexpr auto at(std::string_view member) const {
    if constexpr (std::same_as<Place, decltype(place.model())>) {
      return below(GivenName{member, &json_naming_of<Derived>});
    } else {
      return below(member);
    }
  }
  [[nodiscard]] constexpr auto at(std::integral auto index) const {
    return below(static_cast<std::size_t>(index));
  }
  /// Returns the scope of the model that declares the rule.
  [[nodiscard]] constexpr auto at_model() const { return with_place(place.model()); }

  [[nodiscard]] constexpr const Model& model() const { return *object; }
  [[nodiscard]] constexpr const Inputs& inputs() const {
    static_assert(has_inputs,
                  "validates: a rule needs run-time inputs; pass them as the last argument");
    return *given_inputs;
  }

  template <class Step>
  [[gnu::always_inline, nodiscard]] constexpr auto below(Step step) const {
    return with_place(ChildPlace<Place, Step>{place, step});
  }

  template <class Other>
  [[gnu::always_inline, nodiscard]] constexpr auto with_place(Other other) const {
    return Scope<Sink, Active, Model, Inputs, Other, EveryMember, Derived>{sink, object,
                                                                           given_inputs, other};
  }

  /// Returns the scope of a `field`'s member, in which `owner` is the model. That changes the model
  /// when the `field` is inside `each` or another `field`.
  template <class Owner>
  [[gnu::always_inline, nodiscard]] constexpr auto in_member(
      const Owner& owner, const std::string_view (&names)[2]) const {
    using Named = std::conditional_t<std::same_as<Owner, Model>, Derived, Owner>;
    return Scope<Sink, Active, Owner, Inputs, MemberPlace<Place>, EveryMember, Named>{
        sink, &owner, given_inputs, {{place, {&names, &json_naming_of<Named>}}}};
  }

  template <class Other, class OtherPlace>
  [[gnu::always_inline, nodiscard]] constexpr auto with_model(const Other& other,
                                                              OtherPlace where) const {
    return Scope<Sink, Active, Other, Inputs, OtherPlace>{sink, &other, given_inputs, where};
  }

  template <class Base>
  [[gnu::always_inline, nodiscard]] constexpr auto as_base_model(const Base& base) const {
    return Scope<Sink, Active, Base, Inputs, Place, Selection, Derived>{sink, &base, given_inputs,
                                                                        place, selection};
  }

  template <class OtherInputs>
  [[nodiscard]] constexpr auto with_inputs(const OtherInputs& other) const {
    return Scope<Sink, Active, Model, OtherInputs, Place, Selection, Derived>{sink, object, &other,
                                                                              place, selection};
  }

  template <class OtherContexts>
  [[nodiscard]] constexpr auto with_contexts() const {
    return Scope<Sink, OtherContexts, Model, Inputs, Place, Selection, Derived>{
        sink, object, given_inputs, place, selection};
  }

  template <class OtherSink>
  [[nodiscard]] constexpr auto with_sink(OtherSink& other) const {
    return Scope<OtherSink, Active, Model, Inputs, Place, Selection, Derived>{
        &other, object, given_inputs, place, selection};
  }

  /// Returns true once further rules cannot change the result.
  [[gnu::always_inline, nodiscard]] constexpr bool is_decided() const {
    if constexpr (collects_errors) {
      return false;
    } else {
      return sink->failed;
    }
  }

  [[nodiscard]] constexpr std::size_t failures() const {
    if constexpr (collects_errors) {
      return sink->size();
    } else {
      return sink->failed ? 1 : 0;
    }
  }

  /// Calls `run` in a separate pass of `Visited`. Use it for rules whose failures are not reported
  /// as errors, so that the objects they visit are not skipped later.
  template <class Run>
  constexpr void in_separate_pass(const Run& run) const {
    if constexpr (Place::has_nested) {
      Visited& visited = *place.ancestor().visited;
      const std::size_t outer = visited.current_pass;
      visited.current_pass = ++visited.pass_count;
      run();
      visited.current_pass = outer;
    } else {
      run();
    }
  }
};

}  // namespace validates::detail
