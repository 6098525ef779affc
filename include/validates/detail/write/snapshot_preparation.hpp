#pragma once

#include <validates/detail/rules/normalize_change.hpp>
#include <validates/detail/write/assigned_members.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/declared_keys.hpp>
#include <validates/detail/write/row_conversion.hpp>

#include <chrono>
#include <stdexcept>
#include <string_view>

// These functions make the changes to a snapshot that come before its rules: they normalise it, and
// set its times. For a model that declares neither, they do nothing. `attempt` is null in a dry
// run.
namespace validates::detail {

template <class T>
concept Normalizes = has_normalizers<RulesFor<T>>();

template <class T>
concept KeepsTimes = declares_for_member(shallow_description_of<T>, "created_at") ||
                     declares_for_member(shallow_description_of<T>, "updated_at");

/// True if an update of a clean record can be neither prepared nor judged without the stored one.
template <class T>
concept ComparesWithStored = KeepsTimes<T> || UsesChanged<RulesFor<T>> ||
                             declares_for_member(shallow_description_of<T>, "immutable");

/// Runs `normalize`, and throws if an `is::normalizing` step has changed the primary key or the
/// tenant.
template <class T>
void normalize_keeping_keys(T& record, const auto& normalize) {
  if constexpr (declares_for_member(shallow_description_of<T>, "normalizing")) {
    const T given = record;
    normalize();
    for_each_column<T>([&]<class Name>(Name /*name*/, auto get) {
      if constexpr (precondition_lists_member(shallow_description_of<T>, "primary_key",
                                              Name::value) ||
                    declares_for_member(shallow_description_of<T>, "tenant", Name::value)) {
        if (!same_stored_value(get(given), get(record)))
          throw std::invalid_argument{"normalizing must not change a key or a tenant"};
      }
    });
  } else {
    normalize();
  }
}

template <class Time>
bool is_unset(const Time& time) {
  return time == Time{};
}

/// Sets the member to the time, cut down to what both the member and its column hold.
template <auto Member>
void set_time(auto& record, std::chrono::system_clock::time_point now, const TableMapping& mapping,
              Attempt* attempt) {
  using Time = Unwrapped<TypeOf<Member>>;
  const std::size_t column = mapping.column_of(name_of<Member>);
  if (mapping.table.columns[column].type == store::Type::timestamp) {
    now -= now.time_since_epoch() %
           (attempt ? attempt->time_unit(mapping, column) : mapping.time_unit(column));
  }
  record.*Member = Time{std::chrono::floor<typename Time::duration>(now)};
}

/// Calls `visit` with the declaration of each `created_at` and `updated_at`.
template <class T>
void for_each_write_time(const auto& visit) {
  for_each_top_level_rule<RulesFor<T>>([&]<class Declared>(Declared declared) {
    if constexpr (requires { Declared::every_write; }) visit(declared);
  });
}

template <class T>
void prepare_insert(T& record, const TableMapping& mapping, [[maybe_unused]] Attempt* attempt) {
  start_version(record, mapping);
  if constexpr (Normalizes<T>)
    normalize_keeping_keys(record, [&] { Normalizer{}.visit_value(record); });
  if constexpr (KeepsTimes<T>) {
    const auto now = std::chrono::system_clock::now();
    for_each_write_time<T>([&]<class Time>(Time /*declared*/) {
      if (is_unset(record.*Time::member)) set_time<Time::member>(record, now, mapping, attempt);
    });
  }
}

/// Returns whether the records differ in a stored member other than the version.
template <class T>
bool differ_beyond_version(const T& before, const T& after) {
  bool differ = false;
  for_each_column<T>([&]<class Name>(Name /*name*/, auto get) {
    if constexpr (!precondition_lists_member(shallow_description_of<T>, "lock_version",
                                             Name::value))
      differ = differ || !same_stored_value(get(before), get(after));
  });
  return differ;
}

/// Prepares a whole record that is to replace the stored one. Its caller may never have seen the
/// values that others decide, or only in part: it may come from a request's body.
template <class T>
void keep_stored_members(const T& stored, T& given, const TableMapping& mapping) {
  for_each_write_time<T>([&]<class Time>(Time) { given.*Time::member = stored.*Time::member; });
  keep_unset_members(stored, given, mapping);
  if (!has_generated(mapping.table)) return;
  const T unset{};
  std::size_t column = 0;
  for_each_column<T>([&](auto /*name*/, auto get) {
    if (mapping.table.columns[column++].generated && same_stored_value(get(given), get(unset)))
      get(given) = get(stored);
  });
}

template <class T>
void prepare_update([[maybe_unused]] const T& before, [[maybe_unused]] T& after,
                    [[maybe_unused]] const TableMapping& mapping,
                    [[maybe_unused]] Attempt* attempt) {
  keep_counts(before, after, mapping);
  if constexpr (Normalizes<T>)
    normalize_keeping_keys(after, [&] { normalize_change(before, after); });
  if constexpr (KeepsTimes<T>) {
    for_each_write_time<T>([&]<class Time>(Time /*declared*/) {
      // A write's function may move `updated_at` forward, but never back.
      if (!Time::every_write || after.*Time::member < before.*Time::member)
        after.*Time::member = before.*Time::member;
    });
    const bool has_changes = differ_beyond_version(before, after);
    for_each_write_time<T>([&]<class Time>(Time /*declared*/) {
      if (Time::every_write && has_changes && after.*Time::member == before.*Time::member)
        set_time<Time::member>(after, std::chrono::system_clock::now(), mapping, attempt);
    });
  }
}

/// Returns whether normalising would leave the record as it is.
template <class T>
bool is_normalized([[maybe_unused]] const T& record) {
  if constexpr (Normalizes<T>) return is_same_as_normalized(record, normalized(record));
  return true;
}

}  // namespace validates::detail
