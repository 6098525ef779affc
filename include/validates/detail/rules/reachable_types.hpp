#pragma once

#include <validates/core/codec.hpp>
#include <validates/core/rule.hpp>
#include <validates/detail/core/plain_structs.hpp>
#include <validates/rules/each.hpp>

#include <type_traits>

// These functions list, at compile time, the types that a value may hold at any depth. A `Walk` has
// a function `parts<T>()`, which returns the types to visit after `T`.
namespace validates::detail {

template <class Walk, class... Seen>
constexpr auto reach(TypeList<> /*waiting*/, TypeList<Seen...> seen) {
  return seen;
}

template <class Walk, class Next, class... Later, class... Seen>
constexpr auto reach(TypeList<Next, Later...> /*waiting*/, TypeList<Seen...> seen) {
  if constexpr ((std::is_same_v<Next, Seen> || ...)) {
    return reach<Walk>(TypeList<Later...>{}, seen);
  } else {
    return reach<Walk>(TypeList<Later...>{} + Walk::template parts<Next>(),
                       TypeList<Seen..., Next>{});
  }
}

/// Lists `T` and each type that the walk reaches from it once, even if the types are recursive.
template <class Walk, class T>
using Reachable = decltype(reach<Walk>(TypeList<T>{}, TypeList<>{}));

/// Returns the types that an optional, a pointer, a variant or a container holds directly.
template <class T>
constexpr auto contents_of() {
  if constexpr (Nullable<T>) {
    return TypeList<ContentOf<T>>{};
  } else if constexpr (Variant<T>) {
    return AlternativesOf<T>{};
  } else if constexpr (Map<T>) {
    return TypeList<typename T::key_type, ElementOf<T>>{};
  } else if constexpr (Container<T>) {
    return TypeList<ElementOf<T>>{};
  } else {
    return TypeList<>{};
  }
}

/// Stands in a walk for a part of a type that has a `Codec`. Such a part is the codec's business,
/// so it is no model unless a macro says so.
template <class T>
struct InsideCodec {};

template <class Step>
struct WalkStep {
  using Type = Step;
  static constexpr bool is_inside_codec = false;
};

template <class T>
struct WalkStep<InsideCodec<T>> {
  using Type = T;
  static constexpr bool is_inside_codec = true;
};

template <class Step>
using TypeAt = typename WalkStep<Step>::Type;

/// Holds if a walk goes on to the members of the type at this step.
template <class Step>
concept OpensMembers = boost::hana::Struct<TypeAt<Step>>::value ||
                       (!WalkStep<Step>::is_inside_codec && PlainStruct<Step>);

/// The step that leads to a `Part` of the type at `Step`.
template <class Step, class Part>
using StepTo = std::conditional_t<WalkStep<Step>::is_inside_codec || HasCodec<TypeAt<Step>>,
                                  InsideCodec<Part>, Part>;

/// Returns the steps to the contents of a type, or for a struct to the members that the walk
/// enters.
template <class Walk, class Step>
constexpr auto members_or_contents() {
  using T = TypeAt<Step>;
  if constexpr (OpensMembers<Step>) {
    return []<class... Members>(TypeList<Members...>) {
      return (TypeList<>{} + ... +
              std::conditional_t<Walk::template enters<T, typename Members::Name>,
                                 TypeList<StepTo<Step, typename Members::Type>>, TypeList<>>{});
    }(MembersOf<T>{});
  } else {
    return []<class... Parts>(TypeList<Parts...>) {
      return TypeList<StepTo<Step, Parts>...>{};
    }(contents_of<T>());
  }
}

/// Walks the JSON form of a type. `Use::has<T, Name>` selects the members that are in it.
template <class Use>
struct JsonWalk {
  template <class T, class Name>
  static constexpr bool enters = Use::template has<T, Name>;

  template <class T>
  static constexpr auto parts() {
    if constexpr (HasCodec<T>) {
      return TypeList<CodecColumnType<T>>{};
    } else {
      return members_or_contents<JsonWalk, T>();
    }
  }
};

}  // namespace validates::detail
