#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/case_folding.hpp>
#include <validates/impl/write/audit/findings.hpp>
#include <validates/store/store.hpp>

#include <range/v3/algorithm/any_of.hpp>
#include <range/v3/algorithm/contains.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace validates::detail {

/// Finds the rows that share a unique value which no stored index guards. A first walk keeps a
/// digest of each such value. Only if two are equal, a second walk finds the rows that have them.
class DuplicateSearch {
 public:
  explicit DuplicateSearch(const TableMapping& mapping) : mapping_{mapping} {}

  /// Takes a page of the first walk.
  void collect(const store::WalkPage& page) {
    for (const std::size_t which : page.unenforced_indexes) is_unenforced_[which] = true;
    for_each_entry(page, [&](std::size_t /*which*/, const store::Row& /*row*/, Digest digest) {
      digests_.push_back(digest);
    });
  }

  /// Ends the first walk, and returns whether a second one is needed.
  [[nodiscard]] bool find_repeats() {
    std::sort(digests_.begin(), digests_.end());
    for (std::size_t at = 1; at < digests_.size(); ++at) {
      if (digests_[at] == digests_[at - 1]) holders_.try_emplace(digests_[at]);
    }
    digests_ = {};
    return !holders_.empty();
  }

  /// Takes a page of the second walk. `report` gets each duplicate row and the index's position.
  void confirm(const store::WalkPage& page, const auto& report) {
    for_each_entry(page, [&](std::size_t which, const store::Row& row, Digest digest) {
      const auto found = holders_.find(digest);
      if (found == holders_.end()) return;
      Holder& first = found->second;
      const store::Row key = store::project(row, table_.primary_key);
      if (first.key == key) return;
      const Verdict verdict =
          first.key.empty() ? Verdict::first_has_left : judge(which, first.key, row);
      if (verdict == Verdict::first_has_left) first = {key};
      if (verdict != Verdict::duplicates) return;
      if (!std::exchange(first.is_reported, true)) report(first.key, which);
      report(key, which);
    });
  }

 private:
  struct Holder {
    store::Row key{};
    bool is_reported = false;
  };

  enum class Verdict : std::uint8_t { duplicates, first_has_left, second_has_left };

  static store::Row entry_of(const store::Index& index, const store::Row& row) {
    return store::detail::fold_entry(index, store::project(row, index.columns));
  }

  [[nodiscard]] bool decides_entry(const store::Index& index, std::size_t column) const {
    return ranges::contains(index.columns, column) || store::detail::filters_on(index, column) ||
           ranges::contains(table_.primary_key, column);
  }

  /// A stored index lets other programs add other spellings of a text, so those are compared too.
  void for_each_entry(const store::WalkPage& page, const auto& visit) const {
    for (std::size_t which = 0; which < table_.indexes.size(); ++which) {
      const store::Index& index = table_.indexes[which];
      if (!is_unenforced_[which] && !index.ignore_case) continue;
      std::vector<bool> is_unknown(page.rows.size());
      for (const store::UnreadableValue& value : page.unreadable)
        is_unknown[value.row] = is_unknown[value.row] || decides_entry(index, value.column);
      for (std::size_t at = 0; at < page.rows.size(); ++at) {
        const store::Row& row = page.rows[at];
        if (!is_unknown[at] && store::detail::is_indexed(index, row) &&
            (is_unenforced_[which] ||
             store::detail::has_other_spellings(index, row[index.columns[0]])))
          visit(which, row, digest_of(entry_of(index, row), which));
      }
    }
  }

  /// The rows are read in turn, three times. Writers could fake a duplicate only by handing the
  /// entry over between every two of those reads.
  [[nodiscard]] Verdict judge(std::size_t which, const store::Row& first_key,
                              const store::Row& second) const {
    const store::Index& index = table_.indexes[which];
    const store::Row entry = entry_of(index, second);
    const store::Row second_key = store::project(second, table_.primary_key);
    const std::array keys{first_key, second_key, first_key, second_key, first_key, second_key};
    const std::vector<std::optional<store::Row>> rows = read_entries(index, keys);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (!rows[at] || !store::detail::is_indexed(index, *rows[at]) ||
          entry_of(index, *rows[at]) != entry)
        return at % 2 == 0 ? Verdict::first_has_left : Verdict::second_has_left;
    }
    return Verdict::duplicates;
  }

  /// Reads the rows one after the other. Their other columns may be unreadable, and are left null.
  [[nodiscard]] std::vector<std::optional<store::Row>> read_entries(
      const store::Index& index, std::span<const store::Row> keys) const {
    store::Table view{.name = table_.name, .schema = table_.schema, .scans_by_key = false};
    std::vector<std::size_t> columns = table_.primary_key;
    for (std::size_t column = 0; column < table_.columns.size(); ++column) {
      if (decides_entry(index, column) && !ranges::contains(columns, column))
        columns.push_back(column);
    }
    for (const std::size_t column : columns) {
      if (view.columns.size() < table_.primary_key.size())
        view.primary_key.push_back(view.columns.size());
      view.columns.push_back(table_.columns[column]);
    }
    std::vector<std::optional<store::Row>> rows = mapping_.store->read_many(view, keys);
    for (std::optional<store::Row>& row : rows) {
      if (!row) continue;
      store::Row whole(table_.columns.size());
      for (std::size_t at = 0; at < columns.size(); ++at)
        whole[columns[at]] = std::move((*row)[at]);
      row = std::move(whole);
    }
    return rows;
  }

  const TableMapping& mapping_;
  const store::Table& table_ = mapping_.table;
  std::vector<bool> is_unenforced_ = std::vector<bool>(table_.indexes.size());
  /// Unlike a vector, a deque never holds its items twice as it grows.
  std::deque<Digest> digests_;
  /// For each digest that is repeated, this has the first row of the second walk that has it.
  std::map<Digest, Holder> holders_;
};

}  // namespace validates::detail
