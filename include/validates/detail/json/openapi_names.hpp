#pragma once

#include <validates/core/fixed_string.hpp>
#include <validates/detail/core/characters.hpp>
#include <validates/detail/core/reflection.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

// A component's name is the name of its struct, then perhaps `unchecked_infix`, and then one of
// `form_suffixes`. This header makes sure, at compile time, that no two components get one name.
namespace validates::detail {

inline constexpr std::string_view problem_component = "Problem";
inline constexpr std::string_view unchecked_infix = "Unchecked";

/// These are in the order of `SchemaForm`.
inline constexpr std::array<std::string_view, 5> form_suffixes{"", "Input", "Patch", "NestedPatch",
                                                               "PatchItem"};

/// Returns whether a component of a struct named `longer` may get the name of a component of a
/// struct named `shorter`.
constexpr bool may_share_component(std::string_view shorter, std::string_view longer) {
  if (!longer.starts_with(shorter)) return false;
  longer.remove_prefix(shorter.size());
  if (longer.starts_with(unchecked_infix)) longer.remove_prefix(unchecked_infix.size());
  for (const std::string_view suffix : form_suffixes) {
    if (!suffix.starts_with(longer)) continue;
    for (const std::string_view rest : form_suffixes) {
      if (suffix.substr(longer.size()) == rest) return true;
    }
  }
  return false;
}

/// Returns the position of the first name that cannot be a component's, or the number of names.
constexpr std::size_t first_unfit_name(std::span<const std::string_view> names) {
  constexpr CharacterSet allowed = letters_and_digits.with("._-");
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (names[at].empty() || !allowed.contains_all(names[at])) return at;
  }
  return names.size();
}

/// Returns the position of the first name that leads to another's component, or the number of
/// names.
constexpr std::size_t first_clashing_name(std::span<const std::string_view> names) {
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (names[at] == problem_component) return at;
    for (std::size_t other = 0; other < names.size(); ++other) {
      if (other != at && may_share_component(names[other], names[at])) return at;
    }
  }
  return names.size();
}

/// `Name` is a template argument only so that the compiler prints it in the diagnostic.
template <bool Clashes, FixedString Name>
constexpr auto report_component_name() {
  static_assert(!Clashes,
                "validates: two components would have this name; give the struct another with "
                "is::schema_name");
  static_assert(Clashes,
                "validates: a component's name has only ASCII letters, digits and . _ -; give the "
                "struct one with is::schema_name");
}

}  // namespace validates::detail
