#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/draft.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <range/v3/algorithm/any_of.hpp>
#include <range/v3/algorithm/contains.hpp>

namespace validates::detail {

/// Empties those of the row's referring columns that can be empty.
inline void nullify(const TableMapping& mapping, const ParentLink& link, store::Row& row) {
  for (const std::size_t column : link.reference.columns) {
    if (mapping.table.columns[column].nullable) row[column] = store::Null{};
  }
}

/// Lets a batch see the cascades of its own erases, which the store performs only at the commit. A
/// parent's model does not know its children, so the work starts from a child when that is read,
/// and follows its references upwards.
class Cascades {
 public:
  explicit Cascades(Attempt& attempt) : attempt_{attempt}, draft_{attempt.draft()} {}

  /// Makes the draft's copy of the row show what the draft's erases have done to it.
  void apply_to(const TableMapping& mapping, const store::Row& key) {
    if (!cascade_may_reach(mapping)) return;
    std::optional<store::Row> row = draft_.peek(mapping.table, key);
    if (apply_to_copy(mapping, row, draft_.history(mapping.table, key).written_at))
      draft_.note_cascade(mapping.table, key, row);
  }

  /// Applies to a row the cascades of the erases that came after the draft's first `since` steps.
  /// Returns whether any has reached the row.
  bool apply_to_copy(const TableMapping& mapping, std::optional<store::Row>& row,
                     std::size_t since) {
    if (!cascade_may_reach(mapping)) return false;
    bool is_reached = false;
    for (const ParentLink& link : mapping.relations->parents) {
      const store::Reference& reference = link.reference;
      if (!row || !is_left_to_store(link) ||
          !was_erased({parent_of(mapping, link), store::project(*row, reference.columns), since}))
        continue;
      nullify(mapping, link, *row);
      if (reference.on_erase == store::OnErase::cascade) row.reset();
      is_reached = true;
    }
    return is_reached;
  }

  /// Returns whether the draft erases the parent of this row, and does not insert it again.
  bool removes_parent(const TableMapping& child, const ParentLink& link, const store::Row& row) {
    if (!draft_.has_erased()) return false;
    const TableMapping* const parent = parent_of(child, link);
    const store::Row key = store::project(row, link.reference.columns);
    if (!was_erased({parent, key, 0})) return false;
    apply_to(*parent, key);
    return !draft_.peek(parent->table, key);
  }

  /// Returns whether the draft's erases may make the store empty this column in some rows.
  [[nodiscard]] bool may_empty(const TableMapping& child, std::size_t column) const {
    return child.relations && ranges::any_of(child.relations->parents, [&](const ParentLink& link) {
             const TableMapping* const parent = parent_of(child, link);
             return parent != nullptr && is_left_to_store(link) &&
                    link.reference.on_erase == store::OnErase::nullify &&
                    ranges::contains(link.reference.columns, column) &&
                    (draft_.has_erased_in(parent->table) || cascade_may_reach(*parent));
           });
  }

 private:
  struct Ancestor {
    const TableMapping* mapping;
    store::Row key;
    /// Only erases after this many steps count, since the path to the row is no older than that.
    std::size_t since;
  };

  /// The draft knows at once of what the library itself does to children.
  static bool is_left_to_store(const ParentLink& link) {
    return link.reference.on_erase != store::OnErase::refuse && !link.is_applied_by_library;
  }

  /// Returns the parent's mapping, or null if it is not known. A parent that was given by name may
  /// not know its own parents, so a repository that the batch has used comes first.
  [[nodiscard]] const TableMapping* parent_of(const TableMapping& child,
                                              const ParentLink& link) const {
    if (link.resolved && !link.parent) return &child;
    if (link.resolved && !link.parent->given_by_name) return link.parent.get();
    for (const auto& used : attempt_.mappings()) {
      if (link.resolved ? store::detail::is_same_table(used->table, link.parent->table)
                        : used->model->param("type") == link.parent_model->param("type"))
        return used.get();
    }
    return link.parent.get();
  }

  /// Returns whether a cascade or a nullify can lead from a table in which the draft has erased a
  /// row to this one. Rows are read only if so.
  [[nodiscard]] bool cascade_may_reach(const TableMapping& mapping) const {
    if (!draft_.has_erased()) return false;
    std::vector<const TableMapping*> reached{&mapping};
    for (std::size_t at = 0; at < reached.size(); ++at) {
      if (!reached[at]->relations) continue;
      for (const ParentLink& link : reached[at]->relations->parents) {
        const TableMapping* const parent = parent_of(*reached[at], link);
        if (parent == nullptr || !is_left_to_store(link)) continue;
        if (draft_.has_erased_in(parent->table)) return true;
        if (!ranges::contains(reached, parent)) reached.push_back(parent);
      }
    }
    return false;
  }

  /// Returns whether the draft has erased the row, either directly or through a cascade.
  bool was_erased(Ancestor start) {
    std::vector<Ancestor> pending{std::move(start)};
    std::set<RowId> visited;
    while (!pending.empty()) {
      const auto [mapping, key, since] = std::move(pending.back());
      pending.pop_back();
      if (mapping == nullptr || store::detail::has_null(key)) continue;
      const store::Table& table = mapping->table;
      const Draft::History history = draft_.history(table, key);
      if (history.erased_at > since) return true;
      if (!cascade_may_reach(*mapping) || !visited.insert({table.schema, table.name, key}).second)
        continue;
      const std::optional<store::Row> row = draft_.peek(table, key);
      for (const ParentLink& link : mapping->relations->parents) {
        if (!row || !is_left_to_store(link) || link.reference.on_erase != store::OnErase::cascade)
          continue;
        pending.push_back({parent_of(*mapping, link), store::project(*row, link.reference.columns),
                           std::max(since, history.written_at)});
      }
    }
    return false;
  }

  Attempt& attempt_;
  Draft& draft_;
};

}  // namespace validates::detail
