#pragma once

#include <validates/lock/lock.hpp>
#include <validates/messaging/message.hpp>
#include <validates/write/batch.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace validates {

namespace detail {
class MailboxName;
}  // namespace detail

struct OutboxOptions {
  /// A relay that has died keeps other relays from its stream for this long. The time must be from
  /// 10 ms to 30 days.
  std::chrono::milliseconds takeover = std::chrono::seconds{30};
};

/// Commits messages with the writes that cause them, and relays them afterwards. Threads can share
/// an outbox, and processes share one by its name. Each PostgreSQL search path has its own.
class Outbox {
 public:
  /// Creates the outbox's tables.
  Outbox(Store& store, std::string name, const OutboxOptions& options = {});

  /// Adds the message to the batch. The message gets the next sequence of its stream, and a random
  /// id if it has none.
  void send(Batch& batch, const Message& message) const;

  /// Hands the pending messages to `deliver`, at least once and in each stream's order, and returns
  /// their number. It skips the streams that another relay is working on. If `deliver` throws, the
  /// other streams are still served, and the exception is thrown at the end.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::size_t relay(const std::function<void(const Message&)>& deliver) const;

  /// Returns true if every message has been delivered.
  [[nodiscard]] bool empty() const;

  /// Does for the pending messages and the streams' numbers what `Inbox::adopt` does.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::size_t adopt(const std::function<bool(const Message&)>& is_own) const;

 private:
  enum Column : std::size_t { outbox, stream, sequence, id, sent_at, payload };
  struct RelayPass;

  static const store::Table& counters();
  static const store::Table& pending();

  static Message message_of(const store::Row& row);

  void relay_stream(const std::string& name, RelayPass& pass) const;
  static bool try_deliver(const store::Row& row, RelayPass& pass);

  Store* store_;
  std::shared_ptr<const detail::MailboxName> name_;
  StoreLeases leases_;
  LockFactory locks_;
};

}  // namespace validates
