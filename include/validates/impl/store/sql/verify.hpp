#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/sql/binding_cache.hpp>
#include <validates/impl/store/sql/catalogue.hpp>
#include <validates/impl/store/sql/ddl.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/sql/table_binding.hpp>
#include <validates/store/store.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace validates::store::detail {

/// Reports an index whose folding depends on the locale or the build in a way that can admit a
/// duplicate. The suggested SQL drops that index only if the library made it.
inline void report_unsafe_folding(Session& session, const TableBinding& binding, std::size_t which,
                                  std::vector<Mismatch>& found) {
  const Table& table = binding.table;
  const Index& index = table.indexes[which];
  const StoredIndex* stored = binding.backing_index(which);
  if (!index.ignore_case || stored == nullptr) return;
  const Folding folding = binding.folding_of(which);
  const std::string why =
      session.why_folding_is_unsafe(table, binding.stored(index.columns.front()), folding);
  if (why.empty()) return;

  Mismatch risk{fmt::format("table '{}': index '{}' on {} is at risk: it {}", table.name,
                            stored->name, column_names(table, index.columns), why),
                binding.portable_index(index, session) + ";"};
  if (is_library_index_name(stored->name)) {
    risk.fix_sql +=
        fmt::format("\nDROP INDEX {};", qualified(binding.stored().schema, stored->name));
  } else {
    risk.problem += "; add a safe index, and drop this one once no other program needs it";
  }
  found.push_back(std::move(risk));
}

/// Returns the table's mismatches, followed by the risks that do not keep it from being used.
inline std::vector<Mismatch> verify_table(Session& session, BindingCache& bindings,
                                          const Table& table) {
  bindings.forget(table_name(table));
  const auto binding = bindings.refresh(session, table);
  std::vector<Mismatch> found = binding->mismatches;
  if (!binding->read_blockers.empty()) return found;
  for (std::size_t which = 0; which < table.indexes.size(); ++which) {
    report_unsafe_folding(session, *binding, which, found);
  }
  for (const std::size_t column : binding->irregular_times()) {
    found.push_back(
        {fmt::format("table '{}': column '{}' holds a time in an irregular spelling, so "
                     "a search for a new time reads the whole table or is refused",
                     table.name, table.columns[column].name)});
  }
  return found;
}

}  // namespace validates::store::detail
