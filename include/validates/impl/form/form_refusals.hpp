#pragma once

#include <validates/detail/json/document.hpp>
#include <validates/detail/json/reading_errors.hpp>

// These are the errors of a field, or of a list of fields, that gives no value.
namespace validates::detail {

inline constexpr JsonRefusal form_missing{json_missing};
inline constexpr JsonRefusal form_duplicate{json_duplicate};
inline constexpr JsonRefusal form_comma{
    {"comma_in_number", "must have no comma; write a number like 1234.5"}};
inline constexpr JsonRefusal form_point{
    {"point_in_integer", "must have no point, which could mark decimals or thousands"}};
inline constexpr JsonRefusal form_missing_tag{
    {"missing", "is needed, since the alternatives read the other fields differently"}};
inline constexpr JsonRefusal form_missing_zone{
    {"missing_zone", "must have a time zone, such as Z or +01:00"}};
inline constexpr JsonRefusal form_not_in_zone{
    {"not_in_zone", "is a time that the clocks skip or repeat"}};
inline constexpr JsonRefusal form_uneven_rows{
    {"needs_indexes", "needs an index for each item, since its fields do not form equal rows"}};
inline constexpr JsonRefusal form_mixed_indexes{
    {"needs_indexes", "needs an index for each item, or for none"}};
inline constexpr JsonRefusal form_checkbox_gap{
    {"needs_indexes", "needs every index from 0 on, since a gap would move its checkboxes"}};
inline constexpr JsonRefusal form_unindexed_checkboxes{
    {"needs_indexes",
     "needs an index for each checkbox, since an unchecked one would move the rest"}};
inline constexpr JsonRefusal form_bad_index{
    {"invalid_index", "has an index that is not a plain whole number"}};
inline constexpr ErrorKind form_large_index{"index_too_large", "has an index above %{count}"};

}  // namespace validates::detail
