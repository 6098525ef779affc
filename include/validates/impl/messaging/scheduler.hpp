#pragma once

#include <validates/impl/messaging/inbox_storage.hpp>
#include <validates/impl/messaging/stream_transaction.hpp>
#include <validates/impl/messaging/try_budget.hpp>
#include <validates/impl/messaging/wait_list.hpp>
#include <validates/impl/write/retry.hpp>
#include <validates/messaging/inbox_options.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace validates::detail {

/// Chooses the parked messages that one call tries, and keeps the call within its budget.
///
/// The head of a stream is the parked message whose turn it is. Its ties are the messages with the
/// same position. After every change that it makes to a stream, the scheduler reads the head again.
/// Of several workers, the one that removes the last tie therefore goes on to the next position.
class Scheduler {
 public:
  Scheduler(const InboxStorage& storage, const Handler& handler, const InboxOptions& options,
            TryBudget budget)
      : storage_{storage}, handler_{handler}, options_{options}, budget_{budget} {}

  [[nodiscard]] std::size_t handled() const { return handled_; }
  [[nodiscard]] bool ran_out_of_budget() const { return budget_.ran_out(); }

  /// Returns true if a message may be ready although the last round left it parked.
  [[nodiscard]] bool may_have_missed_messages() const {
    return round_.needs_another || budget_.ran_out();
  }

  /// Returns the earliest arrival among the messages that the last round handled.
  [[nodiscard]] std::optional<Timestamp> earliest_handled_arrival() const {
    return round_.earliest_handled_arrival;
  }

  /// Calls `make_passes`, and then gives each woken message to `serve`, which should call `resume`.
  void run_round(const auto& make_passes, const auto& serve) {
    round_ = {.is_first = rounds_++ == 0};
    waits_.clear();
    make_passes();
    for (auto woken = waits_.take_woken(); woken && budget_.request(false);
         woken = waits_.take_woken())
      serve(*woken);
  }

  /// Runs rounds until no message is ready or the budget runs out. The rounds after the first catch
  /// the dependencies that the wait list cannot see.
  void run(const auto& make_passes, const auto& serve) {
    run_round(make_passes, serve);
    while (round_.needs_another && !budget_.ran_out()) run_round(make_passes, serve);
  }

  /// Charges a sweep's visit to a stream as a try, since the visit costs store calls even if the
  /// stream has no head. Returns false if the budget does not allow the visit.
  [[nodiscard]] bool request_visit() {
    if (!budget_.request(round_.is_first)) return false;
    budget_.record_unsuccessful(round_.is_first);
    return true;
  }

  /// Tries the head of the stream and its ties once each, and goes on while the stream advances.
  void pass(const std::string& stream) { pass(stream, {}); }

  /// Tries one message ahead of its ties, if it is the head of its stream or a tie of the head.
  /// Returns its position if the try left it handled or dead.
  std::optional<std::int64_t> try_by_id(const Waiter& waiter) {
    std::optional<MessageRow> row;
    std::optional<Result> result = Result::read_again;
    while (result == Result::read_again) {
      result = transact_or_yield(waiter.stream, [&](StreamTransaction& transaction) {
        row = find_at_head(transaction, waiter);
        if (row) return try_message(transaction, *row, false, waiter.spurious_wakeups + 1);
        budget_.record_unsuccessful(false);
        return Result::nothing_to_try;
      });
    }
    return result && is_removal(*result) ? std::optional{row->position} : std::nullopt;
  }

  /// Tries a woken message. If it was the last of its ties, goes on with the rest of its stream.
  void resume(const Waiter& waiter) {
    if (const std::optional<std::int64_t> position = try_by_id(waiter))
      pass(waiter.stream, {.from = *position, .start = position, .skips_start = true});
  }

  /// Gives an overdue message its last try, whatever the budget. If other messages are ahead of it,
  /// tries those until one stays parked. Returns false if it yielded the stream to another worker,
  /// in which case the message may still be ready.
  [[nodiscard]] bool try_before_expiry(const MessageRow& overdue) {
    // The limit covers all that is parked now, and keeps new arrivals from prolonging the loop.
    std::optional<std::int64_t> removals_left;
    const auto try_next = [&](StreamTransaction& transaction) {
      if (!removals_left) removals_left = transaction.stream().parked;
      std::optional<MessageRow> row = storage_.message(overdue.key);
      if (!row || row->state != MessageRow::State::parked) return Result::nothing_to_try;
      auto [head, gap] = transaction.head();
      if (!head) return gap ? transaction.skip_abandoned_sequence() : Result::nothing_to_try;
      return try_message(transaction, head->position == row->position ? *row : *head, false, 0);
    };
    while (const std::optional<Result> result =
               transact_or_yield(overdue.message.stream, try_next)) {
      if (!made_progress(*result) || (is_removal(*result) && --*removals_left <= 0)) return true;
    }
    return false;
  }

 private:
  using Result = StreamTransaction::Result;

  struct Round {
    bool is_first = true;
    bool found_waiter = false;
    /// This is true if a message was handled after another had been found waiting.
    bool needs_another = false;
    std::optional<Timestamp> earliest_handled_arrival{};
  };

