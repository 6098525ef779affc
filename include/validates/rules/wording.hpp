#pragma once

#include <validates/core/rule.hpp>

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

// These rules change how the errors of their inner rules are reported.
namespace validates {
namespace detail {

template <bool Message, FixedString Replacement, class... Rules>
struct Reworded : Group<Rules...> {
  static constexpr std::array params{Param{Message ? "message" : "code", text_of<Replacement>}};

  template <class At>
  static constexpr Description describe() {
    return Group<Rules...>::template describe_as<At>(Message ? "with_message" : "with_code",
                                                     params);
  }

  template <class AnyScope>
  static constexpr void check(const auto& value, const AnyScope& scope) {
    if constexpr (AnyScope::collects_errors) {
      const std::size_t errors = scope.sink->size();
      const std::size_t warnings = scope.sink->warnings().size();
      run_all<Rules...>(value, scope);
      reword(Internals::errors(*scope.sink), errors);
      reword(Internals::warnings(*scope.sink), warnings);
    } else {
      run_all<Rules...>(value, scope);
    }
  }

 private:
  static void reword(std::vector<Error>& errors, std::size_t first) {
    for (std::size_t i = first; i < errors.size(); ++i) {
      ErrorData& error = Internals::data(errors[i]);
      (Message ? error.kind.message : error.kind.code) = text_of<Replacement>;
      error.kind.message_key = nullptr;
      error.reworded = error.reworded || Message;
    }
  }
};

template <bool Message, FixedString Replacement>
struct RewordedBuilder {
  template <class... Rules>
  constexpr Reworded<Message, Replacement, Rules...> operator()(const Rules&... /*rules*/) const {
    return {};
  }
};

template <class... Rules>
struct AsWarning : Group<Rules...> {
  template <class At>
  static constexpr Description describe() {
    return Group<Rules...>::template describe_as<At>("as_warning");
  }

  template <class AnyScope>
  static constexpr void check([[maybe_unused]] const auto& value,
                              [[maybe_unused]] const AnyScope& scope) {
    if constexpr (AnyScope::collects_errors) {
      std::vector<Error>& errors = Internals::errors(*scope.sink);
      const std::size_t first = errors.size();
      scope.in_separate_pass([&] { run_all<Rules...>(value, scope); });
      for (std::size_t i = first; i < errors.size(); ++i)
        Internals::warnings(*scope.sink).push_back(std::move(errors[i]));
      while (errors.size() > first) errors.pop_back();
    }
  }
};

}  // namespace detail

/// Replaces the message of the inner rules' errors, as in
/// `with_message<"needs %{count} letters">(min_length<3>)`.
template <FixedString Message>
inline constexpr detail::RewordedBuilder<true, Message> with_message{};

template <FixedString Code>
inline constexpr detail::RewordedBuilder<false, Code> with_code{};

/// Reports the inner rules' errors in `Report::warnings`, so they do not make the object invalid.
inline constexpr detail::Builder<detail::AsWarning> as_warning{};

}  // namespace validates
