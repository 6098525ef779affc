#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/json/members.hpp>
#include <validates/form/options.hpp>
#include <validates/impl/form/field_names.hpp>
#include <validates/impl/form/form_field.hpp>
#include <validates/impl/form/typed_values.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace validates::detail {

inline constexpr ErrorKind form_unsupported_field{
    "unsupported_field", "the field %{form_field} cannot be used: %{reason}"};
inline constexpr ErrorKind form_no_known_field{
    "no_known_field",
    "the form has no known field, and %{form_field} looks as if the option scope is missing"};

/// Judges the fields that name no member of their struct. It refuses the whole form at the first
/// one that asks for a change, since ignoring that field would look like success. The step that
/// would name the member has been taken.
class UnknownFields {
 public:
  Report refusal;

  explicit UnknownFields(const FormOptions& options) : options_{options} {}

  [[nodiscard]] bool is_ignored(const FormField& field) const {
    static constexpr std::string_view added_by_others[] = {
        "authenticity_token", "_method", "utf8", "commit", "button", "_charset_"};
    const auto is_its_name = [&](std::string_view name) { return name == field.name_so_far(); };
    return std::ranges::any_of(added_by_others, is_its_name) ||
           std::ranges::any_of(options_.ignored, is_its_name);
  }

  /// Refuses the names that have a meaning in Rails.
  void check(const FormField& field, std::span<const JsonMember> members) {
    if (!refusal.ok() || is_ignored(field)) return;
    constexpr std::string_view suffix = "_attributes";
    const std::string_view key = field.key;
    if (key == "_destroy" && checkbox_state(without_white_space(field.value)).value_or(false)) {
      refuse(field, "to remove a row, leave all its fields out");
    } else if (key.ends_with(suffix)) {
      refuse_if_member(field, key.substr(0, key.size() - suffix.size()), members,
                       "start its name with ");
    } else if (key.ends_with(')')) {
      refuse_if_member(field, key.substr(0, key.find('(')), members,
                       "send the whole value in one field named ");
    }
  }

  /// Takes a form whose fields are all unknown. It refuses one that names a member a level too
  /// deep.
  void check_whole_form(FormFields fields, std::span<const JsonMember> members) {
    for (const FormField& field : fields) {
      if (refusal.ok() && !is_ignored(field) && find_member(members, field.next_step()) != nullptr)
        Internals::add(refusal, form_no_known_field, {}).add({form_field_param, field.name});
    }
  }

 private:
  static const JsonMember* find_member(std::span<const JsonMember> members, std::string_view name) {
    const auto member = std::ranges::find_if(members, [&](const JsonMember& one) {
      return one.json_name == name || one.declared.member == name;
    });
    return member == members.end() ? nullptr : &*member;
  }

  void refuse_if_member(const FormField& field, std::string_view stem,
                        std::span<const JsonMember> members, std::string_view advice) {
    const JsonMember* const member = find_member(members, stem);
    if (member == nullptr) return;
    std::string name{field.name_so_far()};
    name.replace(name.rfind(field.key), field.key.size(), member->json_name);
    refuse(field, name.insert(0, advice));
  }

  void refuse(const FormField& field, std::string_view reason) {
    ErrorData& error = Internals::add(refusal, form_unsupported_field, {});
    error.add({form_field_param, field.name});
    error.add({"reason", reason});
  }

  const FormOptions& options_;
};

}  // namespace validates::detail
