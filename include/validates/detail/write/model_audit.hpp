#pragma once

#include <validates/detail/core/compiler.hpp>
#include <validates/detail/rules/refusals.hpp>
#include <validates/detail/write/audited_table.hpp>
#include <validates/detail/write/cross_row/related_rules.hpp>
#include <validates/detail/write/row_conversion.hpp>
#include <validates/detail/write/snapshot_preparation.hpp>
#include <validates/write/audit.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

// The typed part of an audit. It judges a record as an update that changes nothing, so
// `is::changed` is false and the rules for an insert alone do not run.
namespace validates::detail {

using Auditing = Contexts<"update">;

/// Decodes a record, and reports each member that cannot hold its value.
template <class T>
T read_leniently(const store::Row& row, const TableMapping& mapping, Report& report) {
  T record{};
  std::size_t column = 0;
  for_each_column<T>([&]<class Name, class Get>(Name /*name*/, Get get) {
    try {
      get(record) = ColumnFor<T, Name, Get>::from_value(row[column]);
    } catch (const std::range_error& unfit) {
      report_unreadable(mapping, column, unfit.what(), report);
    }
    ++column;
  });
  return record;
}

template <class T>
void report_unnormalized([[maybe_unused]] const T& record,
                         [[maybe_unused]] const TableMapping& mapping,
                         [[maybe_unused]] Report& report) {
  if constexpr (Normalizes<T>) {
    const T clean = normalized(record);
    std::size_t column = 0;
    for_each_column<T>([&](auto /*name*/, auto get) {
      if (!same_value<false>(get(record), get(clean)))
        mapping.report_on(column, not_normalized, report);
      ++column;
    });
  }
}

/// The table keeps the inputs alive, since an audit runs after the call that describes it.
template <class T, class Inputs>
AuditedTable audited_table(const std::shared_ptr<const TableMapping>& mapping,
                           const std::shared_ptr<const store::Value>& tenant,
                           const std::shared_ptr<const Inputs>& inputs) {
  AuditedTable table{mapping, tenant};
  table.judge_record = [mapping, inputs](const store::Row& row, Report& report) {
    const T record = read_leniently<T>(row, *mapping, report);
    if (!report.ok()) return false;
    run_on_change<RulesFor<T>, Auditing>(&record, record, report, *inputs);
    report_unnormalized(record, *mapping, report);
    return true;
  };
  if constexpr (needs_stored_row<T>) {
    table.judge_related = [inputs](const RelatedWrite& write, const GroupJudge& judge_groups,
                                   Report& report) {
      const T record = from_row<T>(*write.after, write.access.mapping);
      run_parent_rules<Auditing>(write, &record, record, *inputs, report);
      if (report.ok()) report.merge(run_reading_rules<Auditing>(write, &record, record, *inputs));
      judge_groups(limits_of<Auditing>(write, &record, record, *inputs));
    };
  }
  return table;
}

template <class T>
KeyOf<T> key_of_finding(const RowFinding& finding) {
  T record{};
  for (std::size_t at = 0; at < finding.key.size(); ++at) {
    false_if_throws<std::range_error>([&] {
      set_value_at(record, finding.mapping->table.primary_key[at], finding.key[at]);
      return true;
    });
  }
  return KeyTraitsOf<T>::of(record);
}

template <class T>
AuditRange<AuditFinding<T>> audit_model(AuditedTable table, AuditOptions options) {
  return AuditRange<AuditFinding<T>>{[table = std::move(table), options = std::move(options)] {
    return [next = start_audit({table}, options)]() -> std::optional<AuditFinding<T>> {
      std::optional<RowFinding> found = next();
      if (!found) return std::nullopt;
      return AuditFinding<T>{key_of_finding<T>(*found), std::move(found->report),
                             std::move(found->key_text)};
    };
  }};
}

}  // namespace validates::detail
