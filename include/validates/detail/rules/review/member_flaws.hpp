#pragma once

#include <validates/core/rule.hpp>
#include <validates/detail/rules/review/cross_row_flaws.hpp>

#include <cstdint>
#include <initializer_list>
#include <string_view>

// This header searches a model's description, at compile time, for declarations that cannot both
// apply to one member.
namespace validates::detail {

enum class MemberFlaw : std::uint8_t {
  none,
  normalized_key,
  immutable_but_written,
  time_in_key,
  two_times,
  json_in_index,
};

constexpr bool share_member(const Description& one, const Description& other) {
  for (const Param& param : other.params) {
    if (param.value.kind == Scalar::Kind::member && lists(one, "member", param.value.text))
      return true;
  }
  return false;
}

/// `rule` is a declaration about members, and `other` is any other rule on one of those members.
constexpr MemberFlaw find_clash(const Description& rule, const Description& other) {
  const auto other_is = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (other.name == name) return true;
    }
    return false;
  };
  if (rule.name == "normalized" && other_is({"primary_key", "tenant"}))
    return MemberFlaw::normalized_key;
  if (rule.name == "immutable" && other_is({"lock_version", "updated_at", "transitions"}))
    return MemberFlaw::immutable_but_written;
  if (rule.name == "updated_at" && other_is({"primary_key"})) return MemberFlaw::time_in_key;
  if (rule.name == "updated_at" && other_is({"created_at"})) return MemberFlaw::two_times;
  const bool store_reads_it =
      other.identity == spans_rows || other_is({"primary_key", "uniqueness", "where", "where_not",
                                                "lock_version", "transitions", "transient"});
  return rule.name == "stored_as_json" && store_reads_it ? MemberFlaw::json_in_index
                                                         : MemberFlaw::none;
}

constexpr MemberFlaw find_member_flaw(const Description& model) {
  MemberFlaw found = MemberFlaw::none;
  any_rule(model, [&](const Description& rule) {
    return rule.identity == about_members && any_rule(model, [&](const Description& other) {
             if (share_member(rule, other)) found = find_clash(rule, other);
             return found != MemberFlaw::none;
           });
  });
  return found;
}

/// Fails to compile with the message for the flaw `Found`.
template <MemberFlaw Found>
constexpr auto report_member_flaw() {
  using enum MemberFlaw;
  static_assert(
      Found != normalized_key,
      "validates: a member of the primary key cannot be normalised, and nor can a tenant");
  static_assert(
      Found != immutable_but_written,
      "validates: a version, a state or an updated_at changes, so it cannot be immutable");
  static_assert(Found != time_in_key,
                "validates: updated_at changes, so it cannot be in the primary key");
  static_assert(Found != two_times, "validates: created_at and updated_at need a member each");
  static_assert(Found != json_in_index,
                "validates: a member that is stored as JSON cannot be transient, or in a key, an "
                "index or a rule across rows");
}

}  // namespace validates::detail
