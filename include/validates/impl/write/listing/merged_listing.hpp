#pragma once

#include <validates/impl/store/position.hpp>
#include <validates/impl/write/listing/listing_order.hpp>
#include <validates/impl/write/null_parts.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/contains.hpp>
#include <range/v3/algorithm/count.hpp>
#include <range/v3/algorithm/move.hpp>
#include <range/v3/iterator/insert_iterators.hpp>

namespace validates::detail {

/// Reads one page of a listing whose values have several spellings, or that is ordered by a
/// nullable column. The store lists each spelling and each null part by itself, and this class
/// merges them.
///
/// While only one spelling has rows, a position is the store's own, which fits every spelling.
/// Otherwise it is a null, the direction, the place of the page's last row, and then for each part
/// the size of the store's position, or -1 if the part has ended, and that position.
class MergedListing {
 public:
  /// `query` is that of the whole index for any one spelling, without a position.
  MergedListing(Store& store, store::ListQuery query, const std::vector<IndexPart>& parts)
      : store_{store}, query_{std::move(query)} {
    for (const IndexPart& part : parts) {
      parts_.push_back({&part, part.starts_with_null != query_.descending});
      has_several_indexes_ = has_several_indexes_ || part.index != query_.index;
    }
  }

  store::ListResult read_after(const store::Row& position, const store::RowVisitor& visit) && {
    const bool is_merged =
        has_several_indexes_ || (!position.empty() && store::is_null(position.front()));
    if (is_merged) {
      is_valid_ = position.empty() || resume(position);
    } else {
      for (Part& part : parts_) part.after = position;
    }
    std::vector<store::Row> rows;
    while (is_valid_ && rows.empty() && !has_ended()) rows = read_page();
    if (!is_valid_) return {.position_is_valid = false};

    store::ListResult result;
    if (!has_ended()) {
      result.next =
          is_merged || parts_with_rows_ > 1 ? merged_position(rows.back()) : open_part()->after;
    }
    for (store::Row& row : rows) visit(row);
    return result;
  }

 private:
  struct Part {
    const IndexPart* source;
    /// True if all its rows follow those of each part without this flag, as nulls follow values.
    bool comes_last;
    store::Row after{};
    bool has_ended = false;
  };

  static constexpr std::size_t skipping_page_size = 1000;

  [[nodiscard]] const Part* open_part() const {
    for (const Part& part : parts_) {
      if (!part.has_ended) return &part;
    }
    return nullptr;
  }

  [[nodiscard]] bool has_ended() const { return open_part() == nullptr; }

  /// Returns the next rows of the part, and moves the part past them.
  std::vector<store::Row> advance(Part& part, std::size_t limit) {
    std::vector<store::Row> rows;
    if (part.has_ended || limit == 0) return rows;
    store::ListResult result =
        store_.list({query_.table, part.source->index, part.source->prefix, part.after,
                     query_.descending, limit},
                    [&](store::Row& row) { rows.push_back(std::move(row)); });
    is_valid_ = is_valid_ && result.position_is_valid;
    part.has_ended = result.next.empty();
    part.after = std::move(result.next);
    return rows;
  }

  /// `first_places` has the place of the first row of each part that has been read.
  std::vector<store::Row> read_ahead(Part& part, std::vector<store::Row>& first_places) {
    std::vector<store::Row> rows = advance(part, query_.limit);
    if (rows.empty()) return rows;
    store::Row place = order_.place_of(rows.front());
    if (ranges::contains(first_places, place)) {
      // The column's collation takes this spelling for an earlier one.
      part.has_ended = true;
      return {};
    }
    first_places.push_back(std::move(place));
    return rows;
  }

