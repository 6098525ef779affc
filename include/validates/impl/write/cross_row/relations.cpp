#include <validates/detail/rules/review/cross_row_flaws.hpp>
#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/cross_row/model_set.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/tenant_view.hpp>
#include <validates/impl/store/group_semantics.hpp>
#include <validates/impl/store/table_validation.hpp>
#include <validates/impl/write/cascade_registry.hpp>
#include <validates/impl/write/check_constraints.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/contains.hpp>
#include <range/v3/algorithm/count.hpp>

#include <cstddef>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

bool RowFilters::admit(const store::Row& row) const {
  return store::detail::passes_all(required, row) && !store::detail::passes_any(excluded, row);
}

std::optional<store::Row> ParentLink::parent_key(const store::Row& child) const {
  store::Row key = store::project(child, reference.columns);
  if (store::detail::has_null(key) || !store::detail::passes_all(kind, child)) return std::nullopt;
  return key;
}

IndexLookup ParentLink::children_of(const store::Row& key) const {
  store::Row values;
  for (const store::Filter& filter : kind) values.push_back(filter.equals);
  values.insert(values.end(), key.begin(), key.end());
  return {index, {std::move(values)}};
}

std::vector<std::size_t> columns_of(const TableMapping& mapping,
                                    std::initializer_list<std::string_view> members) {
  std::vector<std::size_t> columns;
  for (const std::string_view member : members) columns.push_back(mapping.column_of(member));
  return columns;
}

namespace {

/// An option names the link that has exactly its members. If no link has, it names each link that
/// has them among others.
bool names_link(const ParentOption& option, const TableMapping& child,
                const std::vector<std::size_t>& columns) {
  const auto has_exactly_those = [&](const Description& rule) {
    const auto members = ranges::count(rule.params, std::string_view{"member"}, &Param::name);
    return rule.name == "child_of" && members == std::ssize(option.members) &&
           ranges::all_of(option.members,
                          [&](std::string_view member) { return lists(rule, "member", member); });
  };
  const auto is_in_link = [&](std::string_view member) {
    return ranges::contains(columns, child.column_of(member));
  };
  return ranges::all_of(option.members, is_in_link) &&
         (columns.size() == option.members.size() || !any_rule(*child.model, has_exactly_those));
}

}  // namespace

const ParentOption* find_parent_option(const TableMapping& child,
                                       const std::vector<std::size_t>& columns,
                                       const RepositoryOptions& options) {
  const ParentOption* found = nullptr;
  for (const ParentOption& option : options.parents) {
    if (!names_link(option, child, columns)) continue;
    if (found != nullptr) {
      throw_invalid_table(child.table,
                          fmt::format("two parents are given for the child_of of '{}'; name the "
                                      "members that tell each child_of from the others",
                                      child.members[columns[0]]));
    }
    found = &option;
  }
  return found;
}

std::size_t add_plain_index(store::Table& table, store::Index index) {
  // A group without a scope is the whole table, which any column that is never null can list.
  if (index.columns.empty()) index.columns = table.primary_key;
  for (std::size_t at = 0; at < table.indexes.size(); ++at) {
    if (table.indexes[at] == index) return at;
  }
  table.indexes.push_back(std::move(index));
  return table.indexes.size() - 1;
}

namespace {

/// A write must know the values by which it is judged before the store does.
void refuse_generated(const TableMapping& mapping, std::size_t column) {
  if (!mapping.table.columns[column].generated) return;
  throw_invalid_table(mapping.table,
                      fmt::format("a rule across rows cannot use the generated member '{}'",
                                  mapping.members[column]));
}

store::Table key_view(const store::Table& table) {
  store::Table view{.name = table.name, .schema = table.schema, .scans_by_key = false};
  for (const std::size_t column : table.primary_key) {
    view.primary_key.push_back(view.columns.size());
    view.columns.push_back({table.columns[column].name, table.columns[column].type});
  }
  return view;
}

}  // namespace

void add_listing(TableMapping& mapping, Relations& relations, const store::Index& index) {
  relations.listings.push_back(add_plain_index(mapping.table, index));
  if (mapping.tenant)
    relations.listings.push_back(add_plain_index(mapping.table, index_for_tenant(mapping, index)));
}

void add_null_listings(TableMapping& mapping, Relations& relations) {
  const std::vector<store::Index>& indexes = mapping.table.indexes;
  const auto needed = std::ssize(indexes);
  for (const std::size_t whole : std::set(relations.listings.begin(), relations.listings.end()))
    mapping.add_null_parts(whole);
  relations.spare_indexes.insert(relations.spare_indexes.end(), indexes.begin() + needed,
                                 indexes.end());
}

void add_numbering(TableMapping& mapping, Relations& relations, Numbering numbering) {
  store::Index index{numbering.scope};
  index.columns.push_back(numbering.column);
  for (const std::size_t column : index.columns) refuse_generated(mapping, column);
  numbering.index = add_plain_index(mapping.table, std::move(index));
  relations.listings.push_back(numbering.index);
  mapping.numbers.push_back(numbering.column);
  relations.numberings.push_back(std::move(numbering));
}

