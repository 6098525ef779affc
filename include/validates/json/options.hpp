#pragma once

#include <cstddef>
#include <cstdint>

namespace validates {

enum class UnknownMembers : std::uint8_t { ignore, report };

struct JsonOptions {
  UnknownMembers unknown_members = UnknownMembers::ignore;
  std::size_t max_bytes = std::size_t{16} << 20U;
  /// Of arrays and objects within each other.
  std::size_t max_depth = 128;
  /// Of a member's name or a map's key, which the paths of errors repeat.
  std::size_t max_name_bytes = 1024;
  /// Past it, one more error says that the list is cut short.
  std::size_t max_errors = 100;
};

}  // namespace validates
