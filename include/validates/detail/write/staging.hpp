#pragma once

#include <validates/core/validator.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/detail/write/assigned_members.hpp>
#include <validates/detail/write/call_refusable.hpp>
#include <validates/detail/write/cross_row/counters.hpp>
#include <validates/detail/write/cross_row/related_rules.hpp>
#include <validates/detail/write/cross_row/writing_functions.hpp>
#include <validates/detail/write/declared_keys.hpp>
#include <validates/detail/write/json_columns.hpp>
#include <validates/detail/write/oversized_values.hpp>
#include <validates/detail/write/row_conversion.hpp>
#include <validates/detail/write/row_staging.hpp>
#include <validates/detail/write/snapshot_preparation.hpp>
#include <validates/detail/write/taken_spellings.hpp>
#include <validates/detail/write/update_without_read.hpp>
#include <validates/rules/change.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace validates::detail {

struct NoChange {
  void operator()(const auto& /*record*/) const {}
};

/// Checks one typed write and adds it to an attempt. Each operation returns whether it was
/// accepted.
template <class T, class Inputs>
class Staging : RowStaging {
 public:
  /// `version` is the one that the stored record must have.
  Staging(const TableAccess& table, std::string_view operation, const Inputs& inputs,
          std::optional<std::int64_t> version = {})
      : RowStaging{table, operation, version}, inputs_{inputs} {}

  bool insert(const T& given) {
    if (report_oversized(given, mapping_, report_)) return refuse(Status::invalid);
    T record = given;
    start_assigned_members(record, table_);
    const TakenSpellings<T> spellings{record};
    prepare_insert(record, mapping_, &attempt_);
    assign_numbers(record, table_, report_);
    if constexpr (Versioned<T>) {
      const std::optional<std::int64_t> first = attempt_.first_version(mapping_);
      if (!first || __builtin_add_overflow(*first, 0, &(record.*VersionOf<T>::member))) {
        mapping_.report_unstorable(
            mapping_.version.value(),
            "would have to exceed an erased version, and its type is too small", report_);
      }
    }
    if (!passes<"create">(record)) return refuse(Status::invalid);
    assign_generated_key(attempt_, mapping_, row_);
    if constexpr (NeedsRepositories<T>) take_generated_key(record);
    if constexpr (HasCrossRowRules<T>) {
      if (attempt_.refused()) return false;
      follow_cascades(attempt_, mapping_, store::project(row_, mapping_.table.primary_key));
    }
    if (!passes_related_rules<"create">(record)) return false;
    check_starting_states(record, report_);
    if (!report_.ok()) return refuse_orphan_first(Status::conflict);
    if (spellings.report(mapping_, &attempt_, nullptr, row_, report_))
      return refuse_orphan_first(Status::conflict);
    if (const auto status = report_ascii_lookalikes()) return refuse_orphan_first(*status);
    return insert_row() && follow_up<Contexts<"create">>(record, {});
  }

  bool update(const T& after) {
    static_assert(Versioned<T>,
                  "validates: without lock_version, call update(before, after) or modify");
    if constexpr (Versioned<T>) {
      if (!version_) version_ = static_cast<std::int64_t>(after.*VersionOf<T>::member);
    }
    if (report_oversized(after, mapping_, report_)) return refuse(Status::invalid);
    const std::optional<T> before = load(key_to_replace(after, mapping_, table_.tenant));
    return before && replace(*before, after);
  }

  /// Does what `update` would, with conditions in place of its read. Returns false, with nothing
  /// staged or refused, if conditions cannot replace the read or if a rule fails.
  bool update_without_read([[maybe_unused]] const T& given) {
    if constexpr (Versioned<T> && all_columns_round_trip<T>() && !needs_stored_row<T> &&
                  !ComparesWithStored<T>) {
      if (has_oversized(given) || table_.tenant != nullptr) return false;
      T after = given;
      auto& version = after.*VersionOf<T>::member;
      if (TakenSpellings<T>::are_possible(after)) return false;
      const std::int64_t expected = version_.value_or(static_cast<std::int64_t>(version));
      if (!attempt_.may_skip_read() || !conditions_can_replace_read(after, mapping_.table) ||
          !is_normalized(after) || __builtin_add_overflow(expected, 1, &version))
        return false;
      if (passes<"update">(after) && mapping_.ascii_lookalikes({}, row_).empty())
        return update_row_without_read(state_conditions(after, row_, mapping_), expected) &&
               judge_groups<Contexts<"update">>(after, {});
      report_ = {};
    }
    return false;
  }

