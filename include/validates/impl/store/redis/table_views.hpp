#pragma once

#include <validates/impl/store/redis/keys.hpp>
#include <validates/impl/store/redis/message_pack.hpp>
#include <validates/impl/store/redis/value_encoding.hpp>
#include <validates/impl/store/schema_error.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/table.hpp>

#include <fmt/format.h>
#include <xxhash.h>

#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::redis {

inline void pack_names(MessagePack& out, const Table& table,
                       const std::vector<std::size_t>& columns) {
  out.list(columns, [&](std::size_t column) { out.text(table.columns.at(column).name); });
}

inline void pack_filters(MessagePack& out, const Table& table, const std::vector<Filter>& filters) {
  out.list(filters, [&](const Filter& filter) {
    out.map(2).text("column").text(table.columns.at(filter.column).name);
    pack_value(out.text("equals"), filter.equals);
  });
}

/// Returns the key of a table's metadata, without the namespace.
inline std::string table_key(const Table& table) {
  return concatenate({"table:", key_segment(table.schema), ":", key_segment(table.name)});
}

inline std::string definition_of(const Table& table) {
  MessagePack out;
  out.list(table.indexes, [&](const Index& index) {
    pack_names(out.map(index.skips_empty ? 5 : 4).text("columns"), table, index.columns);
    if (index.skips_empty) out.text("skips_empty").flag(true);
    out.text("unique").flag(index.unique).text("ignore_case").flag(index.ignore_case);
    pack_filters(out.text("filters"), table, index.filters);
  });
  out.list(table.columns, [&](const Column& column) {
    out.map(3).text("name").text(column.name).text("type").text(name_of(column.type));
    out.text("nullable").flag(column.nullable);
  });
  pack_names(out, table, table.primary_key);
  return out.flag(table.scans_by_key).take();
}

/// Holds a caller's view of a table, with the keys and the encoded definition that the scripts
/// take.
struct TableView {
  Table table;
  std::string metadata_key;
  std::string rows_key = metadata_key + ":rows";
  std::string entries_key = metadata_key + ":entries";
  std::string definition = definition_of(table);
  std::string digest = fmt::format("{:016x}", XXH3_64bits(definition.data(), definition.size()));
};

/// Encodes each view of a table once, and caches the result. It is safe to use from any thread.
class TableViewCache {
 public:
  explicit TableViewCache(std::string_view key_namespace)
      : key_prefix_{key_prefix(key_namespace)} {}

  /// The returned reference stays valid as long as the cache does.
  const TableView& of(const Table& table) {
    const std::scoped_lock lock{mutex_};
    for (auto [entry, end] = views_.equal_range(table.name); entry != end; ++entry) {
      if (entry->second.table == table) return entry->second;
    }
    std::string key = key_prefix_ + table_key(table);
    return views_.emplace(table.name, TableView{table, std::move(key)})->second;
  }

 private:
  std::string key_prefix_;
  std::mutex mutex_;
  std::multimap<std::string, TableView> views_;
};

}  // namespace validates::store::detail::redis
