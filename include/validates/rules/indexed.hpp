#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/record.hpp>
#include <validates/rules/uniqueness.hpp>

#include <string_view>
#include <type_traits>

namespace validates {
namespace detail {

template <class Option>
concept IndexFilter =
    std::is_base_of_v<RowFilter, Option> && std::is_base_of_v<UniquenessOption, Option>;

struct Unfiltered {};

template <class Members, class... Filters>
struct Indexed;

template <auto... Members, class... Filters>
struct Indexed<MemberList<Members...>, Filters...> : Precondition {
  template <class... Chosen>
  constexpr Indexed<MemberList<Members...>, Filters..., Chosen...> operator()(
      const Chosen&... /*filters*/) const {
    return {};
  }

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (!(IndexFilter<Filters> && ...)) {
      static_assert(dependent_false<Model>,
                    "validates: the options of indexed are where and where_null");
      return std::false_type{};
    } else if constexpr (ReviewColumns<Model, Members...>::value) {
      constexpr bool are_distinct = ((count_of(name_of<Members>) == 1) && ...);
      static_assert(are_distinct, "validates: indexed names a member twice");
      return std::bool_constant<
          are_distinct && (decltype(Filters::template review<Value, Model>())::value && ...)>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "indexed",
            .params = member_params<Members...>,
            .rules = descriptions<At, Filters...>,
            .identity = spans_rows};
  }

 private:
  static constexpr int count_of(std::string_view member) {
    return ((name_of<Members> == member ? 1 : 0) + ...);
  }
};

}  // namespace detail

namespace is {

/// Declares an index on these members, by which `list` finds and orders records. On the members of
/// the primary key, it lets the whole table be listed. With `where` or `where_null` in parentheses,
/// it lists only the records that pass them.
template <auto Member, auto... More>
inline constexpr detail::Indexed<detail::MemberList<Member, More...>> indexed{};

/// As the last argument of `list`, chooses the index without filters among several on the same
/// members.
inline constexpr detail::Unfiltered unfiltered{};

}  // namespace is
}  // namespace validates
