#include <validates/lock/store_leases.hpp>

#include <validates/detail/store/deadline.hpp>
#include <validates/impl/write/identifiers.hpp>
#include <validates/impl/write/tenant_names.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace validates {

StoreLeases::StoreLeases(Store& store)
    : store_{&store},
      table_{.name = "validates_leases",
             .columns = {{"name", store::Type::text},
                         {"issuer", store::Type::text},
                         {"number"},
                         {"owner", store::Type::text},
                         {"attempt"},
                         {"expires_at", store::Type::timestamp}},
             .primary_key = {name}} {
  store.prepare(table_);
}

std::optional<Leases::Grant> StoreLeases::acquire(const Lease& lease) {
  return acquire_until(lease, store::no_deadline);
}

std::optional<Leases::Grant> StoreLeases::acquire_until(const Lease& lease,
                                                        store::Deadline deadline) {
  const std::string key = detail::Tenant{*store_, table_, deadline}.qualify(lease.name);
  const std::optional<store::Row> row = store_->read(table_, {key}, deadline);
  if (!row) return acquire_first(key, lease, deadline);
  std::optional<std::vector<store::Condition>> conditions =
      conditions_to_take(*row, lease, deadline);
  if (!conditions) return std::nullopt;

  const Grant grant{std::get<std::string>((*row)[issuer]),
                    std::get<std::int64_t>((*row)[number]) + 1};
  store::Step step{store::Action::update,
                   &table_,
                   {key},
                   std::move(*conditions),
                   {{owner, lease.owner},
                    {attempt, lease.attempt},
                    {number, grant.number},
                    {expires_at, store::Now{lease.ttl}}}};
  return store_->commit({{std::move(step)}}, deadline) ? std::nullopt : std::optional{grant};
}

std::vector<Leases::Renewal> StoreLeases::renew(std::span<const Lease> leases) {
  const detail::Tenant tenant{*store_, table_};
  std::vector<Renewal> answers(leases.size(), Renewal::renewed);
  std::vector<std::size_t> positions;
  store::Commit commit;
  for (const Lease& lease : leases) {
    positions.push_back(positions.size());
    commit.steps.push_back({store::Action::update,
                            &table_,
                            {tenant.qualify(lease.name)},
                            {{owner, store::Relation::equal, lease.owner},
                             {attempt, store::Relation::equal, lease.attempt},
                             {expires_at, store::Relation::greater, store::Now{}}},
                            {{expires_at, store::Now{lease.ttl}}}});
  }
  while (const std::optional<store::Failure> failure = store_->commit(commit)) {
    const std::size_t position = positions.at(failure->step);
    if (redirect_to_legacy_row(commit.steps[failure->step], leases[position], *failure)) continue;
    answers[position] = Renewal::gone;
    const auto at = static_cast<std::ptrdiff_t>(failure->step);
    positions.erase(positions.begin() + at);
    commit.steps.erase(commit.steps.begin() + at);
  }
  return answers;
}

void StoreLeases::release(const Lease& lease) {
  store::Step step{store::Action::update,
                   &table_,
                   {detail::Tenant{*store_, table_}.qualify(lease.name)},
                   {{owner, store::Relation::equal, lease.owner},
                    {attempt, store::Relation::less_or_equal, lease.attempt}},
                   {{owner, std::string{}}}};
  const std::optional<store::Failure> failure = store_->commit({{step}});
  if (failure && redirect_to_legacy_row(step, lease, *failure))
    static_cast<void>(store_->commit({{step}}));
}

/// A tenant's first lease of a name waits for the legacy lease, and counts on from it. Any other
/// new row gets a random issuer. If a row is deleted, the numbers of its successor are therefore
/// not mistaken for its own.
std::optional<Leases::Grant> StoreLeases::acquire_first(const std::string& key, const Lease& lease,
                                                        store::Deadline deadline) {
  Grant grant{"store " + detail::random_identifier(), 1};
  store::Commit commit;
  if (const auto legacy = detail::read_legacy_row(*store_, table_, lease.name, deadline)) {
    std::optional<std::vector<store::Condition>> conditions =
        conditions_to_take(*legacy, lease, deadline);
    if (!conditions) return std::nullopt;
    commit.steps.push_back(
        {store::Action::check_present, &table_, {lease.name}, std::move(*conditions)});
    grant = {std::get<std::string>((*legacy)[issuer]),
             std::get<std::int64_t>((*legacy)[number]) + 1};
  }
  commit.steps.push_back(store::insertion(
      table_, {key, grant.issuer, grant.number, lease.owner, lease.attempt, store::Null{}}));
  commit.steps.back().assignments[expires_at].operand = store::Now{lease.ttl};
  return store_->commit(commit, deadline) ? std::nullopt : std::optional{grant};
}

/// Returns what the row must still meet when `lease` succeeds it, or none if another owner holds
/// it.
std::optional<std::vector<store::Condition>> StoreLeases::conditions_to_take(
    const store::Row& row, const Lease& lease, store::Deadline deadline) const {
  const auto& holder = std::get<std::string>(row[owner]);
  std::vector<store::Condition> conditions{{number, store::Relation::equal, row[number]}};
  if (holder == lease.owner) {
    conditions.push_back({attempt, store::Relation::less_or_equal, lease.attempt});
  } else if (!holder.empty()) {
    // Checking the expiry first spares the store a write for every poll of a waiter.
    if (row[expires_at] > store::Value{store_->now(deadline).time_since_epoch().count()})
      return std::nullopt;
    conditions.push_back({expires_at, store::Relation::less_or_equal, store::Now{}});
  }
  return conditions;
}

/// The owner of a legacy lease can still renew and release it. Returns true if the step has missed
/// the tenant's row, and now names the legacy row.
bool StoreLeases::redirect_to_legacy_row(store::Step& step, const Lease& lease,
                                         const store::Failure& failure) {
  if (failure.violations.at(0).kind != store::Violation::Kind::row_missing ||
      !detail::is_legacy_name(lease.name) || step.key == store::Row{lease.name})
    return false;
  step.key = {lease.name};
  return true;
}

}  // namespace validates
