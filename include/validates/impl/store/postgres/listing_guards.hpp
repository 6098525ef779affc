#pragma once

#include <validates/impl/store/postgres/joined_conditions.hpp>
#include <validates/impl/store/postgres/listing_locks.hpp>
#include <validates/impl/store/postgres/lock_plan.hpp>
#include <validates/impl/store/sql/binding_cache.hpp>
#include <validates/impl/store/sql/list_statement.hpp>
#include <validates/impl/store/sql/session.hpp>
#include <validates/impl/store/sql/statement_writer.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

namespace validates::store::detail::postgres {

/// Writes the locks and the statements by which a commit guards its listings.
class ListingGuards {
 public:
  ListingGuards(Session& session, BindingCache& bindings, const std::vector<ListGuard>& guards)
      : guards_{guards} {
    for (const ListGuard& guard : guards)
      bindings_.push_back(binding_for(session, bindings, guard.query));
  }

  [[nodiscard]] bool empty() const { return guards_.empty(); }

  void add_locks(LockPlan& plan, const Commit& commit, const StepBindings& step_bindings) const {
    ListingLocks locks;
    for (std::size_t at = 0; at < guards_.size(); ++at) {
      if (bindings_[at]) locks.add_listing(guards_[at].query, *bindings_[at]);
    }
    for (std::size_t at = 0; at < commit.steps.size(); ++at) {
      if (is_write(commit.steps[at])) locks.add_write(commit.steps[at], *step_bindings[at]);
    }
    locks.add_to(plan);
  }

  /// Locks the existing rows of the steps before the listings are checked, so that all the reads
  /// hold at that moment. A writer that has not listed counts as later than this commit, so it must
  /// not get to use a row that this commit will change, even as the parent of a new child. A
  /// cascade may change any listed row.
  void append_row_locks(std::vector<Statement>& statements, const Commit& commit,
                        const StepBindings& step_bindings) const {
    bool cascades = false;
    for (std::size_t at = 0; at < commit.steps.size(); ++at) {
      const Step& step = commit.steps[at];
      const TableBinding& binding = *step_bindings[at];
      const bool erases = step.action == Action::erase;
      cascades = cascades || (erases && binding.stored().has_cascades);
      if (step.action == Action::insert || step.action == Action::check_absent ||
          !binding.stored().can_lock_rows || !binding.could_hold(step.table->primary_key, step.key))
        continue;
      const std::string_view lock =
          is_write(step) ? binding.dialect->write_lock : binding.dialect->read_lock;
      statements.push_back(StatementWriter{binding}.row_with_key(step.key));
      statements.back().text.insert(0, "SELECT 1").append(erases ? " FOR UPDATE" : lock);
    }
    for (std::size_t at = 0; cascades && at < guards_.size(); ++at) {
      if (!bindings_[at] || !bindings_[at]->stored().can_lock_rows) continue;
      append_statement(statements, "SELECT count(*) FROM (");
      ListStatement{*bindings_[at], guards_[at].query}.append_versions(statements.back());
      statements.back().text += " FOR UPDATE) AS locked";
    }
  }

  /// Returns a query for the text `current` if every listing still has its version, or else for
  /// `stale`. It is one statement, so that it sees them all at one moment.
  [[nodiscard]] Statement staleness_check(std::string_view current, std::string_view stale) const {
    std::map<std::string, std::vector<std::vector<Parameter>>> by_text;
    for (std::size_t at = 0; at < guards_.size(); ++at) {
      if (!bindings_[at]) continue;
      Statement condition = has_version(guards_[at], *bindings_[at]);
      by_text[std::move(condition.text)].push_back(std::move(condition.parameters));
    }
    Statement query{.text = "SELECT (CASE WHEN true",
                    .worth_preparing = by_text.size() <= max_prepared};
    for (auto& [condition, lists] : by_text) {
      query.text += " AND ";
      if (lists.size() == 1) {
        append_condition(query, condition, std::move(lists.front()));
      } else {
        append_condition_for_all(query, condition, lists);
      }
    }
    query.text.append(" THEN '").append(current).append("' ELSE '").append(stale).append("' END)");
    return query;
  }

 private:
  static constexpr std::size_t max_prepared = 8;

  /// Returns the condition that the guard's listing still has its version.
  static Statement has_version(const ListGuard& guard, const TableBinding& binding) {
    Statement condition{"array_to_string(ARRAY("};
    ListStatement{binding, guard.query}.append_versions(condition);
    std::string versions;
    for (const Value& version : guard.version) versions += std::get<std::string>(version);
    condition.add_parameter(Type::text, std::move(versions));
    condition.text += fmt::format("), '') = ${}", condition.parameters.size());
    return condition;
  }

  const std::vector<ListGuard>& guards_;
  /// A binding is null if no row can be in its listing.
  StepBindings bindings_;
};

}  // namespace validates::store::detail::postgres
