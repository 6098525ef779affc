#pragma once

#include <validates/impl/messaging/counted_run.hpp>
#include <validates/impl/messaging/inbox_storage.hpp>
#include <validates/impl/messaging/wait_list.hpp>
#include <validates/impl/write/retry.hpp>
#include <validates/impl/write/write_group.hpp>
#include <validates/messaging/inbox_options.hpp>
#include <validates/write/batch.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace validates::detail {

using Handler = std::function<Report(const Message&, Batch&)>;

inline Report single_error(std::string code, std::string message) {
  Report report;
  report.add("", std::move(code), std::move(message));
  return report;
}

inline Ordering ordering_of(const Message& message) {
  if (message.sequence) return Ordering::by_sequence;
  return message.sent_at ? Ordering::by_time : Ordering::none;
}

inline std::int64_t position_of(const Message& message) {
  return message.sequence.value_or(message.sent_at ? as_integer(stored_time(message)) : 0);
}

/// Makes one decision about a stream, as an optimistic transaction: whatever it writes commits only
/// if the stream is still as it was read.
class StreamTransaction {
 public:
  enum class Result : std::uint8_t {
    lost_race,
    handled,
    dead,
    /// The message waits for a time, or behind another message.
    parked,
    /// The message is parked until some record appears or changes its state.
    awaits_write,
    /// The stream has changed without losing a parked message, and has more to try at once.
    read_again,
    /// No message was tried, because none is left whose turn it is.
    nothing_to_try,
    /// The message was not stored, because its stream has too many parked messages.
    full,
  };

  /// A message that the transaction handles wakes the messages in `waits` that wait for its writes.
  StreamTransaction(const InboxStorage& storage, const Handler& handler,
                    const InboxOptions& options, WaitList& waits, RowTurns& turns, StreamRow stream)
      : storage_{storage},
        handler_{handler},
        options_{options},
        waits_{waits},
        turns_{turns},
        stream_{std::move(stream)} {}

  [[nodiscard]] const StreamRow& stream() const { return stream_; }

  /// Returns true once the transaction has stored a message as parked or dead, which outdates
  /// `stream()`.
  [[nodiscard]] bool has_stored() const { return has_stored_; }

  /// Returns the row that the message waits for, after a result of `awaits_write`.
  [[nodiscard]] const RowId& awaited_row() const { return awaited_row_; }

  /// Takes in a message that the inbox has not seen, and stores it under `key`.
  Result admit(const std::string& key, const Message& message) {
    const bool is_mixed = ordering_of(message) != stream_.ordering;
    MessageRow row{.key = key,
                   .message = message,
                   .position = is_mixed ? lowest_position : position_of(message)};
    if (row.reuses_id())
      return dead_letter(row, single_error("id_reused", "its id belongs to another message"));
    if (is_mixed) {
      return dead_letter(row,
                         single_error("mixed_ordering", "its stream is ordered in another way"));
    }
    const std::optional<MessageRow> first_parked =
        storage_.first(State::parked, stream_, by_sequence() ? row.position : lowest_position);
    if (by_sequence() &&
        (row.position < stream_.next || (first_parked && first_parked->position == row.position))) {
      return dead_letter(
          row, single_error("sequence_taken",
                            fmt::format("sequence {} belongs to another message, or was skipped",
                                        row.position)));
    }
    if (row.position < stream_.next)
      return dead_letter(row,
                         single_error("late", "a message that was sent after it has been handled"));

    const bool first = by_sequence() ? row.position == stream_.next
                                     : !first_parked || row.position <= first_parked->position;
    // A full stream still takes the message that it may be waiting for, or it could never drain.
    may_exceed_limit_ = first && (by_sequence() ||
                                  (holds_back() && first_parked &&
                                   row.position < first_parked->position && is_due(*first_parked)));
    if (first && !holds_back() && !is_blocked(row)) return handle(row);
    return store_as(
        row, State::parked,
        holds_back()
            ? single_error("held_back", "it waits for messages that were sent earlier")
            : single_error(by_sequence() ? "gap" : "behind", "it waits for an earlier message"));
  }

  struct Head {
    /// This is the first parked message, or none if a gap or a dead message holds the stream up.
    std::optional<MessageRow> row{};
    /// This is true if the stream is ordered by sequence, and the sequence that is due is not
    /// parked.
    bool gap = false;
  };

