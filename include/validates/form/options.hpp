#pragma once

#include <validates/json/options.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace validates {

/// Turns a time on a user's clock into an instant. It returns nothing for a time that the zone
/// skips or repeats.
using FormZone = std::function<std::optional<std::chrono::sys_seconds>(std::chrono::local_seconds)>;

/// Returns the zone that is always `offset` ahead of UTC.
[[nodiscard]] FormZone utc_offset(std::chrono::minutes offset);

struct FormOptions {
  /// With the scope "user", the member `name` is the field `user[name]`, and fields outside the
  /// scope are ignored.
  std::string scope{};
  /// This is the zone of each time that names none. Without it, such a time is an error.
  FormZone zone{};
  UnknownMembers unknown_members = UnknownMembers::ignore;
  /// These fields are not the model's, and are never refused for that. Neither are those that
  /// Rails, browsers and advertisers add.
  std::vector<std::string> ignored{};
  std::size_t max_bytes = JsonOptions{}.max_bytes;
  std::size_t max_fields = 10'000;
  /// This limits the index in a name such as `lines[7][qty]`. A gap between indexes takes no
  /// memory.
  std::uint64_t max_index = 9'999;
  /// This limits the parts of a field's name, of which `lines[7][qty]` has three.
  std::size_t max_depth = JsonOptions{}.max_depth;
  /// This limits a field's whole name.
  std::size_t max_name_bytes = JsonOptions{}.max_name_bytes;
  std::size_t max_errors = JsonOptions{}.max_errors;
};

}  // namespace validates
