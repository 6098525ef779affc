#pragma once

#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>

#include <cstddef>
#include <type_traits>

// A structured binding must spell out how many members it takes, so there is one for each count.
// Boost.PFR has the same, but `validates::json` works with Boost 1.74, which lacks that library.
namespace validates::detail {

inline constexpr std::size_t max_plain_members = 100;

template <std::size_t Count>
using MemberCount = std::integral_constant<std::size_t, Count>;

/// Returns `use(members...)` for an aggregate that has exactly that many members.
constexpr auto bind_members(MemberCount<0> /*count*/, auto& /*object*/, auto use) { return use(); }

#define VALIDATES_BIND_MEMBERS(z, count, unused)                            \
  constexpr auto bind_members(MemberCount<count>, auto& object, auto use) { \
    auto& [BOOST_PP_ENUM_PARAMS_Z(z, count, m)] = object;                   \
    return use(BOOST_PP_ENUM_PARAMS_Z(z, count, m));                        \
  }
BOOST_PP_REPEAT_FROM_TO(1, 101, VALIDATES_BIND_MEMBERS, ~)
#undef VALIDATES_BIND_MEMBERS

}  // namespace validates::detail
