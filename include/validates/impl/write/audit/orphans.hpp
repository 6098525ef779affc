#pragma once

#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/impl/write/audit/findings.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

namespace validates::detail {

/// Remembers a limited number of digests, and forgets them all when it is full.
class DigestCache {
 public:
  [[nodiscard]] bool contains(Digest digest) const { return digests_.contains(digest); }

  void add(Digest digest) {
    if (digests_.size() == capacity) digests_.clear();
    digests_.insert(digest);
  }

 private:
  static constexpr std::size_t capacity = 1U << 16U;

  std::unordered_set<Digest> digests_;
};

/// Finds the rows whose parents seem to be missing, with one read for each page and reference.
class OrphanScreen {
 public:
  explicit OrphanScreen(const TableMapping& mapping) : mapping_{mapping} {}

  /// Sets the flags of those rows.
  void flag(const std::vector<store::Row>& rows, std::vector<bool>& is_suspect) {
    const std::vector<ParentLink>& links = mapping_.relations->parents;
    for (std::size_t at = 0; at < links.size(); ++at) flag(links[at], at, rows, is_suspect);
  }

 private:
  void flag(const ParentLink& link, Digest seed, const std::vector<store::Row>& rows,
            std::vector<bool>& is_suspect) {
    std::map<store::Row, std::vector<std::size_t>> children;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      std::optional<store::Row> key = link.parent_key(rows[at]);
      if (key && !known_parents_.contains(digest_of(*key, seed)))
        children[std::move(*key)].push_back(at);
    }
    if (children.empty()) return;
    std::vector<store::Row> keys;
    keys.reserve(children.size());
    for (const auto& [key, positions] : children) keys.push_back(key);
    const std::vector<std::optional<store::Row>> parents =
        mapping_.store->read_many(link.reference.parent, keys);
    for (std::size_t at = 0; at < keys.size(); ++at) {
      if (parents[at] == keys[at]) {
        known_parents_.add(digest_of(keys[at], seed));
        continue;
      }
      for (const std::size_t child : children[keys[at]]) is_suspect[child] = true;
    }
  }

  const TableMapping& mapping_;
  DigestCache known_parents_;
};

}  // namespace validates::detail
