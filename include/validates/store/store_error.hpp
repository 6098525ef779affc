#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace validates {

/// A store's fault, as opposed to a refusal. `what()` names the cause.
class StoreError : public std::runtime_error {
 public:
  enum class Cause : std::uint8_t {
    busy,         ///< locked by others, or too slow, for longer than the timeout
    unreachable,  ///< cannot be opened or connected to, or the connection broke
    full,
    read_only,
    corrupt,
    schema,  ///< a table is missing, or it or a value in it does not fit the model
    other,
  };

  StoreError(Cause cause, const std::string& message, bool outcome_unknown = false)
      : std::runtime_error{outcome_unknown ? message + " (the outcome is unknown)" : message},
        cause_{cause},
        outcome_unknown_{outcome_unknown} {}

  [[nodiscard]] Cause cause() const { return cause_; }

  /// The commit may have happened. Repeating a write with its key settles it.
  [[nodiscard]] bool outcome_unknown() const { return outcome_unknown_; }

 private:
  Cause cause_;
  bool outcome_unknown_;
};

}  // namespace validates
