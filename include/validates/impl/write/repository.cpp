#include <validates/detail/write/cross_row/relations.hpp>
#include <validates/impl/store/library_tables.hpp>
#include <validates/impl/write/fence_table.hpp>
#include <validates/impl/write/receipt.hpp>
#include <validates/write/repository.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <range/v3/algorithm/move.hpp>
#include <range/v3/iterator/insert_iterators.hpp>

namespace validates {
namespace detail {

namespace {

/// Returns the library's tables that any write may need.
std::array<const store::Table*, 2> write_tables() { return {&receipts_table(), &fences_table()}; }

}  // namespace

void create_library_tables(Store& store) {
  for (const store::Table* table : write_tables()) store.prepare(*table);
}

void create_tables(const TableMapping& mapping) {
  create_library_tables(*mapping.store);
  create_model_tables(mapping);
}

std::vector<store::Mismatch> verify_tables(const TableMapping& mapping) {
  std::vector<store::Mismatch> found = verify_model_table(mapping);
  ranges::move(verify_library_tables(*mapping.store), ranges::back_inserter(found));
  return found;
}

std::vector<store::Mismatch> verify_library_tables(Store& store) {
  std::vector<store::Mismatch> found;
  for (const store::Table* table : write_tables())
    ranges::move(store.verify(*table), ranges::back_inserter(found));
  return found;
}

std::size_t prune_table_receipts(const TableMapping& mapping, std::chrono::duration<double> age) {
  return prune_receipts(*mapping.store, mapping.owner, age);
}

}  // namespace detail

std::string library_ddl(const Store& store) {
  std::string sql;
  for (const store::Table* table : detail::write_tables()) sql += store.ddl(*table);
  return sql;
}

}  // namespace validates
