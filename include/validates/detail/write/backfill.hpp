#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/write/row_conversion.hpp>
#include <validates/rules/change.hpp>
#include <validates/rules/field.hpp>
#include <validates/rules/predicate.hpp>

#include <algorithm>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <type_traits>

// Chooses the value that a table's existing rows get when its model gains a member: the member's
// own default, if that is certain to pass the member's rules.
namespace validates::detail {

/// Returns whether a rule is a built-in one that needs only its value and constants.
constexpr bool judges_value_alone(const Description& rule) {
  // clang-format off
  constexpr std::string_view names[] = {
      "absence", "acceptance", "allow_blank", "any_of", "as_warning", "base64", "between", "cidr",
      "containing", "date", "date_time", "described", "distinct", "duration", "e164", "each",
      "each_key", "email", "ending_with", "equals", "even", "exact_length", "exclusion", "finite",
      "greater_than", "greater_than_or_equal_to", "hostname", "http_url", "iban", "idn_email",
      "in_turn", "inclusion", "integer", "ipv4", "ipv6", "length", "less_than",
      "less_than_or_equal_to", "luhn", "matches", "max_bytes", "max_graphemes", "max_length",
      "min_bytes", "min_length", "multiple_of", "never_matches", "none_of", "numeric", "odd",
      "other_than", "presence", "starting_with", "time", "unchecked", "uri", "utf8", "uuid",
      "with_code", "with_message"};
  // clang-format on
  return !any_rule(rule, [&](const Description& node) {
    for (const Param& param : node.params) {
      if (param.value.kind == Scalar::Kind::input || param.value.kind == Scalar::Kind::member)
        return true;
    }
    return std::ranges::find(names, node.name) == std::end(names);
  });
}

template <class Value, class Model, class R>
inline constexpr bool can_judge_default =
    judges_value_alone(description_at<R, Site<Value, Model, false>>);

template <class Value, class Model, FixedString Code, FixedString Message, class Test>
inline constexpr bool can_judge_default<Value, Model, Predicate<Code, Message, Test>> =
    TakesExactly<Test, Unwrapped<Value>> &&
    std::is_invocable_v<const Test&, const Unwrapped<Value>&>;

constexpr bool mentions(const Description& rule, std::string_view member) {
  return std::ranges::any_of(rule.params, [&](const Param& param) {
    return param.value.kind == Scalar::Kind::member && param.value.text == member;
  });
}

/// Returns whether the declaration is certain to admit the member's default in every row. A rule
/// that has a condition, or that needs inputs or other rows, leaves that uncertain.
template <class T, class Name, class Declared>
bool admits_default(const Declared& /*rule*/, const T& /*record*/, bool is_null) {
  return !any_rule(description_at<Declared, Site<T, T, false>>, [&](const Description& rule) {
    if (rule.name == "uniqueness") return !is_null && rule.params[0].value.text == Name::value;
    const bool spans = rule.name.starts_with("where") || rule.identity == spans_rows;
    const bool only_declares = rule.identity == about_members || rule.name == "indexed" ||
                               rule.name == "lock_version" || rule.name == "transitions";
    return mentions(rule, Name::value) && !only_declares && (!spans || !is_null);
  });
}

template <class T, class Name, auto Member, FixedString Label, class... Rules>
bool admits_default(const Field<Member, Label, Rules...>& /*rule*/, const T& record,
                    bool /*is_null*/) {
  if constexpr (name_of<Member> != Name::value) {
    return !any_rule(description_at<Field<Member, Label, Rules...>, Site<T, T, false>>,
                     [](const Description& rule) { return mentions(rule, Name::value); });
  } else if constexpr ((can_judge_default<TypeOf<Member>, T, Rules> && ...)) {
    PassFail verdict;
    run_model<Declaration<T, false, Field<Member, Label, Rules...>>, Contexts<>>(record, verdict,
                                                                                 NoInputs{});
    return !verdict.failed;
  } else {
    return false;
  }
}

/// Nothing shows which members a predicate on the whole record reads, so it must pass them all.
template <class T, class Name, FixedString Code, FixedString Message, class Test>
bool admits_default(const Predicate<Code, Message, Test>& /*rule*/, const T& record,
                    bool /*is_null*/) {
  if constexpr (can_judge_default<T, T, Predicate<Code, Message, Test>>) {
    return static_cast<bool>(Test{}(record));
  } else {
    return false;
  }
}

/// Implements `store::Column::backfill`. `Name` and `Get` are as `for_each_column` gives them.
template <class T, class Name, class Get>
std::optional<store::Value> backfill_for() {
  using Column = ColumnFor<T, Name, Get>;
  const T record{};
  try {
    store::Value value = Column::to_value(Get{}(record));
    // A default that differs each time, such as a random token, must not be shared by all the rows.
    const T other{};
    bool is_admitted = store::why_unstorable(Column::type, value).empty() &&
                       value == Column::to_value(Get{}(other));
    for_each_top_level_rule<RulesFor<T>>([&](const auto& declared) {
      is_admitted = is_admitted && admits_default<T, Name>(declared, record, store::is_null(value));
    });
    if (is_admitted) return value;
  } catch (const std::range_error&) {  // NOLINT(bugprone-empty-catch)
    // The default cannot be stored.
  }
  return std::nullopt;
}

}  // namespace validates::detail
