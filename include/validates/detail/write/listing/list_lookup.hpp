#pragma once

#include <validates/core/description.hpp>
#include <validates/detail/rules/review/cross_row_flaws.hpp>
#include <validates/detail/rules/secret_members.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/declared_keys.hpp>
#include <validates/detail/write/index_lookup.hpp>
#include <validates/detail/write/value_conversion.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

// Checks the members and values of a call of `list` at compile time, and encodes them.
namespace validates::detail {

/// Returns whether the model has an `indexed` or a `child_of` on exactly these members.
template <class T, auto... Members>
constexpr bool declares_listing() {
  return any_rule(shallow_description_of<T>, [](const Description& rule) {
    const std::array<std::string_view, sizeof...(Members)> members{name_of<Members>...};
    return (is_across_rows(rule, "indexed") || is_across_rows(rule, "child_of")) &&
           has_exactly(rule, members);
  });
}

/// True if a `Given` can stand for a `Member` without being changed. It is false for an optional.
template <class Given, class Member>
concept ListValueFor =
    ((Integer<Member> || std::floating_point<Member>) && Integer<Given>) ||
    (!Integer<Member> && std::convertible_to<const Given&, Member> &&
     requires(const Given& given) { Member{given}; }) ||
    (std::same_as<Member, std::string> && std::convertible_to<const Given&, std::string_view>);

/// Throws `std::range_error` for a value that the member cannot have.
template <auto Member, class Given>
TypeOf<Member> to_list_value(const Given& given) {
  using Plain = Unwrapped<TypeOf<Member>>;
  TypeOf<Member> member = [&] {
    if constexpr (Integer<Plain>) {
      return narrow_or_throw<Plain>(given, "is out of its type's range");
    } else {
      return static_cast<Plain>(given);
    }
  }();
  if (store::is_null(encode(member)))
    throw std::invalid_argument{"list cannot take a value that is stored as null"};
  return member;
}

template <class T, auto... Members>
constexpr bool has_secret(PrimaryKey<Members...> /*key*/) {
  return (is_secret<T, Members>() || ...);
}

template <class T, auto... Members>
struct ListLookup {
  template <std::size_t At>
  using Member = std::tuple_element_t<At, std::tuple<TypeOf<Members>...>>;

  template <class... Values>
  static IndexLookup of(const TableMapping& mapping, const Values&... values) {
    if constexpr (!declares_listing<T, Members...>()) {
      static_assert(
          dependent_false<T>,
          "validates: list needs exactly the members of an indexed or a child_of, in their order");
    } else if constexpr (sizeof...(Values) > sizeof...(Members)) {
      static_assert(dependent_false<T>, "validates: list has more values than members");
    } else if constexpr (orders_by_optional(sizeof...(Values))) {
      static_assert(dependent_false<T>,
                    "validates: list needs a value for each optional member, since ordering by one "
                    "would leave out its empty rows");
    } else {
      return encoded(mapping, std::index_sequence_for<Values...>{}, values...);
    }
    return {};
  }

  /// Returns false if a cursor would show a write-only member. A cursor holds the members that have
  /// no value among the `given` ones, and the primary key.
  static constexpr bool can_page(std::size_t given) {
    std::size_t at = 0;
    return !((at++ >= given && is_secret<T, Members>()) || ...) &&
           !has_secret<T>(FirstDeclared<T, KeyTraits>{});
  }

 private:
  static constexpr bool orders_by_optional(std::size_t given) {
    std::size_t at = 0;
    return ((at++ >= given && accepts_null<TypeOf<Members>>()) || ...);
  }

  template <std::size_t... At, class... Values>
  static IndexLookup encoded(const TableMapping& mapping, std::index_sequence<At...> /*positions*/,
                             const Values&... values) {
    if constexpr (!(ListValueFor<Values, Unwrapped<Member<At>>> && ...)) {
      static_assert(
          dependent_false<T>,
          "validates: each value of list must have its member's type, and cannot be optional");
      return {};
    } else {
      const store::Index wanted{columns_of(mapping, {name_of<Members>...})};
      std::size_t index = 0;
      while (mapping.table.indexes.at(index) != wanted) ++index;
      if ((is_oversized(values) || ...)) return {index};
      try {
        return {index, spellings_of<T, std::get<At>(std::tuple{Members...})...>(
                           to_list_value<std::get<At>(std::tuple{Members...})>(values)...)};
      } catch (const std::range_error&) {
        return {index};
      }
    }
  }
};

}  // namespace validates::detail
