#pragma once

#include <validates/detail/rules/review/cross_row_flaws.hpp>
#include <validates/detail/rules/review/model_graph.hpp>
#include <validates/detail/write/cross_row/model_set.hpp>
#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/detail/write/declared_keys.hpp>
#include <validates/detail/write/derive_table.hpp>
#include <validates/rules/child_of.hpp>
#include <validates/rules/condition.hpp>
#include <validates/rules/groups.hpp>
#include <validates/rules/indexed.hpp>
#include <validates/rules/numbered.hpp>
#include <validates/rules/reported_on.hpp>
#include <validates/rules/rules_of.hpp>

#include <boost/hana/basic_tuple.hpp>

#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// Derives a model's `Relations` from its declaration.
namespace validates::detail {

template <class T>
concept HasCrossRowRules = has_cross_row_rules(shallow_description_of<T>);

template <class T>
std::shared_ptr<TableMapping> map_related_model(Store& store, const std::string& table,
                                                const RepositoryOptions& options);

template <auto... Members>
constexpr bool fits_key(MemberList<Members...> /*referring*/, NotDeclared /*key*/) {
  return false;
}

template <auto... Members, auto... Keys>
constexpr bool fits_key(MemberList<Members...> /*referring*/, PrimaryKey<Keys...> /*key*/) {
  if constexpr (sizeof...(Keys) == sizeof...(Members)) {
    return ((column_type<TypeOf<Keys>>() == column_type<TypeOf<Members>>()) && ...);
  } else {
    return false;
  }
}

/// Visits a declaration's rules in order, and adds those across rows to `relations`.
struct RelationFinder {
  TableMapping& mapping;
  Relations& relations;
  const RepositoryOptions& options;
  /// These are the filters of the polymorphic `child_of` that is being visited.
  std::vector<store::Filter> kind{};

  template <class... Rules>
  void visit_all(boost::hana::basic_tuple<Rules...>* /*list*/) {
    (visit(Rules{}), ...);
  }

  void visit(const Rule& /*other*/) {}

  template <class... Rules>
  void visit(const Group<Rules...>& /*wrapper*/) {
    (visit(Rules{}), ...);
  }

  template <auto Member, class... Rules>
  void visit(const ReportedOn<Member, Rules...>& /*wrapper*/) {
    (visit(Rules{}), ...);
  }

  template <bool Wanted, class Test, class... Rules>
  void visit(const Conditional<Wanted, Test, Rules...>& /*wrapper*/) {
    std::size_t at = relations.groups.size();
    (visit(Rules{}), ...);
    for (; at < relations.groups.size(); ++at) relations.groups[at].is_conditional = true;
  }

  template <class Base, FixedString RuleSet>
  void visit(const RulesOf<Base, RuleSet>& /*included*/) {
    visit_all(static_cast<typename RulesFor<Base, RuleSet>::List*>(nullptr));
  }

  template <class Parent, auto... Members, class... Rules>
  void visit(const ChildOf<Parent, MemberList<Members...>, Rules...>& declared) {
    ParentLink link{.reference = {.columns = columns_of(mapping, {name_of<Members>...})},
                    .parent_model = &shallow_description_of<Parent>,
                    .has_rules = declared.has_rules};
    if (declared.template has<Cascade>) link.reference.on_erase = store::OnErase::cascade;
    if (declared.template has<Nullify>) link.reference.on_erase = store::OnErase::nullify;
    link.is_acyclic = declared.template has<Acyclic>;
    (add_option(Rules{}, link), ...);
    link.has_foreign_key = link.kind.empty() && !declared.template has<WithoutForeignKey>;

    const ParentOption* const given = find_parent_option(mapping, link.reference.columns, options);
    if (mapping.set != nullptr) {
      // The set owns all its mappings, which may refer to each other.
      link.parent = {std::shared_ptr<void>{}, &mapping.set->mapping_of(type_key<Parent>)};
    } else if (given == nullptr) {
      link.resolved = mapping.model->param("type") == link.parent_model->param("type");
    } else if (given->repository) {
      link.parent = given->repository;
    } else {
      auto named = map_related_model<Parent>(*mapping.store, given->table, *given->table_options);
      named->given_by_name = true;
      link.parent = std::move(named);
    }
    kind = link.kind;
    add_link(mapping, relations, std::move(link));
    (visit(Rules{}), ...);
    kind.clear();
  }

  template <auto... Members, class... Filters>
  void visit(const Indexed<MemberList<Members...>, Filters...>& /*declared*/) {
    add_listing(mapping, relations,
                {.columns = columns_of(mapping, {name_of<Members>...}),
                 .filters = {filter_of(Filters{}, mapping)...}});
  }

  template <auto Number, auto... Scope>
  void visit(const Numbered<Number, Scope...>& /*declared*/) {
    add_numbering(mapping, relations,
                  {mapping.column_of(name_of<Number>), columns_of(mapping, {name_of<Scope>...})});
  }

