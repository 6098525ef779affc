#pragma once

#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/postgres/lock_ids.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/table_binding.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

/// Collects the advisory locks by which the writers of one text's spellings take turns. They are
/// taken after a commit's other locks, and in a fixed order.
class TextLocks {
 public:
  void add(const TableBinding& binding, std::size_t column, std::string_view folded) {
    const std::int64_t table = table_id("validates: texts ", binding);
    by_table_[table].insert(
        lock_id(fmt::format("{} {} {}", table, binding.table.columns[column].name, folded)));
  }

  void append_to(std::vector<Statement>& statements) const {
    for (const auto& [table, texts] : by_table_) {
      ArrayText ids;
      for (const std::int64_t id : texts) ids.add(Type::integer, id);
      statements.push_back({fmt::format(locking, max_row_locks)});
      statements.back().add_parameter(Type::integer, table);
      statements.back().add_parameter(Type::text, std::move(ids).take());
    }
  }

 private:
  /// A transaction that has too many texts locks their table instead. The server keeps the count,
  /// because a transaction of the caller's holds the locks of many commits.
  static constexpr std::string_view locking = R"(SELECT CASE
  WHEN cardinality(set_config('validates.texts', ARRAY(SELECT DISTINCT unnest(
    nullif(current_setting('validates.texts', true), '')::int8[] || $2::int8[])
    LIMIT {0} + 1)::text, true)::int8[]) > {0}
  THEN concat(pg_advisory_xact_lock($1))
  ELSE concat(pg_advisory_xact_lock_shared($1),
    (SELECT count(pg_advisory_xact_lock(id)) FROM unnest($2::int8[]) AS id)) END)";

  std::map<std::int64_t, std::set<std::int64_t>> by_table_;
};

}  // namespace validates::store::detail::postgres
