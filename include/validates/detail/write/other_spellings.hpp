#pragma once

#include <validates/core/codec.hpp>
#include <validates/detail/core/compiler.hpp>
#include <validates/detail/core/type_concepts.hpp>
#include <validates/detail/core/utf8.hpp>
#include <validates/detail/rules/spelling.hpp>
#include <validates/store/value.hpp>

#include <stdexcept>
#include <utility>
#include <vector>

#include <range/v3/algorithm/contains.hpp>

namespace validates::detail {

/// Returns false if every `Spelling` gives the same result for the value, as it does for ASCII.
template <class Value>
bool may_have_other_spellings(const Value& value) {
  if constexpr (HasCodec<Value>) {
    return false_if_throws<std::range_error>(
        [&] { return may_have_other_spellings(Codec<Value>::to_column(value)); });
  } else if constexpr (Optional<Value>) {
    return value && may_have_other_spellings(*value);
  } else if constexpr (Text<Value>) {
    return !is_plain_ascii(as_text(value));
  } else {
    return false;
  }
}

/// Returns the different rows that `clean_and_encode` gives under each spelling. The legacy one
/// comes first, so that a text keeps finding the row that it found in an earlier release.
std::vector<store::Row> in_every_spelling(const auto& clean_and_encode) {
  using enum Spelling;
  std::vector<store::Row> rows;
  for (const Spelling spelling :
       {legacy, current, first_letter_capital, each_word_capital, all_capitals}) {
    const SpellingScope scope{spelling};
    store::Row row = clean_and_encode();
    if (!ranges::contains(rows, row)) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace validates::detail
