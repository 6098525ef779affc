#pragma once

#include <cstddef>

namespace support {

/// The `operator new` of this folder's program raises this to each size that it is asked for.
inline thread_local std::size_t largest_allocation = 0;

}  // namespace support
