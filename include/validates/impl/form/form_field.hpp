#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>

namespace validates::detail {

/// One decoded field. Its name is well formed, and is read from left to right, a step at a time:
/// `lines[0][qty]` has the steps "lines", "0" and "qty".
struct FormField {
  std::string_view name;
  std::string_view value;
  /// This many bytes of the name have been read.
  std::size_t read = 0;
  /// The fields of one member, item or entry have the same `rank` and `key`.
  std::uint64_t rank = 0;
  std::string_view key{};
  /// This keeps the fields of a group in their order while they are sorted.
  std::size_t position = 0;

  [[nodiscard]] bool is_leaf() const { return read == name.size(); }
  [[nodiscard]] std::string_view name_so_far() const { return name.substr(0, read); }
  [[nodiscard]] std::string_view rest_of_name() const { return name.substr(read); }

  /// A leaf's next step is empty, like that of `tags[]`.
  [[nodiscard]] std::string_view next_step() const {
    if (read == 0) return name.substr(0, name.find('['));
    return is_leaf() ? "" : name.substr(read + 1, name.find(']', read) - read - 1);
  }

  /// Reads the next step into `key`.
  void take_step() {
    key = next_step();
    rank = 0;
    if (!is_leaf()) read += key.size() + (read == 0 ? 0 : 2);
  }
};

using FormFields = std::span<FormField>;

/// Brings the fields of each group together, and keeps their order within it.
inline void sort_into_groups(FormFields fields) {
  for (std::size_t at = 0; at < fields.size(); ++at) fields[at].position = at;
  const auto comes_first = [](const FormField& one, const FormField& other) {
    return std::tie(one.rank, one.key, one.position) <
           std::tie(other.rank, other.key, other.position);
  };
  if (!std::ranges::is_sorted(fields, comes_first)) std::ranges::sort(fields, comes_first);
}

/// Removes and returns the first group of sorted fields.
inline FormFields take_group(FormFields& fields) {
  std::size_t size = 1;
  while (size < fields.size() && fields[size].rank == fields[0].rank &&
         fields[size].key == fields[0].key)
    ++size;
  const FormFields group = fields.first(size);
  fields = fields.subspan(size);
  return group;
}

/// Removes and returns the first group if it has this rank.
inline FormFields take_group_at(FormFields& fields, std::uint64_t rank) {
  return !fields.empty() && fields[0].rank == rank ? take_group(fields) : FormFields{};
}

/// Returns the fields that remain, in order. The others are overwritten.
inline FormFields without(FormFields fields, const auto& is_dropped) {
  return {fields.begin(), std::remove_if(fields.begin(), fields.end(), is_dropped)};
}

}  // namespace validates::detail
