#pragma once

#include <validates/core/rule.hpp>
#include <validates/detail/core/calendar.hpp>
#include <validates/detail/rules/exact_comparison.hpp>
#include <validates/detail/rules/secret_members.hpp>
#include <validates/rules/fixed_decimal.hpp>

#include <cstddef>
#include <type_traits>

namespace validates {
namespace detail {

template <auto Member>
struct Input {};

template <class T>
inline constexpr bool is_input = false;
template <auto Member>
inline constexpr bool is_input<Input<Member>> = true;

template <class T>
inline constexpr bool is_literal = false;
template <std::size_t Size>
inline constexpr bool is_literal<FixedString<Size>> = true;

/// A rule's template argument, which is a number, an enumerator, a string literal, another member
/// or a run-time input.
template <class T>
struct Bound {
  static constexpr bool literal = is_literal<T>;
  static constexpr bool member = std::is_member_pointer_v<T>;
  static constexpr bool input = is_input<T>;
  static constexpr bool constant = !member && !input;

  T value;

  constexpr Bound(const T& given) : value{given} {}
  template <std::size_t Size>
  constexpr Bound(const char (&text)[Size]) : value{text} {}
};

template <class T>
Bound(T) -> Bound<T>;
template <std::size_t Size>
Bound(const char (&)[Size]) -> Bound<FixedString<Size>>;

template <auto Member>
constexpr decltype(auto) read_input(Input<Member> /*which*/, const auto& scope) {
  using Given = std::remove_cvref_t<decltype(*scope.given_inputs)>;
  if constexpr (std::is_base_of_v<OwnerOf<Member>, Given>) {
    return read_member<Member>(scope.inputs());
  } else if constexpr (has_parent<Given>) {
    const auto& [parent, own] = scope.inputs();
    if constexpr (std::is_base_of_v<OwnerOf<Member>, std::remove_cvref_t<decltype(parent)>>) {
      return read_member<Member>(parent);
    } else {
      return read_input(Input<Member>{}, scope.with_inputs(own));
    }
  } else {
    static_assert(
        dependent_false<Given>,
        "validates: a rule needs run-time inputs of its own type; pass them as the last argument");
    return TypeOf<Member>{};
  }
}

template <auto Member>
TypeOf<Member> type_of_input(Input<Member>);

template <auto Member>
constexpr std::string_view name_of_input(Input<Member> /*which*/) {
  return name_of<Member>;
}

/// True if a text or a floating-point constant is the bound of a `FixedDecimal`.
template <Bound X, class Value>
concept SpellsDecimal =
    AnyFixedDecimal<Value> && (X.literal || std::floating_point<decltype(X.value)>);

/// Sets `number` to such a bound as its author wrote it, and returns false if it cannot hold that.
template <Bound X>
constexpr bool read_spelled_decimal(AnyFixedDecimal auto& number) {
  if constexpr (X.literal) {
    return Decimal{text_of<X.value>}.to_units(number.places, number.units) == nullptr;
  } else {
    return X.value > -1e19 && X.value < 1e19 &&
           Decimal{Spelled{X.value}.text()}.to_units(number.places, number.units) == nullptr;
  }
}

/// Holds a `FixedDecimal` as a message shows it. The `Scalar` refers to this object's text.
class ShownDecimal {
 public:
  constexpr ShownDecimal(std::int64_t units, int places)
      : text_{units, places},
        nearest_{static_cast<double>(units) / static_cast<double>(power_of_ten(places))} {}

  constexpr operator Scalar() const {
    Scalar shown{Scalar::Kind::real, text_.view()};
    shown.real = nearest_;
    return shown;
  }

