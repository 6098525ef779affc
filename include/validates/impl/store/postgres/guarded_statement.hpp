#pragma once

#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/sql/catalogue.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/sql/statement_writer.hpp>
#include <validates/impl/store/sql/table_binding.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/commit.hpp>
#include <validates/store/value.hpp>

#include <fmt/format.h>

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace validates::store::detail::postgres {

/// Returns the row that an insert gives, or nothing if the server is to fill in its time.
inline std::optional<Row> inserted_row(const Step& step) {
  Row row(step.table->columns.size());
  for (const auto& [column, operand] : step.assignments) {
    if (!std::holds_alternative<Value>(operand)) return std::nullopt;
    row[column] = Value{std::get<Value>(operand)};
  }
  return row;
}

inline bool generates_values(const Step& step) {
  return step.action == Action::insert && has_generated(*step.table);
}

/// Lists the columns that an insert must return, because the client cannot know their values.
inline std::vector<std::size_t> returned_columns(const TableBinding& binding) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < binding.table.columns.size(); ++column) {
    if (binding.table.columns[column].generated || binding.stored().has_triggers)
      columns.push_back(column);
  }
  return columns;
}

/// Writes a step and its conditions as one statement, for the server to evaluate. Each public
/// function returns nothing for a step that the client must execute itself.
class GuardedStatement : StatementWriter {
 public:
  struct Options {
    /// True if an earlier statement has put the commit's time in `validates.now`.
    bool time_is_saved = false;
    bool blind_update = false;
  };

  GuardedStatement(const TableBinding& binding, Options options)
      : StatementWriter{binding}, options_{options} {}

  /// Builds a WITH clause whose table `found` has a row if the step applies. The step must not be a
  /// `check_absent`.
  std::optional<Statement> with_clause(const Step& step) && {
    std::string text;
    // The caller goes on appending to the text and to the parameters.
    text.reserve(1024);
    parameters_.reserve(2 * table_.columns.size() + 10);
    append_parts(text, {"WITH found AS (", row_returning_sql(step), ")"});
    return finish_if_supported(step, std::move(text));
  }

  /// Builds a statement that fails unless the step applies.
  std::optional<Statement> failing_unless_applied(const Step& step) && {
    if (step.action == Action::insert && !binding_.stored().has_triggers)
      return finish_if_supported(step, insert_text(values_of(step)));
    return finish_if_supported(
        step,
        fmt::format(
            "WITH found AS ({}) SELECT FROM found HAVING (CASE count(*) WHEN {} THEN '0' ELSE "
            "'{}' END)::int = 1",
            row_returning_sql(step), step.action == Action::check_absent ? 0 : 1,
            precondition_failed_message));
  }

  /// Builds an insert that returns the `returned_columns` of its row, or no row if a trigger skips
  /// it.
  std::optional<Statement> generating(const Step& step) && {
    const std::optional<Row> row = inserted_row(step);
    if (!row) return std::nullopt;
    for (const auto& [column, operand] : step.assignments) {
      const Value& value = (*row)[column];
      if (binding_.server_check(column, value) != nullptr ||
          !binding_.why_unfit(column, value).empty())
        return std::nullopt;
    }
    Statement statement = StatementWriter{binding_}.insert(*row);
    Terms returned;
    for (const std::size_t column : returned_columns(binding_))
      returned.push_back(binding_.read_sql(column, unqualified_.name(column)));
    // The statement ends in the list of all columns.
    statement.text.resize(statement.text.size() - result_columns(unqualified_).size());
    statement.text = concatenate(
        {"WITH found AS (", statement.text, join_terms(returned), ") SELECT * FROM found"});
    return statement;
  }

  /// Extends such a WITH clause by an insert that happens only if `found` has a row. The step's
  /// `position` in its commit gives the insert its name.
  std::optional<Statement> inserting_after(Statement first, const Step& step,
                                           std::size_t position) && {
    parameters_ = std::move(first.parameters);
    append_parts(first.text, {", added", Digits{position}, " AS (INSERT INTO ",
                              binding_.insert_target, " SELECT ", values_of(step), " FROM found)"});
    return finish_if_supported(step, std::move(first.text));
  }

 private:
  std::optional<Statement> finish_if_supported(const Step& step, std::string text) {
    if (!can_run_on_server_ || generates_values(step) || needs_server_check(step.key) ||
        !binding_.could_hold(table_.primary_key, step.key))
      return std::nullopt;
    return finish(std::move(text));
  }

  /// A statement that fails for such a key would put the key in the server's log.
  [[nodiscard]] bool needs_server_check(const Row& key) const {
    for (std::size_t at = 0; at < key.size(); ++at) {
      if (binding_.server_check(table_.primary_key[at], key[at]) != nullptr) return true;
    }
    return false;
  }

