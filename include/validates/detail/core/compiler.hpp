#pragma once

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <version>

// This header holds the code that depends on a compiler's options or on its standard library.

// libc++ has `std::stop_token` from version 20 on.
#ifdef __cpp_lib_jthread
#define VALIDATES_HAS_STOP_TOKEN
#endif

namespace validates::detail {

#if defined(__cpp_exceptions)

/// Throws the exception. In a build without exceptions, it prints the message and aborts.
template <class Exception>
[[noreturn]] void throw_or_abort(Exception exception) {
  throw std::move(exception);
}

/// Returns the result of `test`, or false if it throws an `Exception`.
template <class Exception, class Test>
bool false_if_throws(const Test& test) try {
  return test();
} catch (const Exception&) {
  return false;
}

#else

template <class Exception>
[[noreturn]] void throw_or_abort(Exception exception) {
  std::fprintf(stderr, "validates: %s\n", exception.what());
  std::abort();
}

template <class Exception, class Test>
bool false_if_throws(const Test& test) {
  return test();
}

#endif

}  // namespace validates::detail
