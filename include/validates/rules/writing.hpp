#pragma once

#include <validates/core/rule.hpp>
#include <validates/rules/reading.hpp>

#include <cstddef>
#include <type_traits>

namespace validates {

/// A write that the functions of `is::writing` have led to may be at most this many writes away
/// from the caller's own. A longer chain throws `std::length_error`.
inline constexpr std::size_t max_writing_depth = 100;

/// Adds writes of these models to the commit of another write. Each runs its own model's rules, and
/// returns false once the commit has been refused.
///
/// <validates/write/repositories.hpp> defines its functions.
template <class... Models>
class Writer : public Reader<Models...> {
 public:
  explicit Writer(const detail::TableAccess& access) : Reader<Models...>{access} {}

  template <class M, class Inputs = detail::NoInputs>
  bool insert(const M& record, const Inputs& inputs = {});

  /// `key` is the primary key's value, or a tuple of them.
  template <class M, class Key, class Change, class Inputs = detail::NoInputs>
  bool modify(const Key& key, Change change, const Inputs& inputs = {});

  template <class M, class... Key>
  bool erase(const Key&... key);
};

namespace detail {

template <class Function, class... Models>
struct Writing : Precondition {
  template <class Value, class Model>
  static constexpr auto review() {
    if constexpr (!std::is_empty_v<Function> || !std::is_default_constructible_v<Function>) {
      static_assert(
          dependent_false<Model>,
          "validates: writing needs a lambda without captures, or an empty function object");
      return std::false_type{};
    } else if constexpr (requires { &Function::operator(); }) {
      constexpr bool fits =
          std::is_invocable_v<const Function&, const Model*, const Model*, Writer<Models...>&>;
      static_assert(
          fits,
          "validates: the function of writing<Models...> takes (const T* before, const T* "
          "after, Writer<Models...>& writer)");
      return std::bool_constant<fits>{};
    } else {
      // The body of a generic lambda may need models that are declared later.
      return std::true_type{};
    }
  }

  template <class At>
  static constexpr Description describe() {
    return {.name = "writing", .params = named_models<Models...>, .identity = spans_rows};
  }
};

template <class... Models>
struct WritingBuilder {
  template <class Function>
  constexpr Writing<Function, Models...> operator()(const Function& /*function*/) const {
    return {};
  }
};

}  // namespace detail

namespace is {

/// Calls the function in parentheses for each write of the model, with `(const T* before, const T*
/// after, Writer<Models...>& writer)`. `before` is null for an insert, and `after` for an erase.
/// The function runs again after a lost race, and can refuse by returning a `Report`.
template <class... Models>
inline constexpr detail::WritingBuilder<Models...> writing{};

}  // namespace is
}  // namespace validates
