#pragma once

#include <validates/impl/store/case_folding.hpp>
#include <validates/impl/store/postgres/connection.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/impl/store/postgres/text_locks.hpp>
#include <validates/impl/store/sql/sql_step_executor.hpp>
#include <validates/impl/store/sql/statement_writer.hpp>
#include <validates/store/commit.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace validates::store::detail::postgres {

/// Plans a commit's searches for the other spellings of the texts that it writes. Where the steps
/// show their whole index entries, the searches go to the server together with the writes. A search
/// that finds anything fails the commit, and the step-by-step commit then gives the verdict.
class SpellingSearches {
 public:
  SpellingSearches(Connection& session, const Commit& commit, const StepBindings& bindings)
      : session_{session}, bindings_{bindings} {
    for (std::size_t at = 0; at < commit.steps.size(); ++at) {
      const Step& step = commit.steps[at];
      for (std::size_t which = 0; which < step.table->indexes.size(); ++which) {
        if (may_need_spelling_search(step, *bindings[at], which)) add(step, at, which);
      }
    }
  }

  [[nodiscard]] bool empty() const { return searches_.empty(); }

  /// Returns false if the client must apply the steps, and search as it learns their rows.
  [[nodiscard]] bool can_run_on_server() const { return can_run_on_server_; }

  /// Locks the texts that the steps show. A rival that holds one of them may wait for a written
  /// row, so they are locked before the first write.
  void append_locks(std::vector<Statement>& statements) const { locks_.append_to(statements); }

  /// Appends the statements that follow a step, and fail if its entries have other spellings.
  void append_checks(std::vector<Statement>& statements, std::size_t step) const {
    const TableBinding& binding = *bindings_[step];
    for (auto [next, end] = searches_.equal_range(step); next != end; ++next) {
      const auto& [index, entry] = next->second;
      binding.unencodable_letters->learn(session_, std::get<std::string>(entry.front()));
      Statement check = StatementWriter{binding}.select_other_spelling(index, entry);
      check.text =
          fmt::format("SELECT 1 WHERE (CASE WHEN ({}) IS NULL THEN '0' ELSE '{}' END)::int = 1",
                      check.text, precondition_failed_message);
      statements.push_back(std::move(check));
    }
  }

 private:
  struct Search {
    std::size_t index = 0;
    Row entry{};
  };

  void add(const Step& step, std::size_t position, std::size_t which) {
    const TableBinding& binding = *bindings_[position];
    const std::vector<std::size_t>& columns = step.table->indexes[which].columns;
    Row entry;
    for (const std::size_t column : columns) {
      const Value* const value = value_after(step, column);
      if (value == nullptr) break;
      if (is_null(*value)) return;
      entry.push_back(*value);
    }
    if (!entry.empty())
      locks_.add(binding, columns.front(), simple_fold(std::get<std::string>(entry.front())));
    can_run_on_server_ = can_run_on_server_ && entry.size() == columns.size() &&
                         !binding.stored().has_row_security &&
                         session_.can_search_spellings(binding, which);
    searches_.emplace(position, Search{which, std::move(entry)});
  }

  Connection& session_;
  const StepBindings& bindings_;
  /// The keys are the positions of the steps.
  std::multimap<std::size_t, Search> searches_;
  TextLocks locks_;
  bool can_run_on_server_ = true;
};

}  // namespace validates::store::detail::postgres
