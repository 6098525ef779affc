#pragma once

#include <validates/detail/rules/syntax/graphemes.hpp>
#include <validates/rules/length.hpp>
#include <validates/rules/text.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace validates {
namespace detail {

template <Bound Max>
struct MaxGraphemes : Rule {
  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (!can_count_graphemes) {
      static_assert(can_count_graphemes || dependent_false<Value>,
                    "validates: max_graphemes needs utf8proc; install it and configure again");
      return std::false_type{};
    } else if constexpr (Text<Value>) {
      return MaxLength<Max>::template review<Value, Model>();
    } else {
      return TextRule::review<Value, Model>();
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "max_graphemes", .params = count_param<Max, int>};
  }

  template <class Value>
  static constexpr void check(const Value& value, const auto& scope) {
    if (!fits(as_text(value), read_bound<Max, int>(scope)))
      fail_at_bound<Max, int>(MaxLength<Max>::template too_long<Value>, scope);
  }

 private:
  /// No text has more graphemes than code points, which are quicker to count.
  template <class Count>
  static constexpr bool fits(std::string_view text, const Count& count) {
    if constexpr (Nullable<Count>) {
      return !count || fits(text, content_of(count));
    } else {
      return short_enough<Unit::natural>(text, count) ||
             (std::cmp_greater(+count, 0) &&
              !has_more_graphemes_than(text, static_cast<std::size_t>(count)));
    }
  }
};

}  // namespace detail

namespace is {

/// Limits the characters that a reader sees, so that a flag or a letter with accents counts as one.
/// It needs utf8proc.
template <detail::Bound Max>
inline constexpr detail::MaxGraphemes<Max> max_graphemes{};

}  // namespace is
}  // namespace validates