  template <class Measure, auto... Scope, class... Filters>
  void visit(const GroupRule<Measure, MemberList<Scope...>, Filters...>& /*declared*/) {
    GroupDefinition group = definition_of(Measure{});
    group.scope = columns_of(mapping, {name_of<Scope>...});
    group.includes_end = OneOfTypes<InclusiveEnds, Filters...>;
    RowFilters filters{kind};
    (add_filter(Filters{}, filters), ...);
    group.excluded = filters.excluded;
    add_group(mapping, relations, std::move(group), filters.required);
  }

 private:
  template <bool AtMost, Bound Limit>
  static GroupDefinition definition_of(RowCount<AtMost, Limit> /*measure*/) {
    return {GroupDefinition::Measure::count, AtMost};
  }

  template <bool AtMost, auto Amount, Bound Limit>
  [[nodiscard]] GroupDefinition definition_of(RowSum<AtMost, Amount, Limit> /*measure*/) const {
    return {GroupDefinition::Measure::sum, AtMost, mapping.column_of(name_of<Amount>)};
  }

  template <auto Start, auto End>
  [[nodiscard]] GroupDefinition definition_of(RowOverlap<Start, End> /*measure*/) const {
    return {GroupDefinition::Measure::overlap, true, mapping.column_of(name_of<Start>),
            mapping.column_of(name_of<End>)};
  }

  static void add_filter(InclusiveEnds /*option*/, RowFilters& /*filters*/) {}

  template <class Filter>
  void add_filter(Filter filter, RowFilters& filters) {
    filters.required.push_back(filter_of(filter, mapping));
  }

  template <auto Member, Bound X>
  void add_filter(WhereNot<Member, X> /*filter*/, RowFilters& filters) {
    filters.excluded.push_back(filter_of(Where<Member, X>{}, mapping));
  }

  // Each `add_option` applies one argument of a `child_of` to its link.

  static void add_option(const Rule& /*other*/, ParentLink& /*link*/) {}

  template <auto Member, Bound X>
  void add_option(Where<Member, X> filter, ParentLink& link) {
    link.kind.push_back(filter_of(filter, mapping));
  }

  template <auto Count, class... Filters>
  void add_option(CountedIn<Count, Filters...> /*option*/, ParentLink& link) {
    if (mapping.set == nullptr) return;
    constexpr auto highest = std::numeric_limits<Unwrapped<TypeOf<Count>>>::max();
    Counter counter{
        mapping.set->mapping_of(type_key<OwnerOf<Count>>).column_of(name_of<Count>),
        std::cmp_less(+highest, INT64_MAX) ? static_cast<std::int64_t>(+highest) : INT64_MAX};
    (add_filter(Filters{}, counter.filters), ...);
    link.counters.push_back(std::move(counter));
  }
};

/// Adds the model's rules across rows to its mapping.
template <class T>
void add_relations(TableMapping& mapping, const RepositoryOptions& options) {
  if constexpr (HasCrossRowRules<T>) {
    mapping.relations = std::make_shared<Relations>();
    RelationFinder{mapping, *mapping.relations, options}.visit_all(
        static_cast<typename RulesFor<T>::List*>(nullptr));
    add_null_listings(mapping, *mapping.relations);
  }
}

/// Maps a model together with its rules across rows. A link whose parents' table is not among the
/// options stays unresolved.
template <class T>
std::shared_ptr<TableMapping> map_related_model(Store& store, const std::string& table,
                                                const RepositoryOptions& options) {
  auto mapping = map_model<T>(store, table, options);
  add_relations<T>(*mapping, options);
  return mapping;
}

constexpr bool fits_parent(const Rule& /*other*/) { return true; }

template <class Parent, auto... Members, class... Rules>
constexpr bool fits_parent(const ChildOf<Parent, MemberList<Members...>, Rules...>& /*declared*/) {
  if constexpr (decltype(check_storable_model<Parent>())::value) {
    return fits_key(MemberList<Members...>{}, FirstDeclared<Parent, KeyTraits>{});
  } else {
    return true;  // The parent's own mistake has been reported.
  }
}

template <class T>
constexpr bool fits_all_parents() {
  bool all = true;
  for_each_top_level_rule<RulesFor<T>>([&](auto declared) { all = all && fits_parent(declared); });
  return all;
}

template <class T>
constexpr auto check_parent_keys() {
  static_assert(fits_all_parents<T>(),
                "validates: the members of child_of must match the parent's primary key in "
                "number and type");
  return std::true_type{};
}

/// Returns the mapping of a lone repository. Throws `std::invalid_argument` for bad options or
/// names.
template <class T>
std::shared_ptr<const TableMapping> map_repository(Store& store, const std::string& table,
                                                   const RepositoryOptions& options) {
  static_assert(
      !needs_repositories(shallow_description_of<T>),
      "validates: this model's rules reach other tables, so a lone Repository cannot keep "
      "them; list its table in Repositories");
  if constexpr (HasCrossRowRules<T>) {
    static_assert(decltype(check_parent_keys<T>())::value);
    std::shared_ptr<const TableMapping> mapping = map_related_model<T>(store, table, options);
    check_relations(*mapping, options);
    register_cascades(*mapping);
    return mapping;
  } else {
    if (!options.parents.empty())
      throw std::invalid_argument{"a parent is given for a model that has no child_of"};
    return map_related_model<T>(store, table, options);
  }
}

}  // namespace validates::detail
