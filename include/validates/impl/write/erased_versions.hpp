#pragma once

#include <validates/detail/write/draft.hpp>
#include <validates/detail/write/table_mapping.hpp>
#include <validates/impl/write/fence_table.hpp>
#include <validates/store/store.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <range/v3/algorithm/none_of.hpp>

namespace validates::detail {

/// Keeps a copy of an erased record from passing for a later record with the same key. One row
/// among the fences holds the highest version that was erased from a table, and each new record
/// starts above that. An object of this class serves one commit.
///
/// Tables of one name share that row whatever their schemas, since one table can be reached both
/// with and without its schema.
class ErasedVersions {
 public:
  /// These values of `TableMapping::erased_version_hint` are no versions.
  static constexpr std::int64_t no_hint = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t never_erased = no_hint + 1;

  ErasedVersions(Store& store, store::Deadline deadline) : store_{store}, deadline_{deadline} {}

  /// Returns whether a new record can get the key of an erased one.
  [[nodiscard]] bool can_reuse_keys(const store::Table& table) const {
    if (has_auto_increment_key(table))
      return store_.traits().may_reuse_keys && store_.traits_of(table, deadline_).reuses_keys;
    return ranges::none_of(table.primary_key,
                           [&](std::size_t column) { return table.columns[column].generated; });
  }

  /// Returns the version that a new record must exceed. It saves a read by taking what the
  /// repository saw last, which the commit then checks.
  std::int64_t for_insert(const TableMapping& mapping) {
    TableState& state = state_of(mapping.table, mapping.erased_version_hint.get());
    state.inserts = true;
    return std::max(state.stored, state.erased);
  }

  /// `hint` is null for a table that is reached only by a cascade.
  void note_erase(const store::Table& table, std::int64_t version,
                  std::atomic<std::int64_t>* hint) {
    TableState& state = state_of(table, hint);
    state.erased = std::max(state.erased, version);
  }

  /// True if a failure of the commit may only mean that a hint was out of date.
  [[nodiscard]] bool has_guessed() const { return has_guessed_; }

  /// Adds the steps that check and raise the stored versions. They must follow the inserts: an
  /// insert waits for a rival's erase of its key, and the check then sees that erase.
  void add_steps(Draft& draft) const {
    for (const auto& [name, state] : tables_) {
      if (state.inserts || state.erased != never_erased) draft.add(step_for(name, state));
    }
  }

  /// Call this once the commit has applied.
  void update_hints() const {
    for (const auto& [name, state] : tables_) {
      if (state.hint != nullptr) *state.hint = std::max(state.stored, state.erased);
    }
  }

  void forget_hints() const {
    for (const auto& [name, state] : tables_) {
      if (state.hint != nullptr) *state.hint = no_hint;
    }
  }

 private:
  static constexpr std::size_t number_column = 2;

  struct TableState {
    std::atomic<std::int64_t>* hint = nullptr;
    std::int64_t stored = no_hint;

    /// This is the highest version that the commit erases.
    std::int64_t erased = never_erased;
    bool inserts = false;
  };

  TableState& state_of(const store::Table& table, std::atomic<std::int64_t>* hint) {
    const std::string name = "validates: erased from " + table.name;
    if (const auto known = tables_.find(name); known != tables_.end()) return known->second;
    std::int64_t stored = hint != nullptr ? hint->load() : no_hint;
    has_guessed_ = has_guessed_ || stored != no_hint;
    if (stored == no_hint) {
      stored = read(name);
      if (hint != nullptr) *hint = stored;
    }
    return tables_[name] = {.hint = hint, .stored = stored};
  }

  /// A service that uses neither keys nor fences may never have created the library's tables.
  std::int64_t read(const std::string& name) {
    std::optional<store::Row> row;
    try {
      row = store_.read(fences_table(), {name}, deadline_);
    } catch (const StoreError& error) {
      if (error.cause() != StoreError::Cause::schema) throw;
      store_.prepare(fences_table());
      row = store_.read(fences_table(), {name}, deadline_);
    }
    return row ? std::get<std::int64_t>((*row)[number_column]) : never_erased;
  }

  static store::Step step_for(const std::string& name, const TableState& state) {
    using enum store::Action;
    using enum store::Relation;
    const bool raises = state.erased > state.stored;
    if (state.stored == never_erased && raises)
      return insertion(fences_table(), {name, "versions", state.erased, std::string{}});
    store::Step step{raises ? update : check_present, &fences_table(), {name}};
    step.needs_lock = raises;
    if (state.stored == never_erased) {
      step.action = check_absent;
      return step;
    }
    if (state.inserts) step.conditions.push_back({number_column, less_or_equal, state.stored});
    if (state.erased != never_erased)
      step.conditions.push_back({number_column, raises ? less : greater_or_equal, state.erased});
    if (raises) step.assignments.push_back({number_column, state.erased});
    return step;
  }

  Store& store_;
  store::Deadline deadline_;

  /// The keys are the names of the stored rows.
  std::map<std::string, TableState> tables_;
  bool has_guessed_ = false;
};

}  // namespace validates::detail
