#pragma once

#include <validates/impl/messaging/inbox_rows.hpp>
#include <validates/impl/messaging/mailbox_name.hpp>
#include <validates/impl/write/observation.hpp>
#include <validates/messaging/inbox_options.hpp>
#include <validates/store/store.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::detail {

/// An entry that a caller has put together, such as the cursor of a web page, may lack its key.
inline const std::string& key_of_entry(const KeptMessage& kept) {
  return kept.key.empty() ? kept.message.id : kept.key;
}

/// Reads and writes the streams and messages of one inbox. It reads a few rows at a time, so no
/// backlog is ever in memory.
class InboxStorage {
 public:
  using State = MessageRow::State;

  /// The storage serves one call, for the tenant that is current now.
  explicit InboxStorage(const MailboxName& name) : InboxStorage{name, name.resolve()} {}

  [[nodiscard]] Store& store() const { return *store_; }

  /// Tells the store's observer what has become of a message.
  void report(InboxEvent::Kind kind, std::string_view reason = {}) const {
    notify(store_->observer(),
           [&](StoreObserver& observer) { observer.on_inbox({given_name_, kind, reason}); });
  }

  /// Reads a stream. If the stream is not stored yet, returns a new row with this `ordering`.
  [[nodiscard]] StreamRow stream(const std::string& name,
                                 Ordering ordering = Ordering::by_sequence) const {
    if (const auto row = store_->read(StreamRow::table(), {name_, name}))
      return StreamRow::from(*row);
    return {.name = name,
            .ordering = ordering,
            .next = ordering == Ordering::by_sequence ? 1 : lowest_position + 1};
  }

  /// Returns the primary key of the message whose `MessageRow::key` is `key`.
  [[nodiscard]] store::Row key_of(const std::string& key) const { return {name_, key}; }

  [[nodiscard]] std::optional<MessageRow> message(const std::string& key) const {
    const auto row = store_->read(MessageRow::table(), key_of(key));
    return row ? std::optional{MessageRow::from(*row)} : std::nullopt;
  }

  /// Finds the stream's first message in this state at `position` or later. Among handled messages,
  /// only the discarded ones have a position.
  [[nodiscard]] std::optional<MessageRow> first(State state, const StreamRow& stream,
                                                std::int64_t position = lowest_position) const {
    if ((state == State::parked && stream.parked == 0) ||
        (state == State::dead && stream.dead == 0))
      return std::nullopt;
    return first_of(
        scan({.index = MessageRow::in_order,
              .prefix = stream_prefix(state, stream),
              .after = position == lowest_position ? store::Row{} : store::Row{position - 1}}));
  }

  /// Finds the message that follows `row` in its stream and state.
  [[nodiscard]] std::optional<MessageRow> next_in_stream(const MessageRow& row) const {
    return first_of(
        scan({.index = MessageRow::in_order,
              .prefix = {name_, static_cast<std::int64_t>(row.state), row.message.stream},
              .after = {row.position, name_, row.key}}));
  }

  /// Calls `visit` for each message whose key starts with `prefix`, which must end in a colon.
  void for_each_with_key_prefix(const std::string& prefix, const auto& visit) const {
    std::string end = prefix;
    ++end.back();
    store::Range range{.prefix = {name_}, .after = {prefix}, .before = {end}, .limit = 32};
    for (auto rows = scan(range); !rows.empty(); rows = scan(range)) {
      for (const MessageRow& row : rows) visit(row);
      range.after = {rows.back().key};
    }
  }

  /// Finds the parked message at `position` whose key is the next after `key`.
  [[nodiscard]] std::optional<MessageRow> next_tie(const StreamRow& stream, std::int64_t position,
                                                   const std::string& key) const {
    store::Row prefix = stream_prefix(State::parked, stream);
    prefix.insert(prefix.end(), {position, name_});
    return first_of(
        scan({.index = MessageRow::in_order, .prefix = std::move(prefix), .after = {key}}));
  }

  [[nodiscard]] std::optional<MessageRow> oldest(State state) const {
    return first_of(scan(by_age(state)));
  }

