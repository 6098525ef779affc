#include <validates/detail/write/open_attempt.hpp>
#include <validates/messaging/inbox.hpp>

#include <validates/impl/messaging/inbox_drain.hpp>
#include <validates/impl/messaging/inbox_storage.hpp>
#include <validates/impl/messaging/inbox_worker.hpp>
#include <validates/impl/messaging/mailbox_adoption.hpp>
#include <validates/impl/messaging/mailbox_name.hpp>
#include <validates/impl/messaging/message_checks.hpp>
#include <validates/impl/write/identifiers.hpp>
#include <validates/impl/write/prune.hpp>
#include <validates/impl/write/retry.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace validates {
namespace detail {
namespace {

void check_inbox_options(const InboxOptions& options) {
  check_policy(options.retry);
  constexpr std::chrono::years longest{100};
  if (options.hold_back.count() < 0 || options.park_for <= options.hold_back ||
      options.park_for > longest || options.retry.longest_pause > longest ||
      options.longest_run.count() <= 0 || options.longest_run > longest) {
    throw std::invalid_argument{
        "an inbox needs 0 <= hold_back < park_for, 0 < longest_run, and no time above 100 years"};
  }
}

/// Reads the current state of a received message. A message that is gone was handled and pruned.
Delivery current_delivery(const InboxStorage& storage, const std::string& key) {
  const std::optional<MessageRow> row = storage.message(key);
  if (!row || row->state == MessageRow::State::handled) return Delivery::handled;
  return row->state == MessageRow::State::parked ? Delivery::parked : Delivery::dead;
}

std::chrono::microseconds age_of_oldest(const InboxStorage& storage, MessageRow::State state) {
  const std::optional<MessageRow> row = storage.oldest(state);
  return row ? std::max(storage.store().now() - row->since, std::chrono::microseconds{})
             : std::chrono::microseconds{};
}

std::vector<KeptMessage> list_messages(const InboxStorage& storage, MessageRow::State state,
                                       std::size_t limit, const std::optional<KeptMessage>& after) {
  std::vector<KeptMessage> listed;
  std::optional<StreamRow> stream;
  for (MessageRow& row : storage.page(state, limit, after)) {
    if (!stream || stream->name != row.message.stream) stream = storage.stream(row.message.stream);
    const bool behind_gap = state == MessageRow::State::parked &&
                            stream->ordering == Ordering::by_sequence &&
                            row.position > stream->next;
    listed.push_back({std::move(row.message), std::move(row.report),
                      behind_gap ? std::optional{stream->next} : std::nullopt, row.attempts,
                      row.since, row.position, std::move(row.key)});
  }
  return listed;
}

std::optional<Delivery> redrive_by_key(const InboxWorker& worker, const std::string& key) {
  if (!worker.move_kept(key, MessageRow::State::parked)) return std::nullopt;
  return current_delivery(worker.storage, key);
}

/// Returns the ids under which the inbox knows more than one message.
std::set<std::string> reused_ids(const InboxStorage& storage) {
  std::set<std::string> ids;
  storage.for_each_with_key_prefix(std::string{reuse_key_prefix},
                                   [&](const MessageRow& row) { ids.insert(row.message.id); });
  return ids;
}

MailboxLayout inbox_layout() {
  const auto message_of = [](const store::Row& row) { return MessageRow::from(row).message; };
  const auto clear_counts = [](store::Row& row) {
    StreamRow stream = StreamRow::from(row);
    stream.parked = stream.dead = 0;
    row = stream.next_revision(row[StreamRow::inbox_column]);
  };
  const auto count = [](store::Row& row, const store::Row& message) {
    const auto state =
        static_cast<MessageRow::State>(as_integer(message[MessageRow::state_column]));
    StreamRow stream = StreamRow::from(row);
    if (state == MessageRow::State::parked) ++stream.parked;
    if (state == MessageRow::State::dead) ++stream.dead;
    row = stream.next_revision(row[StreamRow::inbox_column]);
  };
  return {MessageRow::table(), message_of, clear_counts, count};
}

}  // namespace
}  // namespace detail

std::shared_ptr<const detail::MailboxName> Inbox::prepare(Store& store, const std::string& name,
                                                          const InboxOptions& options) {
  detail::check_identifier("an inbox's name", name);
  detail::check_inbox_options(options);
  store.prepare(detail::StreamRow::table());
  store.prepare(detail::MessageRow::table());
  return std::make_shared<detail::MailboxName>(store, detail::StreamRow::table(), "Inbox", name);
}

detail::InboxWorker Inbox::worker() const {
  return {detail::InboxStorage{*name_}, handler_, options_};
}

