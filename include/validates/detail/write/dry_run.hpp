#pragma once

#include <validates/detail/write/staging.hpp>
#include <validates/detail/write/write_path.hpp>

#include <string_view>
#include <utility>

namespace validates::detail {

/// Returns the errors for which a write would be refused because of those that follow it.
Report refusal_of_follow_ups(Store& store, const Stage& stage);

/// Reports all that a write would be refused for right now. Unlike the write, it goes on after the
/// first stage that fails.
template <class T, class Inputs>
class DryRun {
 public:
  DryRun(const TableMapping& mapping, const store::Value* tenant, const Inputs& inputs)
      : mapping_{mapping}, tenant_{tenant}, inputs_{inputs} {}

  Report insert(const T& given) && {
    if (report_oversized(given, mapping_, report_)) return std::move(report_);
    run_dry(*mapping_.store, [&](Attempt& attempt) {
      const TableAccess table{attempt, mapping_, tenant_};
      T record = given;
      start_assigned_members(record, table);
      const TakenSpellings<T> spellings{record};
      prepare_insert(record, mapping_, nullptr);
      assign_numbers(record, table, report_);
      run_model<RulesFor<T>, Contexts<"create">>(record, report_, inputs_);
      check_starting_states(record, report_);
      add_store_errors<Contexts<"create">>(table, record, nullptr, spellings);
    });
    add_errors_of_follow_ups("insert", [&](auto& staging) { staging.insert(given); });
    return std::move(report_);
  }

  /// `stored` is the record that `given` would replace.
  Report update(const T& stored, const T& given) && {
    T after = given;
    keep_stored_members(stored, after, mapping_);
    run_dry(*mapping_.store, [&](Attempt& attempt) {
      prepare_update(stored, after, mapping_, nullptr);
      report_ = validate_change(stored, after, inputs_);
      add_store_errors<Contexts<"update">>({attempt, mapping_, tenant_}, after, &stored,
                                           TakenSpellings<T>{given});
    });
    add_errors_of_follow_ups("update", [&](auto& staging) {
      const auto replace = [&](T& record) { record = after; };
      staging.modify(KeyTraitsOf<T>::of(stored), replace);
    });
    return std::move(report_);
  }

 private:
  /// `stored` is null for an insert.
  template <class Active>
  void add_store_errors([[maybe_unused]] const TableAccess& table, const T& record, const T* stored,
                        const TakenSpellings<T>& spellings) {
    Report unfit;
    const store::Row row = to_row(record, mapping_, unfit, stored == nullptr);
    if (stored != nullptr) dry_run_json_columns(record, mapping_, unfit);
    mapping_.check_storable(row, unfit);
    const bool is_storable = unfit.ok();
    const auto check_taken = [&] {
      if (!is_storable || !spellings.report(mapping_, nullptr, stored, row, report_))
        mapping_.check_taken(row, stored == nullptr, report_);
    };
    if constexpr (HasCrossRowRules<T>) {
      if (is_storable) {
        const store::Row before = stored ? to_row(*stored, mapping_, unfit) : store::Row{};
        const RelatedWrite write{table, stored ? &before : nullptr, &row};
        write.report_missing_parents(report_);
        run_parent_rules<Active>(write, stored, record, inputs_, report_);
        if (report_.ok()) report_.merge(run_reading_rules<Active>(write, stored, record, inputs_));
        write.report_cycles(report_);
        check_taken();
        write.report_broken_limits(limits_of<Active>(write, stored, record, inputs_), report_);
        return;
      }
    }
    report_.merge(std::move(unfit));
    check_taken();
  }

  void add_errors_of_follow_ups([[maybe_unused]] std::string_view operation,
                                [[maybe_unused]] const auto& operate) {
    if constexpr (declares_across_rows(shallow_description_of<T>, "writing")) {
      if (!report_.ok()) return;
      report_.merge(refusal_of_follow_ups(*mapping_.store, [&](Attempt& attempt) {
        Staging<T, Inputs> staging{{attempt, mapping_, tenant_}, operation, inputs_};
        operate(staging);
      }));
    }
  }

  const TableMapping& mapping_;
  const store::Value* tenant_;
  const Inputs& inputs_;
  Report report_;
};

}  // namespace validates::detail
