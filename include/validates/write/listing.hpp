#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/write/listing/list_rows.hpp>
#include <validates/detail/write/row_conversion.hpp>
#include <validates/write/list_options.hpp>

#include <range/v3/range_fwd.hpp>

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace validates {

template <class T>
struct [[nodiscard]] ListPage {
  std::vector<T> records{};
  /// If more records follow, this URL-safe cursor leads to them.
  std::optional<std::string> next{};
  /// This has the error `invalid_cursor` if `after` is not a cursor of this listing.
  Report report{};
};

/// The records that `Repository::list` selects, as a view that reads them a page at a time. It is
/// immutable, so threads can share it, and each iteration reads afresh. It must not outlive the
/// store. Pages are found by key, so a record that stays unchanged appears exactly once.
/// `CanPage` is false if a write-only member orders the records.
template <class T, bool CanPage = true>
class ListRange : public ranges::view_base {
 public:
  class Iterator;

  ListRange() = default;
  ListRange(std::shared_ptr<const detail::TableMapping> mapping, detail::IndexLookup lookup)
      : mapping_{std::move(mapping)}, lookup_{std::move(lookup)} {}

  [[nodiscard]] Iterator begin() const { return Iterator{*this}; }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

  /// Returns the same records from the last to the first, in a loop and in pages.
  [[nodiscard]] ListRange descending() const {
    ListRange reversed = *this;
    reversed.descending_ = true;
    return reversed;
  }

  /// Reads one page. Throws `std::invalid_argument` for a size that is out of range.
  [[nodiscard]] ListPage<T> page(ListOptions options = {}) const {
    static_assert(CanPage,
                  "validates: a page cannot be ordered by a write-only member, even in the primary "
                  "key, since its cursor would show the value");
    ListPage<T> found;
    options.descending = options.descending || descending_;
    if (mapping_)
      found.next = detail::read_page(*mapping_, lookup_, options,
                                     adding_to(found.records, options.size), found.report);
    return found;
  }

 private:
  /// A loop's pages start small for a caller that wants few records, and grow to this size.
  static constexpr std::size_t largest_loop_page = 1000;

  [[nodiscard]] store::RowVisitor adding_to(std::vector<T>& records, std::size_t size) const {
    records.reserve(size < largest_loop_page ? size : largest_loop_page);
    return [this, &records](store::Row& row) {
      records.push_back(detail::take_row<T>(row, *mapping_));
    };
  }

  std::shared_ptr<const detail::TableMapping> mapping_;
  detail::IndexLookup lookup_;
  bool descending_ = false;
};

/// An input iterator. It reads a page only when a record of that page is asked for, and a reference
/// to a record is valid until the next increment.
template <class T, bool CanPage>
class ListRange<T, CanPage>::Iterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = T;
  using difference_type = std::ptrdiff_t;

  Iterator() = default;
  explicit Iterator(const ListRange& range) : state_{std::make_shared<State>(range)} {}

  const T& operator*() const { return *state_->current(); }
  const T* operator->() const { return state_->current(); }

  Iterator& operator++() {
    state_->advance();
    return *this;
  }
  void operator++(int) { ++*this; }

  bool operator==(std::default_sentinel_t /*end*/) const { return state_->current() == nullptr; }

 private:
  class State {
   public:
    explicit State(ListRange range)
        : range_{std::move(range)}, options_{.descending = range_.descending_} {}

    /// Returns null at the end.
    const T* current() {
      if (at_ == records_.size() && has_more_) read_next_page();
      return at_ < records_.size() ? &records_[at_] : nullptr;
    }

    void advance() {
      if (current() != nullptr) ++at_;
    }

   private:
    void read_next_page() {
      std::vector<T> page;
      Report report;
      store::Row next = detail::read_after(*range_.mapping_, range_.lookup_, position_, options_,
                                           range_.adding_to(page, options_.size), report);
      if (!report.ok()) throw ValidationError{std::move(report)};
      records_ = std::move(page);
      at_ = 0;
      has_more_ = !next.empty();
      position_ = std::move(next);
      options_.size = std::min(2 * options_.size, largest_loop_page);
    }

    ListRange range_;
    ListOptions options_;
    store::Row position_;
    bool has_more_ = range_.mapping_ != nullptr;
    std::vector<T> records_;
    std::size_t at_ = 0;
  };

  std::shared_ptr<State> state_;
};

}  // namespace validates
