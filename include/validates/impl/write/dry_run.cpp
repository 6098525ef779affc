#include <validates/detail/write/attempt.hpp>
#include <validates/detail/write/cross_row/related_write.hpp>
#include <validates/detail/write/draft.hpp>
#include <validates/detail/write/dry_run.hpp>
#include <validates/impl/write/cross_row/cross_row_draft.hpp>

#include <cstddef>

namespace validates::detail {

// The store would find a missing parent, a taken value or a broken limit only at the commit.
Report refusal_of_follow_ups(Store& store, const Stage& stage) {
  Report report;
  run_dry(store, [&](Attempt& attempt) {
    stage(attempt);
    if (attempt.refused()) {
      report = attempt.take_result().report;
      return;
    }
    for (std::size_t at = 0; at < attempt.writes().size() && report.ok(); ++at) {
      const Attempt::Write& write = attempt.writes()[at];
      if (!write.is_follow_up || write.operation != "insert") continue;
      const store::Row row = attempt.row_of(at);
      if (write.mapping->relations)
        RelatedWrite{{attempt, *write.mapping}, nullptr, &row}.report_missing_parents(report);
      if (!attempt.draft().has_erased_in(write.mapping->table))
        write.mapping->check_taken(row, true, report);
    }
    // The shares that a cascade would take out of a group are not known.
    if (report.ok() && !attempt.draft().has_erased())
      attempt.draft().cross_row().report_broken_totals(report);
  });
  return report;
}

}  // namespace validates::detail