  /// Returns the list of an insert's values, in the order of the columns.
  std::string values_of(const Step& step) {
    std::vector<const Operand*> operands(table_.columns.size());
    for (const auto& [column, operand] : step.assignments) operands.at(column) = &operand;
    std::string values;
    values.reserve(8 * operands.size());
    for (std::size_t column = 0; column < operands.size(); ++column) {
      if (column > 0) values += ", ";
      values += operands[column] ? assigned_operand_sql(column, *operands[column]) : "NULL";
    }
    return values;
  }

  std::string row_returning_sql(const Step& step) {
    if (step.action == Action::insert)
      return concatenate({insert_text(values_of(step)), " RETURNING 1"});
    Terms settings;
    settings.reserve(step.assignments.size());
    for (const auto& [column, operand] : step.assignments) {
      if (options_.blind_update && binding_.stored(column).unsafe_to_assign_same_value)
        can_run_on_server_ = false;
      settings.push_back(set_clause(column, assigned_operand_sql(column, operand)));
    }
    std::string where = where_key(step.key);
    where.reserve(where.size() + 64 * step.conditions.size());
    for (const Condition& condition : step.conditions) add_condition(where, condition);

    if (step.action == Action::erase) return fmt::format("DELETE{}{} RETURNING 1", from(), where);
    if (step.action == Action::update && !settings.empty())
      return concatenate({update_text(settings, where), " RETURNING 1"});
    const bool locks =
        step.needs_lock && step.action != Action::check_absent && binding_.stored().can_lock_rows;
    return fmt::format("SELECT 1{}{}{}", from(), where, locks ? binding_.dialect->read_lock : "");
  }

  void add_condition(std::string& where, const Condition& condition) {
    const std::size_t column = condition.column;
    const auto add = [&](std::string_view opening, Relation relation, const Operand& operand) {
      std::string_view how = operator_text(relation);
      if (relation == Relation::equal) how = "IS NOT DISTINCT FROM";
      if (relation == Relation::not_equal) how = "IS DISTINCT FROM";
      const bool is_text = table_.columns[column].type == Type::text;
      if (is_text && binding_.conversion(column) != nullptr) {
        append_parts(where,
                     {opening, "(", binding_.read_sql(column, qualified_.name(column)), ")"});
      } else {
        append_parts(where, {opening, "t.", binding_.sql_columns[column]});
      }
      append_parts(where, {is_text ? binding_.dialect->bytewise_collation : "", " ", how, " ",
                           operand_sql(column, operand)});
      // The column is compared as text, whatever its own type.
      if (is_text && std::holds_alternative<Value>(operand)) parameters_.back().sql_type.clear();
    };
    add(" AND (", condition.relation, condition.operand);
    for (const Value& other : condition.alternatives) add(" OR ", Relation::equal, other);
    where += ')';
  }

  /// Returns the SQL for an assigned operand. The server would round the clock to the nearest time
  /// that a coarse column stores. A lease must not end early, so half a unit is added first.
  std::string assigned_operand_sql(std::size_t column, const Operand& operand) {
    const auto* now = std::get_if<Now>(&operand);
    if (now == nullptr) {
      if (binding_.server_check(column, std::get<Value>(operand)) != nullptr)
        can_run_on_server_ = false;
      return binding_.write_sql(column, operand_sql(column, operand));
    }
    if (!is_exact_as_double(now->plus)) return operand_sql(column, operand);
    const std::chrono::microseconds unit{binding_.dialect->time_unit(binding_.stored(column))};
    return operand_sql(column, Now{now->plus + unit / 2});
  }

  /// Returns whether the offset is small enough for a double to count its microseconds exactly.
  static bool is_exact_as_double(std::chrono::microseconds plus) {
    constexpr std::chrono::years near{100};
    return plus > -near && plus < near;
  }

  std::string operand_sql(std::size_t column, const Operand& operand) {
    if (const auto* value = std::get_if<Value>(&operand)) {
      can_run_on_server_ = can_run_on_server_ && binding_.why_unfit(column, *value).empty();
      return bind(column, *value);
    }
    const std::chrono::microseconds plus = std::get<Now>(operand).plus;
    can_run_on_server_ = can_run_on_server_ && is_exact_as_double(plus);
    std::string time = options_.time_is_saved
                           ? "(timestamptz 'epoch' + current_setting('validates.now')::int8 * "
                             "interval '1 microsecond')"
                           : "clock_timestamp()";
    if (plus.count() != 0) {
      time = fmt::format("({} + {}::int8 * interval '1 microsecond')", time,
                         bind(Type::integer, plus.count()));
    }
    if (binding_.stored(column).lacks_time_zone)
      return fmt::format("({} AT TIME ZONE 'UTC')", time);
    return time;
  }

  Options options_;
  bool can_run_on_server_ = true;
};

}  // namespace validates::store::detail::postgres