  /// Finds the next message by age among those in the state that `row` had when it was read.
  [[nodiscard]] std::optional<MessageRow> next_by_age(const MessageRow& row) const {
    store::Range range = by_age(row.state);
    range.after = {row.since.time_since_epoch().count(), name_, row.key};
    return first_of(scan(range));
  }

  /// Lists messages by stream and then in order. The message `after` need not be in this state any
  /// more.
  [[nodiscard]] std::vector<MessageRow> page(State state, std::size_t limit,
                                             const std::optional<KeptMessage>& after) const {
    return scan({.index = MessageRow::in_order,
                 .prefix = {name_, static_cast<std::int64_t>(state)},
                 .after = after ? store::Row{after->message.stream, after->position, name_,
                                             key_of_entry(*after)}
                                : store::Row{},
                 .limit = limit});
  }

  [[nodiscard]] store::Range by_age(State state) const {
    return {.index = MessageRow::by_age, .prefix = {name_, static_cast<std::int64_t>(state)}};
  }

  /// Calls `visit` for each stream that has a parked or dead message, until it returns false.
  void for_each_backlogged_stream(const auto& visit) const {
    store::Range range{.index = 0, .prefix = {name_, 1}, .limit = 200};
    while (true) {
      const std::vector<store::Row> rows = store_->scan(StreamRow::table(), range);
      for (const store::Row& row : rows) {
        if (!visit(StreamRow::from(row))) return;
      }
      if (rows.size() < range.limit) return;
      range.after = {rows.back()[StreamRow::name_column]};
    }
  }

  /// Returns the steps that move a message to `target`. They commit only if the stream is still as
  /// it was read.
  [[nodiscard]] std::vector<store::Step> steps_to_move(StreamRow stream, const MessageRow& row,
                                                       State target, bool discarded = false) const {
    stream.parked += (target == State::parked ? 1 : 0) - (row.state == State::parked ? 1 : 0);
    stream.dead += (target == State::dead ? 1 : 0) - (row.state == State::dead ? 1 : 0);
    std::vector<store::Step> steps = steps_to_save(stream);
    steps.push_back(row.save(name_, target, discarded));
    return steps;
  }

  /// Moves a message to `target` without its handler, so the target `handled` discards it. It then
  /// keeps its position, which its stream may have yet to pass. Returns false after a lost race.
  [[nodiscard]] bool move(const StreamRow& stream, const MessageRow& row, State target) const {
    return !store_->commit({steps_to_move(stream, row, target, target == State::handled)});
  }

  /// Stores the stream's row. Returns false after a lost race.
  [[nodiscard]] bool save(const StreamRow& stream) const {
    return !store_->commit({steps_to_save(stream)});
  }

 private:
  InboxStorage(const MailboxName& name, StoredName stored)
      : store_{&name.store()},
        given_name_{name.given()},
        name_{std::move(stored.text)},
        adoption_mark_{std::move(stored.adoption_mark)} {}

  [[nodiscard]] std::vector<store::Step> steps_to_save(const StreamRow& stream) const {
    std::vector<store::Step> steps;
    if (adoption_mark_)
      steps.push_back({store::Action::check_absent, &StreamRow::table(), *adoption_mark_});
    steps.push_back(stream.save(name_));
    return steps;
  }

  [[nodiscard]] store::Row stream_prefix(State state, const StreamRow& stream) const {
    return {name_, static_cast<std::int64_t>(state), stream.name};
  }

  [[nodiscard]] std::vector<MessageRow> scan(const store::Range& range) const {
    std::vector<MessageRow> found;
    for (const store::Row& row : store_->scan(MessageRow::table(), range))
      found.push_back(MessageRow::from(row));
    return found;
  }

  static std::optional<MessageRow> first_of(std::vector<MessageRow> rows) {
    return rows.empty() ? std::nullopt : std::optional{std::move(rows.front())};
  }

  Store* store_;
  std::string_view given_name_;
  std::string name_;
  std::optional<store::Row> adoption_mark_;
};

}  // namespace validates::detail