  /// The store gives a position only for the end of a page. So a part of which the merged page has
  /// only some rows is read again, up to the last of those.
  std::vector<store::Row> read_page() {
    std::vector<Part> ahead = parts_;
    std::vector<std::vector<store::Row>> lists(parts_.size());
    std::vector<store::Row> first_places;
    const auto read_parts = [&](bool comes_last) {
      for (std::size_t at = 0; at < ahead.size(); ++at) {
        if (ahead[at].comes_last == comes_last) lists[at] = read_ahead(ahead[at], first_places);
      }
    };
    read_parts(false);
    // Any of those that has further rows has filled the page.
    if (ranges::all_of(ahead, [](const Part& part) { return part.comes_last || part.has_ended; }))
      read_parts(true);
    parts_with_rows_ = first_places.size();

    std::vector<std::size_t> shares(parts_.size());
    for (const std::size_t source : order_.interleave(lists, query_.limit)) ++shares[source];
    for (std::size_t at = 0; at < parts_.size(); ++at) {
      if (shares[at] == lists[at].size()) {
        parts_[at] = std::move(ahead[at]);
      } else {
        lists[at] = advance(parts_[at], shares[at]);
      }
    }
    return order_.merge(std::move(lists));
  }

  [[nodiscard]] store::Row merged_position(const store::Row& last) const {
    store::Row position{store::Null{}, direction()};
    ranges::move(order_.place_of(last), ranges::back_inserter(position));
    for (const Part& part : parts_) {
      position.emplace_back(part.has_ended ? -1 : static_cast<std::int64_t>(part.after.size()));
      if (!part.has_ended) position.insert(position.end(), part.after.begin(), part.after.end());
    }
    return position;
  }

  [[nodiscard]] store::Value direction() const { return std::int64_t{query_.descending ? 1 : 0}; }

  /// Returns false if the values, which a client has held, are no merged position.
  bool resume(const store::Row& position) {
    auto next = position.begin() + 1;
    const auto take = [&](std::size_t count) -> std::optional<store::Row> {
      if (std::cmp_greater(count, position.end() - next)) return std::nullopt;
      const auto first = std::exchange(next, next + static_cast<std::ptrdiff_t>(count));
      return store::Row(first, next);
    };
    const std::optional<store::Row> earlier_direction = take(1);
    const std::optional<store::Row> place = take(order_.place_size());
    if (!store::is_null(position.front()) || !earlier_direction || !place) return false;
    for (Part& part : parts_) {
      const auto* size = next == position.end() ? nullptr : std::get_if<std::int64_t>(&*next++);
      if (size == nullptr) return false;
      part.has_ended = *size < 0;
      std::optional<store::Row> after = take(part.has_ended ? 0 : static_cast<std::size_t>(*size));
      if (!after) return false;
      part.after = std::move(*after);
    }
    if (next != position.end()) return false;
    if (earlier_direction->front() != direction()) turn_round(*place);
    return true;
  }

  /// Sets the parts, whose positions are for the other direction, to what follows the place.
  void turn_round(const store::Row& place) {
    const bool comes_last = store::is_null(place.front()) != query_.descending;
    const bool is_in_one_part = ranges::count(parts_, comes_last, &Part::comes_last) == 1;
    for (Part& part : parts_) {
      if (part.comes_last == comes_last && is_in_one_part && !part.has_ended) continue;
      part.after.clear();
      part.has_ended = comes_last && !part.comes_last;
      if (part.comes_last == comes_last) skip_past(part, place);
    }
  }

  /// Moves a part from its start past the place. Its own position cannot serve for turning round,
  /// since that would leave out the row that it is on.
  void skip_past(Part& part, const store::Row& place) {
    while (!part.has_ended) {
      Part ahead = part;
      const std::vector<store::Row> rows = advance(ahead, skipping_page_size);
      const std::size_t skipped = store::detail::find_position(rows, [&](const store::Row& row) {
        return order_.precedes(place, order_.place_of(row));
      });
      if (skipped < rows.size()) {
        advance(part, skipped);
        return;
      }
      part = std::move(ahead);
    }
  }

  Store& store_;
  store::ListQuery query_;
  ListingOrder order_{query_};
  std::vector<Part> parts_;
  std::size_t parts_with_rows_ = 0;
  bool has_several_indexes_ = false;
  bool is_valid_ = true;
};

}  // namespace validates::detail
