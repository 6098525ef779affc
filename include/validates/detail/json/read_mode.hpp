#pragma once

#include <cstdint>

namespace validates::detail {

enum class ReadMode : std::uint8_t {
  /// The JSON value replaces the whole target.
  replace,
  /// The JSON value is an RFC 7396 merge patch: an object changes only the members that it lists,
  /// and null removes a member.
  merge,
  /// The JSON value is part of a merge patch, but there is no existing value to merge it into.
  merge_into_empty,
  /// The JSON value is part of an item in a patch's array, and the target is part of the item that
  /// it continues. The value replaces the target, except for what a client cannot send.
  revise,
  /// The JSON value may be a response that a client sends back. It is read, with its read-only
  /// members, only to be compared.
  echo,
  /// The JSON value comes from a column. Members may have their C++ names, and may all be absent.
  stored,
};

constexpr bool is_patch(ReadMode mode) {
  return mode == ReadMode::merge || mode == ReadMode::merge_into_empty;
}

/// Returns true if parts of the target outlast the reading.
constexpr bool builds_on_target(ReadMode mode) {
  return mode == ReadMode::merge || mode == ReadMode::revise;
}

constexpr ReadMode mode_for_new_value(ReadMode mode) {
  if (mode == ReadMode::revise) return ReadMode::replace;
  return is_patch(mode) ? ReadMode::merge_into_empty : mode;
}

}  // namespace validates::detail
