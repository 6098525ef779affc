#pragma once

// CMake defines this macro if it has found no utf8proc to link.
#if !defined(VALIDATES_WITHOUT_UTF8PROC) && !__has_include(<utf8proc.h>)
#define VALIDATES_WITHOUT_UTF8PROC
#endif

#include <validates/detail/core/reflection.hpp>
#include <validates/detail/core/type_concepts.hpp>

#ifndef VALIDATES_WITHOUT_UTF8PROC
#include <validates/detail/rules/unicode_text.hpp>
#endif

#include <concepts>
#include <string>
#include <string_view>

// These are the steps that need utf8proc. A program that uses neither refers to nothing in it.
namespace validates::detail {

#ifdef VALIDATES_WITHOUT_UTF8PROC

struct StepWithoutUtf8proc {
  template <std::same_as<std::string> String>
  auto operator()(String& /*text*/) const {
    static_assert(dependent_false<String>,
                  "validates: downcased and nfc need utf8proc; install it and configure again");
  }
};

using Downcased = StepWithoutUtf8proc;
using Composed = StepWithoutUtf8proc;

#else

struct Downcased {
  static constexpr std::string_view name = "downcased";

  void operator()(std::string& text) const { downcase(text); }
};

struct Composed {
  static constexpr std::string_view name = "nfc";

  void operator()(std::string& text) const { compose(text); }
};

#endif

}  // namespace validates::detail
