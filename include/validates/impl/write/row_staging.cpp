#include <validates/detail/rules/refusals.hpp>
#include <validates/detail/store/index_semantics.hpp>
#include <validates/detail/write/cross_row/counters.hpp>
#include <validates/detail/write/cross_row/model_set.hpp>
#include <validates/detail/write/cross_row/numbering.hpp>
#include <validates/detail/write/draft.hpp>
#include <validates/detail/write/listing/list_rows.hpp>
#include <validates/detail/write/row_staging.hpp>
#include <validates/impl/write/cross_row/cross_row_draft.hpp>
#include <validates/impl/write/cross_row/erasure.hpp>
#include <validates/impl/write/row_owner.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/algorithm/contains.hpp>

namespace validates::detail {
namespace {

bool is_shared(const TableAccess& table, const store::Row& row) {
  return owner_of(table.mapping, row, &table.attempt).is_shared;
}

/// The tenant would take the row's children from the others, along with the row.
void check_row_stays_shared(const TableAccess& table, const store::Row& before,
                            const store::Row& after) {
  if (!is_shared(table, before) || is_shared(table, after)) return;
  throw std::invalid_argument{
      fmt::format("a shared record of {} can be given to one tenant only outside within",
                  table.mapping.table.name)};
}

void check_erase_stays_in_tenant(const TableAccess& table, const store::Row& row) {
  const TableMapping& mapping = table.mapping;
  if (!is_shared(table, row)) return;
  if (const TableMapping* reached = mapping.set->tenants_table_below(mapping)) {
    throw std::invalid_argument{
        fmt::format("a shared record of {} must be erased outside within, since that can change "
                    "any tenant's {}",
                    mapping.table.name, reached->table.name)};
  }
}

}  // namespace

RowStaging::RowStaging(const TableAccess& table, std::string_view operation,
                       std::optional<std::int64_t> version)
    : table_{table},
      attempt_{table.attempt},
      mapping_{table.mapping},
      version_{version},
      write_{&mapping_, operation} {}

RowStaging::~RowStaging() {
  if (earlier_writes_ && attempt_.writes().size() > *earlier_writes_ &&
      std::uncaught_exceptions() > earlier_exceptions_)
    attempt_.note_unfinished_write();
}

void RowStaging::start_accepting() {
  earlier_writes_ = attempt_.writes().size();
  earlier_exceptions_ = std::uncaught_exceptions();
}

bool RowStaging::load_row(store::Row key) {
  key_ = std::move(key);
  if (!key_.empty()) attempt_.draft().wait_for_turn(mapping_.table, key_);
  std::optional<store::Row> row = table_.read(key_);
  if (!row) {
    mapping_.report_on(std::nullopt, not_found, report_);
    return refuse(Status::conflict, true);
  }
  if (version_ && (*row)[mapping_.version.value()] != store::Value{*version_})
    return refuse_as_stale();
  stored_ = std::move(*row);
  return true;
}

void RowStaging::check_key_is_unchanged(const store::Row& before) {
  for (const std::size_t column : mapping_.table.primary_key) {
    if (row_[column] != before[column]) mapping_.report_on(column, key_changed, report_);
  }
}

void RowStaging::check_row_was_left_alone() {
  std::optional<store::Row> row = table_.read(key_);
  for (const std::size_t column : mapping_.counts) {
    if (row) stored_[column] = (*row)[column];
  }
  if (row != stored_)
    throw std::invalid_argument{"a write's function must not write its own record in the batch"};
}

std::optional<Status> RowStaging::report_ascii_lookalikes() {
  const store::Table& table = mapping_.table;
  std::optional<Status> status;
  for (const std::size_t which : mapping_.ascii_lookalikes(stored_, row_)) {
    const store::Index& index = table.indexes[which];
    std::vector<store::Row> rivals;
    if (store::detail::is_indexed(index, row_))
      rivals = list_in_attempt(attempt_, mapping_, {which, {store::project(row_, index.columns)}});
    if (rivals.empty() || store::project(rivals.front(), table.primary_key) == key_) {
      mapping_.report_ascii_lookalike(which, report_);
      status = Status::invalid;
    } else {
      mapping_.report_violations({{store::Violation::Kind::unique, which}}, report_);
      status = status.value_or(Status::conflict);
    }
  }
  return status;
}

bool RowStaging::insert_row() {
  if (attempt_.refused()) return false;
  // A lost race for a number must show before the unique index refuses that number.
  if (!mapping_.numbers.empty()) use_up_numbers(table_, row_);
  attempt_.draft().insert(mapping_.table, row_, attempt_.role_of_next_write());
  return accept();
}

bool RowStaging::update_row(const store::Row& before) {
  if (table_.tenant != nullptr) check_row_stays_shared(table_, stored_, row_);
  // A member may show only part of its column, as when microseconds are read as seconds. The column
  // of an unchanged member therefore keeps its stored value.
  for (std::size_t column = 0; column < row_.size(); ++column) {
    if (row_[column] == before[column]) row_[column] = std::move(stored_[column]);
  }
  attempt_.draft().update(mapping_.table, key_, row_, attempt_.role_of_next_write());
  return accept();
}

bool RowStaging::recount_row() {
  row_ = mapping_.counts.empty() ? stored_ : recounted(table_, stored_);
  attempt_.draft().update(mapping_.table, key_, row_, attempt_.role_of_next_write());
  return accept();
}

bool RowStaging::erase_row() {
  if (table_.tenant != nullptr) check_erase_stays_in_tenant(table_, stored_);
  if (mapping_.set != nullptr && mapping_.relations) {
    start_accepting();
    const std::optional<std::size_t> position = Erasure{table_, write_, key_}.stage(stored_);
    position_ = position.value_or(0);
    return position.has_value();
  }
  attempt_.draft().erase(mapping_.table, key_, attempt_.role_of_next_write());
  attempt_.retire_version(mapping_, stored_);
  row_ = std::move(stored_);
  return accept();
}

bool RowStaging::update_row_without_read(std::vector<store::Condition> conditions,
                                         std::int64_t expected) {
  const store::Table& table = mapping_.table;
  store::Step step{store::Action::update, &table, store::project(row_, table.primary_key),
                   std::move(conditions)};
  step.conditions.push_back({mapping_.version.value(), store::Relation::equal, expected});
  step.assignments.reserve(row_.size());
  for (std::size_t column = 0; column < row_.size(); ++column) {
    if (ranges::contains(table.primary_key, column)) {
      // A key column that ignores case would find the row under another spelling too.
      step.conditions.push_back({column, store::Relation::equal, row_[column]});
    } else {
      step.assignments.push_back({column, row_[column]});
    }
  }
  attempt_.draft().add_blind_update(std::move(step), attempt_.role_of_next_write());
  return accept();
}

bool RowStaging::refuse(Status status, bool too_early) {
  std::optional<RowId> awaited_row;
  if (too_early) awaited_row = RowId{mapping_.table.schema, mapping_.table.name, key_};
  attempt_.refuse(status, std::move(report_), &write_, std::move(awaited_row));
  return false;
}

bool RowStaging::refuse_as_stale() {
  mapping_.report_on(mapping_.version, mapping_.version ? stale_version : stale_record, report_);
  return refuse(Status::conflict);
}

bool RowStaging::refuse_as_orphan(Report missing_parents, std::optional<RowId> parent) {
  attempt_.refuse(Status::conflict, std::move(missing_parents), &write_, std::move(parent));
  return false;
}

bool RowStaging::accept() {
  start_accepting();
  position_ = attempt_.writes().size();
  attempt_.accept(write_, std::move(row_), std::move(report_));
  return true;
}

}  // namespace validates::detail
