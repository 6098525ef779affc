#pragma once

#include <validates/store/indexing.hpp>
#include <validates/store/sql/fit.hpp>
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
  explicit StatementWriter(const Fit& fit) : fit_{fit}, table_{fit.table} {}

  std::string select_by_key() && {
    return select_all() + where_key(Row(table_.primary_key.size()));
  }

  /// The table, with the columns that an insert gives.
  [[nodiscard]] std::string insert_target() const {
    Terms names;
    for (const Column& column : table_.columns) {
      if (!column.generated) names.push_back(identifier(column.name));
    }
    return table_name(table_) + (names.empty() ? "" : " (" + listed(names) + ")");
  }

  /// It returns the row if the table has generated columns.
  std::string insert_row() && {
    Terms values;
    for (const Column& column : table_.columns) {
      if (!column.generated) values.push_back(bind(column.type, {}));
    }
    return insert_text(values);
  }

  Statement select(const Row& key, std::string_view row_lock) && {
    for (std::size_t at = 0; at < table_.primary_key.size(); ++at)
      add(table_.primary_key[at], key.at(at));
    return finish(fit_.select_by_key + std::string{row_lock});
  }

  /// `range` is already `comparable`.
  Statement select(const Range& range) && {
    const Index index = index_of(table_, range);
    const std::vector<std::size_t> columns = sort_columns(table_, index);
    const Folding folding = range.index ? fit_.folding_of(*range.index) : Folding::none;
    const Terms order = qualified_.compared(index, columns, folding);
    const std::size_t fixed = range.prefix.size();

    Terms conditions = qualified_.filters(index, *fit_.dialect);
    for (std::size_t at = 0; at < fixed; ++at) {
      const std::string value = bind(columns[at], range.prefix[at]);
      const bool folds = at == 0 && folding == Folding::lower_by_locale;
      conditions.push_back(order[at] + " = " + (folds ? "lower(" + value + ")" : value));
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
    parameters_.reserve(row.size());
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (!table_.columns[column].generated) add(column, row[column]);
    }
    return finish(fit_.insert_row);
  }

  Statement update(const Row& row, const std::vector<std::size_t>& changed) && {
    Terms settings;
    for (const std::size_t column : changed)
      settings.push_back(setting(column, bind(column, row[column])));
    return finish(update_text(settings) + where_key(project(row, table_.primary_key)));
  }

  Statement erase(const Row& key) && { return finish("DELETE" + from() + where_key(key)); }

 protected:
  [[nodiscard]] std::string from() const { return " FROM " + table_name(table_) + " AS t"; }

  [[nodiscard]] std::string results(const ColumnSpelling& spell) const {
    Terms terms = spell.all_names();
    for (std::size_t column = 0; column < terms.size(); ++column)
      terms[column] += fit_.dialect->read_as(table_.columns[column].type);
    return listed(terms);
  }

  [[nodiscard]] std::string select_all() const { return "SELECT " + results(qualified_) + from(); }

  /// Only where it is needed, since it also overrides the clauses inside the table's triggers.
  [[nodiscard]] std::string_view on_conflict() const {
    return fit_.stored().resolves_conflicts ? " OR ABORT" : "";
  }

  /// `values` are for the columns that are not generated, in order.
  [[nodiscard]] std::string insert_text(const Terms& values) const {
    std::string text{"INSERT"};
    text.append(on_conflict()).append(" INTO ").append(fit_.insert_target);
    text += values.empty() ? " DEFAULT VALUES" : " VALUES (" + listed(values) + ")";
    if (has_generated(table_)) text += " RETURNING " + results(bare_);
    return text;
  }

  [[nodiscard]] std::string setting(std::size_t column, const std::string& value) const {
    return bare_.name(column) + " = " + value;
  }

  [[nodiscard]] std::string update_text(const Terms& settings) const {
    return fmt::format("UPDATE{} {} AS t SET {}", on_conflict(), table_name(table_),
                       listed(settings));
  }

  std::string where_key(const Row& key) {
    Terms conditions;
    for (std::size_t at = 0; at < table_.primary_key.size(); ++at) {
      const std::size_t column = table_.primary_key[at];
      conditions.push_back(qualified_.name(column) + " = " + bind(column, key.at(at)));
    }
    return where_clause(conditions);
  }

  void add(std::size_t column, const Value& value) {
    parameters_.push_back({table_.columns[column].type, value});
  }

  /// Returns the placeholder.
  std::string bind(Type type, const Value& value) {
    parameters_.push_back({type, value});
    return "$" + std::to_string(parameters_.size());
  }

  std::string bind(std::size_t column, const Value& value) {
    return bind(table_.columns[column].type, value);
  }

  Statement finish(std::string text) { return {std::move(text), std::move(parameters_)}; }

  const Fit& fit_;
  const Table& table_;
  ColumnSpelling bare_{table_};
  ColumnSpelling qualified_{table_, "t."};
  std::vector<Parameter> parameters_;
};

}  // namespace validates::store::detail
