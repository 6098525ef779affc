#pragma once

#include <validates/impl/messaging/inbox_storage.hpp>
#include <validates/impl/messaging/message_checks.hpp>
#include <validates/impl/messaging/scheduler.hpp>
#include <validates/impl/messaging/stream_transaction.hpp>
#include <validates/impl/messaging/try_budget.hpp>
#include <validates/impl/messaging/wait_list.hpp>
#include <validates/impl/write/identifiers.hpp>
#include <validates/impl/write/retry.hpp>
#include <validates/messaging/inbox_options.hpp>

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace validates::detail {

/// Does the work of one call that changes one stream of an inbox. After the change it drains that
/// stream, as far as the call's budget allows. What it leaves is still parked in the store, where
/// `InboxDrain` finds it.
struct InboxWorker {
  using Result = StreamTransaction::Result;
  using State = MessageRow::State;

  InboxStorage storage;
  const Handler& handler;
  const InboxOptions& options;

  struct Admission {
    /// The result is empty for a message that the inbox has seen.
    std::optional<Result> result{};
    std::string key{};
  };

  /// Takes in a message and drains its stream.
  [[nodiscard]] Admission admit(const Message& message) const {
    std::optional<Result> admitted;
    std::string key;
    bool has_backlog = false;
    bool waits_among_others = false;
    retry_or_throw(storage.store(), "the stream", [&](RowTurns& turns) {
      StreamRow stream = storage.stream(message.stream, ordering_of(message));
      const std::int64_t parked = stream.parked;
      has_backlog = parked + stream.dead > 0;
      key = message.id;
      std::optional<MessageRow> known = storage.message(key);
      if (known && !known->is_repeated_by(message, options.compare_payloads)) {
        key = reuse_key(message, options.compare_payloads);
        known = storage.message(key);
      }
      if (known) {
        admitted.reset();
        waits_among_others = known->state == State::parked && parked > 1;
        return true;
      }
      WaitList no_waiters;
      StreamTransaction transaction{storage,    handler, options,
                                    no_waiters, turns,   std::move(stream)};
      admitted = transaction.admit(key, message);
      waits_among_others = admitted == Result::awaits_write && parked > 0;
      return admitted != Result::lost_race;
    });
    if (!admitted) storage.report(InboxEvent::Kind::duplicate);
    if (!has_backlog && admitted == Result::handled) return {admitted, std::move(key)};
    // A duplicate gets the budget of a handled message, because the first delivery may have failed
    // between its commit and its drain. A message that has just parked is tried again, because
    // another worker may have written its record, and swept, before it was stored.
    drain_stream(message.stream, waits_among_others ? std::optional{key} : std::nullopt,
                 !admitted || admitted == Result::handled ? TryBudget::per_handled
                                                          : TryBudget::per_unhandled_arrival);
    return {admitted, std::move(key)};
  }

  /// Moves a message to `target` for an operator: a dead message to `parked`, or a parked or dead
  /// one to `handled`. Returns false if no such message has this key.
  [[nodiscard]] bool move_kept(const std::string& key, State target) const {
    std::optional<MessageRow> row = storage.message(key);
    if (!row) return false;
    const std::string name = row->message.stream;
    bool moved = false;
    retry_or_throw(storage.store(), "the stream", [&](RowTurns& /*turns*/) {
      const StreamRow stream = storage.stream(name);
      row = storage.message(key);
      moved = row && can_move(*row, target);
      if (!moved) return true;
      row->attempts = 0;
      return storage.move(stream, *row, target);
    });
    drain_stream(name, moved && target == State::parked ? std::optional{key} : std::nullopt);
    return moved;
  }

  /// Returns the key of the message that an operator means by this id, for a move to `target`.
  [[nodiscard]] std::string key_for_move(const std::string& id, State target) const {
    check_message_id(id);
    std::vector<std::string> keys;
    const auto consider = [&](const MessageRow& row) {
      if (can_move(row, target)) keys.push_back(row.key);
    };
    if (const std::optional<MessageRow> first = storage.message(id)) consider(*first);
    storage.for_each_with_key_prefix(reuse_keys_of(id), consider);
    if (keys.size() > 1) {
      throw std::invalid_argument{fmt::format(
          "several messages have the id '{}'; pass an entry of parked() or dead() instead", id)};
    }
    return keys.empty() ? id : keys.front();
  }

  static bool can_move(const MessageRow& row, State target) {
    return row.state == State::dead || (row.state == State::parked && target == State::handled);
  }

  /// Sets the next sequence of a stream to what `choose` returns for the stream's row. Returns
  /// false if `choose` returns none, or if the stream is not ordered by sequence.
  [[nodiscard]] bool set_next_sequence(const std::string& name, const auto& choose) const {
    check_stream_name(name);
    std::optional<std::int64_t> next;
    retry_or_throw(storage.store(), "the stream", [&](RowTurns& /*turns*/) {
      StreamRow stream = storage.stream(name);
      next = stream.ordering == Ordering::by_sequence ? choose(stream) : std::nullopt;
      stream.next = next.value_or(0);
      return !next || storage.save(stream);
    });
    drain_stream(name);
    return next.has_value();
  }

  /// Handles the ready messages of one stream, beginning with `first_key` if it is given.
  void drain_stream(const std::string& name, const std::optional<std::string>& first_key = {},
                    std::size_t tries = TryBudget::per_handled) const {
    Scheduler scheduler{storage, handler, options, TryBudget::for_stream(tries)};
    if (first_key) scheduler.try_by_id({name, *first_key});
    scheduler.run([&] { scheduler.pass(name); },
                  [&](const Waiter& woken) { scheduler.resume(woken); });
  }
};

}  // namespace validates::detail
