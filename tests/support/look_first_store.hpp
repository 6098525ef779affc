#pragma once

#include <validates/impl/store/group_semantics.hpp>
#include <validates/store/store.hpp>

#include "support/forwarding_store.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <thread>
#include <vector>

namespace support {

/// With MinGW, a pause of less than a millisecond does not reliably let another thread run.
inline void let_rivals_in() { std::this_thread::sleep_for(std::chrono::milliseconds{1}); }

/// Judges the limits and the guards before the commit, as a validator in Rails would. It gives the
/// right verdict on one insert or erase as long as there is no rival.
class LookFirstStore final : public ForwardingStore {
 public:
  using ForwardingStore::ForwardingStore;

 private:
  using GroupLimit = validates::store::GroupLimit;

  std::optional<Failure> commit(const Commit& commit, Deadline deadline) override {
    using namespace validates::store;
    for (std::size_t at = 0; at < commit.limits.size(); ++at) {
      GroupLimit limit = commit.limits[at];
      for (const Step& step : commit.steps) limit.extra += change_by(step, limit);
      if (!meets(limit))
        return Failure{.step = at_commit,
                       .violations = {{Violation::Kind::constraint}},
                       .broken_limits = {at}};
    }
    if (auto stale = ForwardingStore::commit({.guards = commit.guards})) return stale;
    let_rivals_in();
    Commit unjudged = commit;
    unjudged.limits.clear();
    unjudged.guards.clear();
    return ForwardingStore::commit(unjudged, deadline);
  }

  /// Returns what an insert or an erase would add to the group's count or sum.
  std::int64_t change_by(const validates::store::Step& step, const GroupLimit& limit) {
    using namespace validates::store;
    using validates::store::detail::share_in;
    if (step.table->name != limit.table->name) return 0;
    if (step.action == Action::erase) {
      const std::optional<Row> stored = read(*step.table, step.key);
      return stored ? -share_in(limit, *stored) : 0;
    }
    if (step.action != Action::insert) return 0;
    Row row(step.table->columns.size());
    for (const auto& [column, operand] : step.assignments) row[column] = std::get<Value>(operand);
    return share_in(limit, row);
  }
};

}  // namespace support
