#pragma once

#include <validates/core/description.hpp>
#include <validates/core/report.hpp>
#include <validates/detail/write/index_lookup.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/store/store.hpp>
#include <validates/write/table_options.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The untyped form of a model's rules across rows.
namespace validates::detail {

struct TableAccess;

/// Chooses rows by `where`, `where_null` and `is::where_not`.
struct RowFilters {
  std::vector<store::Filter> required{};
  std::vector<store::Filter> excluded{};

  [[nodiscard]] bool admit(const store::Row& row) const;
};

/// One `is::counted_in`.
struct Counter {
  /// This is a column of the parent's table.
  std::size_t column = 0;
  /// The parent's member can hold no more than this.
  std::int64_t highest = 0;
  RowFilters filters{};
};

/// One `child_of` of a model.
struct ParentLink {
  store::Reference reference{};
  const Description* parent_model = nullptr;
  /// Null if a lone repository's model is its own parent, or if the link is not `resolved`.
  std::shared_ptr<const TableMapping> parent{};
  /// False if the parents' table is not known. That is allowed only for the links of a parent that
  /// was itself given by name.
  bool resolved = true;
  /// True if the child's rules need the parent's row.
  bool has_rules = false;
  /// False if the library holds the reference, and the store knows nothing of it.
  bool has_foreign_key = true;
  bool is_acyclic = false;
  /// True if the library deals with these children when it erases their parent.
  bool is_applied_by_library = false;
  /// True if the child has no tenant of its own, and this link leads towards an ancestor that has.
  bool leads_to_tenant = false;
  /// A polymorphic link is for the rows that pass these filters.
  std::vector<store::Filter> kind{};
  std::vector<Counter> counters{};
  /// This index has the columns of `kind`, and then the referring ones.
  std::size_t index = 0;

  /// Returns the key to which the row refers through this link, if it does.
  [[nodiscard]] std::optional<store::Row> parent_key(const store::Row& child) const;

  /// Returns the lookup for the children of one parent.
  [[nodiscard]] IndexLookup children_of(const store::Row& key) const;
};

/// A link of another model, or of the same, that the parent's writes must see.
struct ChildLink {
  const TableMapping* child;
  const ParentLink* link;
  /// These are the positions of the child's groups whose limit is the parent's.
  std::vector<std::size_t> limited_groups{};
};

/// One `is::numbered`.
struct Numbering {
  std::size_t column = 0;
  std::vector<std::size_t> scope{};
  /// This index has the scope, and then the number.
  std::size_t index = 0;
};

/// One rule on a group. Its filters `where` and `where_null` are those of its index.
struct GroupDefinition {
  enum class Measure : std::uint8_t { count, sum, overlap };

  Measure measure = Measure::count;
  bool at_most = true;
  /// This is the summed column, or the start of the interval.
  std::size_t column = 0;
  std::size_t end_column = 0;
  std::vector<std::size_t> scope{};
  std::vector<store::Filter> excluded{};
  std::size_t index = 0;
  std::optional<std::size_t> open_ended_index{};
  /// True if the rule stands under a `when` or an `unless`.
  bool is_conditional = false;
  /// True if an interval includes its end.
  bool includes_end = false;
};

/// The limit of a rule on a group as it applies to one write, and the rule's own wording, if any.
struct DeclaredLimit {
  std::int64_t value = 0;
  std::optional<std::string_view> code{};
  std::optional<std::string_view> message{};
  /// If the limit is a secret input, errors show this name in place of the value.
  std::optional<std::string_view> secret_name{};
  /// This is the member of an `is::reported_on` around the rule.
  std::optional<std::string_view> reported_on{};
  /// If the limit is an input, this is that member's name.
  std::string_view input_name{};
};

/// Runs a model's own code for the writes that start from rows and not from records. Each function
/// is null if the model has no such code.
struct ModelHooks {
  /// These return the errors of the rules that read. `after` is what a nullify leaves of `before`.
  Report (*judge_erase)(const TableAccess&, const store::Row& before) = nullptr;
  Report (*judge_nullify)(const TableAccess&, const store::Row& before,
                          const store::Row& after) = nullptr;
  /// Calls the functions of `is::writing`. `after` is null for an erase.
  void (*call_writing)(const TableAccess&, const store::Row& before,
                       const store::Row* after) = nullptr;
  /// Returns the limit that `parent` sets on the group at this position. `child` is a row of that
  /// group, and is null unless the rule has a condition.
  std::optional<DeclaredLimit> (*limit_under)(const TableAccess&, std::size_t group,
                                              const store::Row* child,
                                              const store::Row& parent) = nullptr;
};

/// The links, the groups and the numberings are in the order of their declaration.
struct Relations {
  std::vector<ParentLink> parents;
  std::vector<GroupDefinition> groups;
  std::vector<Numbering> numberings;
  std::vector<ChildLink> children;
  /// These are the positions of the indexes by which records are listed or numbered.
  std::vector<std::size_t> listings;
  /// No rule needs these indexes, and another serves their listings nearly as well. So a table that
  /// lacks them is not reported.
  std::vector<store::Index> spare_indexes;
  ModelHooks hooks;
};

std::vector<std::size_t> columns_of(const TableMapping& mapping,
                                    std::initializer_list<std::string_view> members);

/// Returns the option that names the parents of the link with these referring columns, or null.
const ParentOption* find_parent_option(const TableMapping& child,
                                       const std::vector<std::size_t>& columns,
                                       const RepositoryOptions& options);

/// Returns the position of the index, which it adds unless the table has it.
std::size_t add_plain_index(store::Table& table, store::Index index);

/// Adds the index of an `is::indexed`, and the one by which a tenant lists it.
void add_listing(TableMapping& mapping, Relations& relations, const store::Index& index);

/// Adds the null parts of the `listings`. They come after all other indexes, where `create_table`
/// adds them to a table of an earlier release too.
void add_null_listings(TableMapping& mapping, Relations& relations);

void add_numbering(TableMapping& mapping, Relations& relations, Numbering numbering);

/// Completes the link's reference, and adds its index to the child's table. Throws
/// `std::invalid_argument` if the parent is not of the declared model and the same store.
void add_link(TableMapping& child, Relations& relations, ParentLink link);

/// Adds the group, and the indexes that it needs. `filters` are its `where` and `where_null`.
void add_group(TableMapping& mapping, Relations& relations, GroupDefinition group,
               const std::vector<store::Filter>& filters);

/// Throws `std::invalid_argument` unless each link has exactly one parent option or needs none.
void check_relations(const TableMapping& mapping, const RepositoryOptions& options);

/// Tells the erases of the model's parents about its cascades.
void register_cascades(const TableMapping& mapping);

/// Returns the references of the model that the store holds.
std::vector<const store::Reference*> held_references(const TableMapping& mapping);

/// Creates the model's table, and those of its parents that are missing.
void create_model_tables(const TableMapping& mapping);

std::vector<store::Mismatch> verify_model_table(const TableMapping& mapping);
std::string model_table_ddl(const TableMapping& mapping, store::References references);

}  // namespace validates::detail
