#pragma once

#include <validates/core/report.hpp>
#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/detail/write/draft.hpp>
#include <validates/detail/write/other_spellings.hpp>
#include <validates/detail/write/row_conversion.hpp>
#include <validates/rules/normalize.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/algorithm/contains.hpp>

// A unique index refuses only the spelling that is written. This header refuses a write whose text
// a row holds as an earlier release cleaned it. No commit guards the absence of such a row, because
// only an earlier release adds one, and it can do so just as well after the commit.
namespace validates::detail {

/// Looks for the stored rows that have the unique values of one written row.
struct UniqueRivals {
  const TableMapping& mapping;
  /// Null in a dry run, which reads straight from the store.
  Attempt* attempt;
  /// Empty for an insert.
  const store::Row& before;
  const store::Row& after;

  /// Returns false if no row has one of the other spellings. Otherwise it reports all that is
  /// taken, as the store would have.
  bool report_taken(const std::vector<store::Row>& spellings, Report& report) const {
    const std::vector<store::Index>& indexes = mapping.table.indexes;
    std::vector<std::size_t> blocked;
    for (std::size_t which = 0; which < indexes.size(); ++which) {
      if (gets_new_entry(indexes[which]) && has_other_spelling(which, spellings))
        blocked.push_back(which);
    }
    if (blocked.empty()) return false;

    std::vector<store::Violation> violations;
    const store::Row key = key_of(after);
    if (before.empty() && !store::detail::has_null(key) && current(key))
      violations.push_back({store::Violation::Kind::row_exists});
    for (std::size_t which = 0; which < indexes.size(); ++which) {
      if (ranges::contains(blocked, which) ||
          (gets_new_entry(indexes[which]) && has_rival(which, after)))
        violations.push_back({store::Violation::Kind::unique, which});
    }
    mapping.report_violations(violations, report);
    return true;
  }

 private:
  [[nodiscard]] store::Row key_of(const store::Row& row) const {
    return store::project(row, mapping.table.primary_key);
  }

  static bool same_entry(const store::Index& index, const store::Row& one,
                         const store::Row& other) {
    return store::detail::is_indexed(index, one) == store::detail::is_indexed(index, other) &&
           store::project(one, index.columns) == store::project(other, index.columns);
  }

  [[nodiscard]] bool gets_new_entry(const store::Index& index) const {
    return index.unique && store::detail::is_indexed(index, after) &&
           (before.empty() || !same_entry(index, before, after));
  }

  [[nodiscard]] bool has_other_spelling(std::size_t which,
                                        const std::vector<store::Row>& spellings) const {
    const std::vector<std::size_t>& columns = mapping.table.indexes[which].columns;
    std::vector<store::Row> tried{store::project(after, columns)};
    for (const store::Row& spelled : spellings) {
      store::Row values = store::project(spelled, columns);
      if (store::detail::has_null(values) || ranges::contains(tried, values)) continue;
      if (has_rival(which, spelled)) return true;
      tried.push_back(std::move(values));
    }
    return false;
  }

  /// A row that the batch has erased, or has given other values, is no rival.
  [[nodiscard]] bool has_rival(std::size_t which, const store::Row& spelled) const {
    const store::Index& index = mapping.table.indexes[which];
    const auto found = mapping.find_by_index(
        which, store::project(spelled, index.columns),
        attempt != nullptr ? attempt->draft().deadline() : store::no_deadline);
    if (!found || (!before.empty() && key_of(*found) == key_of(before))) return false;
    const std::optional<store::Row> rival = current(key_of(*found));
    return rival && same_entry(index, *rival, *found);
  }

  [[nodiscard]] std::optional<store::Row> current(const store::Row& key) const {
    if (attempt == nullptr) return mapping.store->read(mapping.table, key);
    if (mapping.relations) follow_cascades(*attempt, mapping, key);
    return attempt->draft().peek(mapping.table, key);
  }
};

/// Returns whether the built-in steps can carry this member's text into a unique index.
constexpr bool feeds_unique_index(const Description& model, std::string_view member) {
  if (declares_for_member(model, "normalizing"))
    return any_rule(model, [](const Description& rule) { return rule.name == "uniqueness"; });
  return declares_for_member(model, "normalized", member) &&
         precondition_lists_member(model, "uniqueness", member);
}

/// Keeps a record as the caller gave it, if its unique text may be stored in another spelling.
template <class T>
class TakenSpellings {
 public:
  explicit TakenSpellings([[maybe_unused]] const T& given) {
    if constexpr (applies) {
      if (are_possible(given)) given_.emplace(given);
    }
  }

  static bool are_possible(const T& given) {
    bool any = false;
    for_each_member<T>([&]<class Name>(Name /*name*/, [[maybe_unused]] auto get) {
      if constexpr (feeds_unique_index(shallow_description_of<T>, Name::value))
        any = any || may_have_other_spellings(get(given));
    });
    return any;
  }

  /// Does what `UniqueRivals::report_taken` does. `stored` is null for an insert, and `row` is the
  /// row to write.
  bool report(const TableMapping& mapping, Attempt* attempt, const T* stored, const store::Row& row,
              Report& errors) const {
    if constexpr (applies) {
      if (!given_) return false;
      Report ignored;
      const store::Row before = stored ? to_row(*stored, mapping, ignored) : store::Row{};
      const std::vector<store::Row> spellings = in_every_spelling(
          [&] { return to_row(normalized(*given_), mapping, ignored, stored == nullptr); });
      return UniqueRivals{mapping, attempt, before, row}.report_taken(spellings, errors);
    } else {
      return false;
    }
  }

 private:
  static constexpr bool applies = [] {
    bool any = false;
    for_each_member<T>([&](std::string_view name, auto /*get*/) {
      any = any || feeds_unique_index(shallow_description_of<T>, name);
    });
    return any;
  }();

  std::optional<T> given_;
};

}  // namespace validates::detail
