#pragma once

#include <validates/store/value.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace validates::store::detail {

/// Compares two keys only up to the length of the shorter one, so that looking up a prefix finds
/// all the entries that start with it.
struct PrefixOrder {
  using is_transparent = void;

  bool operator()(std::span<const Value> left, std::span<const Value> right) const {
    const std::size_t width = std::min(left.size(), right.size());
    return std::ranges::lexicographical_compare(left.first(width), right.first(width));
  }
};

/// Maps the keys of an index's entries to rows. All the indexes of a table share the same rows.
using OrderedIndex = std::map<Row, std::shared_ptr<const Row>, PrefixOrder>;

/// Makes changes to indexes, and undoes them on destruction unless `keep` was called. Undoing
/// allocates nothing, so it cannot fail.
class UndoLog {
 public:
  UndoLog() = default;
  UndoLog(const UndoLog&) = delete;
  UndoLog& operator=(const UndoLog&) = delete;

  ~UndoLog() {
    for (; !changes_.empty(); changes_.pop_back()) {
      auto& [entries, key, removed] = changes_.back();
      if (removed) {
        entries->insert(std::move(removed));
      } else {
        entries->erase(key);
      }
    }
  }

  void add(OrderedIndex& entries, Row key, std::shared_ptr<const Row> row) {
    changes_.push_back({&entries, key, {}});
    entries.emplace(std::move(key), std::move(row));
  }

  void remove(OrderedIndex& entries, Row key) {
    changes_.push_back({&entries, std::move(key), {}});
    changes_.back().removed = entries.extract(changes_.back().key);
  }

  void keep() { changes_.clear(); }

 private:
  struct Change {
    OrderedIndex* entries;
    Row key;
    OrderedIndex::node_type removed;
  };

  std::vector<Change> changes_;
};

}  // namespace validates::store::detail