  /// Finds the message whose turn it is. The caller knows of no parked message before `from`.
  [[nodiscard]] Head head(std::int64_t from = lowest_position) const {
    std::optional<MessageRow> row = storage_.first(State::parked, stream_, from);
    if (by_sequence() && (!row || row->position > stream_.next)) return {.gap = true};
    if (row && is_blocked(*row)) return {};
    return {.row = std::move(row)};
  }

  /// Runs the handler on a parked message, unless its pause or window has yet to end. The message
  /// must have the position of the head.
  Result try_parked(MessageRow& row) {
    if (row.attempts >= options_.retry.attempts) return end_crashed(row);
    if (!is_due(row)) return Result::parked;
    const CountedRun run{storage_, row};
    if (!run.begin()) return Result::lost_race;
    Result result{};
    try {
      result = handle(row);
    } catch (const StoreError&) {
      run.take_back();
      throw;
    }
    if (result == Result::lost_race || result == Result::awaits_write) run.take_back();
    return result;
  }

  /// Moves the stream past the sequence that is due, if that message was discarded, or is dead and
  /// does not block. A message with a reused id leaves its sequence open for the rightful message,
  /// but only until a later one waits.
  [[nodiscard]] Result skip_abandoned_sequence() const {
    const Claim dead = claim_to_next_sequence(State::dead);
    const Claim discarded =
        dead == Claim::rightful ? Claim::none : claim_to_next_sequence(State::handled);
    const Claim strongest = std::max(dead, discarded);
    const bool given_up = strongest == Claim::rightful
                              ? dead != Claim::rightful || !options_.dead_blocks_stream
                              : strongest == Claim::reused_id && stream_.parked > 0;
    if (!given_up) return Result::nothing_to_try;
    return storage_.save(advanced_past(stream_.next)) ? Result::read_again : Result::lost_race;
  }

  /// Makes a parked message dead. Its report has the error `expired`, followed by what the message
  /// waited for.
  Result expire(MessageRow& row) {
    Report why = single_error("expired", "it was parked past its deadline");
    why.merge(std::move(row.report));
    return dead_letter(row, std::move(why));
  }

 private:
  using State = MessageRow::State;

  /// Says which kind of message has a sequence, from the weakest claim to the strongest.
  enum class Claim : std::uint8_t { none, reused_id, rightful };

  /// Returns the stream's row as it is after the message at `position`. A stream never moves back.
  [[nodiscard]] StreamRow advanced_past(std::int64_t position) const {
    StreamRow after = stream_;
    after.next = std::max(after.next, by_sequence() ? position + 1 : position);
    return after;
  }

  [[nodiscard]] bool by_sequence() const { return stream_.ordering == Ordering::by_sequence; }
  [[nodiscard]] bool holds_back() const {
    return stream_.ordering == Ordering::by_time && options_.hold_back.count() > 0;
  }

  Timestamp now() {
    if (!now_) now_ = storage_.store().now();
    return *now_;
  }

  bool is_due(const MessageRow& row) {
    return (row.attempts == 0 || now() >= row.retry_at) &&
           (!holds_back() || now() >= row.since + options_.hold_back);
  }

  [[nodiscard]] Claim claim_to_next_sequence(State state) const {
    Claim claim = Claim::none;
    for (auto row = storage_.first(state, stream_, stream_.next);
         row && row->position == stream_.next; row = storage_.next_in_stream(*row)) {
      if (!row->reuses_id()) return Claim::rightful;
      claim = Claim::reused_id;
    }
    return claim;
  }

  /// In a stream ordered by time, a dead message can block those sent after it. In a stream ordered
  /// by sequence, it counts as a gap instead.
  [[nodiscard]] bool is_blocked(const MessageRow& row) const {
    if (!options_.dead_blocks_stream || stream_.ordering != Ordering::by_time) return false;
    for (auto dead = storage_.first(State::dead, stream_, stream_.next);
         dead && dead->position < row.position; dead = storage_.next_in_stream(*dead)) {
      if (!dead->reuses_id()) return true;
    }
    return false;
  }

