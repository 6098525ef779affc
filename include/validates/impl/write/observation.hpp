#pragma once

#include <validates/store/store.hpp>
#include <validates/write/observer.hpp>
#include <validates/write/outcome.hpp>

#include <chrono>
#include <string_view>
#include <vector>

namespace validates::detail {

/// Runs `tell` on the observer, if there is one. Nothing that it throws gets out.
template <class Tell>
void notify(StoreObserver* observer, const Tell& tell) noexcept {
  if (observer == nullptr) return;
  try {
    tell(*observer);
  } catch (...) {  // NOLINT(bugprone-empty-catch)
    // An observer must not change the result of what it observes.
  }
}

/// Times a write for the store's observer. Without an observer it does not read the clock.
class WriteObservation {
 public:
  WriteObservation(const Store& store, std::string_view table, std::string_view operation)
      : observer_{store.observer()}, table_{table}, operation_{operation} {
    if (observer_ != nullptr) start_ = std::chrono::steady_clock::now();
  }

  /// `result` is null if the write has thrown.
  void report(const WriteResult* result, int attempts = 1) const noexcept {
    notify(observer_, [&](StoreObserver& observer) {
      WriteEvent event{.table = table_,
                       .operation = operation_,
                       .attempts = attempts,
                       .duration = std::chrono::steady_clock::now() - start_};
      std::vector<std::string_view> codes;
      if (result != nullptr) {
        event.status = result->status;
        for (const Error& error : result->report) codes.push_back(error.code());
      }
      event.codes = codes;
      observer.on_write(event);
    });
  }

 private:
  StoreObserver* observer_;
  std::string_view table_;
  std::string_view operation_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace validates::detail
