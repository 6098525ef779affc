#pragma once

#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/impl/write/cross_row/children.hpp>
#include <validates/impl/write/cross_row/group_moves.hpp>

#include <range/v3/algorithm/contains.hpp>

#include <cstddef>
#include <optional>
#include <set>
#include <utility>
#include <vector>

// A group's limit can be a member of its parent. An update of the parent that tightens such a limit
// is judged as a child's write is.
namespace validates::detail {

/// Collects the checks that one update of a parent needs for one rule on a group.
class ParentLimit {
 public:
  /// If `was_tightened`, an earlier write of the commit has tightened the limit, so that even a
  /// looser one must be checked.
  ParentLimit(const RelatedWrite& update, const ChildLink& children, std::size_t position,
              bool was_tightened)
      : update_{update}, children_{children}, position_{position}, was_tightened_{was_tightened} {}

  void add_checks(std::vector<GroupCheck>& checks) const {
    const store::Row key = store::project(*update_.after, update_.access.mapping.table.primary_key);
    const std::vector<std::size_t>& referring = children_.link->reference.columns;
    // A condition may depend on the child, so only the children can show that such a limit is
    // tighter.
    const std::optional<DeclaredLimit> for_all =
        group_.is_conditional ? std::nullopt : tightened(nullptr);
    if (!group_.is_conditional && !for_all) return;
    if (for_all && group_.scope.size() == referring.size()) {
      store::Row scope(child_.table.columns.size());
      for (std::size_t at = 0; at < key.size(); ++at) scope[referring[at]] = key[at];
      checks.push_back({&child_, &group_, std::move(scope), *for_all, &update_.access.mapping});
      return;
    }

    std::set<store::Row> scopes;
    for (store::Row& row : all_children(update_.access.attempt, children_, key)) {
      if (!takes_part(child_.table, group_, &row)) continue;
      const std::optional<DeclaredLimit> limit = for_all ? for_all : tightened(&row);
      if (limit && scopes.insert(store::project(row, group_.scope)).second)
        checks.push_back({&child_, &group_, std::move(row), *limit, &update_.access.mapping});
    }
  }

 private:
  /// Returns the new limit if it must be checked.
  [[nodiscard]] std::optional<DeclaredLimit> tightened(const store::Row* child) const {
    const auto under = [&](const store::Row& parent) {
      return child_.relations->hooks.limit_under(update_.access.of(child_), position_, child,
                                                 parent);
    };
    const std::optional<DeclaredLimit> old = under(*update_.before);
    const std::optional<DeclaredLimit> now = under(*update_.after);
    if (!now || !old || was_tightened_) return now;
    const bool is_tighter = group_.at_most ? now->value < old->value : now->value > old->value;
    return is_tighter ? now : std::nullopt;
  }

  const RelatedWrite& update_;
  const ChildLink& children_;
  std::size_t position_;
  bool was_tightened_;
  const TableMapping& child_ = *children_.child;
  const GroupDefinition& group_ = child_.relations->groups[position_];
};

/// Returns the checks that an update needs for its children's groups. Earlier writes of the commit
/// have tightened the limits of `tightened`.
inline std::vector<GroupCheck> limits_set_by_parent(
    const RelatedWrite& update, const std::vector<const GroupDefinition*>& tightened) {
  std::vector<GroupCheck> checks;
  for (const ChildLink& children : update.access.mapping.relations->children) {
    for (const std::size_t position : children.limited_groups) {
      const GroupDefinition* const group = &children.child->relations->groups[position];
      ParentLimit{update, children, position, ranges::contains(tightened, group)}.add_checks(
          checks);
    }
  }
  return checks;
}

}  // namespace validates::detail