 private:
  DecimalText text_;
  double nearest_;
};

template <std::int64_t Units, int Places>
inline constexpr ShownDecimal shown_decimal{Units, Places};

/// Returns a constant bound, converted to a type that a `Value` can be compared with.
template <Bound X, class Value>
constexpr auto constant_of() {
  if constexpr (SpellsDecimal<X, Value>) {
    Value number;
    read_spelled_decimal<X>(number);
    return number;
  } else if constexpr (!X.literal) {
    return X.value;
  } else if constexpr (DateOrTime<Value>) {
    return parse_day(text_of<X.value>);
  } else {
    return text_of<X.value>;
  }
}

template <Bound X, class Value>
inline constexpr auto constant_for = constant_of<X, Value>();

template <Bound X, class Value>
[[gnu::always_inline]] constexpr decltype(auto) read_bound([[maybe_unused]] const auto& scope) {
  if constexpr (X.member) {
    return read_member<X.value>(scope.model());
  } else if constexpr (X.input) {
    return read_input(X.value, scope);
  } else {
    return (constant_for<X, Value>);
  }
}

template <Bound X, class Value>
constexpr auto type_of_bound() {
  if constexpr (X.member) {
    return std::type_identity<TypeOf<X.value>>{};
  } else if constexpr (X.input) {
    return std::type_identity<decltype(type_of_input(X.value))>{};
  } else {
    return std::type_identity<decltype(constant_of<X, Value>())>{};
  }
}

template <Bound X, class Value>
using BoundType = Unwrapped<typename decltype(type_of_bound<X, Value>())::type>;

/// Returns the bound as `describe` and messages show it. A member is shown by its name, never by
/// its value.
template <Bound X, class Value>
constexpr Scalar describe_bound() {
  using Kind = Scalar::Kind;
  if constexpr (X.member) {
    return describe_member<X.value>();
  } else if constexpr (X.input) {
    return {Kind::input, name_of_input(X.value)};
  } else if constexpr (AnyFixedDecimal<BoundType<X, Value>>) {
    return shown_decimal<constant_for<X, Value>.units, BoundType<X, Value>::places>;
  } else if constexpr (X.literal && DateOrTime<Value>) {
    return {Kind::date, text_of<X.value>, constant_for<X, Value>.since_1970};
  } else if constexpr (X.literal) {
    return text_of<X.value>;
  } else if constexpr (std::is_enum_v<decltype(X.value)>) {
    return {Kind::enumerator, name_of<X.value>, static_cast<std::int64_t>(X.value)};
  } else if constexpr (std::is_arithmetic_v<decltype(X.value)>) {
    return X.value;
  } else {
    return "the bound";
  }
}

template <Bound X, class Model>
struct ReviewIfMember : std::true_type {};
template <Bound X, class Model>
  requires(X.member)
struct ReviewIfMember<X, Model> : ReviewMembers<Model, X.value> {};

template <Bound X, class Value, class Model, bool NeedsOrder>
constexpr auto review_bound() {
  if constexpr (!ReviewIfMember<X, Model>::value) {
    return std::false_type{};
  } else if constexpr (NeedsOrder ? !Ordered<Value, BoundType<X, Value>>
                                  : !Equatable<Value, BoundType<X, Value>>) {
    static_assert(dependent_false<Value>,
                  "validates: a value of this type cannot be compared with this bound");
    return std::false_type{};
  } else if constexpr (X.literal && DateOrTime<Value>) {
    static_assert(constant_for<X, Value>.exists,
                  "validates: this date does not exist; write a real one as YYYY-MM-DD");
    return std::bool_constant<constant_for<X, Value>.exists>{};
  } else if constexpr (SpellsDecimal<X, Value>) {
    constexpr bool fits = [](Value number) { return read_spelled_decimal<X>(number); }({});
    static_assert(fits, "validates: this bound is not a number that the FixedDecimal can hold");
    return std::bool_constant<fits>{};
  } else {
    return std::true_type{};
  }
}

template <class Value, class Model, bool NeedsOrder, Bound... X>
struct ReviewBounds
    : std::bool_constant<(decltype(review_bound<X, Value, Model, NeedsOrder>())::value && ...)> {};

template <Comparison How, class Value, class Other>
[[gnu::always_inline]] constexpr bool compares_unless_empty(const Value& value,
                                                            const Other& other) {
  if constexpr (Nullable<Other>) {
    return !other || compares_unless_empty<How>(value, content_of(other));
  } else {
    return compares<How>(value, other);
  }
}

/// Returns true if `value` compares with the bound `X` as `How` requires. A member or input that is
/// empty imposes no bound.
template <Comparison How, Bound X, class Value>
[[gnu::always_inline]] constexpr bool meets_bound(const Value& value, const auto& scope) {
  return compares_unless_empty<How>(value, read_bound<X, Value>(scope));
}

/// Returns true if the bound `X` is not empty and `value` equals it.
template <Bound X, class Value>
[[gnu::always_inline]] constexpr bool equals_bound(const Value& value, const auto& scope) {
  if constexpr (X.constant) {
    return meets_bound<Comparison::equals, X>(value, scope);
  } else {
    bool is_equal = false;
    if_present(read_bound<X, Value>(scope),
               [&](const auto& bound) { is_equal = compares<Comparison::equals>(value, bound); });
    return is_equal;
  }
}

/// Returns true if the bound is an input whose value an error in this scope may show.
template <Bound X, class AnyScope>
constexpr bool may_show_input() {
  if constexpr (X.input) {
    using Given = std::remove_cvref_t<decltype(*AnyScope::given_inputs)>;
    return []<auto Member>(Input<Member>) { return !is_secret<Given, Member>(); }(X.value);
  } else {
    return false;
  }
}

/// Returns a limit for an error message. The result is that of `describe_bound`, except that a
/// numeric run-time input is shown by its value unless it is secret.
template <Bound X, class Value, class AnyScope>
constexpr auto bound_for_message([[maybe_unused]] const AnyScope& scope) {
  constexpr bool shows_value = may_show_input<X, AnyScope>();
  Scalar shown = describe_bound<X, Value>();
  if constexpr (shows_value && AnyFixedDecimal<BoundType<X, Value>>) {
    struct Shown {
      Scalar name;
      ShownDecimal number{0, 0};
      bool is_empty = true;
      constexpr operator Scalar() const { return is_empty ? name : Scalar{number}; }
    } decimal{shown};
    if_present(read_input(X.value, scope),
               [&](auto number) { decimal = {shown, {number.units, number.places}, false}; });
    return decimal;
  } else {
    if constexpr (shows_value && Number<BoundType<X, Value>>)
      if_present(read_input(X.value, scope), [&](auto number) { shown = number; });
    return shown;
  }
}

template <Bound X, class Value>
inline constexpr std::array count_param{Param{"count", describe_bound<X, Value>()}};

template <Bound Low, Bound High, class Value>
inline constexpr std::array range_params{Param{"min", describe_bound<Low, Value>()},
                                         Param{"max", describe_bound<High, Value>()}};

/// Reports an error of this `kind` whose `count` parameter is the bound.
template <Bound X, class Value>
[[gnu::always_inline]] constexpr void fail_at_bound(const ErrorKind& kind, const auto& scope) {
  if constexpr (X.input) {
    scope.fail(kind, Param{"count", bound_for_message<X, Value>(scope)});
  } else {
    scope.fail(kind);
  }
}

}  // namespace detail

/// A bound that is read from the run-time inputs, as in `max_length<input<&Limits::longest_name>>`.
template <auto Member>
inline constexpr detail::Input<Member> input{};

}  // namespace validates
