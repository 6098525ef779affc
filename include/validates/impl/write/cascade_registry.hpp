#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/impl/store/child_table.hpp>
#include <validates/impl/store/position.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include <range/v3/algorithm/contains.hpp>

namespace validates::detail {

/// Remembers the cascades of the repositories that have been made on a store. A parent's model does
/// not know its children, and yet its erase must clean up after them. It takes no lock.
class CascadeRegistry {
 public:
  using ChildTable = store::detail::ChildTable;

  static void add(const TableMapping& child, const store::Reference& reference) {
    auto node = std::make_unique<ChildTable>(describe(child, reference));
    auto& head = child.store->innermost_->child_tables_;
    const ChildTable* first = head;
    do {
      std::ignore = node->next.release();
      if (is_listed(first, *node)) return;
      node->next.reset(first);
    } while (!head.compare_exchange_weak(first, node.get()));
    std::ignore = node.release();
  }

  static std::vector<const ChildTable*> children_of(const Store& store,
                                                    const store::Table& parent) {
    std::vector<const ChildTable*> children;
    for (const ChildTable* node = store.innermost_->child_tables_; node != nullptr;
         node = node->next.get()) {
      if (store::detail::is_same_table(node->parent, parent)) children.push_back(node);
    }
    return children;
  }

 private:
  static bool is_listed(const ChildTable* node, const ChildTable& wanted) {
    for (; node != nullptr; node = node->next.get()) {
      if (node->view == wanted.view && node->parent == wanted.parent) return true;
    }
    return false;
  }

  /// The view is narrow, so that a value which the child's model cannot read stops no erase.
  static ChildTable describe(const TableMapping& child, const store::Reference& reference) {
    const store::Table& table = child.table;
    ChildTable node{.view = {.name = table.name, .schema = table.schema, .scans_by_key = false},
                    .parent = reference.parent};
    std::vector<std::size_t> kept;
    const auto keep = [&](std::size_t column) {
      if (!ranges::contains(kept, column)) {
        kept.push_back(column);
        node.view.columns.push_back(table.columns[column]);
      }
      return store::detail::find_position(kept, [&](std::size_t each) { return each == column; });
    };
    for (const std::size_t column : table.primary_key)
      node.view.primary_key.push_back(keep(column));
    store::Index& index = node.view.indexes.emplace_back();
    for (const std::size_t column : reference.columns) index.columns.push_back(keep(column));
    if (child.version) node.version = keep(*child.version);
    return node;
  }
};

}  // namespace validates::detail
