#pragma once

#include <validates/store/store.hpp>

#include <algorithm>
#include <chrono>

namespace validates::store::detail {

inline void throw_if_passed(Deadline deadline) {
  if (deadline != no_deadline && std::chrono::steady_clock::now() >= deadline)
    throw StoreError{StoreError::Cause::busy, "the deadline has passed"};
}

/// Returns the time by which a call that starts now must end. Throws if the deadline has passed.
inline Deadline end_of_call(Deadline deadline, std::chrono::milliseconds timeout) {
  throw_if_passed(deadline);
  return std::min(deadline, std::chrono::steady_clock::now() + timeout);
}

}  // namespace validates::store::detail
