#pragma once

#include <validates/messaging/inbox_ledger.hpp>
#include <validates/messaging/inbox_options.hpp>
#include <validates/messaging/stream_turn.hpp>
#include <validates/write/backoff.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <thread>
#include <utility>

namespace validates::detail {

/// Repeats `try_once`, which is false after a lost race.
void until_won(const auto& try_once) {
  constexpr RetryPolicy policy{.attempts = 200};
  for (int attempt = 1; !try_once(); ++attempt) {
    if (attempt == policy.attempts) {
      throw StoreError{StoreError::Cause::busy,
                       "too many other writes to the stream got there first"};
    }
    std::this_thread::sleep_for(jittered_pause(policy, attempt));
  }
}

/// Takes turns on an inbox's streams until nothing more can go. Whoever changes a stream that keeps
/// messages drains it afterwards, so a race leaves none behind.
struct InboxWorker {
  using Result = StreamTurn::Result;
  using State = MessageRow::State;

  struct Progress {
    std::size_t handled = 0;
    bool awaits_write = false;
    bool left_to_rival = false;
  };

  const InboxLedger& ledger;
  const Handler& handler;
  const InboxOptions& options;

  /// None for a message that the inbox has seen.
  [[nodiscard]] std::optional<Result> admit(const Message& message) const {
    std::optional<Result> admitted;
    bool keeps_any = false;
    until_won([&] {
      StreamRow stream = ledger.stream(message.stream, ordering_of(message));
      keeps_any = stream.parked + stream.dead > 0;
      admitted.reset();
      if (!ledger.message(message.id)) admitted = turn(std::move(stream)).admit(message);
      return admitted != Result::lost_race;
    });
    if (keeps_any || admitted != Result::handled) drain(message.stream);
    return admitted;
  }

  Progress drain(const std::string& name) const {  // NOLINT(modernize-use-nodiscard)
    // A rival that gets this far ahead is working through a backlog, and would win every race.
    constexpr std::int64_t decisive_lead = 16;
    Progress progress;
    // Seeking past what was handled keeps the time linear where deleted index entries linger.
    std::int64_t from = before_all;
    Result last = Result::moved_on;
    while (last != Result::parked && last != Result::awaits_write && !progress.left_to_rival) {
      std::optional<std::int64_t> first_revision;
      until_won([&] {
        StreamRow stream = ledger.stream(name);
        if (!first_revision) first_revision = stream.revision;
        progress.left_to_rival = stream.revision - *first_revision >= decisive_lead;
        if (progress.left_to_rival) return true;
        StreamTurn next = turn(std::move(stream));
        last = next.advance(from);
        from = last == Result::handled ? next.latest_position() : before_all;
        return last != Result::lost_race;
      });
      if (last == Result::handled) ++progress.handled;
    }
    progress.awaits_write = last == Result::awaits_write;
    return progress;
  }

  /// Counts the messages that it handled.
  [[nodiscard]] std::size_t drain_all() const {
    std::size_t handled = 0;
    std::exception_ptr fault;
    for (bool again = true; again;) {
      const Progress progress = sweep(fault);
      handled += progress.handled;
      // One stream's message may write the record that another's waits for. Only what cannot go
      // expires, and that may free what is behind it.
      again = (progress.handled > 0 && progress.awaits_write) ||
              (!progress.left_to_rival && expire_overdue());
    }
    if (fault) std::rethrow_exception(fault);
    return handled;
  }

 private:
  [[nodiscard]] StreamTurn turn(StreamRow stream) const {
    return {ledger, handler, options, std::move(stream)};
  }

  Progress sweep(std::exception_ptr& fault) const {
    Progress all;
    ledger.for_each_keeping([&](const StreamRow& stream) {
      if (stream.parked == 0) return;
      try {
        const Progress one = drain(stream.name);
        all = {all.handled + one.handled, all.awaits_write || one.awaits_write,
               all.left_to_rival || one.left_to_rival};
      } catch (const StoreError&) {
        fault = std::current_exception();
        // If the store still answers, the fault may be this stream's alone.
        static_cast<void>(ledger.stream(stream.name));
      }
    });
    return all;
  }

  /// Whether any message was parked past its deadline.
  [[nodiscard]] bool expire_overdue() const {
    const Timestamp cutoff = ledger.store().now() - options.park_for;
    bool found = false;
    for (auto old = ledger.oldest(State::parked); old && old->since <= cutoff;
         old = ledger.oldest(State::parked, old->since)) {
      found = true;
      until_won([&] {
        StreamRow stream = ledger.stream(old->message.stream);
        std::optional<MessageRow> row = ledger.message(old->message.id);
        return !row || row->state != State::parked || row->since > cutoff ||
               turn(std::move(stream)).expire(*row) != Result::lost_race;
      });
    }
    return found;
  }
};

}  // namespace validates::detail