  /// Records where a pass stands in its stream.
  struct Cursor {
    /// The search for the head begins here. Seeking past what was handled keeps the time linear in
    /// stores where deleted index entries linger.
    std::int64_t from = lowest_position;
    /// The pass began at this position. No earlier round has reached the positions after it.
    std::optional<std::int64_t> start{};
    /// This is true if the ties at `start` have already been tried in this round.
    bool skips_start = false;
    /// The pass goes on after this position and key, which the last unsuccessful try had.
    std::optional<std::int64_t> last_position{};
    std::string last_key{};
  };

  static bool stays_parked(Result result) {
    return result == Result::parked || result == Result::awaits_write;
  }
  static bool is_removal(Result result) {
    return result == Result::handled || result == Result::dead;
  }
  static bool made_progress(Result result) {
    return is_removal(result) || result == Result::read_again;
  }

  void pass(const std::string& stream, Cursor cursor) {
    const auto step = [&](StreamTransaction& transaction) { return try_ties(transaction, cursor); };
    std::optional<Result> result = Result::read_again;
    while (result && made_progress(*result)) result = transact_or_yield(stream, step);
  }

  /// Tries the ties at the head of the stream until a try changes the stream. Returns
  /// `nothing_to_try` when the pass is over.
  Result try_ties(StreamTransaction& transaction, Cursor& cursor) {
    auto [row, gap] = transaction.head(std::exchange(cursor.from, lowest_position));
    if (!row) return gap ? transaction.skip_abandoned_sequence() : Result::nothing_to_try;
    const std::int64_t position = row->position;
    if (!cursor.start) cursor.start = position;
    if (cursor.skips_start && position == cursor.start) return Result::nothing_to_try;
    const bool first_try = round_.is_first || position != cursor.start;

    const auto next_tie = [&] {
      return storage_.next_tie(transaction.stream(), position, cursor.last_key);
    };
    if (position == cursor.last_position) row = next_tie();
    for (; row && budget_.request(first_try); row = next_tie()) {
      const Result result = try_message(transaction, *row, first_try, 0);
      if (result == Result::handled) cursor.from = position;
      if (!stays_parked(result)) return result;
      cursor.last_position = position;
      cursor.last_key = row->key;
      if (transaction.has_stored()) return Result::read_again;
    }
    return Result::nothing_to_try;
  }

  /// Reads the waiter's message, provided that it is the head of its stream or a tie of the head.
  [[nodiscard]] std::optional<MessageRow> find_at_head(const StreamTransaction& transaction,
                                                       const Waiter& waiter) const {
    std::optional<MessageRow> head = transaction.head().row;
    if (!head || head->key == waiter.key) return head;
    std::optional<MessageRow> row = storage_.message(waiter.key);
    const bool is_tie = row && row->state == MessageRow::State::parked &&
                        row->message.stream == waiter.stream && row->position == head->position;
    return is_tie ? std::move(row) : std::nullopt;
  }

  /// Tries one message, and enters the result in the budget and the wait list.
  Result try_message(StreamTransaction& transaction, MessageRow& row, bool first_try,
                     std::size_t spurious_wakeups) {
    const Result result = transaction.try_parked(row);
    if (stays_parked(result)) budget_.record_unsuccessful(first_try);
    if (is_removal(result)) budget_.record_removal(result == Result::handled);
    if (result == Result::awaits_write) {
      waits_.add(transaction.awaited_row(), {row.message.stream, row.key, spurious_wakeups});
      round_.found_waiter = true;
    } else if (result == Result::handled) {
      ++handled_;
      round_.needs_another = round_.found_waiter;
      if (!round_.earliest_handled_arrival || row.since < *round_.earliest_handled_arrival)
        round_.earliest_handled_arrival = row.since;
    }
    return result;
  }

  /// Repeats `decide` on a fresh reading of the stream until it loses no race. Returns none if it
  /// yields the stream to another worker instead.
  std::optional<Result> transact_or_yield(const std::string& name, const auto& decide) {
    std::optional<Result> result;
    std::optional<StreamRow> first;
    int lost_races = 0;
    retry_or_throw(storage_.store(), "the stream", [&](RowTurns& turns) {
      result.reset();
      StreamRow stream = storage_.stream(name);
      if (!first) first = stream;
      if (should_yield(*first, stream, lost_races++)) return true;
      StreamTransaction transaction{storage_, handler_, options_, waits_, turns, std::move(stream)};
      result = decide(transaction);
      return result != Result::lost_race;
    });
    return result;
  }

  /// A worker that is far ahead would win every race. A sweep yields at once only to a worker that
  /// is shrinking the backlog, because one that only receives does not reach every parked message.
  [[nodiscard]] bool should_yield(const StreamRow& before, const StreamRow& now,
                                  int lost_races) const {
    constexpr std::int64_t decisive_lead = 16;
    constexpr int max_lost_races_in_sweep = 32;
    if (now.revision - before.revision < decisive_lead) return false;
    return !budget_.is_for_sweep() || now.parked < before.parked ||
           lost_races >= max_lost_races_in_sweep;
  }

  const InboxStorage& storage_;
  const Handler& handler_;
  const InboxOptions& options_;
  TryBudget budget_;
  WaitList waits_;
  Round round_;
  std::size_t rounds_ = 0;
  std::size_t handled_ = 0;
};

}  // namespace validates::detail
