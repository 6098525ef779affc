#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/record.hpp>
#include <validates/rules/uniqueness.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace validates {
namespace detail {

/// The base class of the options of `child_of`. An option's `review_in` receives the parent.
struct ChildOption : Rule {
  template <class Parent, class Model>
  static constexpr auto review_in() {
    return std::true_type{};
  }

  static constexpr void check(const auto& /*model*/, const auto& /*scope*/) {}
};

template <FixedString Name>
struct ChildFlag : ChildOption {
  template <class At>
  static constexpr Description describe() {
    return {.name = text_of<Name>, .identity = spans_rows};
  }
};

using Cascade = ChildFlag<"cascade">;
using Nullify = ChildFlag<"nullify">;
using WithoutForeignKey = ChildFlag<"without_foreign_key">;

struct Acyclic : ChildFlag<"acyclic"> {
  template <class Parent, class Model>
  static constexpr auto review_in() {
    static_assert(std::is_same_v<Parent, Model>,
                  "validates: acyclic needs a model that is its own parent; for a cycle through "
                  "other models, write a rule with is::reading");
    return std::is_same<Parent, Model>{};
  }
};

template <auto Count, class... Filters>
struct CountedIn : ChildOption {
  template <class... Chosen>
  constexpr CountedIn<Count, Filters..., Chosen...> operator()(const Chosen&... /*filters*/) const {
    return {};
  }

  template <class Parent, class Model>
  static constexpr auto review_in() {
    if constexpr (!requires {
                    requires std::is_member_object_pointer_v<decltype(Count)>;
                    requires std::is_same_v<OwnerOf<Count>, Parent> &&
                                 Integer<Unwrapped<TypeOf<Count>>>;
                  }) {
      static_assert(dependent_false<Model>,
                    "validates: counted_in needs an integer member of the parent");
      return std::false_type{};
    } else if constexpr (!(std::is_base_of_v<RowFilter, Filters> && ...)) {
      static_assert(dependent_false<Model>,
                    "validates: the options of counted_in are where, where_null and is::where_not");
      return std::false_type{};
    } else {
      return std::bool_constant<(decltype(Filters::template review<Model, Model>())::value &&
                                 ...)>{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "counted_in",
            .params = params<At>,
            .rules = descriptions<At, Filters...>,
            .identity = spans_rows};
  }

 private:
  template <class At>
  static constexpr std::array params{Param{"count", name_of<Count>}};
};

template <class R>
inline constexpr bool is_child_option = std::is_base_of_v<ChildOption, R> || is_where<R>;

template <class R, class Parent, class Model>
constexpr auto review_in_child_of() {
  if constexpr (std::is_base_of_v<ChildOption, R>) {
    return R::template review_in<Parent, Model>();
  } else if constexpr (is_where<R>) {
    return R::template review<Model, Model>();
  } else {
    return review_rule<R, Model, Model>();
  }
}

template <class Parent, class Members, class... Rules>
struct ChildOf;

// The parent's own declaration may come later, so nothing here may ask whether it has one.
template <class Parent, auto... Members, class... Rules>
struct ChildOf<Parent, MemberList<Members...>, Rules...> : Precondition {
  template <class Option>
  static constexpr bool has = (std::is_same_v<Rules, Option> || ...);

  /// These are the rules that get the parent, without the options.
  using ParentRules =
      decltype((TypeList<>{} + ... +
                std::conditional_t<is_child_option<Rules>, TypeList<>, TypeList<Rules>>{}));

  /// True if a write must read the parent to judge the child.
  static constexpr bool has_rules = !std::is_same_v<ParentRules, TypeList<>>;

  template <class... Chosen>
  constexpr ChildOf<Parent, MemberList<Members...>, Rules..., Chosen...> operator()(
      const Chosen&... /*rules*/) const {
    return {};
  }

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (!ReviewColumns<Model, Members...>::value) {
      return std::false_type{};
    } else if constexpr (has<Cascade> && has<Nullify>) {
      static_assert(dependent_false<Model>, "validates: choose either cascade or nullify");
      return std::false_type{};
    } else if constexpr (has<Nullify> && !(Optional<TypeOf<Members>> || ...)) {
      static_assert(dependent_false<Model>, "validates: nullify needs optional referring members");
      return std::false_type{};
    } else {
      return std::bool_constant<(decltype(review_in_child_of<Rules, Parent, Model>())::value &&
                                 ...)>{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "child_of",
            .params = params<Parent>,
            .rules = descriptions<At, Rules...>,
            .identity = spans_rows};
  }

 private:
  template <auto Member>
  static constexpr auto if_emptied() {
    if constexpr (has<Nullify> && Optional<TypeOf<Member>>) {
      return std::array{Param{"emptied", describe_member<Member>()}};
    } else {
      return std::array<Param, 0>{};
    }
  }

  template <class Named>
  static constexpr auto params =
      concatenated(member_params<Members...>,
                   std::array{Param{"parent", type_name<Named>}, Param{"type", type_key<Named>}},
                   if_emptied<Members>()...);
};

template <class... Children>
struct ParentOf : Precondition {
  template <class At>
  static constexpr Description describe() {
    return {.name = "parent_of", .params = named_models<Children...>, .identity = spans_rows};
  }
};

}  // namespace detail

namespace is {

/// Requires that these members hold the primary key of a stored `Parent`, unless one is empty.
/// Options may follow in parentheses, as may rules that get the parent as an input. With a `where`,
/// the reference is polymorphic: it holds only for the records of that kind, and has no foreign
/// key.
template <class Parent, auto Member, auto... More>
inline constexpr detail::ChildOf<Parent, detail::MemberList<Member, More...>> child_of{};

/// Makes erasing a parent erase its children. By default, children refuse the parent's erase.
inline constexpr detail::Cascade cascade{};

/// Makes erasing a parent empty those of its children's referring members that are optional.
inline constexpr detail::Nullify nullify{};

/// Has the library hold the reference, for a table that has no foreign key for it.
inline constexpr detail::WithoutForeignKey without_foreign_key{};

/// Refuses a write that would make a record its own ancestor, with the error `cyclic`.
inline constexpr detail::Acyclic acyclic{};

/// Keeps the number of a parent's children in this member of the parent. Filters may follow in
/// parentheses.
template <auto Count>
inline constexpr detail::CountedIn<Count> counted_in{};

/// Says that this model's writes must see these children, which only `Repositories` can arrange.
template <class Child, class... More>
inline constexpr detail::ParentOf<Child, More...> parent_of{};

}  // namespace is
}  // namespace validates
