#pragma once

#include <validates/detail/write/oversized_values.hpp>
#include <validates/detail/write/row_conversion.hpp>
#include <validates/rules/change.hpp>
#include <validates/rules/normalize.hpp>
#include <validates/rules/record.hpp>
#include <validates/rules/uniqueness.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <stdexcept>
#include <tuple>
#include <type_traits>

// Finds a model's primary key, version and state machines in its declaration, at
// compile time.
namespace validates::detail {

struct NotDeclared {};

/// Returns the first declared rule for which `Wanted<Rule>::value` holds, or `NotDeclared`.
template <template <class> class Wanted, class... Rules>
constexpr auto first_declared(boost::hana::basic_tuple<Rules...> /*list*/) {
  if constexpr (sizeof...(Rules) == 0) {
    return NotDeclared{};
  } else {
    return []<class First, class... Rest>(First first, Rest... rest) {
      if constexpr (Wanted<First>::value) {
        return first;
      } else if constexpr (requires { typename First::Included; }) {
        return boost::hana::unpack(typename First::Included::List{}, [&](auto... inner) {
          return first_declared<Wanted>(boost::hana::make_basic_tuple(inner..., rest...));
        });
      } else {
        return first_declared<Wanted>(boost::hana::make_basic_tuple(rest...));
      }
    }(Rules{}...);
  }
}

template <class T, template <class> class Wanted>
using FirstDeclared = decltype(first_declared<Wanted>(typename RulesFor<T>::List{}));

/// Converts a primary key, which is one value or a tuple of several.
template <class Declared>
struct KeyTraits : std::false_type {
  using Type = NotDeclared;
};
template <auto Member>
struct KeyTraits<PrimaryKey<Member>> : std::true_type {
  using Type = TypeOf<Member>;
  static Type of(const auto& record) { return record.*Member; }
  static store::Row to_row(const Type& key) { return {encode(key)}; }
  static bool is_oversized_in(const auto& record) { return is_oversized(record.*Member); }
};
template <auto... Members>
struct KeyTraits<PrimaryKey<Members...>> : std::true_type {
  using Type = std::tuple<TypeOf<Members>...>;
  static Type of(const auto& record) { return {record.*Members...}; }
  static store::Row to_row(const Type& key) {
    return std::apply([](const auto&... parts) { return store::Row{encode(parts)...}; }, key);
  }
  static bool is_oversized_in(const auto& record) { return (is_oversized(record.*Members) || ...); }
};

template <class T>
using KeyTraitsOf = KeyTraits<FirstDeclared<T, KeyTraits>>;

template <class T>
using KeyOf = typename KeyTraitsOf<T>::Type;

/// Encodes a primary key. Returns an empty row for a key that no stored record can have.
template <class T>
store::Row key_row(const KeyOf<T>& key, const TableMapping& mapping) {
  try {
    store::Row row = KeyTraitsOf<T>::to_row(key);
    return mapping.could_be_stored(mapping.table.primary_key, row) ? std::move(row) : store::Row{};
  } catch (const std::range_error&) {
    return {};
  }
}

template <class Declared>
struct IsVersion : std::false_type {};
template <auto Member>
struct IsVersion<LockVersion<Member>> : std::true_type {};

template <class T>
using VersionOf = FirstDeclared<T, IsVersion>;

template <class T>
concept Versioned = IsVersion<VersionOf<T>>::value;

template <class T>
void start_version([[maybe_unused]] T& record, [[maybe_unused]] const TableMapping& mapping) {
  if constexpr (Versioned<T>) {
    constexpr auto version = VersionOf<T>::member;
    record.*version = narrow_or_throw<TypeOf<version>>(
        mapping.first_version, "first_version does not fit the version member");
  }
}

/// Finds the state machine whose member can take a `State`.
template <class State>
struct MachineFor {
  template <class Declared>
  struct Matches : std::false_type {};

  template <auto Member, class... Rows>
  struct Matches<Transitions<Member, Rows...>> : std::is_convertible<const State&, TypeOf<Member>> {
  };
};

}  // namespace validates::detail
