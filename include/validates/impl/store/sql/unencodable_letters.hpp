#pragma once

#include <validates/detail/core/utf8.hpp>
#include <validates/impl/store/case_folding.hpp>
#include <validates/impl/store/sql/session.hpp>

#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace validates::store::detail {

/// Remembers the letters that a database's encoding lacks, so that a search for other spellings can
/// leave them out. Threads can share it.
class UnencodableLetters {
 public:
  /// Finds those among the other spellings of the text's letters.
  void learn(Session& session, std::string_view text) {
    const std::set<char32_t> lacking = known();
    std::set<char32_t> letters;
    std::string all;
    while (!text.empty()) {
      const auto [c, bytes] = validates::detail::decode_utf8(text, 0);
      for (const char32_t letter : spellings_of_letter(c)) {
        if (!lacking.contains(letter) && letters.insert(letter).second) all += to_utf8(letter);
      }
      text.remove_prefix(bytes);
    }
    if (session.can_encode(all)) return;
    for (const char32_t letter : letters) {
      if (session.can_encode(to_utf8(letter))) continue;
      const std::scoped_lock lock{mutex_};
      lacking_.insert(letter);
    }
  }

  [[nodiscard]] std::set<char32_t> known() const {
    const std::scoped_lock lock{mutex_};
    return lacking_;
  }

 private:
  mutable std::mutex mutex_;
  std::set<char32_t> lacking_;
};

}  // namespace validates::store::detail
