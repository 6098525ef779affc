#pragma once

#include <functional>
#include <future>

namespace support {

/// Runs another caller's calls from start to end, in the middle of a write's function. They need a
/// thread of their own, since the library would take them for a part of that write.
inline void as_rival(const std::function<void()>& calls) {
  std::async(std::launch::async, calls).get();
}

}  // namespace support
