#pragma once

#include <validates/detail/form/form_shape.hpp>
#include <validates/detail/json/reader.hpp>
#include <validates/impl/form/form_field.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

// These functions answer the converter's questions about a model's shape.
namespace validates::detail {

/// Returns the position of a struct's member, or else the number of its members.
inline std::size_t position_in(const FormShape& shape, std::string_view name,
                               std::size_t expected = 0) {
  return position_of_member(shape.members, name, expected, ReadMode::replace);
}

inline const FormShape& inside_optionals(const FormShape& shape) {
  return shape.kind == Shape::nullable ? inside_optionals(shape.content()) : shape;
}

/// Returns whether a value always has a checkbox that a form may give.
inline bool has_checkbox(const FormShape& shape) {
  if (shape.fixed_size) return has_checkbox(shape.content());
  for (std::size_t at = 0; shape.kind == Shape::object && at < shape.parts.size(); ++at) {
    if (!shape.members[at].is_read_only && has_checkbox(shape.parts[at]())) return true;
  }
  return shape.kind == Shape::boolean;
}

/// Returns whether a field of a list's item is a checkbox: the item itself, or one of its members.
inline bool is_checkbox_of(const FormShape& item, const FormField& field) {
  if (item.kind != Shape::object) return item.kind == Shape::boolean;
  const std::size_t at = position_in(item, field.next_step());
  return at < item.parts.size() && inside_optionals(item.parts[at]()).kind == Shape::boolean;
}

inline bool are_read_alike(const FormShape& one, const FormShape& other) {
  if (&one == &other) return true;
  if (one.kind != other.kind || one.fixed_size != other.fixed_size) return false;
  if (one.kind == Shape::object || one.kind == Shape::variant) return false;
  return one.parts.empty() || are_read_alike(one.content(), other.content());
}

/// Returns whether every alternative that has the member `name` reads it as `chosen` does.
inline bool alternatives_agree(const FormShape& variant, const FormShape& chosen,
                               std::string_view name) {
  const std::size_t own = position_in(chosen, name);
  return std::ranges::all_of(variant.parts, [&](FormPart part) {
    const FormShape& other = part();
    const std::size_t at = position_in(other, name);
    return at >= other.parts.size() ||
           (other.members[at].is_write_only == chosen.members[own].is_write_only &&
            are_read_alike(other.parts[at](), chosen.parts[own]()));
  });
}

}  // namespace validates::detail
