#pragma once

#include <validates/detail/write/table_mapping.hpp>
#include <validates/store/store.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace validates::detail {

/// The untyped part of `Repositories`. It owns the mappings of a service's models, and does not
/// change once they are connected.
class ModelSet {
 public:
  ModelSet() = default;
  ModelSet(const ModelSet&) = delete;
  ModelSet& operator=(const ModelSet&) = delete;
  ~ModelSet() = default;

  /// Takes a mapping that has no relations yet.
  TableMapping& add(std::shared_ptr<TableMapping> mapping);

  /// Tells each parent of its children, once all mappings have their relations. Throws
  /// `std::invalid_argument` if a table's options keep a declaration from holding.
  void connect();

  /// `type` is the `type_key` of one of the models.
  [[nodiscard]] const TableMapping& mapping_of(std::string_view type) const;

  /// Creates the model's table and those of its ancestors.
  void create_table(const TableMapping& mapping) const;

  // These three cover the models' tables, and not the library's own.
  void create_tables() const;
  [[nodiscard]] std::vector<store::Mismatch> verify_tables() const;
  [[nodiscard]] std::string ddl() const;

  [[nodiscard]] bool has_tenants() const { return has_tenants_; }

  /// Returns a table that belongs to tenants, and that an erase from this one can change by a
  /// cascade or a nullify. Returns null if there is none.
  [[nodiscard]] const TableMapping* tenants_table_below(const TableMapping& mapping) const;

 private:
  void find_links_to_tenants();

  /// Returns the mappings with each parent before its children, as far as cycles allow. If `only`
  /// is given, they are that one and the ancestors that its foreign keys need.
  [[nodiscard]] std::vector<const TableMapping*> parents_first(
      const TableMapping* only = nullptr) const;

  std::vector<std::shared_ptr<TableMapping>> mappings_;
  bool has_tenants_ = false;
};

}  // namespace validates::detail
