#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/bound.hpp>
#include <validates/rules/record.hpp>
#include <validates/rules/uniqueness.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

// These rules judge a group of stored rows: those that have the same values in the scope's members.
// Only a write can enforce them, so validating an object on its own skips them.
namespace validates {
namespace detail {

template <auto Member, Bound X>
struct WhereNot : RowFilter {
  template <class Value, class Model>
  static constexpr auto review() {
    return Where<Member, X>::template review<Value, Model>();
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "where_not", .params = Where<Member, X>::template describe<At>().params};
  }
};

template <Bound Limit, class Model>
constexpr auto review_limit() {
  constexpr bool is_integer = !Limit.member && Integer<BoundType<Limit, int>>;
  static_assert(is_integer || dependent_false<Model>,
                "validates: the limit of a count or a sum is an integer constant or an input<>");
  return std::bool_constant<is_integer>{};
}

template <Bound Limit, AnyFixedDecimal Amount, class Model>
constexpr auto review_decimal_limit() {
  using Given = BoundType<Limit, Amount>;
  if constexpr (!Limit.member &&
                (Integer<Given> || requires { requires Given::places <= Amount::places; })) {
    return ReviewBounds<Amount, Model, true, Limit>{};
  } else {
    static_assert(dependent_false<Model>,
                  "validates: the limit of this sum is a constant or an input<> with no more "
                  "decimal places than the member");
    return std::false_type{};
  }
}

/// Describes a limit, and for an input the class that has it.
template <Bound Limit, class Amount = int>
constexpr std::array<Param, Limit.input ? 2 : 1> limit_params() {
  if constexpr (Limit.input) {
    return {count_param<Limit, Amount>[0], []<auto Member>(Input<Member>) {
              return Param{"owner", type_name<OwnerOf<Member>>};
            }(Limit.value)};
  } else {
    return count_param<Limit, Amount>;
  }
}

// Each of the next three types says what a group rule measures.

template <bool AtMost, Bound Limit>
struct RowCount {
  static constexpr std::string_view name = AtMost ? "count_at_most" : "count_at_least";

  static constexpr auto params() { return limit_params<Limit>(); }

  template <class Model>
  static constexpr auto review() {
    return review_limit<Limit, Model>();
  }
};

template <bool AtMost, auto Amount, Bound Limit>
struct RowSum {
  static constexpr std::string_view name = AtMost ? "sum_at_most" : "sum_at_least";

  static constexpr auto params() {
    using Summed = Unwrapped<TypeOf<Amount>>;
    const bool is_signed = !std::is_unsigned_v<Summed>;
    return concatenated(
        std::array{Param{"amount", describe_member<Amount>()}, Param{"signed", is_signed}},
        limit_params<Limit, Summed>());
  }

  template <class Model>
  static constexpr auto review() {
    if constexpr (!ReviewColumns<Model, Amount>::value) {
      return std::false_type{};
    } else if constexpr (AnyFixedDecimal<Unwrapped<TypeOf<Amount>>>) {
      return review_decimal_limit<Limit, Unwrapped<TypeOf<Amount>>, Model>();
    } else if constexpr (!Integer<Unwrapped<TypeOf<Amount>>>) {
      static_assert(dependent_false<Model>,
                    "validates: a sum needs an integer member or a FixedDecimal");
      return std::false_type{};
    } else {
      return review_limit<Limit, Model>();
    }
  }
};

struct InclusiveEnds : Rule {
  template <class At>
  static constexpr Description describe() {
    return {.name = "inclusive_ends"};
  }
};

template <auto Start, auto End>
struct RowOverlap {
  static constexpr std::string_view name = "non_overlapping";

  static constexpr std::array<Param, 2> params() {
    return {{{"start", describe_member<Start>()}, {"end", describe_member<End>()}}};
  }