  Result store_as(MessageRow& row, State target, Report why) {
    if (row.state == State::arriving && target == State::parked && !may_exceed_limit_ &&
        std::cmp_greater_equal(stream_.parked, options_.max_parked_per_stream))
      return Result::full;
    row.report = std::move(why);
    if (!storage_.move(stream_, row, target)) return Result::lost_race;
    has_stored_ = true;
    storage_.report(target == State::dead ? InboxEvent::Kind::dead : InboxEvent::Kind::parked,
                    row.report[0].code());
    return target == State::dead ? Result::dead : Result::parked;
  }

  Result dead_letter(MessageRow& row, Report why) {
    return store_as(row, State::dead, std::move(why));
  }

  /// Deals with a parked message that has no attempt left. A last attempt that throws makes its
  /// message dead, so this one has crashed, unless another worker is still running it.
  Result end_crashed(MessageRow& row) {
    if (now() < row.retry_at + options_.longest_run) return Result::parked;
    return dead_letter(row, single_error("handler_crashed", "the handler's last run never ended"));
  }

  /// Runs the handler. Its writes, the receipt and the stream's position make one commit.
  Result handle(MessageRow& row) {
    const Request no_request;
    const WriteOptions no_options;
    std::optional<std::string> thrown;
    WriteGroup group{storage_.store(), turns_, std::nullopt};
    Attempt& attempt = group.add(no_request, no_options, [&](Attempt& staged) {
      for (store::Step& step :
           storage_.steps_to_move(advanced_past(row.position), row, State::handled))
        staged.draft().add(std::move(step));
      thrown = run_handler(row.message, staged);
      if (thrown) staged.refuse(Status::invalid, {});
    });
    if (group.commit().verdict == WriteGroup::Verdict::retry) return Result::lost_race;
    if (!attempt.refused()) {
      storage_.report(InboxEvent::Kind::handled);
      if (waits_.has_waiters()) waits_.wake(attempt.written_rows());
      return Result::handled;
    }
    WriteResult refusal = attempt.take_result();
    // A handler may well throw because a write of its batch was refused; the refusal says more.
    if (refusal.report.ok()) return retry_later(row, thrown.value());
    // In a stream ordered by sequence no earlier message is missing, so waiting helps only if the
    // record is absent and someone else may insert it.
    const bool too_early =
        refusal.awaited_row && (!by_sequence() || refusal.report.added("", not_found.code) ||
                                refusal.report[0].code() == parent_required.code);
    if (!too_early) return dead_letter(row, std::move(refusal.report));
    awaited_row_ = std::move(*refusal.awaited_row);
    return await_write(row, std::move(refusal.report));
  }

  /// Returns the text of the handler's exception, if it throws. A fault of the store is not the
  /// message's fault, and passes through.
  std::optional<std::string> run_handler(const Message& message, Attempt& attempt) const {
    try {
      const auto bound = [&](Batch& batch) { return handler_(message, batch); };
      stage_batch(attempt, bound);
      return std::nullopt;
    } catch (const StoreError& fault) {
      if (fault.cause() != StoreError::Cause::schema) throw;
      return fault.what();
    } catch (const std::exception& error) {
      return error.what();
    } catch (...) {
      return "an exception that is no std::exception";
    }
  }

  Result retry_later(MessageRow& row, const std::string& thrown) {
    Report why = single_error("handler_failed", thrown);
    if (++row.attempts >= options_.retry.attempts) return dead_letter(row, std::move(why));
    // Only half of the pause is random, so that the attempts outlast a short outage.
    const int attempt = static_cast<int>(row.attempts);
    const auto pause =
        (pause_ceiling(options_.retry, attempt) + jittered_pause(options_.retry, attempt)) / 2;
    row.retry_at = now() + pause;
    const Result result = store_as(row, State::parked, std::move(why));
    return result == Result::parked && row.state == State::parked && pause.count() == 0
               ? Result::read_again
               : result;
  }

  Result await_write(MessageRow& row, Report why) {
    if (row.state == State::parked && row.report == why) return Result::awaits_write;
    const Result result = store_as(row, State::parked, std::move(why));
    return result == Result::parked ? Result::awaits_write : result;
  }

  const InboxStorage& storage_;
  const Handler& handler_;
  const InboxOptions& options_;
  WaitList& waits_;
  RowTurns& turns_;
  StreamRow stream_;
  RowId awaited_row_;
  bool has_stored_ = false;
  bool may_exceed_limit_ = false;
  std::optional<Timestamp> now_;
};

}  // namespace validates::detail
