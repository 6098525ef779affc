#pragma once

#include <validates/detail/form/form_document.hpp>

#include <concepts>
#include <iterator>
#include <string_view>

// These functions take a form's fields from whatever a framework hands over.
namespace validates::detail {

template <class T>
concept FormText = std::convertible_to<const T&, std::string_view>;

template <class T>
concept FormTexts = requires(const T& texts) { requires FormText<decltype(*std::begin(texts))>; };

/// Holds for a range of pairs, each of a name and of either one value or all the name's values.
template <class Source>
concept FormPairs = requires(const Source& source) {
  requires FormText<decltype(std::begin(source)->first)>;
  requires FormText<decltype(std::begin(source)->second)> ||
               FormTexts<decltype(std::begin(source)->second)>;
};

template <class Source>
concept UnorderedMultimap = requires(Source& source) {
  typename Source::hasher;
  { source.insert(*source.begin()) } -> std::same_as<typename Source::iterator>;
};

template <class Source>
void add_source([[maybe_unused]] FormDocument& form, [[maybe_unused]] const Source& source) {
  constexpr bool is_form = FormText<Source> || FormPairs<Source>;
  static_assert(is_form,
                "validates: a form is urlencoded text, or a range of pairs of names and values");
  constexpr bool keeps_order = !UnorderedMultimap<Source>;
  static_assert(keeps_order,
                "validates: an unordered multimap has lost the order of a field's values; pass the "
                "form's text");
  if constexpr (FormText<Source>) {
    form.add_encoded(source);
  } else if constexpr (is_form) {
    for (const auto& field : source) {
      if constexpr (FormText<decltype(field.second)>) {
        form.add_decoded(field.first, field.second);
      } else {
        for (const auto& value : field.second) form.add_decoded(field.first, value);
      }
    }
  }
}

}  // namespace validates::detail
