#pragma once

#include <validates/core/reflection.hpp>

#include <stdexcept>
#include <string>
#include <type_traits>

namespace validates {

/// A `Codec` that holds an enum as the names of these enumerators:
///
///     template <>
///     struct validates::Codec<Role> : validates::EnumByName<Role::member, Role::admin> {};
template <auto First, decltype(First)... More>
  requires std::is_enum_v<decltype(First)>
struct EnumByName {
  using Enum = decltype(First);

  struct Named {
    Enum value;
    std::string_view name;
  };
  static constexpr Named enumerators[] = {{First, detail::name_of<First>},
                                          {More, detail::name_of<More>}...};

  static std::string to_column(Enum value) {
    for (const Named& known : enumerators) {
      if (known.value == value) return std::string{known.name};
    }
    throw std::range_error{"is not one of the listed enumerators"};
  }

  static Enum from_column(const std::string& name) {
    for (const Named& known : enumerators) {
      if (known.name == name) return known.value;
    }
    throw std::range_error{"is not the name of a listed enumerator"};
  }
};

}  // namespace validates