  bool update(const T& before, const T& after) {
    if (report_oversized(after, mapping_, report_)) return refuse(Status::invalid);
    if (KeyTraitsOf<T>::is_oversized_in(before)) return refuse_as_not_found();
    const std::optional<T> stored = load(KeyTraitsOf<T>::of(before));
    if (!stored) return false;
    if (has_oversized(before) || differ_beyond_counts(*stored, before)) return refuse_as_stale();
    return replace(*stored, after);
  }

  bool modify(const KeyOf<T>& key, auto& change) {
    const std::optional<T> before = load(key);
    return before && change_and_save(*before, copy_to_change(*before), change);
  }

  template <class Machine>
  bool transition(const KeyOf<T>& key, const TypeOf<Machine::member>& state, auto& change) {
    const std::optional<T> before = load(key);
    if (!before) return false;
    if (!Machine::has_edge((*before).*Machine::member, state)) {
      mapping_.report_on(mapping_.column_of(name_of<Machine::member>), illegal_transition, report_);
      return refuse(Status::conflict, Machine::can_reach((*before).*Machine::member, state));
    }
    T after = copy_to_change(*before);
    after.*Machine::member = state;
    return change_and_save(*before, std::move(after), change, name_of<Machine::member>);
  }

  bool erase(const KeyOf<T>& key) {
    const std::optional<T> stored = load(key);
    if (!stored) return false;
    const store::Row before = stored_row_for_groups();
    return erase_row() && judge_groups<Erasing>(*stored, before);
  }

  bool refuse_as_not_found() { return load_row({}); }

  bool recount(const KeyOf<T>& key) { return load(key) && recount_row(); }

 private:
  [[nodiscard]] bool differ_beyond_counts(const T& stored, const T& given) const {
    Report ignored;
    const store::Row stored_row = to_row(stored, mapping_, ignored);
    store::Row given_row = to_row(given, mapping_, ignored);
    for (const std::size_t column : mapping_.counts) given_row[column] = stored_row[column];
    return stored_row != given_row;
  }

  void take_generated_key(T& record) const {
    const std::size_t column = mapping_.table.primary_key.front();
    if (has_auto_increment_key(mapping_.table) && !store::is_null(row_[column]))
      set_value_at(record, column, row_[column]);
  }

  /// Refuses the write and returns none unless the record is there with the wanted version.
  std::optional<T> load(const KeyOf<T>& key) {
    if (attempt_.refused()) return std::nullopt;
    if (!load_row(key_row<T>(key, mapping_))) return std::nullopt;
    return from_row<T>(stored_, mapping_);
  }

  /// A member that is converted may hold a pointer, through which a plain copy would change both.
  [[nodiscard]] T copy_to_change(const T& loaded) const {
    return all_columns_round_trip<T>() ? loaded : from_row<T>(stored_, mapping_);
  }

  /// `moved` names the state member that a transition has moved, even if to the same state.
  bool change_and_save(const T& before, T after, auto& change, std::string_view moved = {}) {
    const std::size_t steps = attempt_.step_count();
    report_ = call_refusable(change, after);
    if (attempt_.step_count() != steps) check_row_was_left_alone();
    if (!report_.ok() || report_oversized(after, mapping_, report_)) return refuse(Status::invalid);
    return save(before, std::move(after), moved);
  }

  bool replace(const T& stored, T given) {
    keep_stored_members(stored, given, mapping_);
    return save(stored, std::move(given));
  }

  bool save(const T& before, T after, std::string_view moved = {}) {
    before_ = &before;
    const TakenSpellings<T> spellings{after};
    prepare_update(before, after, mapping_, &attempt_);
    if constexpr (Versioned<T>) {
      constexpr auto version = VersionOf<T>::member;
      if (__builtin_add_overflow(before.*version, 1, &(after.*version))) {
        mapping_.report_unstorable(mapping_.version.value(),
                                   "has reached the largest value of its type", report_);
      }
    }
    if (!passes<"update">(after)) return refuse(Status::invalid);
    const store::Row before_row = to_row(before, mapping_, report_);
    check_key_is_unchanged(before_row);
    if (!report_.ok()) return refuse(Status::invalid);
    if (!passes_related_rules<"update">(after)) return false;
    check_transitions(before, after, inputs_, report_, moved);
    if (!report_.ok())
      return refuse_orphan_first(Status::conflict, states_are_reachable(before, after, moved));
    if (spellings.report(mapping_, &attempt_, &before, row_, report_))
      return refuse_orphan_first(Status::conflict);
    if (const auto status = report_ascii_lookalikes()) return refuse_orphan_first(*status);
    const store::Row stored = stored_row_for_groups();
    return update_row(before_row) && follow_up<Contexts<"update">>(after, stored);
  }

