#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/impl/store/table_validation.hpp>
#include <validates/impl/write/cross_row/cascades.hpp>
#include <validates/impl/write/cross_row/cross_row_draft.hpp>
#include <validates/impl/write/cross_row/group_moves.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace validates::detail {

std::optional<store::Row> RelatedWrite::read_parent(std::size_t link,
                                                    const store::Row& child) const {
  const ParentLink& chosen = mapping.relations->parents[link];
  const TableMapping& parent = chosen.parent ? *chosen.parent : mapping;
  const store::Row key = store::project(child, chosen.reference.columns);
  if (store::detail::has_null(key)) return std::nullopt;
  if (store::detail::is_same_table(parent.table, mapping.table) &&
      key == store::project(child, mapping.table.primary_key))
    return child;
  if (attempt == nullptr) return mapping.store->read(parent.table, key);
  attempt->note_other_read();
  follow_cascades(*attempt, parent, key);
  return chosen.has_rules ? attempt->read(parent.table, key)
                          : attempt->draft().peek(parent.table, key);
}

std::optional<RowId> RelatedWrite::report_missing_parents(Report& report) const {
  std::optional<RowId> first;
  const std::vector<ParentLink>& links = mapping.relations->parents;
  for (std::size_t link = 0; link < links.size(); ++link) {
    const store::Reference& reference = links[link].reference;
    const RowId parent = parent_id(reference, *after);
    const bool is_unchanged =
        before != nullptr && store::project(*before, reference.columns) == parent.key;
    if (store::detail::has_null(parent.key) || (is_unchanged && !links[link].has_rules) ||
        read_parent(link, *after))
      continue;
    report_missing_parent(mapping, reference, report);
    if (!first) first = parent;
  }
  return first;
}

void RelatedWrite::add_to_commit(const LimitSource& limit_of) const {
  auto& draft = attempt->draft().cross_row();
  draft.add_references(mapping);
  StepRole role = attempt->role_of_next_write();
  --role.write;
  const std::vector<GroupDefinition>& groups = mapping.relations->groups;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    for (const GroupMove& move : group_moves(mapping.table, groups[at], before, after)) {
      draft.add_move(mapping, groups[at], move,
                     move.is_judged ? limit_of(at, *move.row) : std::nullopt, role);
    }
  }
}

void RelatedWrite::report_broken_limits(const LimitSource& limit_of, Report& report) const {
  const std::vector<GroupDefinition>& groups = mapping.relations->groups;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    for (const GroupMove& move : group_moves(mapping.table, groups[at], before, after)) {
      const auto declared = move.is_judged ? limit_of(at, *move.row) : std::nullopt;
      if (!declared) continue;
      store::GroupLimit limit = limit_for(mapping.table, groups[at], *move.row, declared->value);
      if (before != nullptr)
        limit.excluded_key = store::project(*before, mapping.table.primary_key);
      limit.extra = move.after;
      if (!mapping.store->meets(limit)) report_broken(mapping, groups[at], *declared, report);
    }
  }
}

void follow_cascades(Attempt& attempt, const TableMapping& mapping, const store::Row& key) {
  if (!key.empty() && !store::detail::has_null(key)) Cascades{attempt}.apply_to(mapping, key);
}

std::int64_t next_generated_key(Attempt& attempt, const TableMapping& mapping) {
  if (!has_auto_increment_key(mapping.table))
    throw_invalid_table(mapping.table, "next_id needs a primary key that is one generated integer");
  attempt.draft().wait_for_turn(mapping.table, {});
  std::size_t inserts = 0;
  for (const Attempt::Write& write : attempt.writes()) {
    if (write.operation == "insert" &&
        store::detail::is_same_table(write.mapping->table, mapping.table))
      ++inserts;
  }
  return attempt.draft().cross_row().next_key(mapping, inserts, attempt.draft().deadline());
}

}  // namespace validates::detail
