#pragma once

#include <validates/impl/store/postgres/literals.hpp>
#include <validates/impl/store/postgres/parameter_types.hpp>
#include <validates/impl/store/schema_error.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/sql_text.hpp>
#include <validates/impl/store/sql/statement_writer.hpp>
#include <validates/impl/store/sql/table_binding.hpp>
#include <validates/store/group_limit.hpp>

#include <fmt/format.h>
#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/count.hpp>

#include <cstddef>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Row-level security hides rows from a query without a sign, so a rule that is judged by a query
// would pass them over. These functions throw unless the policies show every row that it needs.
namespace validates::store::detail::postgres {

/// Returns the numbers of the columns of a policy's own table that its expression uses. `tree` is
/// the expression as the catalogue stores it. A VAR node belongs to that table if it reaches up
/// through all the QUERY nodes around it. The number 0 stands for the whole row.
inline std::set<std::string> columns_used_by(const std::string& tree) {
  std::set<std::string> numbers;
  std::vector<bool> open_node_is_query;
  std::istringstream words{tree};
  std::string number;
  for (std::string word, previous; words >> word; previous = word) {
    for (std::size_t at = 0; at < word.size(); ++at) {
      if (word[at] == '{') open_node_is_query.push_back(word.substr(at) == "{QUERY");
      if (word[at] == '}') open_node_is_query.pop_back();
      if (word[at] == '\\') ++at;
    }
    if (previous == ":varattno") number = word;
    if (previous == ":varlevelsup" && std::stoi(word) == ranges::count(open_node_is_query, true))
      numbers.insert(number);
  }
  return numbers;
}

/// Writes the query that applies a table's policies to the values which a set of rows share.
class VisibilityQuery : StatementWriter {
 public:
  VisibilityQuery(const TableBinding& binding, const std::map<std::size_t, Value>& shared)
      : StatementWriter{binding} {
    for (const auto& [column, value] : shared) {
      values_.push_back(fmt::format(
          "{} AS {}",
          cast_text(bind_assigned(column, value), binding.stored(column).parameter_type),
          binding.sql_columns[column]));
      names_.add(Type::text, table_.columns[column].name);
    }
  }

  /// A policy that looks at any other column could hide some of the rows, so it counts as false.
  [[nodiscard]] bool shows_all_rows(Session& session) && {
    Terms permissive{"false"};
    Terms conditions;
    for (const Texts& policy :
         select_texts(session, policies_query, {binding_.sql_name, std::move(names_).take()}, 4)) {
      const bool is_decided =
          ranges::all_of(columns_used_by(policy[2]), [&](const std::string& number) {
            return policy[3].find(fmt::format(" {} ", number)) != std::string::npos;
          });
      (policy[0] == "true" ? permissive : conditions)
          .push_back(is_decided ? fmt::format("({})", policy[1]) : "false");
    }
    conditions.push_back(fmt::format("({})", join_terms(permissive, " OR ")));
    const Statement query =
        finish(fmt::format("SELECT '' FROM (SELECT {}) AS {}{}", join_terms(values_),
                           identifier(table_.name), where_clause(conditions)));
    return !session.select(query, one_column(table_.name, "policy", Type::text)).empty();
  }

 private:
  /// This query gives a row for each policy that applies to the session's reads. Its last column
  /// has the numbers of the named columns.
  static constexpr std::string_view policies_query = R"(SELECT
    polpermissive::text, pg_get_expr(polqual, polrelid), polqual::text,
    (SELECT string_agg(concat(' ', attnum, ' '), '') FROM pg_attribute
      WHERE attrelid = polrelid AND attname = ANY ($2::text[]))
  FROM pg_policy WHERE polrelid = to_regclass($1) AND polcmd IN ('r', '*') AND polqual IS NOT NULL
    AND EXISTS (SELECT FROM unnest(polroles) AS role
      WHERE CASE WHEN role = 0 THEN true ELSE pg_has_role(role, 'USAGE') END))";

  Terms values_;
  ArrayText names_;
};

/// Throws unless the session may read every row of the index that has these values. `purpose`
/// completes the words "it cannot".
inline void require_all_rows(Session& session, const TableBinding& binding, const Index& index,
                             std::map<std::size_t, Value> shared, std::string_view purpose) {
  if (!binding.stored().has_row_security) return;
  for (const Filter& filter : index.filters) shared.emplace(filter.column, filter.equals);
  if (VisibilityQuery{binding, shared}.shows_all_rows(session)) return;
  throw schema_error(
      binding.table,
      fmt::format("row-level security may hide some rows from this role, so it cannot "
                  "{}; give the role a SELECT policy that shows all the rows of a "
                  "scope, or add the policy's columns to the rule's scope",
                  purpose));
}

inline void require_whole_group(Session& session, const TableBinding& binding,
                                const GroupLimit& limit) {
  if (!binding.stored().has_row_security) return;
  const Index& index = limit.table->indexes[limit.index];
  if (!binding.could_hold(index.columns, limit.scope)) return;
  std::map<std::size_t, Value> scope;
  for (std::size_t at = 0; at < limit.scope.size(); ++at)
    scope[index.columns[at]] = limit.scope[at];
  require_all_rows(session, binding, index, std::move(scope), "judge a group");
}

}  // namespace validates::store::detail::postgres