  /// Copies the stored row, which accepting the write consumes, if rules across rows will need it.
  [[nodiscard]] store::Row stored_row_for_groups() const {
    return HasCrossRowRules<T> ? stored_ : store::Row{};
  }

  [[nodiscard]] RelatedWrite pending_write() const {
    return {table_, stored_.empty() ? nullptr : &stored_, &row_};
  }

  /// Runs the rules that need other rows, and refuses the write if they fail.
  template <FixedString Context>
  bool passes_related_rules(const T& record) {
    if constexpr (HasCrossRowRules<T>) {
      const RelatedWrite write = pending_write();
      if (write.lacks_unchecked_parent() ||
          !run_parent_rules<Contexts<Context>>(write, before_, record, inputs_, report_) ||
          !report_.ok())
        return refuse_orphan_first(Status::invalid);
      if constexpr (NeedsRepositories<T>) {
        report_.merge(run_reading_rules<Contexts<Context>>(write, before_, record, inputs_));
        if (!report_.ok()) return refuse_orphan_first(Status::invalid);
        write.report_cycles(report_);
        if (!report_.ok()) return refuse_orphan_first(Status::conflict);
      }
    }
    return true;
  }

  /// Refuses the write, as `required` if it also lacks a parent, since that stage comes first.
  bool refuse_orphan_first(Status status, bool too_early = false) {
    if constexpr (HasCrossRowRules<T>) {
      Report missing;
      std::optional<RowId> parent = pending_write().report_missing_parents(missing);
      if (!missing.ok()) return refuse_as_orphan(std::move(missing), std::move(parent));
    }
    return refuse(status, too_early);
  }

  /// Has the commit judge the write that has been accepted. `before` is empty for a new row.
  template <class Active>
  bool judge_groups(const T& record, const store::Row& before) {
    if constexpr (HasCrossRowRules<T>) {
      const store::Row written = attempt_.row_of(position_);
      const RelatedWrite write{table_, before.empty() ? nullptr : &before,
                               std::is_same_v<Active, Erasing> ? nullptr : &written};
      write.add_to_commit(position_, limits_of<Active>(write, before_, record, inputs_));
    }
    return true;
  }

  /// Does what `judge_groups` does for an insert or an update, and stages the writes that follow
  /// it.
  template <class Active>
  bool follow_up(const T& record, const store::Row& before) {
    judge_groups<Active>(record, before);
    if constexpr (declares_across_rows(shallow_description_of<T>, "counted_in") ||
                  declares_across_rows(shallow_description_of<T>, "writing")) {
      const store::Row written = attempt_.row_of(position_);
      const Attempt::FollowUps following = follow_ups();
      count_in_parents({table_, before.empty() ? nullptr : &before, &written});
      call_writing_functions(table_, before_, &record);
    }
    return !attempt_.refused();
  }

  /// Runs the rules, and encodes into `row_` the very record that they saw.
  template <FixedString Context>
  bool passes(const T& record) {
    run_on_change<RulesFor<T>, Contexts<Context>>(before_, record, report_, inputs_);
    if (before_ != nullptr) check_immutable_members(*before_, record, report_);
    if (!report_.ok()) return false;
    row_ = to_row(record, mapping_, report_, Context.view() == "create");
    if (report_.ok()) write_json_columns(record, before_, stored_, row_, mapping_, report_);
    mapping_.check_storable(row_, report_);
    return report_.ok();
  }

  const Inputs& inputs_;
  /// While `save` runs, this is the stored record.
  const T* before_ = nullptr;
};

template <class T, class State>
constexpr auto machine_for() {
  using Machine = FirstDeclared<T, MachineFor<State>::template Matches>;
  static_assert(is_state_machine<Machine>,
                "validates: this model declares no transitions for a state of this type");
  constexpr int candidates = [] {
    int count = 0;
    for_each_state_machine<T>([&]<class Each>(Each) {
      count += MachineFor<State>::template Matches<Each>::value ? 1 : 0;
    });
    return count;
  }();
  static_assert(
      candidates < 2,
      "validates: two members have transitions of this type; change the one you mean with modify");
  return Machine{};
}

template <class T, class State>
using MachineOf = decltype(machine_for<T, State>());

}  // namespace validates::detail
