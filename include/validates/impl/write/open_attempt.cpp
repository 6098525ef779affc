#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/draft.hpp>
#include <validates/detail/write/open_attempt.hpp>

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace validates::detail {

const OpenAttempt*& OpenAttempt::innermost() {
  static thread_local const OpenAttempt* open = nullptr;
  return open;
}

OpenAttempt::OpenAttempt(Attempt& attempt)
    : attempt_{attempt}, outer_{std::exchange(innermost(), this)} {}

OpenAttempt::~OpenAttempt() { innermost() = outer_; }

Attempt* OpenAttempt::on(const Store& store) {
  for (const OpenAttempt* open = innermost(); open != nullptr; open = open->outer_) {
    if (&open->attempt_.draft().store() == &store) return &open->attempt_;
  }
  return nullptr;
}

void OpenAttempt::forbid(const Store& store, std::string_view call, std::string_view instead) {
  if (on(store) == nullptr) return;
  throw std::invalid_argument{fmt::format(
      "{} was called inside another write, and would be no part of its commit; {}", call, instead)};
}

}  // namespace validates::detail
