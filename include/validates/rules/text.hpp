#pragma once

#include <validates/core/rule.hpp>
#include <validates/detail/core/utf8.hpp>

#include <array>
#include <string_view>
#include <type_traits>

namespace validates {
namespace detail {

/// The base class of rules that apply only to text.
struct TextRule : Rule {
  template <class Value, class Model>
  static constexpr auto review() {
    constexpr bool is_text = Text<Value>;
    static_assert(is_text,
                  "validates: this rule needs text, such as std::string or std::string_view");
    return std::bool_constant<is_text>{};
  }
};

/// A rule that requires text for which `Accepts` returns true.
template <FixedString Name, FixedString Message, bool (*Accepts)(std::string_view)>
struct Format : TextRule {
  static constexpr ErrorKind invalid{"invalid", text_of<Message>};

  template <class At>
  static constexpr Description describe() {
    return {.name = text_of<Name>};
  }

  [[gnu::always_inline]] static constexpr void check(const auto& value, const auto& scope) {
    if (!Accepts(as_text(value))) scope.fail(invalid);
  }
};

enum class Position { start, end, anywhere };

/// This table holds the error code and the message for each `Position`.
inline constexpr std::string_view substring_texts[3][2] = {
    {"starting_with", "must start with %{text}"},
    {"ending_with", "must end with %{text}"},
    {"containing", "must contain %{text}"}};

template <Position Wanted, FixedString Part>
struct SubstringRule : TextRule {
  static constexpr std::string_view name = substring_texts[static_cast<int>(Wanted)][0];
  static constexpr std::array params{Param{"text", text_of<Part>}};
  static constexpr ErrorKind missing{name, substring_texts[static_cast<int>(Wanted)][1], params};

  template <class At>
  static constexpr Description describe() {
    return {.name = name, .params = params};
  }

  static constexpr bool found_in(std::string_view text) {
    if (Wanted == Position::start) return text.starts_with(text_of<Part>);
    if (Wanted == Position::end) return text.ends_with(text_of<Part>);
    while (!text.empty() && !text.starts_with(text_of<Part>)) text.remove_prefix(1);
    return text.starts_with(text_of<Part>);
  }

  static constexpr void check(const auto& value, const auto& scope) {
    if (!found_in(as_text(value))) scope.fail(missing);
  }
};

}  // namespace detail

namespace is {

inline constexpr detail::Format<"utf8", "is not well-formed UTF-8", detail::is_utf8> utf8{};

template <FixedString Part>
inline constexpr detail::SubstringRule<detail::Position::start, Part> starting_with{};
template <FixedString Part>
inline constexpr detail::SubstringRule<detail::Position::end, Part> ending_with{};
template <FixedString Part>
inline constexpr detail::SubstringRule<detail::Position::anywhere, Part> containing{};

}  // namespace is
}  // namespace validates
