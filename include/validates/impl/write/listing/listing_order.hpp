#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <set>
#include <utility>
#include <vector>

namespace validates::detail {

/// Orders the rows of a listing by their exact values, whatever collation the store has.
class ListingOrder {
 public:
  explicit ListingOrder(const store::ListQuery& query)
      : columns_{store::detail::sort_columns(*query.table, query.table->indexes[query.index])},
        key_{query.table->primary_key},
        descending_{query.descending} {
    columns_.erase(columns_.begin(),
                   columns_.begin() + static_cast<std::ptrdiff_t>(query.prefix.size()));
  }

  /// Returns the values that order the row. They include its key, and so tell it from any other.
  [[nodiscard]] store::Row place_of(const store::Row& row) const {
    return store::project(row, columns_);
  }

  [[nodiscard]] std::size_t place_size() const { return columns_.size(); }

  /// Compares two places. A null is above all values, as a key that has yet to be generated will
  /// be.
  [[nodiscard]] bool precedes(const store::Row& one, const store::Row& other) const {
    const store::Row& low = descending_ ? other : one;
    const store::Row& high = descending_ ? one : other;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      if (low[at] == high[at]) continue;
      return store::is_null(high[at]) || (!store::is_null(low[at]) && low[at] < high[at]);
    }
    return false;
  }

  /// Returns, for each of the first `limit` rows of all the lists, the list that it comes from. The
  /// rows of one list keep their order.
  [[nodiscard]] std::vector<std::size_t> interleave(
      const std::vector<std::vector<store::Row>>& lists, std::size_t limit) const {
    std::vector<std::size_t> sources;
    std::vector<std::size_t> taken(lists.size());
    const auto next_place = [&](std::size_t at) { return place_of(lists[at][taken[at]]); };
    while (sources.size() < limit) {
      std::size_t first = lists.size();
      for (std::size_t at = 0; at < lists.size(); ++at) {
        if (taken[at] < lists[at].size() &&
            (first == lists.size() || precedes(next_place(at), next_place(first))))
          first = at;
      }
      if (first == lists.size()) break;
      sources.push_back(first);
      ++taken[first];
    }
    return sources;
  }

  /// Removes each row that an earlier list has, as it does if a collation joins two spellings.
  void remove_repeats(std::vector<std::vector<store::Row>>& lists) const {
    if (lists.size() == 1) return;
    std::set<store::Row> places;
    for (std::vector<store::Row>& rows : lists) {
      std::erase_if(rows, [&](const store::Row& row) {
        return !store::detail::has_null(store::project(row, key_)) &&
               !places.insert(place_of(row)).second;
      });
    }
  }

  [[nodiscard]] std::vector<store::Row> merge(std::vector<std::vector<store::Row>> lists) const {
    if (lists.size() == 1) return std::move(lists.front());
    std::vector<store::Row> rows;
    std::vector<std::size_t> taken(lists.size());
    for (const std::size_t source : interleave(lists, rows.max_size()))
      rows.push_back(std::move(lists[source][taken[source]++]));
    return rows;
  }

 private:
  std::vector<std::size_t> columns_;
  std::vector<std::size_t> key_;
  bool descending_;
};

}  // namespace validates::detail
