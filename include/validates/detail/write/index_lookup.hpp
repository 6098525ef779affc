#pragma once

#include <validates/detail/write/declared_keys.hpp>
#include <validates/detail/write/other_spellings.hpp>
#include <validates/detail/write/oversized_values.hpp>
#include <validates/detail/write/table_mapping.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// Turns the values by which a caller looks records up into the entries of an index.
namespace validates::detail {

/// Names an entry of an index, or the entries that start with some values.
struct IndexLookup {
  std::size_t index = 0;
  /// These are the values in each spelling that a stored row may have, the preferred one first.
  /// There is none if no stored row can have the values.
  std::vector<store::Row> spellings{};
};

/// Returns the stored row that has the first of the spellings that a unique index holds.
inline std::optional<store::Row> find_row(const TableMapping& mapping, IndexLookup lookup) {
  for (store::Row& values : lookup.spellings) {
    if (auto row = mapping.find_by_index(lookup.index, std::move(values))) return row;
  }
  return std::nullopt;
}

template <class T, auto Member>
concept IsNormalized =
    declares_for_member(shallow_description_of<T>, "normalized", name_of<Member>);

/// Encodes a value by which records are looked up, after the `is::normalized` steps of its member.
template <class T, auto Member, class Value>
store::Value encode_lookup_value(const Value& value) {
  if constexpr (IsNormalized<T, Member>) {
    store::Value encoded;
    if_present(value, [&](const auto& given) {
      TypeOf<Member> member{given};
      for_each_top_level_rule<RulesFor<T>>(
          [&](auto declared) { apply_if_listed<Member>(declared, member); });
      encoded = encode(member);
    });
    return encoded;
  } else {
    return encode(value);
  }
}

/// Returns each spelling in which a row may hold these values of these members.
template <class T, auto... Members>
std::vector<store::Row> spellings_of(const auto&... values) {
  const auto encoded = [&] { return store::Row{encode_lookup_value<T, Members>(values)...}; };
  if constexpr ((IsNormalized<T, Members> || ...)) {
    if ((may_have_other_spellings(values) || ...)) return in_every_spelling(encoded);
  }
  std::vector<store::Row> only;
  only.push_back(encoded());
  return only;
}

/// Finds the uniqueness rule that has `Count` members and starts with `Leading`.
template <std::size_t Count, auto... Leading>
struct UniqueKey {
  template <class Declared>
  struct Matches : std::false_type {};

  template <auto... Members, class... Options>
  struct Matches<Uniqueness<MemberList<Members...>, Options...>> {
    static constexpr bool value = [] {
      const std::string_view declared[] = {name_of<Members>...};
      const std::array<std::string_view, sizeof...(Leading)> leading{name_of<Leading>...};
      bool matches = sizeof...(Members) == Count && leading.size() <= Count;
      for (std::size_t at = 0; matches && at < leading.size(); ++at)
        matches = leading[at] == declared[at];
      return matches;
    }();

    template <class T>
    static std::vector<store::Row> spellings(
        const std::optional<Unwrapped<TypeOf<Members>>>&... values) {
      return spellings_of<T, Members...>(values...);
    }
  };
};

/// Returns the position of a uniqueness rule's index among the table's indexes.
template <class T, class Wanted>
constexpr std::size_t index_of() {
  std::size_t before = 0;
  bool found = false;
  for_each_top_level_rule<RulesFor<T>>([&]<class Declared>(Declared) {
    found = found || std::is_same_v<Declared, Wanted>;
    if (!found && requires { Declared::is_index; }) ++before;
  });
  return before;
}

/// Encodes the arguments of `find_by`.
template <class T, auto... Members, class... Values>
IndexLookup unique_lookup(const Values&... values) {
  using Wanted = UniqueKey<sizeof...(Values), Members...>;
  using Declared = FirstDeclared<T, Wanted::template Matches>;
  if constexpr (std::same_as<Declared, NotDeclared>) {
    static_assert(
        dependent_false<T>,
        "validates: find_by needs the members of a uniqueness rule, and a value for each");
    return {};
  } else {
    if ((is_oversized(values) || ...)) return {};
    try {
      return {index_of<T, Declared>(),
              Wanted::template Matches<Declared>::template spellings<T>(values...)};
    } catch (const std::range_error&) {
      return {};
    }
  }
}

}  // namespace validates::detail
