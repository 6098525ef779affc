#pragma once

#include <string>

namespace validates {

/// Identifies a rule that a schema does not express. A document can break such a rule and
/// still satisfy the schema.
struct UnexpressedRule {
  /// This names the value that the rule checks, such as "Room.name" or "House.tags[]".
  std::string where{};
  /// This is the rule's name in `describe`, or the error code for a rule made with `rule`.
  std::string rule{};

  bool operator==(const UnexpressedRule&) const = default;
};

}  // namespace validates
