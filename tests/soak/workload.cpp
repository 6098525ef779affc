#include "soak/workload.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

namespace soak {

using validates::Batch;
using validates::WriteOptions;

Workload::Workload(Connection connection, Journal& journal)
    : connection_{std::move(connection)},
      journal_{&journal},
      tables_{*connection_.store},
      mail_{*connection_.store, tables_.handled, journal},
      locks_{*connection_.leases, {.ttl = lease_ttl}},
      once_{*connection_.store, locks_, {.wait = client_timeout}} {}

/// Makes one keyed write. A refusal whose code is not in `expected` fails the run.
bool Workload::write(std::size_t key, Refusals expected, const auto& call) {
  journal_->open_call(key);
  std::string answer;
  try {
    const std::string name = std::to_string(key);
    const auto outcome = call(WriteOptions{.key = name, .request = name});
    if (outcome.ok()) journal_->acknowledge(key, outcome.applied());
    answer = outcome.ok() ? to_string(outcome.status()) : outcome.report()[0].code();
  } catch (const validates::StoreError& error) {
    if (!error.outcome_unknown()) journal_->close_call(key);
    throw;
  }
  journal_->close_call(key);

  if (answer == "applied" || answer == "replayed" || answer == "contended" ||
      std::ranges::count(expected, answer) > 0) {
    journal_->count(answer);
  } else {
    journal_->surprise(key, "refused as " + answer);
  }
  return answer != "contended";
}

bool Workload::write_batch(std::size_t key, Refusals expected,
                           const std::function<void(Batch&)>& stage,
                           const std::optional<validates::Fence>& fence) {
  return write(key, expected, [&](WriteOptions options) {
    options.request = options.key;
    options.fence = fence;
    return validates::transact(*connection_.store, stage, options);
  });
}

bool Workload::attempt(std::size_t operation) {
  const std::size_t key = key_of(operation);
  switch (kind_of(key)) {
    case Kind::insert:
      return write(key, {}, [&](const WriteOptions& options) {
        return tables_.traces.insert({key, key}, options);
      });
    case Kind::transfer: return transfer(key);
    case Kind::open_room:
      return write(key, {}, [&](const WriteOptions& options) {
        return tables_.rooms.insert({room_of(key)}, options);
      });
    case Kind::book: return book(key);
    case Kind::close_room:
      return write(key, {"not_found"}, [&](const WriteOptions& options) {
        return tables_.rooms.erase(room_of(key), options);
      });
    case Kind::send: return send(key);
    case Kind::once: return once(key);
    case Kind::fenced_write: return fenced_write(key);
    case Kind::relay: mail_.relay();
  }
  return true;
}

/// The ids below the number of operations belong to the inserts.
Trace Workload::new_trace(std::size_t key) { return {journal_->size() + journal_->tick(), key}; }

bool Workload::transfer(std::size_t key) {
  const Transfer planned = transfer_of(key);
  return write_batch(key, {"greater_than_or_equal_to"}, [&](Batch& batch) {
    const auto add = [&](std::size_t id, std::int64_t amount) {
      batch.modify(tables_.accounts, id, [&](Account& account) { account.balance += amount; });
    };
    add(planned.from, -planned.amount);
    add(planned.to, planned.amount);
    batch.insert(tables_.traces, new_trace(key));
  });
}

/// A booking that may have come before its room is made again, so that every room fills up.
bool Workload::book(std::size_t key) {
  const bool was_opened = journal_->assignments[room_of(key) * round_size].finished;
  const std::size_t from = pick(key, 0, 40);
  const Booking booking{.id = key,
                        .room = room_of(key),
                        .from = from,
                        .to = from + 1 + pick(key, 1, 4),
                        .guests = static_cast<std::int64_t>(1 + pick(key, 2, 6))};
  const bool answered =
      write(key, {"required", "too_many", "sum_too_large", "overlaps"},
            [&](const WriteOptions& options) { return tables_.bookings.insert(booking, options); });
  return answered && was_opened;
}

bool Workload::send(std::size_t key) {
  return write_batch(key, {}, [&](Batch& batch) {
    batch.insert(tables_.traces, new_trace(key));
    mail_.send(batch, key);
  });
}

validates::OnceResult Workload::call_once(std::size_t key) {
  return once_(std::to_string(key), [&](const std::string&, const validates::Fence&) {
    KeyHistory& history = journal_->keys[key];
    const std::size_t result = journal_->tick();
    ++std::atomic_ref{history.effects};
    std::atomic_ref{history.effect_result} = result;
    return std::to_string(result);
  });
}

/// Any `StoreError` may leave the key in doubt, so the call then stays open.
bool Workload::once(std::size_t key) {
  using validates::OnceStatus;
  journal_->open_call(key);
  const validates::OnceResult result = call_once(key);
  if (result.ok()) {
    KeyHistory& history = journal_->keys[key];
    journal_->acknowledge(key, result.status == OnceStatus::ran);
    if (result.value != std::to_string(std::atomic_ref{history.effect_result}.load()))
      ++std::atomic_ref{history.wrong_results};
  }
  journal_->close_call(key);

  constexpr std::array statuses{"ran", "replayed", "in_doubt", "busy"};
  journal_->count(statuses.at(static_cast<std::size_t>(result.status)));
  return result.status != OnceStatus::busy;
}

/// A client that does not get the lock writes all the same, with the fence that it had last. It
/// then acts as a holder that has woken from a pause, and only the fence can stop it.
bool Workload::fenced_write(std::size_t key) {
  const std::size_t index = lock_of(key);
  validates::Lock lock = locks_.make("log " + std::to_string(index));
  const std::unique_lock held{lock, std::try_to_lock};
  std::optional<validates::Fence>& fence = fences_.at(index);
  if (held) fence = lock.fence();
  if (!fence) return false;
  return write_batch(
      key, {"stale_fence"},
      [&](Batch& batch) { tables_.fenced.append(batch, index, key, fence->number); }, fence);
}

}  // namespace soak
