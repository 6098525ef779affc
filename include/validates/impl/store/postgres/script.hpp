#pragma once

#include <validates/impl/store/postgres/joined_conditions.hpp>
#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/postgres/parameter_types.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/postgres/statements.hpp>
#include <validates/impl/store/sql/session.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

/// Runs many statements in such a way that the server locks nothing until it has all their values.
/// A server that waits for the rest of a pipeline keeps its locks, and no timeout before version 17
/// ends that wait. So one statement loads the values into a setting, and a DO block then runs the
/// statements in a loop. The block holds each distinct text once, and no values.
///
/// Each statement must give at most one row, and may give one only if it starts with SELECT or
/// WITH. None may control the transaction.
class Script {
 public:
  Script(std::span<const Statement> statements, bool keeps_rows)
      : count_{statements.size()}, keeps_rows_{keeps_rows} {
    for (const Statement& statement : statements) add(statement);
  }

  /// Appends the statements that run the script, of which there can be only one run.
  void append_to(std::vector<Statement>& request) {
    append_statement(request, "SELECT set_config('validates.values', $1, true) IS NULL");
    request.back().parameters.push_back({Type::text, std::move(values_).take()});
    append_statement(request, "DO " + string_literal(fmt::format(block, branches_)));
    if (keeps_rows_) append_statement(request, rows_query);
  }

  /// Takes the results of those statements and of any later ones. Returns them with a result for
  /// each of the script's own statements in their place, up to and including the first failure.
  [[nodiscard]] std::vector<Result> unpack(std::vector<Result> sent) const {
    const std::size_t own = keeps_rows_ ? 3 : 2;
    std::vector<Result> results;
    if (sent.size() <= own && sent.back().failed()) {
      const std::size_t succeeded = sent.back().detail_as_number().value_or(count_);
      while (results.size() < std::min(succeeded, count_)) results.push_back(Result::of_row({}));
      results.push_back(std::move(sent.back()));
      return results;
    }
    const Result& fields = sent[own - 1];
    for (int at = 0; results.size() < count_;) {
      const std::string number = std::to_string(results.size() + 1);
      std::vector<Result::Field> row;
      for (; keeps_rows_ && at < fields.row_count() && fields.text(at, 0) == number; ++at)
        row.push_back({std::string{fields.text(at, 1)}, fields.optional_text(at, 2)});
      results.push_back(Result::of_row(std::move(row)));
    }
    for (Result& later : std::span{sent}.subspan(own)) results.push_back(std::move(later));
    return results;
  }

 private:
  /// Each statement's values follow the number of its branch. The error that ends the block says in
  /// its detail how many statements have succeeded.
  static constexpr std::string_view block = R"(#variable_conflict use_column
DECLARE
  validates_values text[] := current_setting('validates.values');
  validates_at int := 1;
  validates_done int := 0;
  validates_row record;
  validates_rows json[] := '{{NULL}}';
  validates_hint text;
BEGIN
  WHILE validates_at <= cardinality(validates_values) LOOP
    CASE validates_values[validates_at]{}
    END CASE;
    validates_done := validates_done + 1;
  END LOOP;
  PERFORM set_config('validates.rows', validates_rows::text, true);
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS validates_hint = PG_EXCEPTION_HINT;
  RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM, HINT = validates_hint, DETAIL = validates_done;
END)";

  static constexpr std::string_view keep_row =
      " validates_rows[validates_done + 1] := CASE WHEN FOUND THEN row_to_json(validates_row) END;";

  /// This query gives a row for each field, in order.
  static constexpr std::string_view rows_query =
      "SELECT statement, key, value FROM unnest(current_setting('validates.rows')::json[]) "
      "WITH ORDINALITY AS kept (fields, statement), json_each_text(fields)";

  void add(const Statement& statement) {
    const auto [branch, is_new] = branch_numbers_.emplace(statement.text, branch_numbers_.size());
    if (is_new) add_branch(branch->second, statement);
    values_.add(Type::integer, branch->second);
    for (const Parameter& parameter : statement.parameters)
      values_.add(parameter.type, parameter.value);
  }

  /// PL/pgSQL takes a placeholder for the variable of that name. A variable whose type has no name
  /// that the session may use is a text, which the statement converts.
  void add_branch(std::int64_t number, const Statement& statement) {
    const auto out = std::back_inserter(branches_);
    fmt::format_to(out, "\n    WHEN '{}' THEN DECLARE", number);
    Terms values;
    bool converts = false;
    for (const Parameter& parameter : statement.parameters) {
      const std::string_view type = sql_type_of(parameter);
      const std::size_t at = values.size() + 1;
      fmt::format_to(out, R"( "${0}" {1} := validates_values[validates_at + {0}];)", at,
                     is_type_name(type) ? type : "text");
      values.push_back(fmt::format("${}", at));
      if (is_type_name(type)) continue;
      values.back() = cast_text(values.back(), type);
      converts = true;
    }
    const std::string text =
        converts ? replace_placeholders(statement.text, values) : statement.text;
    const bool gives_row =
        statement.text.starts_with("SELECT") || statement.text.starts_with("WITH");
    fmt::format_to(out, " BEGIN {}{};{} validates_at := validates_at + {}; END;", text,
                   gives_row ? " INTO validates_row" : "", gives_row && keeps_rows_ ? keep_row : "",
                   statement.parameters.size() + 1);
  }

  std::size_t count_;
  bool keeps_rows_;
  std::map<std::string_view, std::int64_t> branch_numbers_;
  std::string branches_;
  ArrayText values_;
};

}  // namespace validates::store::detail::postgres
