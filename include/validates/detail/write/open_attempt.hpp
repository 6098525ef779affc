#pragma once

#include <validates/store/store.hpp>

#include <string_view>

namespace validates::detail {

class Attempt;

/// Marks an attempt as open while the user's function and rules run on this thread. A call of a
/// repository that they make directly is no part of the attempt, unless it looks here.
class OpenAttempt {
 public:
  explicit OpenAttempt(Attempt& attempt);
  OpenAttempt(const OpenAttempt&) = delete;
  OpenAttempt& operator=(const OpenAttempt&) = delete;
  ~OpenAttempt();

  /// Returns the attempt that this thread has open on the store, or null.
  static Attempt* on(const Store& store);

  /// Throws `std::invalid_argument` if this thread has an attempt open on the store. The message
  /// names the `call`, and what to do `instead`.
  static void forbid(const Store& store, std::string_view call, std::string_view instead);

 private:
  static const OpenAttempt*& innermost();

  Attempt& attempt_;
  const OpenAttempt* outer_;
};

}  // namespace validates::detail
