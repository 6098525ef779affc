#pragma once

#include <validates/detail/core/json_names.hpp>
#include <validates/detail/core/rules_sighting.hpp>
#include <validates/detail/core/struct_members.hpp>
#include <validates/detail/json/shapes.hpp>
#include <validates/rules/change.hpp>
#include <validates/rules/each.hpp>

#include <array>
#include <cstddef>
#include <string_view>

// This header gathers, at compile time, all that reading, writing and schemas need to know about
// the members of a struct.
namespace validates::detail {

struct JsonMember {
  /// This is the member's name in a request or a response.
  std::string_view json_name{};
  /// This is the name that a new value has in a column. A column may also have the C++ name.
  std::string_view column_name{};
  DeclaredMember declared{};
  /// This is the `type_key` of the struct.
  std::string_view model{};
  bool is_optional = false;
  bool is_read_only = false;
  bool is_write_only = false;
  bool is_transient = false;
  bool is_key = false;
  bool is_version = false;

  /// Returns true if a response leaves the member out.
  [[nodiscard]] constexpr bool is_unseen() const { return is_write_only || is_transient; }
  /// Returns true if no body, response or column has the member, so its type needs no form in JSON.
  [[nodiscard]] constexpr bool is_internal() const { return is_transient && is_read_only; }
};

template <class T, class Name>
inline constexpr auto spelled_json_name = [] {
  constexpr std::size_t size = [] {
    std::size_t count = 0;
    spell_json_name(outline_if_any<T>(), Name::value, [&](char /*c*/) { ++count; });
    return count;
  }();
  std::array<char, size> name{};
  std::size_t at = 0;
  spell_json_name(outline_if_any<T>(), Name::value, [&](char c) { name[at++] = c; });
  return name;
}();

template <class T, class Name>
inline constexpr std::string_view renamed_in_json{spelled_json_name<T, Name>.data(),
                                                  spelled_json_name<T, Name>.size()};

/// Returns whether one member's name in JSON is another's name in C++. A column could then not have
/// both kinds of names.
template <class T, class... Members>
constexpr bool has_crossed_names(TypeList<Members...> /*members*/) {
  const auto crosses = [](std::string_view own, std::string_view json_name) {
    return json_name != own && ((json_name == Members::Name::value) || ...);
  };
  return (crosses(Members::Name::value, renamed_in_json<T, typename Members::Name>) || ...);
}

template <class T, class Name>
constexpr JsonMember describe_json_member() {
  constexpr const Description& model = outline_if_any<T>();
  constexpr std::string_view name = Name::value;
  JsonMember member{.json_name = name,
                    .column_name = name,
                    .declared = {path_name(model, name), name},
                    .model = type_key<T>,
                    .is_optional = ListsMember<T, "json_optional", Name> || IsWriteTime<T, Name>,
                    .is_read_only = IsReadOnlyInJson<T, Name>,
                    .is_write_only = IsWriteOnly<T, Name>,
                    .is_transient = IsTransient<T, Name>,
                    .is_key = ListsMember<T, "primary_key", Name>,
                    .is_version = ListsMember<T, "lock_version", Name>};
  if constexpr (renames_in_json(model)) {
    member.json_name = renamed_in_json<T, Name>;
    if (!has_crossed_names<T>(MembersOf<T>{})) member.column_name = member.json_name;
    member.declared.model = &model;
  }
  return member;
}

template <class T, class Name>
inline constexpr JsonMember json_member = describe_json_member<T, Name>();

/// The name and the value of a struct's `json_tag`. Both are empty if it has none.
struct JsonTagText {
  std::string_view name;
  std::string_view value;
};

template <class T>
inline constexpr JsonTagText json_tag_of{
    declared_text(outline_if_any<T>(), "json_tag", "", "name"),
    declared_text(outline_if_any<T>(), "json_tag", "", "value")};

template <class T>
constexpr JsonMember tag_as_member() {
  constexpr std::string_view name = json_tag_of<T>.name;
  return {.json_name = name, .column_name = name, .declared = {name, name}, .model = type_key<T>};
}

/// The members in order, followed by the tag if there is one.
template <class T>
inline constexpr auto json_members = []<class... Members>(TypeList<Members...>) {
  constexpr bool has_tag = !json_tag_of<T>.name.empty();
  std::array<JsonMember, sizeof...(Members) + (has_tag ? 1 : 0)> members{
      json_member<T, typename Members::Name>...};
  if constexpr (has_tag) members.back() = tag_as_member<T>();
  return members;
}(MembersOf<T>{});

constexpr bool are_distinct(const auto& items, const auto& key_of) {
  for (std::size_t at = 0; at < items.size(); ++at) {
    for (std::size_t earlier = 0; earlier < at; ++earlier) {
      if (key_of(items[at]) == key_of(items[earlier])) return false;
    }
  }
  return true;
}

/// Asks afresh what `Declares` remembers from its first use. Rules that came after that use would
/// be ignored, and with them what they hide.
template <class T>
constexpr bool declares_rules_too_late() {
  return PlainStruct<T> && !Declares<T> &&
         requires { validates_declaration(DeclarationOf<T, "">{}); };
}

/// Throws `std::logic_error` for a struct that some file reads or writes without seeing its rules.
[[noreturn]] void refuse_unseen_rules(std::string_view model);

/// Throws unless all files agree on whether a plain struct has rules. Both kinds of file ask, since
/// the linker may mix the code of one with the constants of the other.
template <class T>
void require_rules_in_sight() {
  if constexpr (PlainStruct<T>) {
    record_sighting<T, Declares<T>>();
    if (was_sighted<T, false> && was_sighted<T, true>) refuse_unseen_rules(type_name<T>);
  }
}

/// Fails to compile, or throws, if `json_members<T>` cannot be relied on.
template <class T>
void check_json_names() {
  require_rules_in_sight<T>();
  constexpr bool is_declared_in_time = !declares_rules_too_late<T>();
  static_assert(is_declared_in_time,
                "validates: this struct was used before its VALIDATES; declare its rules directly "
                "after it");
  constexpr bool distinct =
      are_distinct(json_members<T>, [](const JsonMember& member) { return member.json_name; }) &&
      are_distinct(json_members<T>,
                   [](const JsonMember& member) { return member.declared.member; });
  static_assert(distinct,
                "validates: two members, or a member and the json_tag, have one name in JSON");
}

/// Returns the tags of a variant's alternatives, in order.
template <class... Alternatives>
constexpr auto tags_of(TypeList<Alternatives...> /*alternatives*/) {
  constexpr std::array tags{json_tag_of<Alternatives>...};
  constexpr bool can_tell_apart =
      !tags[0].name.empty() && ((json_tag_of<Alternatives>.name == tags[0].name) && ...) &&
      are_distinct(tags, [](const JsonTagText& tag) { return tag.value; });
  static_assert(can_tell_apart,
                "validates: each alternative of a variant needs an is::json_tag, with one name and "
                "a value of its own");
  return tags;
}

template <Variant T>
inline constexpr auto variant_tags = tags_of(AlternativesOf<T>{});

}  // namespace validates::detail
