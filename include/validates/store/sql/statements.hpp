#pragma once

#include <validates/store/indexing.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/sql/text.hpp>
#include <validates/store/store.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail {

/// Writes one statement on one table. Columns are qualified wherever SQL allows it, because SQLite
/// takes a bare quoted name that it does not know for a string.
class StatementWriter {
 public:
  explicit StatementWriter(const Table& table) : table_{table} {}

  Statement select(const Row& key, std::string_view row_lock) && {
    return finish(select_all() + where_key(key) + std::string{row_lock});
  }

  /// `range` is already `comparable`.
  Statement select(const Range& range, const Dialect& dialect) && {
    const Index index = index_of(table_, range);
    const std::vector<std::size_t> columns = sort_columns(table_, index);
    const Terms order = qualified_.compared(index, columns);
    const std::size_t fixed = range.prefix.size();

    Terms conditions = qualified_.filters(index, dialect);
    for (std::size_t at = 0; at < fixed; ++at) {
      conditions.push_back(order[at] + " = " + bind(columns[at], range.prefix[at]));
    }
    for (const auto& [bound, relation] : {std::pair{&range.after, '>'}, {&range.before, '<'}}) {
      Terms left;
      Terms right;
      for (std::size_t at = 0; at < bound->size(); ++at) {
        left.push_back(order[fixed + at]);
        right.push_back(bind(columns[fixed + at], (*bound)[at]));
      }
      if (left.empty()) continue;
      conditions.push_back(fmt::format("({}) {} ({})", listed(left), relation, listed(right)));
    }
    // A bound already rules out nulls in its first column, and the planner must seek by the bound.
    const bool bounded = !range.after.empty() || !range.before.empty();
    for (std::size_t at = bounded ? fixed + 1 : fixed; at < index.columns.size(); ++at) {
      if (table_.columns[columns[at]].nullable) conditions.push_back(order[at] + " IS NOT NULL");
    }
    const auto limit =
        std::min<std::uint64_t>(range.limit, std::numeric_limits<std::int64_t>::max());
    return finish(fmt::format("{}{} ORDER BY {} LIMIT {}", select_all(), where_clause(conditions),
                              listed(order),
                              bind(Type::integer, static_cast<std::int64_t>(limit))));
  }

  Statement insert(const Row& row) && {
    Terms values;
    for (std::size_t column = 0; column < row.size(); ++column) {
      values.push_back(bind(column, row[column]));
    }
    return finish(fmt::format("INSERT INTO {} ({}) VALUES ({})", identifier(table_.name),
                              listed(bare_.all_names()), listed(values)));
  }

  Statement update(const Row& row, const std::vector<std::size_t>& changed) && {
    Terms settings;
    for (const std::size_t column : changed) {
      settings.push_back(bare_.name(column) + " = " + bind(column, row[column]));
    }
    return finish(fmt::format("UPDATE {} AS t SET {}{}", identifier(table_.name), listed(settings),
                              where_key(project(row, table_.primary_key))));
  }

  Statement erase(const Row& key) && {
    return finish(fmt::format("DELETE FROM {} AS t{}", identifier(table_.name), where_key(key)));
  }

 private:
  [[nodiscard]] std::string select_all() const {
    return fmt::format("SELECT {} FROM {} AS t", listed(qualified_.all_names()),
                       identifier(table_.name));
  }

  std::string where_key(const Row& key) {
    Terms conditions;
    for (std::size_t at = 0; at < table_.primary_key.size(); ++at) {
      const std::size_t column = table_.primary_key[at];
      conditions.push_back(qualified_.name(column) + " = " + bind(column, key.at(at)));
    }
    return where_clause(conditions);
  }

  /// Returns the placeholder.
  std::string bind(Type type, const Value& value) {
    parameters_.push_back({type, value});
    return fmt::format("${}", parameters_.size());
  }

  std::string bind(std::size_t column, const Value& value) {
    return bind(table_.columns[column].type, value);
  }

  Statement finish(std::string text) { return {std::move(text), std::move(parameters_)}; }

  const Table& table_;
  ColumnSpelling bare_{table_};
  ColumnSpelling qualified_{table_, "t."};
  std::vector<Parameter> parameters_;
};

}  // namespace validates::store::detail
