#pragma once

#include <validates/core/description.hpp>
#include <validates/detail/rules/review/cross_row_flaws.hpp>
#include <validates/detail/rules/secret_members.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/declared_keys.hpp>
#include <validates/detail/write/derive_table.hpp>
#include <validates/detail/write/index_lookup.hpp>
#include <validates/detail/write/value_conversion.hpp>
#include <validates/rules/indexed.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

// Checks the members and arguments of a call of `list` at compile time, and encodes them. The
// arguments are values for the leading members, and then any filters that choose among indexes.
namespace validates::detail {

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

template <class Given>
concept MayBeEmpty = std::same_as<Given, std::nullopt_t> || Optional<Given>;

template <class Given, class Member>
concept ListArgumentFor = (std::same_as<Given, std::nullopt_t> && Optional<Member>) ||
                          ListValueFor<Unwrapped<Given>, Unwrapped<Member>>;

constexpr bool is_empty_argument(std::nullopt_t /*given*/) { return true; }

template <class Given>
constexpr bool is_empty_argument([[maybe_unused]] const Given& given) {
  if constexpr (Optional<Given>) return !given;
  return false;
}

/// Does what `to_list_value` does, for a value that may be empty.
template <auto Member, class Given>
TypeOf<Member> to_list_argument([[maybe_unused]] const Given& given) {
  if constexpr (std::same_as<Given, std::nullopt_t>) {
    return std::nullopt;
  } else if constexpr (!Optional<Given>) {
    return to_list_value<Member>(given);
  } else if constexpr (Optional<TypeOf<Member>>) {
    return given ? to_list_value<Member>(*given) : std::nullopt;
  } else {
    if (!given) throw std::range_error{"is empty"};
    return to_list_value<Member>(*given);
  }
}

template <class Argument>
concept ChoosesIndex = IndexFilter<Argument> || std::same_as<Argument, Unfiltered>;

template <class... Arguments>
inline constexpr std::size_t value_count = (std::size_t{!ChoosesIndex<Arguments>} + ... + 0);

template <class T, auto... Members>
constexpr bool has_secret(PrimaryKey<Members...> /*key*/) {
  return (is_secret<T, Members>() || ...);
}

template <class T, auto... Members>
struct ListLookup {
  template <class... Arguments>
  static IndexLookup of(const TableMapping& mapping, const Arguments&... arguments) {
    if constexpr (index_count<>() == 0) {
      static_assert(
          dependent_false<T>,
          "validates: list needs exactly the members of an indexed or a child_of, in their order");
    } else if constexpr (value_count<Arguments...> > sizeof...(Members)) {
      static_assert(dependent_false<T>, "validates: list has more values than members");
    } else if constexpr (index_count<Arguments...>() != 1) {
      static_assert(dependent_false<T>,
                    "validates: list must choose one index on these members; end its arguments "
                    "with that index's filters, or with is::unfiltered");
    } else {
      return encoded(mapping, std::make_index_sequence<value_count<Arguments...>>{}, arguments...);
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
  template <std::size_t At>
  static constexpr auto member_at = std::get<At>(std::tuple{Members...});

  static constexpr std::array<std::string_view, sizeof...(Members)> names{name_of<Members>...};

  static constexpr bool has_unfiltered =
      any_rule(shallow_description_of<T>, [](const Description& rule) {
        return ((is_across_rows(rule, "indexed") && rule.rules.empty()) ||
                is_across_rows(rule, "child_of")) &&
               has_exactly(rule, names);
      });

  static constexpr void visit_if_filtered(const Rule& /*other*/, const auto& /*visit*/) {}

  template <auto... Own, class... Filters>
  static constexpr void visit_if_filtered(
      const Indexed<MemberList<Own...>, Filters...>& /*declared*/,
      [[maybe_unused]] const auto& visit) {
    if constexpr (sizeof...(Filters) > 0 && has_exactly({.params = member_params<Own...>}, names))
      visit(Filters{}...);
  }

  /// Calls `visit` with the filters of each index on the members that the arguments choose.
  template <class... Arguments>
  static constexpr void for_each_chosen_index(const auto& visit) {
    constexpr std::size_t chosen = sizeof...(Arguments) - value_count<Arguments...>;
    const auto visit_if_chosen = [&]<class... Filters>(Filters... filters) {
      const bool are_named = sizeof...(Filters) == 0 ? OneOfTypes<Unfiltered, Arguments...>
                                                     : (OneOfTypes<Filters, Arguments...> && ...);
      if (chosen == 0 || (are_named && chosen == std::max<std::size_t>(sizeof...(Filters), 1)))
        visit(filters...);
    };
    if (has_unfiltered) visit_if_chosen();
    for_each_top_level_rule<RulesFor<T>>(
        [&](auto declared) { visit_if_filtered(declared, visit_if_chosen); });
  }

  template <class... Arguments>
  static constexpr int index_count() {
    int count = 0;
    for_each_chosen_index<Arguments...>([&](auto... /*filters*/) { ++count; });
    return count;
  }

  /// Returns whether the listing may need the null parts of an index that has none.
  template <class... Values>
  static constexpr bool lacks_null_parts() {
    std::size_t at = 0;
    return (std::size_t{accepts_null<TypeOf<Members>>()} + ...) > max_optionals_in_index &&
           (((at++ >= sizeof...(Values) && accepts_null<TypeOf<Members>>()) || ...) ||
            (MayBeEmpty<Values> || ...));
  }

  template <std::size_t... At, class... Arguments>
  static IndexLookup encoded(const TableMapping& mapping, std::index_sequence<At...> positions,
                             const Arguments&... arguments) {
    using Types = std::tuple<Arguments...>;
    if constexpr (!(ListArgumentFor<std::tuple_element_t<At, Types>, TypeOf<member_at<At>>> &&
                    ...)) {
      static_assert(dependent_false<T>,
                    "validates: each value of list must have its member's type, and only an "
                    "optional member takes std::nullopt");
      return {};
    } else if constexpr (lacks_null_parts<std::tuple_element_t<At, Types>...>()) {
      static_assert(
          dependent_false<T>,
          "validates: an index with more than four optional members needs a value for each");
      return {};
    } else {
      store::Index wanted{columns_of(mapping, {name_of<Members>...})};
      for_each_chosen_index<Arguments...>(
          [&](auto... filters) { wanted.filters = {filter_of(filters, mapping)...}; });
      std::size_t index = 0;
      while (mapping.table.indexes.at(index) != wanted) ++index;
      return {index, spellings(positions, std::get<At>(std::tie(arguments...))...)};
    }
  }

  template <std::size_t... At, class... Values>
  static std::vector<store::Row> spellings(std::index_sequence<At...> /*positions*/,
                                           const Values&... values) try {
    if ((is_oversized(values) || ...)) return {};
    std::vector<store::Row> rows =
        spellings_of<T, member_at<At>...>(to_list_argument<member_at<At>>(values)...);
    // A text that is normalised to null must not select all the records that have none.
    std::erase_if(rows, [&]([[maybe_unused]] const store::Row& row) {
      return ((store::is_null(row[At]) && !is_empty_argument(values)) || ...);
    });
    return rows;
  } catch (const std::range_error&) {
    return {};
  }
};

}  // namespace validates::detail
