#pragma once

#include <validates/store/commit.hpp>
#include <validates/store/postgres/guarded_statement.hpp>
#include <validates/store/sql/fits.hpp>
#include <validates/store/sql/session.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

// A whole commit as statements to send at once, so that no lock waits on the client. A failure says
// nothing more; the commit is then applied step by step, which finds the reasons.
namespace validates::store::detail::postgres {

/// The statements follow the locks.
struct OneTrip {
  std::vector<Statement> statements{};
  bool needs_noted_time = false;
  /// Else the exchange's own transaction will do, at whatever isolation level the server prefers.
  bool needs_begin = false;
  /// The one statement refuses by returning no row, and not by failing. Never with `needs_begin`.
  bool refuses_quietly = false;
};

/// A commit reads the clock once, so where it has several uses for the time, it must note it first.
inline bool shares_the_time(const Commit& commit) {
  const auto is_time = [](const auto& each) { return std::holds_alternative<Now>(each.operand); };
  std::ptrdiff_t uses = 0;
  for (const Step& step : commit.steps) {
    uses += std::ranges::count_if(step.assignments, is_time) +
            std::ranges::count_if(step.conditions, is_time);
  }
  return uses > 1;
}

/// As a write and its receipt are. One statement can do both, and need not fail to refuse.
inline bool is_step_and_insert(const std::vector<Step>& steps) {
  return steps.size() == 2 && steps[1].action == Action::insert &&
         steps[0].table->name != steps[1].table->name;
}

/// None where the commit needs the closer look in any case. If it has `collided`, the server's own
/// isolation level may be the cause.
inline std::optional<OneTrip> one_trip(const Commit& commit, Session& session, Fits& fits,
                                       bool collided) {
  if (commit.finish) return std::nullopt;
  OneTrip trip{.needs_noted_time = shares_the_time(commit), .needs_begin = collided};
  std::vector<std::shared_ptr<const Fit>> fit;
  fit.reserve(commit.steps.size());
  for (const Step& step : commit.steps) {
    fit.push_back(fits.for_writing(session, *step.table));
    if (fit.back()->stored().has_rules) return std::nullopt;  // they cannot stand in a WITH
    // An absence that is read from a snapshot older than the locks could be out of date. A trigger
    // can be deferred, and then needs a COMMIT to answer to.
    trip.needs_begin = trip.needs_begin || step.action == Action::check_absent ||
                       fit.back()->stored().has_triggers;
  }
  const auto writer = [&](std::size_t at) {
    return GuardedStatement{*fit[at], {trip.needs_noted_time, commit.tentative}};
  };
  const auto keep = [&](std::optional<Statement> statement) {
    if (statement) trip.statements.push_back(std::move(*statement));
    return statement.has_value();
  };
  if (!trip.needs_begin && is_step_and_insert(commit.steps)) {
    std::optional<Statement> first = writer(0).returning(commit.steps[0]);
    if (!first || !keep(writer(1).inserting_after(std::move(*first), commit.steps[1])))
      return std::nullopt;
    trip.refuses_quietly = true;
    return trip;
  }
  for (std::size_t at = 0; at < commit.steps.size(); ++at) {
    if (!keep(writer(at).failing(commit.steps[at]))) return std::nullopt;
  }
  return trip;
}

}  // namespace validates::store::detail::postgres
