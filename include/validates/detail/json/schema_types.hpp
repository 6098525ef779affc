#pragma once

#include <validates/detail/core/struct_members.hpp>
#include <validates/detail/json/members.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/rules/described.hpp>
#include <validates/rules/presence.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

// This header turns a C++ type into plain data, from which compiled code generates every schema.
namespace validates::detail {

struct JsonType;

/// Types refer to each other through functions, since a model may contain itself.
using JsonTypeRef = const JsonType& (*)();

struct JsonProperty {
  const JsonMember* member = nullptr;
  JsonTypeRef type = nullptr;
  bool defaults_to_null = false;
  /// This is known only for a member that is optional or the version.
  bool has_blank_default = false;
};

/// Each C++ type has one `JsonType`, so its address identifies the type.
struct JsonType {
  Shape shape{};
  std::string_view name{};
  /// These are a nullable's content, a `Codec`'s column, an array's item, a map's value and key, or
  /// a variant's alternatives.
  std::vector<JsonTypeRef> parts{};

  std::vector<std::string_view> enumerators{};
  std::int64_t lowest = 0;
  std::uint64_t highest = 0;
  bool is_float = false;
  bool holds_every_year = false;

  std::optional<std::size_t> fixed_size{};
  bool is_set = false;
  bool has_integer_keys = false;

  std::vector<JsonProperty> properties{};
  JsonTagText tag{};
  const Description* model = &no_rules;
};

template <class T>
inline constexpr std::string_view schema_name_of =
    declared_schema_name(outline_if_any<T>(), type_name<T>);

template <class T>
const JsonType& json_type_of();

/// Stands for the type of an internal member, for which a body may give anything.
inline const JsonType& ignored_json_type() {
  static const JsonType type{.shape = Shape::free_form};
  return type;
}

template <class T>
void add_json_properties(JsonType& type) {
  check_json_names<T>();
  type.name = schema_name_of<T>;
  type.tag = json_tag_of<T>;
  type.model = &outline_if_any<T>();
  for_each_member<T>([&]<class Name>(Name /*name*/, [[maybe_unused]] auto get) {
    using Member = std::remove_cvref_t<decltype(get(std::declval<T&>()))>;
    constexpr const JsonMember& member = json_member<T, Name>;
    JsonProperty property{&json_member<T, Name>, ignored_json_type};
    if constexpr (!member.is_internal()) {
      property.type = json_type_of<Member>;
      property.defaults_to_null = defaults_to_null<Member>();
      if constexpr ((member.is_optional || member.is_version) &&
                    std::is_default_constructible_v<T>) {
        const T defaults{};
        property.has_blank_default = is_blank(get(defaults));
      }
    }
    type.properties.push_back(property);
  });
}

template <class... Types>
std::vector<JsonTypeRef> json_types_of(TypeList<Types...> /*types*/ = {}) {
  return {json_type_of<Types>...};
}

template <class T>
JsonType make_json_type() {
  constexpr Shape shape = shape_of<T>();
  JsonType type{.shape = shape, .name = type_name<T>, .is_float = std::same_as<T, float>};
  if constexpr (shape == Shape::enumeration || requires { Codec<T>::enumerators; }) {
    type.shape = Shape::enumeration;
    type.enumerators = names_of_enumerators<T>();
  } else if constexpr (shape == Shape::codec) {
    type.parts = json_types_of<CodecColumnType<T>>();
  } else if constexpr (shape == Shape::nullable) {
    type.parts = json_types_of<ContentOf<T>>();
  } else if constexpr (shape == Shape::duration) {
    type = make_json_type<typename T::rep>();
  } else if constexpr (shape == Shape::integer) {
    type.lowest = +std::numeric_limits<T>::lowest();
    type.highest = static_cast<std::uint64_t>(+std::numeric_limits<T>::max());
  } else if constexpr (shape == Shape::time) {
    type.holds_every_year = OneOfTypes<typename T::duration, std::chrono::seconds,
                                       std::chrono::milliseconds, std::chrono::microseconds>;
  } else if constexpr (shape == Shape::variant) {
    type.tag = variant_tags<T>[0];
    type.parts = json_types_of(AlternativesOf<T>{});
  } else if constexpr (shape == Shape::map) {
    type.parts = json_types_of<typename T::mapped_type, typename T::key_type>();
    type.has_integer_keys = is_integer_key<typename T::key_type>();
  } else if constexpr (shape == Shape::array) {
    type.parts = json_types_of<ItemOf<T>>();
    type.is_set = UniqueSet<T>;
    if constexpr (FixedSize<T>) type.fixed_size = std::tuple_size_v<T>;
  } else if constexpr (shape == Shape::object) {
    add_json_properties<T>(type);
  }
  return type;
}

template <class T>
const JsonType& json_type_of() {
  static const JsonType type = make_json_type<T>();
  return type;
}

}  // namespace validates::detail
