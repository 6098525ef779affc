#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/record.hpp>

#include <type_traits>

// These declarations say how writes treat single members of a model.
namespace validates {
namespace detail {

template <bool EveryWrite, auto Member>
struct WriteTime : Precondition {
  static constexpr auto member = Member;
  static constexpr bool every_write = EveryWrite;

  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (ReviewColumns<Model, Member>::value) {
      constexpr bool is_time = requires { Unwrapped<TypeOf<Member>>::clock::from_time_t(0); };
      static_assert(is_time,
                    "validates: created_at and updated_at need a time of the system clock, such as "
                    "Timestamp");
      return std::bool_constant<is_time>{};
    } else {
      return std::false_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = EveryWrite ? "updated_at" : "created_at",
            .params = member_params<Member>,
            .identity = about_members};
  }
};

template <auto... Members>
struct Immutable : Precondition {
  template <class Value, class Model>
  static constexpr auto review() {
    return ReviewColumns<Model, Members...>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "immutable", .params = member_params<Members...>, .identity = about_members};
  }
};

template <auto... Members>
struct StoredAsJson : Precondition {
  template <class Value, class Model>
  static constexpr auto review() {
    return ReviewColumns<Model, Members...>{};
  }

  template <class At>
  static constexpr Description describe() {
    return {
        .name = "stored_as_json", .params = member_params<Members...>, .identity = about_members};
  }
};

}  // namespace detail

namespace is {

/// Makes an insert set this member to the current time, unless the caller has set it. No update
/// changes it.
template <auto Member>
inline constexpr detail::WriteTime<false, Member> created_at{};

/// Makes an insert, and each update that changes a stored member, set this member to the current
/// time. An insert keeps a time that the caller has set, and so does a `modify` that sets a later
/// one.
template <auto Member>
inline constexpr detail::WriteTime<true, Member> updated_at{};

/// Refuses any change of these members after the insert, with the error `read_only`.
template <auto Member, auto... More>
inline constexpr detail::Immutable<Member, More...> immutable{};

/// Stores each of these containers, maps or structs as JSON in one column. A file that has a
/// repository of the model must include <validates/json/parse.hpp>.
template <auto Member, auto... More>
inline constexpr detail::StoredAsJson<Member, More...> stored_as_json{};

}  // namespace is
}  // namespace validates