void add_link(TableMapping& child, Relations& relations, ParentLink link) {
  const TableMapping& parent = link.parent ? *link.parent : child;
  const std::string_view member = child.members[link.reference.columns[0]];
  if (link.resolved && parent.model->param("type") != link.parent_model->param("type")) {
    throw_invalid_table(
        child.table,
        fmt::format("'{}' refers to a {}, but its parent is a repository of {}", member,
                    link.parent_model->param("name").text, parent.model->param("name").text));
  }
  if (parent.store != child.store)
    throw_invalid_table(child.table, fmt::format("the parent of '{}' is on another store", member));
  store::Index index;
  for (const store::Filter& filter : link.kind) index.columns.push_back(filter.column);
  index.columns.insert(index.columns.end(), link.reference.columns.begin(),
                       link.reference.columns.end());
  for (const std::size_t column : index.columns) refuse_generated(child, column);
  link.index = add_plain_index(child.table, std::move(index));
  const auto needed = std::ssize(child.table.indexes);
  add_listing(child, relations, {link.reference.columns});
  relations.spare_indexes.insert(relations.spare_indexes.end(),
                                 child.table.indexes.begin() + needed, child.table.indexes.end());
  link.reference.child = &child.table;
  if (link.resolved) link.reference.parent = key_view(parent.table);
  relations.parents.push_back(std::move(link));
}

void add_group(TableMapping& mapping, Relations& relations, GroupDefinition group,
               const std::vector<store::Filter>& filters) {
  using Measure = GroupDefinition::Measure;
  for (const std::size_t column : group.scope) refuse_generated(mapping, column);
  for (const store::Filter& filter : filters) refuse_generated(mapping, filter.column);
  for (const store::Filter& filter : group.excluded) refuse_generated(mapping, filter.column);
  if (group.measure != Measure::count) refuse_generated(mapping, group.column);

  store::Index index{.columns = group.scope, .filters = filters};
  if (group.measure == Measure::overlap) {
    refuse_generated(mapping, group.end_column);
    const store::Column& end = mapping.table.columns[group.end_column];
    if (end.type == store::Type::text || end.type == store::Type::bytes)
      throw_invalid_table(mapping.table, "an interval must be stored as numbers, dates or times");
    if (end.nullable) {
      store::Index open_ended = index;
      open_ended.filters.push_back({group.end_column, store::Null{}});
      group.open_ended_index = add_plain_index(mapping.table, std::move(open_ended));
    }
    index.columns.push_back(group.end_column);
  }
  group.index = add_plain_index(mapping.table, std::move(index));
  relations.groups.push_back(std::move(group));
}

void check_relations(const TableMapping& mapping, const RepositoryOptions& options) {
  check_table(mapping.table);
  for (const ParentLink& link : mapping.relations->parents) {
    if (link.resolved) continue;
    throw_invalid_table(
        mapping.table,
        fmt::format("the options name no parent for '{0}'; add parent<&{1}::{0}>(...)",
                    mapping.members[link.reference.columns.back()],
                    mapping.model->param("name").text));
  }
  for (const ParentOption& option : options.parents) {
    int named = 0;
    for (const ParentLink& link : mapping.relations->parents)
      named += names_link(option, mapping, link.reference.columns) ? 1 : 0;
    if (named == 1) continue;
    throw_invalid_table(mapping.table,
                        fmt::format("a parent is given for '{}', which is in {}", option.members[0],
                                    named == 0 ? "no child_of" : "several child_of"));
  }
}

std::vector<const store::Reference*> held_references(const TableMapping& mapping) {
  std::vector<const store::Reference*> references;
  if (!mapping.relations) return references;
  for (const ParentLink& link : mapping.relations->parents) {
    if (link.has_foreign_key) references.push_back(&link.reference);
  }
  return references;
}

void register_cascades(const TableMapping& mapping) {
  for (const ParentLink& link : mapping.relations->parents) {
    if (link.reference.on_erase == store::OnErase::cascade && !link.is_applied_by_library)
      CascadeRegistry::add(mapping, link.reference);
  }
}

namespace {

/// Collects the references by which the ancestors of `from` refer back to `table`'s rows.
void add_references_back(const TableMapping& table, const TableMapping& from,
                         std::vector<store::Reference>& found) {
  for (const ParentLink& link : from.relations->parents) {
    const bool leads_back = link.resolved
                                ? store::detail::is_same_table(link.reference.parent, table.table)
                                : link.parent_model->param("type") == table.model->param("type");
    if (leads_back && link.has_foreign_key && &from != &table) {
      found.push_back(link.reference);
      found.back().parent = key_view(table.table);
    }
    if (link.parent && link.parent->relations && link.parent->set == nullptr)
      add_references_back(table, *link.parent, found);
  }
}

bool table_exists(const TableMapping& mapping) {
  try {
    const store::Table keys = key_view(mapping.table);
    const store::Row no_key(keys.primary_key.size());
    static_cast<void>(mapping.store->read(keys, no_key));
    return true;
  } catch (const StoreError& error) {
    if (error.cause() != StoreError::Cause::schema) throw;
    return false;
  }
}

}  // namespace

void create_model_tables(const TableMapping& mapping) {
  if (mapping.set != nullptr) {
    mapping.set->create_table(mapping);
    return;
  }
  if (!mapping.relations) {
    mapping.store->prepare(mapping.table);
    return;
  }
  for (const ParentLink& link : mapping.relations->parents) {
    if (link.parent && !link.parent->given_by_name && !table_exists(*link.parent))
      create_model_tables(*link.parent);
  }
  std::vector<const store::Reference*> references = held_references(mapping);
  std::vector<store::Reference> back;
  add_references_back(mapping, mapping, back);
  for (const store::Reference& reference : back) references.push_back(&reference);
  mapping.store->prepare(mapping.table, references);
}

std::vector<store::Mismatch> verify_model_table(const TableMapping& mapping) {
  store::Table table = table_with_checks(mapping);
  std::erase_if(table.indexes, [&](const store::Index& index) {
    return mapping.relations && ranges::contains(mapping.relations->spare_indexes, index);
  });
  return mapping.store->verify(table, held_references(mapping));
}

std::string model_table_ddl(const TableMapping& mapping, store::References references) {
  return mapping.store->ddl(table_with_checks(mapping), references);
}

}  // namespace validates::detail