Delivery Inbox::receive(const Message& message) const {
  using Result = detail::StreamTransaction::Result;
  detail::check_message(message, message.id);
  const detail::InboxWorker call = worker();
  detail::OpenAttempt::forbid(call.storage.store(), "receive",
                              "send the message through an outbox");
  const auto [admitted, key] = call.admit(message);
  if (!admitted) return Delivery::duplicate;
  if (admitted == Result::handled) return Delivery::handled;
  if (admitted == Result::full) {
    throw std::length_error{fmt::format("stream '{}' has reached its limit of {} parked messages",
                                        message.stream, options_.max_parked_per_stream)};
  }
  return detail::current_delivery(call.storage, key);
}

std::size_t Inbox::drain() const {
  const detail::InboxStorage storage{*name_};
  return detail::InboxDrain{storage, handler_, options_}.run();
}

std::vector<KeptMessage> Inbox::parked(std::size_t limit,
                                       const std::optional<KeptMessage>& after) const {
  return detail::list_messages(detail::InboxStorage{*name_}, detail::MessageRow::State::parked,
                               limit, after);
}

std::vector<KeptMessage> Inbox::dead(std::size_t limit,
                                     const std::optional<KeptMessage>& after) const {
  return detail::list_messages(detail::InboxStorage{*name_}, detail::MessageRow::State::dead, limit,
                               after);
}

InboxCounts Inbox::counts() const {
  using State = detail::MessageRow::State;
  const detail::InboxStorage storage{*name_};
  InboxCounts counts{.oldest_parked = detail::age_of_oldest(storage, State::parked),
                     .oldest_dead = detail::age_of_oldest(storage, State::dead)};
  storage.for_each_backlogged_stream([&](const detail::StreamRow& stream) {
    counts.parked += static_cast<std::size_t>(stream.parked);
    counts.dead += static_cast<std::size_t>(stream.dead);
    return true;
  });
  return counts;
}

std::optional<Delivery> Inbox::redrive(const std::string& id) const {
  const detail::InboxWorker call = worker();
  return detail::redrive_by_key(call, call.key_for_move(id, detail::MessageRow::State::parked));
}

std::optional<Delivery> Inbox::redrive(const KeptMessage& kept) const {
  detail::check_message_id(kept.message.id);
  return detail::redrive_by_key(worker(), detail::key_of_entry(kept));
}

bool Inbox::discard(const std::string& id) const {
  constexpr auto target = detail::MessageRow::State::handled;
  const detail::InboxWorker call = worker();
  return call.move_kept(call.key_for_move(id, target), target);
}

bool Inbox::discard(const KeptMessage& kept) const {
  detail::check_message_id(kept.message.id);
  return worker().move_kept(detail::key_of_entry(kept), detail::MessageRow::State::handled);
}

bool Inbox::skip_gap(const std::string& stream) const {
  const detail::InboxWorker call = worker();
  return call.set_next_sequence(stream, [&](const detail::StreamRow& row) {
    const auto head = call.storage.first(detail::MessageRow::State::parked, row);
    return head && head->position > row.next ? std::optional{head->position} : std::nullopt;
  });
}

bool Inbox::start_at(const std::string& stream, std::int64_t sequence) const {
  if (sequence < 0) throw std::invalid_argument{"a stream cannot start at a negative sequence"};
  return worker().set_next_sequence(stream, [&](const detail::StreamRow& row) {
    return row.revision == 0 || sequence >= row.next ? std::optional{sequence} : std::nullopt;
  });
}

std::size_t Inbox::prune(std::chrono::duration<double> age) const {
  const detail::InboxStorage storage{*name_};
  // A message that reused an id is recognised through the first message with that id.
  std::set<std::string> spared = detail::reused_ids(storage);
  const auto is_spared = [&](const store::Row& row) {
    return spared.contains(std::get<std::string>(row[detail::MessageRow::id_column]));
  };
  const auto prune_unspared = [&] {
    return detail::prune_rows(storage.store(), detail::MessageRow::table(),
                              storage.by_age(detail::MessageRow::State::handled), age,
                              {.spares = is_spared});
  };
  const std::size_t pruned = prune_unspared();
  if (spared.empty()) return pruned;
  spared = detail::reused_ids(storage);
  return pruned + prune_unspared();
}

std::size_t Inbox::adopt(const std::function<bool(const Message&)>& is_own) const {
  const detail::MailboxLayout layout = detail::inbox_layout();
  return detail::MailboxAdoption{*name_, layout, is_own}.run();
}

}  // namespace validates
