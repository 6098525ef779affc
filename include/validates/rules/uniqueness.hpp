#pragma once

#include <validates/core/rule.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/rules/bound.hpp>
#include <validates/rules/record.hpp>

#include <array>
#include <type_traits>

namespace validates {
namespace detail {

/// The base class of the options that choose the rows which take part in a rule.
struct RowFilter : Rule {};

/// The base class of the options of `uniqueness`. An option's `review` receives the type of the
/// member that must be unique.
struct UniquenessOption {};

struct IgnoreCase : Rule, UniquenessOption {
  template <class Value, class Model>
  static constexpr auto review() {
    constexpr bool has_required_type = Text<Unwrapped<Value>>;
    static_assert(has_required_type, "validates: ignore_case needs a text member");
    return std::bool_constant<has_required_type>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "ignore_case"};
  }
};

template <auto Member>
struct WhereNull : RowFilter, UniquenessOption {
  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (ReviewColumns<Model, Member>::value) {
      constexpr bool has_required_type = Optional<TypeOf<Member>>;
      static_assert(has_required_type, "validates: where_null needs an optional member");
      return std::bool_constant<has_required_type>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "where_null", .params = member_params<Member>};
  }
};

/// Checks that `X` is a constant that the member could hold.
template <auto Member, Bound X, class Model>
constexpr auto review_member_constant() {
  if constexpr (!X.constant) {
    static_assert(
        dependent_false<Model>,
        "validates: a precondition compares with a constant, not with a member or an input");
    return std::false_type{};
  } else {
    return ReviewBounds<Unwrapped<TypeOf<Member>>, Model, false, X>{};
  }
}

template <auto Member, Bound X>
struct Where : RowFilter, UniquenessOption {
  template <class Value>
  static constexpr std::array params{member_params<Member>[0],
                                     Param{"value", describe_bound<X, Value>()}};

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (ReviewColumns<Model, Member>::value) {
      return review_member_constant<Member, X, Model>();
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "where", .params = params<Unwrapped<TypeOf<Member>>>};
  }
};

template <class R>
inline constexpr bool is_where = false;
template <auto Member, Bound X>
inline constexpr bool is_where<Where<Member, X>> = true;

template <auto... Members>
struct MemberList {};

template <class Members, class... Options>
struct Uniqueness;

template <auto Member, auto... Scope, class... Options>
struct Uniqueness<MemberList<Member, Scope...>, Options...> : Precondition {
  static constexpr bool is_index = true;

  template <class... Chosen>
  constexpr Uniqueness<MemberList<Member, Scope...>, Options..., Chosen...> operator()(
      const Chosen&... /*options*/) const {
    return {};
  }

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (!(std::is_base_of_v<UniquenessOption, Options> && ...)) {
      static_assert(dependent_false<Model>,
                    "validates: the options of uniqueness are ignore_case, where and where_null");
      return std::false_type{};
    } else if constexpr (ReviewColumns<Model, Member, Scope...>::value) {
      return std::bool_constant<(
          decltype(Options::template review<TypeOf<Member>, Model>())::value && ...)>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "uniqueness",
            .params = member_params<Member, Scope...>,
            .rules = descriptions<At, Options...>};
  }
};

}  // namespace detail

/// Requires that no two stored records have the same values in these members. The error `taken` is
/// reported on the first member, and the other members are its scope. Options follow in
/// parentheses.
template <auto Member, auto... Scope>
inline constexpr detail::Uniqueness<detail::MemberList<Member, Scope...>> uniqueness{};

/// Makes `uniqueness` and `find_by` ignore the case of the first member, by Unicode's simple case
/// folding.
inline constexpr detail::IgnoreCase ignore_case{};

/// Limits `uniqueness` or a rule on a group to the records in which `Member` equals `X`.
template <auto Member, detail::Bound X>
inline constexpr detail::Where<Member, X> where{};

/// Limits `uniqueness` or a rule on a group to the records in which the optional `Member` is empty.
template <auto Member>
inline constexpr detail::WhereNull<Member> where_null{};

}  // namespace validates
