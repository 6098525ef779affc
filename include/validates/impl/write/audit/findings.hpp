#pragma once

#include <validates/detail/write/audited_table.hpp>
#include <validates/impl/store/packing.hpp>
#include <validates/impl/store/sql/time_text.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/table.hpp>

#include <fmt/format.h>
#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace validates::detail {

using Digest = std::uint64_t;

/// Returns a digest of the values. The same values get another one under another `seed`.
inline Digest digest_of(const store::Row& values, Digest seed) {
  Packer packer;
  for (const store::Value& value : values) packer.add(value);
  const Bytes packed = packer.take();
  return XXH3_64bits_withSeed(packed.data(), packed.size(), seed);
}

inline std::string key_part_text(store::Type type, const store::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* bytes = std::get_if<Bytes>(&value)) return store::detail::hex_text(*bytes);
  if (const auto* real = std::get_if<double>(&value)) return fmt::to_string(*real);
  const auto* count = std::get_if<std::int64_t>(&value);
  if (count == nullptr) return "null";
  return store::detail::is_time(type) ? store::detail::time_text(type, *count)
                                      : fmt::to_string(*count);
}

/// Reports what is wrong with a row by itself. Returns false if it cannot be read as a record.
inline bool judge_alone(const AuditedTable& table, const store::Row& row, Report& report) {
  if (!table.judge_record(row, report)) return false;
  table.mapping->check_key_sizes(row, report);
  for (const std::size_t which : table.mapping->ascii_lookalikes({}, row))
    table.mapping->report_ascii_lookalike(which, report);
  return true;
}

inline RowFinding finding_for(const TableMapping& mapping, store::Row key, Report report) {
  std::string text;
  for (std::size_t at = 0; at < key.size(); ++at) {
    if (at > 0) text += ", ";
    text += key_part_text(mapping.table.columns[mapping.table.primary_key[at]].type, key[at]);
  }
  return {&mapping, std::move(key), std::move(text), std::move(report)};
}

}  // namespace validates::detail
