#pragma once

#include <validates/detail/store/index_semantics.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <range/v3/algorithm/copy.hpp>
#include <range/v3/iterator/insert_iterators.hpp>

/// These functions define the parts of a listing that stores share.
namespace validates::store::detail {

/// Returns whether a column of this type can have the value, which excludes a null.
inline bool is_value_of(Type type, const Value& value) {
  if (!why_unstorable(type, value).empty()) return false;
  if (type == Type::text) return std::holds_alternative<std::string>(value);
  if (type == Type::bytes) return std::holds_alternative<Bytes>(value);
  if (type == Type::real) return std::holds_alternative<double>(value);
  const auto* number = std::get_if<std::int64_t>(&value);
  return number != nullptr && (type != Type::boolean || *number == 0 || *number == 1);
}

inline void ignore_row(Row& /*row*/) {}

inline Failure stale_listing() { return {at_commit, {{Violation::Kind::condition}}}; }

/// Lists a page in a store that orders values as `Range` does. `scan` gets a range, and returns its
/// first rows in the query's direction. The version is the values of all those rows.
template <class Scan>
ListResult list_by_scanning(const ListQuery& query, const RowVisitor& visit, const Scan& scan) {
  const Table& table = *query.table;
  const std::vector<std::size_t> order = sort_columns(table, table.indexes.at(query.index));
  const std::size_t fixed = query.prefix.size();
  bool is_valid = query.after.empty() || fixed + query.after.size() == order.size();
  for (std::size_t at = 0; is_valid && at < query.after.size(); ++at)
    is_valid = is_value_of(table.columns[order[fixed + at]].type, query.after[at]);
  if (!is_valid) return {.position_is_valid = false};

  std::vector<Row> rows =
      scan(Range{query.index, query.prefix, query.descending ? Row{} : query.after,
                 query.descending ? query.after : Row{}, query.limit + 1});
  ListResult result;
  for (std::size_t at = 0; query.wants_version && at < rows.size(); ++at)
    ranges::copy(rows[at], ranges::back_inserter(result.version));
  if (rows.size() > query.limit) {
    rows.pop_back();
    for (std::size_t at = fixed; at < order.size(); ++at)
      result.next.push_back(rows.back()[order[at]]);
  }
  for (Row& row : rows) visit(row);
  return result;
}

}  // namespace validates::store::detail
