#pragma once

#include <validates/detail/json/document.hpp>
#include <validates/detail/json/item_identity.hpp>
#include <validates/detail/json/item_matching.hpp>
#include <validates/detail/json/read_mode.hpp>

#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

// These functions compare what a patch gives with what it replaces. Each reads the patch with a
// `Reader` of its own, which is `JsonReader`, and leaves the errors to the reading that follows.
namespace validates::detail {

/// Holds for an array whose items a patch must match, and can move out of it.
template <class T>
concept HasItemsToMatch =
    NeedsMatching<ItemOf<T>> && requires(T& items) { ItemOf<T>(std::move(*items.begin())); };

/// Says what becomes of each item of a patch's array.
template <class Item>
struct PatchedItems {
  std::vector<Item> old{};
  ItemMatches matches{};
  /// For each new item, this has the first member of the key that it gives, or null.
  std::vector<const JsonMember*> keys{};
};

/// Moves the items out of `target`, and matches those of `array` with them. A target that the mode
/// does not build on counts as empty.
template <class Reader, class T>
PatchedItems<ItemOf<T>> match_patched_items(T& target, const JsonValue& array, ReadMode mode,
                                            const JsonOptions& options) {
  PatchedItems<ItemOf<T>> patched;
  std::vector<OldItem> old_items;
  if (builds_on_target(mode)) {
    for (auto& item : target) {
      old_items.push_back(describe_item_before_patch(item));
      patched.old.push_back(std::move(item));
    }
  }
  std::vector<NewItem> new_items;
  std::size_t errors = 0;
  array.for_each_item([&](const JsonValue& given) {
    Reader reader{options};
    ItemOf<T> item{};
    reader.read(given, item, ReadMode::echo);
    ItemKey key = key_in_patch(item, given);
    patched.keys.push_back(key.member);
    new_items.push_back({{std::move(key.text), canonical_text(item, CanonicalForm::shown).text,
                          canonical_text(item, CanonicalForm::editable).text},
                         reader.missed_hidden_member()});
    // A long array of wrong items must not claim the memory of as many right ones.
    errors += reader.report.size();
    return errors <= options.max_errors;
  });
  patched.matches = match_items(old_items, new_items);
  return patched;
}

/// Returns whether `given` is what a response shows of `current`.
template <class Reader, class T>
bool echoes(const JsonValue& given, const T& current, const JsonOptions& options) {
  Reader reader{options};
  T echoed{};
  reader.read(given, echoed, ReadMode::echo);
  const std::string text = canonical_text(echoed, CanonicalForm::shown).text;
  return reader.report.ok() && !text.empty() &&
         text == canonical_text(current, CanonicalForm::shown).text;
}

}  // namespace validates::detail
