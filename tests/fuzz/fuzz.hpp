#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

/// Each target defines this. The text ends where its allocation does, so ASan sees any overrun.
void examine(std::string_view text);

inline void require(bool holds, std::string_view what) {
  if (holds) return;
  std::cerr << "the oracle disagrees on " << what << '\n';
  std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one translation unit
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  examine({reinterpret_cast<const char*>(data), size});
  return 0;
}
