#pragma once

#include <validates/detail/core/aggregates.hpp>
#include <validates/detail/core/plain_structs.hpp>
#include <validates/detail/core/struct_members.hpp>
#include <validates/detail/rules/member_declarations.hpp>
#include <validates/detail/rules/reachable_types.hpp>

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>

// This header finds, at compile time, a struct whose JSON would silently lack a member, because
// BOOST_HANA_ADAPT_STRUCT does not list that member, and a class whose members cannot be found.
namespace validates::detail {

/// Counts the different members that these models declare transient, and that are not `listed`.
constexpr std::size_t count_unlisted_transients(std::initializer_list<const Description*> models,
                                                const auto& is_listed) {
  std::size_t count = 0;
  for (const auto* model = models.begin(); model != models.end(); ++model) {
    const auto is_new = [&](std::string_view member) {
      for (const auto* earlier = models.begin(); earlier != model; ++earlier) {
        if (precondition_lists_member(**earlier, "transient", member)) return false;
      }
      return !is_listed(member);
    };
    any_rule_outside_fields(**model, [&](const Description& rule) {
      for (const Param& param : rule.params) {
        if (rule.name == "transient" && is_new(param.value.text)) ++count;
      }
      return false;
    });
  }
  return count;
}

/// Returns whether a `field` of the model judges a data member that is neither listed nor
/// transient.
constexpr bool judges_unlisted_member(const Description& model, const auto& is_listed) {
  return any_rule_outside_fields(model, [&](const Description& group) {
    for (const Description& rule : group.rules) {
      const Scalar member = rule.param("member");
      if (rule.name == "field" && member.integer == 0 && !is_listed(member.text) &&
          !precondition_lists_member(model, "transient", member.text))
        return true;
    }
    return false;
  });
}

/// A C array takes one initialiser for each of its items.
template <class Type>
inline constexpr std::size_t initializers_for = 1;
template <class Item, std::size_t Size>
inline constexpr std::size_t initializers_for<Item[Size]> = Size * initializers_for<Item>;

/// Only an aggregate's members can be counted, and only if none of them has the type of a base.
/// Another class gives a member away by a rule on it.
template <class T, class... Members>
constexpr bool omits_member(TypeList<Members...> /*members*/) {
  constexpr auto is_listed = []([[maybe_unused]] std::string_view member) {
    return ((member == Members::Name::value) || ...);
  };
  if constexpr (!(Members::is_data_member && ...)) {
    return false;
  } else if constexpr (std::is_aggregate_v<T> &&
                       !(std::is_base_of_v<typename Members::Type, T> || ...)) {
    constexpr std::size_t transients = count_unlisted_transients(
        {&outline_if_any<T>(), &outline_if_any<typename Members::Name::Owner>()...}, is_listed);
    return has_more_members_than<T,
                                 (transients + ... + initializers_for<typename Members::Type>)>();
  } else {
    return judges_unlisted_member(outline_if_any<T>(), is_listed);
  }
}

template <class Struct>
constexpr auto review_listed_members() {
  if constexpr (boost::hana::Struct<Struct>::value && !HasCodec<Struct>) {
    constexpr bool is_whole = !omits_member<Struct>(MembersOf<Struct>{});
    static_assert(
        is_whole,
        "validates: a member of this struct is missing from BOOST_HANA_ADAPT_STRUCT; list "
        "it there, or declare it transient");
  }
}

template <class... Types>
constexpr auto review_listed_members_of(TypeList<Types...> /*types*/) {
  (review_listed_members<Types>(), ...);
}

template <class T>
concept HasObstacle = UnadaptedClass<T> && !PlainStruct<T>;

/// Returns a list of the types that have an obstacle.
template <class... Types>
constexpr auto with_obstacles(TypeList<Types...> /*types*/) {
  return (TypeList<>{} + ... +
          std::conditional_t<HasObstacle<Types>, TypeList<Types>, TypeList<>>{});
}

template <class... Types>
constexpr auto report_obstacles(TypeList<Types...> /*types*/) {
  (report_obstacle<Types>(), ...);
}

/// Selects those members of `Use` that need a form in JSON even if they are only ever written.
template <class Use>
struct ShownAmong {
  template <class T, class Name>
  static constexpr bool has = Use::template has<T, Name> && !IsWriteOnly<T, Name>;
};

/// Fails to compile if a struct in the JSON form of `T` omits a member, or cannot be taken apart.
/// The return type is `auto`, so that the compiler reports the mistake at the call.
template <class Use, class T>
constexpr auto require_whole_structs() {
  using Types = Reachable<JsonWalk<Use>, T>;
  review_listed_members_of(Types{});
  if constexpr (!std::is_same_v<decltype(with_obstacles(Types{})), TypeList<>>)
    report_obstacles(with_obstacles(Reachable<JsonWalk<ShownAmong<Use>>, T>{}));
}

}  // namespace validates::detail
