#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/impl/store/case_folding.hpp>
#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/sql/table_binding.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/commit.hpp>

#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

// These functions give the ids of advisory locks.
namespace validates::store::detail::postgres {

/// Maps a lock's id to whether it is exclusive. Every commit takes its locks in the map's order.
using Locks = std::map<std::int64_t, bool>;

inline void add(Locks& locks, std::int64_t id, bool exclusive) { locks[id] |= exclusive; }

inline std::int64_t lock_id(std::string_view name) {
  return static_cast<std::int64_t>(XXH3_64bits(name.data(), name.size()));
}

inline std::int64_t row_id(const Step& step) {
  const Table& table = *step.table;
  std::string name = table.name;
  for (std::size_t at = 0; at < step.key.size(); ++at)
    (name += '\0') += value_text(table.columns[table.primary_key[at]].type, step.key[at]);
  return lock_id(name);
}

inline std::int64_t table_id(const char* purpose, const TableBinding& binding) {
  return lock_id(concatenate({purpose, binding.qualified_name}));
}

/// Returns the id for the rows that have these values in the leading columns of an index. Values
/// that the database could take for the same must share an id. So the id ignores the order of the
/// columns, trailing spaces, and the value of a column in which different texts can be equal.
inline std::int64_t prefix_id(const char* purpose, const TableBinding& binding, const Index& index,
                              const Row& values) {
  auto id = static_cast<std::uint64_t>(table_id(purpose, binding));
  for (std::size_t at = 0; at < values.size(); ++at) {
    const Column& column = binding.table.columns[index.columns[at]];
    const StoredColumn& stored = binding.stored(index.columns[at]);
    const bool folds = at == 0 && index.ignore_case;
    std::string text = column.name + '=';
    if (column.type != Type::text ||
        (!stored.equates_different_texts && (!folds || stored.locale.empty())))
      text += folds ? simple_fold(value_text(column.type, values[at]))
                    : value_text(column.type, values[at]);
    text.erase(text.find_last_not_of(' ') + 1);
    id += static_cast<std::uint64_t>(lock_id(text));
  }
  return static_cast<std::int64_t>(id);
}

}  // namespace validates::store::detail::postgres
