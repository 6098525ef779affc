#include <validates/detail/json/item_matching.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

/// Holds the state of one call of `match_items`.
class ItemMatcher {
 public:
  ItemMatcher(std::span<const OldItem> old_items, std::span<const NewItem> new_items)
      : old_{old_items},
        new_{new_items},
        is_continued_(old_items.size()),
        matches_(new_items.size()) {
    for (const OldItem& item : old_) {
      if (has_key(item)) ++key_counts_[item.key];
    }
  }

  ItemMatches run() && {
    match_by(&ItemIdentity::shown);
    match_by(&ItemIdentity::editable);
    match_by(&ItemIdentity::key);
    mark_repeated_keys();
    const bool may_lose_hidden = chose_among_equal_items() || may_have_edited_one();
    return {std::move(matches_), may_lose_hidden};
  }

 private:
  /// Old items that one text cannot tell apart. They are continued in order.
  struct EqualItems {
    std::vector<std::size_t> positions{};
    std::size_t taken = 0;
  };

  static bool has_key(const OldItem& item) { return item.is_key_stored && !item.key.empty(); }

  [[nodiscard]] bool has_own_key(const OldItem& item) const {
    return has_key(item) && key_counts_.at(item.key) == 1;
  }

  void match_by(std::string ItemIdentity::* text) {
    std::map<std::pair<std::string_view, std::string_view>, EqualItems> waiting;
    for (std::size_t at = 0; at < old_.size(); ++at) {
      const OldItem& item = old_[at];
      const bool is_known = text == &ItemIdentity::key ? has_own_key(item) : !(item.*text).empty();
      if (is_known && !is_continued_[at]) waiting[{item.key, item.*text}].positions.push_back(at);
    }
    for (std::size_t at = 0; at < new_.size(); ++at) {
      const auto found = waiting.find({new_[at].key, new_[at].*text});
      if (matches_[at].kind == ItemMatch::Kind::continues || found == waiting.end()) continue;
      EqualItems& equal = found->second;
      if (equal.taken == equal.positions.size()) continue;
      matches_[at] = {ItemMatch::Kind::continues, equal.positions[equal.taken++]};
      is_continued_[matches_[at].old] = true;
    }
    for (auto& [identity, equal] : waiting) {
      if (equal.taken > 0 && equal.positions.size() > 1) chosen_.push_back(std::move(equal));
    }
  }

  void mark_repeated_keys() {
    std::set<std::string_view> new_keys;
    for (std::size_t at = 0; at < new_.size(); ++at) {
      const std::string& key = new_[at].key;
      if (key.empty() || matches_[at].kind == ItemMatch::Kind::continues) continue;
      if (key_counts_.contains(key) || !new_keys.insert(key).second)
        matches_[at].kind = ItemMatch::Kind::repeats_key;
    }
  }

  /// Returns whether only some equal items were continued, although their hidden values differ.
  [[nodiscard]] bool chose_among_equal_items() const {
    return std::ranges::any_of(chosen_, [&](const EqualItems& equal) {
      const std::string& first = old_[equal.positions[0]].hidden;
      const auto is_gone = [&](std::size_t at) { return !is_continued_[at]; };
      const auto differs = [&](std::size_t at) { return old_[at].hidden != first; };
      return std::ranges::any_of(equal.positions, is_gone) &&
             std::ranges::any_of(equal.positions, differs);
    });
  }

  /// Without a key, an edit looks like the removal of one item and the addition of another.
  [[nodiscard]] bool may_have_edited_one() const {
    bool removes = false;
    for (std::size_t at = 0; at < old_.size(); ++at)
      removes =
          removes || (!is_continued_[at] && !old_[at].hidden.empty() && !has_own_key(old_[at]));
    bool adds = false;
    for (std::size_t at = 0; at < new_.size(); ++at)
      adds = adds || (matches_[at].kind != ItemMatch::Kind::continues && new_[at].omits_hidden);
    return removes && adds;
  }

  std::span<const OldItem> old_;
  std::span<const NewItem> new_;
  std::vector<bool> is_continued_;
  std::vector<ItemMatch> matches_;
  std::map<std::string_view, std::size_t> key_counts_;
  /// These are the groups of equal items of which at least one was continued.
  std::vector<EqualItems> chosen_;
};

ItemMatches match_items(std::span<const OldItem> old_items, std::span<const NewItem> new_items) {
  return ItemMatcher{old_items, new_items}.run();
}

}  // namespace validates::detail
