#pragma once

#include <validates/impl/store/library_tables.hpp>
#include <validates/impl/store/sql/binding_cache.hpp>
#include <validates/store/commit.hpp>

#include <cstddef>
#include <utility>
#include <vector>

#include <range/v3/algorithm/any_of.hpp>

// These functions decide which rows a commit reads back for `Commit::on_altered_row`.
namespace validates::store::detail {

inline bool writes_record(const Step& step) {
  return (step.action == Action::insert || step.action == Action::update) &&
         !validates::detail::is_library_table(*step.table);
}

/// A trigger can change any row, so one table that has triggers puts all of a commit's rows in
/// doubt.
inline bool may_alter_rows(Session& session, BindingCache& bindings, const Commit& commit) {
  const Table* last = nullptr;
  for (const Step& step : commit.steps) {
    if ((step.action != Action::erase && !writes_record(step)) ||
        (step.table == last && step.action != Action::update))
      continue;
    last = step.table;
    const auto binding = bindings.for_reading(session, *step.table);
    const StoredTable& stored = binding->stored();
    if (stored.has_triggers || stored.has_rules ||
        (stored.has_computed_columns && step.action == Action::update))
      return ranges::any_of(commit.steps, writes_record);
  }
  return false;
}

struct WrittenRow {
  std::size_t step;
  const Table* table;
  Row key;
};

/// Lists the records that the commit has inserted or updated. `inserted` holds the rows that have
/// generated values.
inline std::vector<WrittenRow> written_rows(const Commit& commit,
                                            const std::vector<Row>& inserted) {
  std::vector<WrittenRow> written;
  auto generated = inserted.begin();
  for (std::size_t at = 0; at < commit.steps.size(); ++at) {
    const Step& step = commit.steps[at];
    const bool generates = step.action == Action::insert && has_generated(*step.table);
    Row key = generates ? project(*generated++, step.table->primary_key) : step.key;
    if (writes_record(step)) written.push_back({at, step.table, std::move(key)});
  }
  return written;
}

}  // namespace validates::store::detail