  template <class Model>
  static constexpr auto review() {
    if constexpr (!ReviewColumns<Model, Start, End>::value) {
      return std::false_type{};
    } else if constexpr (!std::is_same_v<Unwrapped<TypeOf<Start>>, Unwrapped<TypeOf<End>>>) {
      static_assert(dependent_false<Model>,
                    "validates: the start and the end of an interval must have the same type");
      return std::false_type{};
    } else {
      using Edge = Unwrapped<TypeOf<Start>>;
      constexpr bool is_point = !Text<Edge> && !Container<Edge> && name_of<Start> != name_of<End>;
      static_assert(is_point,
                    "validates: an interval needs two members that are numbers, dates or times");
      return std::bool_constant<is_point>{};
    }
  }
};

template <class Measure, class Model>
struct ReviewMeasure : decltype(Measure::template review<Model>()) {};

template <class Measure, class Scope, class... Filters>
struct GroupRule;

template <class Measure, auto... Scope, class... Filters>
struct GroupRule<Measure, MemberList<Scope...>, Filters...> : Rule {
  template <class... Chosen>
  constexpr GroupRule<Measure, MemberList<Scope...>, Filters..., Chosen...> operator()(
      const Chosen&... /*filters*/) const {
    return {};
  }

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr ((std::is_same_v<Filters, InclusiveEnds> || ...) &&
                  Measure::name != "non_overlapping") {
      static_assert(dependent_false<Model>,
                    "validates: inclusive_ends is an option of non_overlapping");
      return std::false_type{};
    } else if constexpr (!((std::is_base_of_v<RowFilter, Filters> ||
                            std::is_same_v<Filters, InclusiveEnds>) &&
                           ...)) {
      static_assert(
          dependent_false<Model>,
          "validates: the options of a rule on a group are where, where_null and is::where_not");
      return std::false_type{};
    } else if constexpr (std::conjunction_v<ReviewColumns<Model, Scope...>,
                                            ReviewMeasure<Measure, Model>>) {
      return std::bool_constant<(decltype(Filters::template review<Model, Model>())::value &&
                                 ...)>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = Measure::name,
            .params = params<Measure>,
            .rules = descriptions<At, Filters...>,
            .identity = spans_rows};
  }

  static constexpr void check(const auto& /*model*/, const auto& /*scope*/) {}

 private:
  /// Lists the measure's parameters and then the scope. It is a template so that it is evaluated
  /// only after the review has passed.
  template <class Reviewed>
  static constexpr auto params = concatenated(Reviewed::params(), member_params<Scope...>);
};

}  // namespace detail

namespace is {

/// Limits how many stored records have the same values in the members of `Scope`. An empty scope
/// means the whole table. Filters follow in parentheses.
template <detail::Bound Limit, auto... Scope>
inline constexpr detail::GroupRule<detail::RowCount<true, Limit>, detail::MemberList<Scope...>>
    count_at_most{};

/// Refuses a write that takes a record out of a group and leaves it fewer than `Limit`.
template <detail::Bound Limit, auto... Scope>
inline constexpr detail::GroupRule<detail::RowCount<false, Limit>, detail::MemberList<Scope...>>
    count_at_least{};

/// Refuses a write that raises a group's sum of `Amount` and leaves it above `Limit`.
template <auto Amount, detail::Bound Limit, auto... Scope>
inline constexpr detail::GroupRule<detail::RowSum<true, Amount, Limit>,
                                   detail::MemberList<Scope...>>
    sum_at_most{};

/// Refuses a write that lowers a group's sum of `Amount` and leaves it below `Limit`.
template <auto Amount, detail::Bound Limit, auto... Scope>
inline constexpr detail::GroupRule<detail::RowSum<false, Amount, Limit>,
                                   detail::MemberList<Scope...>>
    sum_at_least{};

/// Keeps the intervals of a group's records apart. An interval includes its start and excludes its
/// end, and an empty optional is unbounded.
template <auto Start, auto End, auto... Scope>
inline constexpr detail::GroupRule<detail::RowOverlap<Start, End>, detail::MemberList<Scope...>>
    non_overlapping{};

/// Makes the intervals of `non_overlapping` include their ends, as ranges of days do.
inline constexpr detail::InclusiveEnds inclusive_ends{};

/// Limits a rule on a group to the records in which `Member` is empty or differs from `X`.
template <auto Member, detail::Bound X>
inline constexpr detail::WhereNot<Member, X> where_not{};

}  // namespace is
}  // namespace validates
