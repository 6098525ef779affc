#include <validates/detail/rules/review/model_graph.hpp>
#include <validates/detail/write/cross_row/model_set.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/tenant_view.hpp>
#include <validates/impl/store/table_validation.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/contains.hpp>
#include <range/v3/algorithm/move.hpp>
#include <range/v3/iterator/insert_iterators.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {
namespace {

/// Returns the positions, among the model's groups, of those whose limit this `child_of` supplies.
std::vector<std::size_t> groups_limited_by(const Description& model, const Description& reference) {
  std::vector<std::size_t> limited;
  std::size_t position = 0;
  any_rule(model, [&](const Description& rule) {
    const auto is_this_rule = [&](const Description& inner) { return &inner == &rule; };
    if (has_parents_limit(rule, reference) && any_rule(reference, is_this_rule))
      limited.push_back(position);
    position += is_group_rule(rule) ? 1U : 0U;
    return false;
  });
  return limited;
}

void add_count(TableMapping& parent, std::size_t column) {
  if (column == parent.members.size() || column == parent.version || column == parent.tenant ||
      parent.table.columns[column].generated ||
      ranges::contains(parent.table.primary_key, column) ||
      ranges::contains(parent.numbers, column))
    throw_invalid_table(parent.table, "a count needs a stored member that nothing else assigns");
  if (!ranges::contains(parent.counts, column)) parent.counts.push_back(column);
}

/// The functions of `is::writing` see the new record before the store does.
void check_generated_members(const TableMapping& mapping) {
  if (!declares_across_rows(*mapping.model, "writing")) return;
  const store::Table& table = mapping.table;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (!table.columns[column].generated ||
        (has_auto_increment_key(table) && column == table.primary_key[0]))
      continue;
    throw_invalid_table(table, fmt::format("a model with is::writing can generate only an integer "
                                           "primary key, and not '{}'",
                                           mapping.members[column]));
  }
}

bool refers_to_any(const store::Reference& reference, std::span<const TableMapping* const> tables) {
  for (const TableMapping* mapping : tables) {
    if (reference.parent.schema == mapping->table.schema &&
        reference.parent.name == mapping->table.name)
      return true;
  }
  return false;
}

void create_in_order(const std::vector<const TableMapping*>& mappings) {
  std::vector<const store::Reference*> earlier;
  for (const TableMapping* const& mapping : mappings) {
    const std::vector<const store::Reference*> own = held_references(*mapping);
    std::vector<const store::Reference*> references = own;
    for (const store::Reference* reference : earlier) {
      if (refers_to_any(*reference, {&mapping, 1})) references.push_back(reference);
    }
    mapping->store->prepare(mapping->table, references);
    earlier.insert(earlier.end(), own.begin(), own.end());
  }
}

}  // namespace

TableMapping& ModelSet::add(std::shared_ptr<TableMapping> mapping) {
  mapping->set = this;
  has_tenants_ = has_tenants_ || mapping->tenant;
  return *mappings_.emplace_back(std::move(mapping));
}

const TableMapping& ModelSet::mapping_of(std::string_view type) const {
  for (const auto& mapping : mappings_) {
    if (mapping->model->param("type").text == type) return *mapping;
  }
  throw std::invalid_argument{fmt::format("Repositories has no table for {}", type)};
}

void ModelSet::connect() {
  std::vector<const Description*> models;
  models.reserve(mappings_.size());
  for (const auto& mapping : mappings_) models.push_back(mapping->model);
  const ModelGraph graph{models};
  std::vector<std::size_t> links_seen(mappings_.size());
  for (const ModelGraph::Edge& edge : graph.edges()) {
    const TableMapping& child = *mappings_[edge.child];
    TableMapping& parent = *mappings_[edge.parent];
    ParentLink& link = child.relations->parents[links_seen[edge.child]++];
    link.is_applied_by_library = edge.is_applied_by_library;
    for (const Counter& counter : link.counters) add_count(parent, counter.column);
    if (ModelGraph::needs_parent_of(edge))
      parent.relations->children.push_back(
          {&child, &link, groups_limited_by(*child.model, *edge.reference)});
  }
  find_links_to_tenants();
  for (const auto& mapping : mappings_) {
    check_table(mapping->table);
    check_generated_members(*mapping);
    if (mapping->relations) register_cascades(*mapping);
  }
}

// Each round reaches at least one generation further from the models that have a tenant.
void ModelSet::find_links_to_tenants() {
  for (std::size_t round = 0; has_tenants_ && round < mappings_.size(); ++round) {
    for (const auto& mapping : mappings_) {
      if (!mapping->relations || mapping->tenant) continue;
      for (ParentLink& link : mapping->relations->parents)
        link.leads_to_tenant = belongs_to_tenants(*link.parent);
    }
  }
}

const TableMapping* ModelSet::tenants_table_below(const TableMapping& mapping) const {
  std::vector<const TableMapping*> erased{&mapping};
  for (std::size_t at = 0; at < erased.size(); ++at) {
    for (const auto& child : mappings_) {
      if (!child->relations) continue;
      for (const ParentLink& link : child->relations->parents) {
        const store::OnErase on_erase = link.reference.on_erase;
        if (link.parent.get() != erased[at] || on_erase == store::OnErase::refuse) continue;
        if (belongs_to_tenants(*child)) return child.get();
        if (on_erase == store::OnErase::cascade && !ranges::contains(erased, child.get()))
          erased.push_back(child.get());
      }
    }
  }
  return nullptr;
}

std::vector<const TableMapping*> ModelSet::parents_first(const TableMapping* only) const {
  std::vector<const TableMapping*> entered;
  std::vector<const TableMapping*> ordered;
  const std::function<void(const TableMapping&)> enter = [&](const TableMapping& mapping) {
    if (ranges::contains(entered, &mapping)) return;
    entered.push_back(&mapping);
    if (mapping.relations) {
      for (const ParentLink& link : mapping.relations->parents) {
        if (link.has_foreign_key) enter(*link.parent);
      }
    }
    ordered.push_back(&mapping);
  };
  for (const auto& mapping : mappings_) {
    if (only == nullptr || mapping.get() == only) enter(*mapping);
  }
  return ordered;
}

void ModelSet::create_table(const TableMapping& mapping) const {
  create_in_order(parents_first(&mapping));
}

void ModelSet::create_tables() const { create_in_order(parents_first()); }

std::vector<store::Mismatch> ModelSet::verify_tables() const {
  std::vector<store::Mismatch> found;
  for (const TableMapping* mapping : parents_first())
    ranges::move(verify_model_table(*mapping), ranges::back_inserter(found));
  return found;
}

// A database that adds foreign keys by statements of their own ends a table's SQL with them. Those
// that refer to a later table are moved to the very end.
std::string ModelSet::ddl() const {
  const std::vector<const TableMapping*> ordered = parents_first();
  std::string sql;
  std::string last;
  for (std::size_t at = 0; at < ordered.size(); ++at) {
    std::vector<const store::Reference*> references;
    std::vector<const store::Reference*> to_later;
    for (const store::Reference* reference : held_references(*ordered[at]))
      (refers_to_any(*reference, std::span{ordered}.first(at + 1)) ? references : to_later)
          .push_back(reference);
    const std::string early = model_table_ddl(*ordered[at], references);
    references.insert(references.end(), to_later.begin(), to_later.end());
    const std::string whole = model_table_ddl(*ordered[at], references);
    sql += whole.starts_with(early) ? early : whole;
    if (whole.starts_with(early)) last += whole.substr(early.size());
  }
  return sql + last;
}

}  // namespace validates::detail
