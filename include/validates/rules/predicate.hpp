#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/changed.hpp>
#include <validates/rules/reading.hpp>

#include <array>
#include <type_traits>

namespace validates {
namespace detail {

/// A placeholder for the run-time inputs, whose type is not known until `validate` is called.
struct InputsPlaceholder {
  template <class T>
  operator const T&() const;
};

template <class Test>
concept HasOneSignature = requires { &Test::operator(); };

template <class Result, class Test, class First, class... Rest>
std::remove_cvref_t<First>* first_parameter(Result (Test::*)(First, Rest...) const);

template <class Test, class Value>
concept TakesExactly = requires {
  { first_parameter(&Test::operator()) } -> std::same_as<Value*>;
};

template <class Test, class Value>
concept TakesValueAlone = requires(const Test& test, const Value& value) { test(value); };

/// Calling this type gives `NoMatch` unless the predicate's parameters match the one argument.
template <class Test>
struct WithFallback : Test {
  struct NoMatch {
    NoMatch(const auto& /*argument*/);
  };
  using Fallback = NoMatch (*)(NoMatch);
  operator Fallback() const;
};

/// Also holds for a generic lambda whose body does not compile for the value. The compiler has then
/// named the cause, and a message about missing inputs would only mislead.
template <class Test, class Value>
concept HasOneParameterFor =
    TakesValueAlone<Test, Value> || (!HasOneSignature<Test> && !std::is_final_v<Test> &&
                                     !requires(const WithFallback<Test>& test, const Value& value) {
                                       {
                                         test(value)
                                       } -> std::same_as<typename WithFallback<Test>::NoMatch>;
                                     });

/// Checks at compile time that a predicate can be called with a value, and optionally with the
/// run-time inputs.
template <class Test, class Value>
constexpr auto review_predicate() {
  if constexpr (std::is_base_of_v<ComparesStates, Test>) {
    return Test::template review<Value>();
  } else if constexpr (std::is_function_v<std::remove_pointer_t<Test>>) {
    static_assert(dependent_false<Test>,
                  "validates: a function is a run-time value; write holds<&function> or a lambda");
    return std::false_type{};
  } else if constexpr (!std::is_empty_v<Test> || !std::is_default_constructible_v<Test>) {
    static_assert(dependent_false<Test>,
                  "validates: a rule cannot have state or a capture; use template arguments or "
                  "run-time inputs");
    return std::false_type{};
  } else if constexpr (TakesValueAlone<Test, Value>) {
    constexpr bool returns_bool =
        requires(const Value& value) { static_cast<bool>(Test{}(value)); };
    static_assert(returns_bool, "validates: a predicate must return bool");
    return std::bool_constant<returns_bool>{};
  } else if constexpr (HasOneSignature<Test> || requires { Test::takes_no_inputs; }) {
    constexpr bool is_callable =
        std::is_invocable_v<const Test&, const Value&, const InputsPlaceholder&> ||
        std::is_invocable_v<const Test&, const Value&, const InputsPlaceholder&,
                            const InputsPlaceholder&>;
    static_assert(
        is_callable,
        "validates: this predicate is for another type than the one that it is declared on");
    return std::bool_constant<is_callable>{};
  } else {
    // A generic lambda that takes inputs cannot be checked until their type is known.
    return std::true_type{};
  }
}

/// Calls a predicate that stands inside `child_of` or `reading`, and takes more than its value.
template <class Test, class Value, class Parent, class Own>
constexpr bool call_with_parent(const Value& value, const Parent& parent, const Own& own) {
  constexpr Test test{};
  if constexpr (std::is_invocable_v<const Test&, const Value&, const Parent&>) {
    return static_cast<bool>(test(value, parent));
  } else if constexpr (std::is_invocable_v<const Test&, const Value&, const Parent&, const Own&>) {
    return static_cast<bool>(test(value, parent, own));
  } else if constexpr (std::is_invocable_v<const Test&, const Value&, const Own&>) {
    return static_cast<bool>(test(value, own));
  } else if constexpr (is_reader<Parent>) {
    static_assert(dependent_false<Test>,
                  "validates: a predicate inside reading<Models...> takes its value, a const "
                  "Reader<Models...>&, and optionally the inputs that the write was given");
    return true;
  } else {
    static_assert(dependent_false<Test>,
                  "validates: a predicate inside child_of takes its value, the parent, and "
                  "optionally the inputs that the write was given");
    return true;
  }
}

template <class Test, class Value>
[[gnu::always_inline]] constexpr bool call_predicate(const Value& value, const auto& scope) {
  constexpr Test test{};
  if constexpr (std::is_base_of_v<ComparesStates, Test>) {
    return test.holds(scope);
  } else if constexpr (HasOneParameterFor<Test, Value>) {
    return static_cast<bool>(test(value));
  } else if constexpr (has_parent<std::remove_cvref_t<decltype(*scope.given_inputs)>>) {
    return call_with_parent<Test>(value, scope.inputs().parent, scope.inputs().own);
  } else if constexpr (std::is_invocable_v<const Test&, const Value&,
                                           decltype(*scope.given_inputs)>) {
    return static_cast<bool>(test(value, scope.inputs()));
  } else {
    static_assert(dependent_false<Test>,
                  "validates: this predicate cannot take its value alone; if it needs run-time "
                  "inputs, pass them as the last argument");
    return true;
  }
}

template <FixedString Code, FixedString Message, class Test>
struct Predicate : Rule {
  static constexpr ErrorKind refused{text_of<Code>, text_of<Message>};
  static constexpr std::array params{Param{"code", text_of<Code>}};

  template <class Value>
  static constexpr bool sees_empty = TakesExactly<Test, Value>;

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (std::is_base_of_v<ComparesStates, Test>) {
      static_assert(dependent_false<Test>,
                    "validates: changed is a condition for when or unless; to refuse a change, "
                    "declare the member immutable");
      return std::false_type{};
    } else {
      return review_predicate<Test, Value>();
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "rule", .params = params};
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    if (!call_predicate<Test>(value, scope)) scope.fail(refused);
  }
};

template <FixedString Code, FixedString Message>
struct PredicateBuilder {
  template <class Test>
  constexpr Predicate<Code, Message, Test> operator()(const Test& /*test*/) const {
    return {};
  }
};

template <auto Flag>
struct Holds {
  static constexpr bool takes_no_inputs = true;

  template <class Model>
    requires std::is_invocable_v<decltype(Flag), const Model&>
  constexpr bool operator()(const Model& model) const {
    if constexpr (std::is_member_pointer_v<decltype(Flag)>) {
      return is_set(read_member<Flag>(model));
    } else {
      return is_set(Flag(model));
    }
  }

 private:
  template <class Value>
  static constexpr bool is_set(const Value& value) {
    if constexpr (Nullable<Value> && std::same_as<Unwrapped<Value>, bool>) {
      return value && is_set(content_of(value));
    } else {
      return static_cast<bool>(value);
    }
  }
};

}  // namespace detail

/// `rule<"code">(predicate)` reports `code` where the predicate is false. The predicate takes the
/// value, and the run-time inputs if it has a second parameter.
template <FixedString Code, FixedString Message = "is not valid">
inline constexpr detail::PredicateBuilder<Code, Message> rule{};

/// Makes a predicate from a flag, a const getter or a free function. An empty optional counts as
/// false.
template <auto Flag>
inline constexpr detail::Holds<Flag> holds{};

}  // namespace validates
