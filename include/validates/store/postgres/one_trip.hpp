#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/sql/fit.hpp>
#include <validates/store/sql/statements.hpp>

#include <fmt/format.h>

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

// Steps as statements that fail unless their conditions hold, so that a whole commit can be sent at
// once and no lock waits on the client. A failure says nothing more; the commit is then applied
// step by step, which finds the reasons.
namespace validates::store::detail::postgres {

class GuardedStatement : StatementWriter {
 public:
  using StatementWriter::StatementWriter;

  /// None for a step that needs the closer look in any case.
  std::optional<Statement> of(const Step& step) && {
    const bool generates = step.action == Action::insert && has_generated(table_);
    if (generates || !fit_.could_hold(table_.primary_key, step.key)) return std::nullopt;
    std::string text = text_of(step);
    if (!plain_) return std::nullopt;
    return finish(std::move(text));
  }

 private:
  std::string text_of(const Step& step) {
    if (step.action == Action::insert) {
      Terms values(table_.columns.size(), "NULL");
      for (const auto& [column, operand] : step.assignments)
        values.at(column) = spell(column, operand);
      return fit_.stored().may_skip_rows ? requiring(1, insert_text(values) + " RETURNING 1")
                                         : insert_text(values);
    }
    Terms settings;
    for (const auto& [column, operand] : step.assignments)
      settings.push_back(setting(column, spell(column, operand)));
    std::string where = where_key(step.key);
    for (const Condition& condition : step.conditions) where += " AND " + spell(condition);

    std::string rows = "SELECT 1" + from() + where + " FOR SHARE";
    if (step.action == Action::erase) rows = "DELETE" + from() + where + " RETURNING 1";
    if (step.action == Action::update && !settings.empty())
      rows = update_text(settings) + where + " RETURNING 1";
    return requiring(step.action == Action::check_absent ? 0 : 1, rows);
  }

  static std::string requiring(int count, const std::string& rows) {
    return fmt::format(
        "WITH found AS ({}) SELECT (CASE count(*) WHEN {} THEN '0' ELSE 'validates: a precondition "
        "failed' END)::int FROM found",
        rows, count);
  }

  std::string spell(const Condition& condition) {
    const auto& [column, relation, operand] = condition;
    std::string subject = qualified_.name(column);
    if (table_.columns[column].type == Type::text) subject += fit_.dialect->by_bytes;
    std::string_view how = operator_text(relation);
    if (relation == Relation::equal) how = "IS NOT DISTINCT FROM";
    if (relation == Relation::not_equal) how = "IS DISTINCT FROM";
    return fmt::format("{} {} {}", subject, how, spell(column, operand));
  }

  std::string spell(std::size_t column, const Operand& operand) {
    if (const auto* value = std::get_if<Value>(&operand)) {
      plain_ = plain_ && fit_.why_unfit(column, *value).empty();
      return bind(column, *value);
    }
    // Within this span, a double counts microseconds exactly.
    constexpr std::chrono::years near{100};
    const std::chrono::microseconds plus = std::get<Now>(operand).plus;
    plain_ = plain_ && plus > -near && plus < near;
    return fmt::format(
        "(timestamptz 'epoch' + (current_setting('validates.now')::int8 + {}) * interval '1 "
        "microsecond')",
        bind(Type::integer, plus.count()));
  }

  bool plain_ = true;
};

}  // namespace validates::store::detail::postgres
