#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

// When an array is replaced, an old item may hold values that the writer of the new array could not
// give. This header decides which old item each new one continues. Positions never decide that.
namespace validates::detail {

/// The texts by which an item is recognised. An empty text matches nothing.
struct ItemIdentity {
  /// This is the item's primary key.
  std::string key{};
  /// This has every value that the new array's writer can see.
  std::string shown{};
  /// This has the values that the writer can both see and set.
  std::string editable{};
};

struct OldItem : ItemIdentity {
  /// This is empty unless the item has hidden values. It differs between items whose values differ.
  std::string hidden{};
  /// False if the key is only a default, which does not identify the item.
  bool is_key_stored = true;
};

struct NewItem : ItemIdentity {
  /// False if the item gives every value that an old item could hide.
  bool omits_hidden = true;
};

struct ItemMatch {
  enum class Kind : std::uint8_t { continues, is_new, repeats_key };

  Kind kind = Kind::is_new;
  /// This is the position of the old item that is continued.
  std::size_t old = 0;
};

struct ItemMatches {
  /// This has one entry for each new item. No two continue the same old item.
  std::vector<ItemMatch> items{};
  /// True if an old item with hidden values is gone, but may have been edited rather than removed.
  bool may_lose_hidden = false;
};

/// Matches unchanged items first, and then the others by a key that only one old item has.
ItemMatches match_items(std::span<const OldItem> old_items, std::span<const NewItem> new_items);

}  // namespace validates::detail
