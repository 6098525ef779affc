#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/rules/member_declarations.hpp>

#include <string_view>
#include <type_traits>

namespace validates::detail {

/// Names a member pointer as `StructMemberName` names a member of a Hana struct.
template <auto Member>
struct PointedMemberName {
  using Owner = OwnerOf<Member>;

  static constexpr std::string_view value = name_of<Member>;
};

template <class Class, auto Member>
constexpr bool declares_secret() {
  if constexpr (requires { requires std::is_base_of_v<OwnerOf<Member>, Class>; }) {
    using Name = PointedMemberName<Member>;
    return IsWriteOnly<Class, Name> || IsTransient<Class, Name>;
  } else {
    return false;
  }
}

/// Returns true if no client may see this member of a `Holder`, which is a model or the run-time
/// inputs. The holder or any of its bases can say so.
template <class Holder, auto Member>
constexpr bool is_secret() {
  if constexpr (has_parent<Holder>) {
    return is_secret<std::remove_cvref_t<decltype(Holder::parent)>, Member>() ||
           is_secret<std::remove_cvref_t<decltype(Holder::own)>, Member>();
  } else {
    return declares_secret<Holder, Member>() || declares_secret<OwnerOf<Member>, Member>();
  }
}

}  // namespace validates::detail
