#pragma once

#include <validates/detail/json/members.hpp>
#include <validates/detail/json/shapes.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

// A form's values are all text, so only the model can say that "1" is a number, a checkbox or a
// list of one item. This header describes a model's types to the compiled code that decides that.
namespace validates::detail {

struct FormShape;

/// A part is reached through a function, so that a type may hold itself.
using FormPart = const FormShape& (*)();

struct FormShape {
  /// This is never `codec` or `duration`, which have the shape of what they hold.
  Shape kind;
  /// These are a struct's members without its tag, a variant's alternatives, or the one type that
  /// an optional, a list or a map holds.
  std::span<const FormPart> parts{};
  /// These are a struct's members with its tag.
  std::span<const JsonMember> members{};
  JsonTagText tag{};
  std::optional<std::size_t> fixed_size{};
  /// True for a list that chooses the order of its items itself.
  bool is_set = false;

  [[nodiscard]] const FormShape& content() const { return parts.front()(); }
};

template <class T>
const FormShape& form_shape();

template <class... Types>
inline constexpr std::array<FormPart, sizeof...(Types)> form_parts{
    &form_shape<std::remove_cv_t<Types>>...};

/// The reader ignores an internal member, whose own type may have no shape.
template <class T, class Member>
using TypeInForm = std::conditional_t<json_member<T, typename Member::Name>.is_internal(),
                                      std::string, typename Member::Type>;

template <class T>
constexpr FormShape describe_for_form() {
  constexpr Shape shape = shape_of<T>();
  if constexpr (shape == Shape::codec) {
    constexpr FormShape column = describe_for_form<CodecColumnType<T>>();
    // An enum that is stored by name is chosen like any other, so an empty field gives none.
    return std::is_enum_v<T> && column.kind == Shape::text ? FormShape{Shape::enumeration} : column;
  } else if constexpr (shape == Shape::duration) {
    return describe_for_form<typename T::rep>();
  } else if constexpr (shape == Shape::nullable) {
    return {shape, form_parts<ContentOf<T>>};
  } else if constexpr (shape == Shape::object) {
    return []<class... Members>(TypeList<Members...>) {
      return FormShape{Shape::object, form_parts<TypeInForm<T, Members>...>, json_members<T>,
                       json_tag_of<T>};
    }(MembersOf<T>{});
  } else if constexpr (shape == Shape::variant) {
    return []<class... Alternatives>(TypeList<Alternatives...>) {
      return FormShape{Shape::variant, form_parts<Alternatives...>};
    }(AlternativesOf<T>{});
  } else if constexpr (shape == Shape::map) {
    return {shape, form_parts<typename T::mapped_type>};
  } else if constexpr (shape == Shape::array && FixedSize<T>) {
    return {.kind = shape, .parts = form_parts<ItemOf<T>>, .fixed_size = std::tuple_size_v<T>};
  } else if constexpr (shape == Shape::array) {
    constexpr bool is_set = requires { typename T::key_type; };
    return {.kind = shape, .parts = form_parts<ItemOf<T>>, .is_set = is_set};
  } else {
    return {shape};
  }
}

template <class T>
const FormShape& form_shape() {
  static constexpr FormShape shape = describe_for_form<T>();
  return shape;
}

/// Returns the shape of a type that a whole form is read into.
template <class T>
const FormShape& shape_of_form() {
  constexpr Shape kind = describe_for_form<T>().kind;
  constexpr bool has_names = kind == Shape::object || kind == Shape::variant ||
                             kind == Shape::map || kind == Shape::free_form;
  static_assert(has_names,
                "validates: a form's fields have names, so read it into a struct, a variant of "
                "structs or a map");
  return form_shape<T>();
}

}  // namespace validates::detail
