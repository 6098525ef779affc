#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

/// Does one round of work and returns its cost.
using Side = std::function<double()>;

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The nanoseconds that `work` takes for each of its `units`.
inline double timed(std::size_t units, const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>{std::chrono::steady_clock::now() - start}
             .count() /
         static_cast<double>(units);
}

/// Runs both sides in every round, taking turns to go first, so that the machine's moods hit both.
/// `ratio` is the median of the rounds' a / b.
inline void compare(benchmark::State& state, const Side& a, const Side& b) {
  std::vector<double> of_a;
  std::vector<double> of_b;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    const bool a_first = ratios.size() % 2 == 0;
    if (a_first) of_a.push_back(a());
    of_b.push_back(b());
    if (!a_first) of_a.push_back(a());
    ratios.push_back(of_a.back() / of_b.back());
  }
  state.counters["a"] = median(of_a);
  state.counters["b"] = median(of_b);
  state.counters["ratio"] = median(ratios);
}

/// Results are compared before they are timed.
inline void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error{"a benchmark expected " + what};
}

inline double resident_mib() {
  double pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages >> pages;
  return pages * 4096 / (1 << 20U);
}

}  // namespace bench
