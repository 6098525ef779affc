#pragma once

#include <validates/core/description.hpp>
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

/// One `child_of` of a model.
struct ParentLink {
  store::Reference reference{};
  const Description* parent_model = nullptr;
  /// Null if the model is its own parent, or if the link is not `resolved`.
  std::shared_ptr<const TableMapping> parent{};
  /// False if the parents' table is not known. That is allowed only for the links of a parent that
  /// was itself given by name.
  bool resolved = true;
  /// True if the child's rules need the parent's row.
  bool has_rules = false;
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
};

/// The limit of a rule on a group as it applies to one write, and the rule's own wording, if any.
struct DeclaredLimit {
  std::int64_t value = 0;
  std::optional<std::string_view> code{};
  std::optional<std::string_view> message{};
  /// If the limit is a secret input, errors show this name in place of the value.
  std::optional<std::string_view> secret_name{};
};

/// The links and the groups are in the order of their declaration.
struct Relations {
  std::vector<ParentLink> parents;
  std::vector<GroupDefinition> groups;
};

std::vector<std::size_t> columns_of(const TableMapping& mapping,
                                    std::initializer_list<std::string_view> members);

/// Returns the option that names the parents of the link with these referring columns, or null.
const ParentOption* find_parent_option(const TableMapping& child,
                                       const std::vector<std::size_t>& columns,
                                       const RepositoryOptions& options);

/// Returns the position of the index, which it adds unless the table has it.
std::size_t add_plain_index(store::Table& table, store::Index index);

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

/// Creates the model's table, and those of its parents that are missing.
void create_model_tables(const TableMapping& mapping);

std::vector<store::Mismatch> verify_model_table(const TableMapping& mapping);
std::string model_table_ddl(const TableMapping& mapping);

}  // namespace validates::detail
