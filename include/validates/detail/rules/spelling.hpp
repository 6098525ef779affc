#pragma once

#include <cstdint>
#include <utility>

namespace validates::detail {

/// Says what the built-in steps make of a text. Earlier releases folded only A to Z and trimmed
/// only white space. Rows that they stored are looked up by running a model's steps in their way.
enum class Spelling : std::uint8_t {
  current,
  /// The steps do what the earlier releases did.
  legacy,
  // `parse_json` has cleaned a text before a write sees it, so its capitals are no longer known.
  // These three give what the earlier releases stored for the usual ways to type it.
  first_letter_capital,
  each_word_capital,
  all_capitals,
};

/// This is state of the thread, and no argument, because a user's own step may call a built-in one.
inline thread_local Spelling active_spelling = Spelling::current;

/// Makes the built-in steps use a spelling for as long as it lives.
class SpellingScope {
 public:
  explicit SpellingScope(Spelling spelling) : outer_{std::exchange(active_spelling, spelling)} {}
  SpellingScope(const SpellingScope&) = delete;
  SpellingScope& operator=(const SpellingScope&) = delete;
  ~SpellingScope() { active_spelling = outer_; }

 private:
  Spelling outer_;
};

}  // namespace validates::detail
