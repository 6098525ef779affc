#pragma once

#include <validates/core/error.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

/// An error of a form has its field's name in the parameter of this name.
inline constexpr std::string_view form_field_param = "form_field";

/// Says how a form names the items of a list, where that is not by their positions.
struct ListNaming {
  /// This is the list's own name, such as `tags`.
  std::string_view list;
  /// Unless this is empty, all items have this name, such as `tags[]` or `tags`.
  std::string_view shared_name{};
  /// True if the items are the values of one field, which the list's own errors are then about.
  bool is_one_field = false;
  /// True for a set with indexes. Rules count its items in the set's order, so a position names no
  /// field, and all errors are about the list.
  bool is_reordered = false;
  /// Without a shared name, these are the items' indexes in the form.
  std::vector<std::uint64_t> indexes{};
};

/// Returns the name of the field at an error's path. `lists` must be sorted by their names.
std::string spell_field_name(const Error& error, std::string_view scope,
                             std::span<const ListNaming> lists);

}  // namespace validates::detail
