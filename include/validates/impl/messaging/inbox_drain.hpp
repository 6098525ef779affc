#pragma once

#include <validates/impl/messaging/inbox_storage.hpp>
#include <validates/impl/messaging/scheduler.hpp>
#include <validates/impl/messaging/stream_transaction.hpp>
#include <validates/impl/messaging/try_budget.hpp>
#include <validates/impl/messaging/wait_list.hpp>
#include <validates/impl/write/retry.hpp>
#include <validates/messaging/inbox_options.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <exception>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace validates::detail {

/// Does the work of one call of `Inbox::drain`.
class InboxDrain {
 public:
  InboxDrain(const InboxStorage& storage, const Handler& handler, const InboxOptions& options)
      : storage_{storage}, handler_{handler}, options_{options} {}

  /// Handles the ready messages of every stream, expires the overdue ones, and returns the number
  /// that it handled.
  [[nodiscard]] std::size_t run() {
    // The cutoff is fixed now, so that the set of overdue messages cannot grow during the call.
    Timestamp cutoff = storage_.store().now() - options_.park_for;
    const bool ran_out = sweep(Rounds::all).ran_out_of_budget();
    if (const auto oldest = storage_.oldest(State::parked); oldest && oldest->since <= cutoff) {
      if (ran_out) cutoff = spare_unfinished_chains(cutoff);
      // The death of a message may release the messages behind it.
      if (expire_up_to(cutoff)) sweep(Rounds::all);
    }
    if (fault_) std::rethrow_exception(fault_);
    return handled_;
  }

 private:
  using State = MessageRow::State;

  enum class Rounds : bool { one, all };

  /// Drains every stream with a fresh budget. The returned scheduler tells how the sweep ended.
  Scheduler sweep(Rounds rounds) {
    std::size_t backlog = 0;
    storage_.for_each_backlogged_stream([&](const StreamRow& stream) {
      backlog += 1 + static_cast<std::size_t>(stream.parked);
      return true;
    });
    Scheduler scheduler{storage_, handler_, options_, TryBudget::for_sweep(backlog)};
    if (backlog == 0) return scheduler;
    const auto visit_streams = [&] {
      storage_.for_each_backlogged_stream([&](const StreamRow& stream) {
        if (!scheduler.request_visit()) return false;
        if (stream.parked > 0) defer_fault(stream.name, [&] { scheduler.pass(stream.name); });
        return true;
      });
    };
    const auto serve = [&](const Waiter& woken) {
      defer_fault(woken.stream, [&] { scheduler.resume(woken); });
    };
    if (rounds == Rounds::one)
      scheduler.run_round(visit_streams, serve);
    else
      scheduler.run(visit_streams, serve);
    handled_ += scheduler.handled();
    return scheduler;
  }

  /// Runs one more round after a sweep that ran out of budget, and returns the cutoff to expire by.
  ///
  /// If the round still handles a message, an overdue message may be a later link of the same
  /// chain. It is spared if the handled message arrived before its deadline. Only finitely many
  /// messages did, so no traffic can put off its expiry for ever.
  Timestamp spare_unfinished_chains(Timestamp cutoff) {
    const Scheduler round = sweep(Rounds::one);
    const std::optional<Timestamp> arrival = round.earliest_handled_arrival();
    if (!arrival || !round.may_have_missed_messages()) return cutoff;
    return std::min<Timestamp>(cutoff, *arrival - options_.park_for - std::chrono::microseconds{1});
  }

  /// Gives each message that was parked by `cutoff` a last try, and expires it if it stays parked.
  /// Returns false if there was no such message.
  bool expire_up_to(Timestamp cutoff) {
    Scheduler scheduler{storage_, handler_, options_, TryBudget::for_sweep(0)};
    std::set<std::string> skipped_streams;
    bool found = false;
    for (auto row = storage_.oldest(State::parked); row && row->since <= cutoff;
         row = storage_.next_by_age(*row)) {
      found = true;
      const std::string& stream = row->message.stream;
      if (skipped_streams.contains(stream)) continue;
      // A try that ends in a fault counts as unsuccessful, or the message could stay for ever.
      bool yielded = false;
      defer_fault(stream, [&] { yielded = !scheduler.try_before_expiry(*row); });
      if (yielded || !defer_fault(stream, [&] { expire(*row, cutoff); }))
        skipped_streams.insert(stream);
    }
    handled_ += scheduler.handled();
    return found;
  }

  /// Expires the message, unless it is no longer parked or has been redriven since `cutoff`.
  void expire(const MessageRow& overdue, Timestamp cutoff) const {
    WaitList no_waiters;
    retry_or_throw(storage_.store(), "the stream", [&](RowTurns& turns) {
      StreamRow stream = storage_.stream(overdue.message.stream);
      std::optional<MessageRow> row = storage_.message(overdue.key);
      if (!row || row->state != State::parked || row->since > cutoff) return true;
      StreamTransaction transaction{storage_,   handler_, options_,
                                    no_waiters, turns,    std::move(stream)};
      return transaction.expire(*row) != StreamTransaction::Result::lost_race;
    });
  }

  /// Runs `work` on a stream, and saves a store's fault for the end of the call, so that the other
  /// streams are still served. Returns false after a fault.
  bool defer_fault(const std::string& stream, const auto& work) {
    try {
      work();
      return true;
    } catch (const StoreError&) {
      fault_ = std::current_exception();
      // If the whole store is down, this read throws too and ends the call.
      static_cast<void>(storage_.stream(stream));
      return false;
    }
  }

  const InboxStorage& storage_;
  const Handler& handler_;
  const InboxOptions& options_;
  std::size_t handled_ = 0;
  std::exception_ptr fault_;
};

}  // namespace validates::detail
