#pragma once

#include <validates/messaging/inbox_options.hpp>
#include <validates/messaging/message.hpp>
#include <validates/store/store.hpp>
#include <validates/write/repository.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace validates {

namespace detail {
class MailboxName;
struct InboxWorker;
}  // namespace detail

/// Handles each message once, and the messages of a stream in order. Threads can share an inbox,
/// and processes share one by its name. Each PostgreSQL search path has its own.
class Inbox {
 public:
  /// Creates the inbox's tables. `handler` is like the function of `transact`: it may run again,
  /// must have no outside effects, and can refuse by returning a `Report`.
  template <std::invocable<const Message&, Batch&> Function>
  // NOLINTNEXTLINE(modernize-pass-by-value)
  Inbox(Store& store, const std::string& name, Function handler, const InboxOptions& options = {})
      : name_{prepare(store, name, options)},
        handler_{[handler = std::move(handler)](const Message& message, Batch& batch) mutable {
          return detail::call_refusable(handler, message, batch);
        }},
        options_{options} {}

  /// When this returns, the message is durable and the caller can acknowledge it. After an
  /// exception the caller must not. Throws `std::length_error` past a limit,
  /// `std::invalid_argument` for a bad id, or `StoreError`.
  Delivery receive(const Message& message) const;  // NOLINT(modernize-use-nodiscard)

  /// Handles the parked messages of every stream whose turn has come, and returns their number. A
  /// message that is past its deadline gets a last try, and dies if it stays parked. Call this at
  /// start-up and periodically: every call bounds its work, and leaves the rest to the next
  /// `drain`.
  std::size_t drain() const;  // NOLINT(modernize-use-nodiscard)

  /// Lists up to `limit` parked messages, by stream and then in order. To get the next page, pass
  /// the last entry as `after`.
  [[nodiscard]] std::vector<KeptMessage> parked(std::size_t limit = 1000,
                                                const std::optional<KeptMessage>& after = {}) const;

  /// Lists dead messages in the same way as `parked`.
  [[nodiscard]] std::vector<KeptMessage> dead(std::size_t limit = 1000,
                                              const std::optional<KeptMessage>& after = {}) const;

  [[nodiscard]] InboxCounts counts() const;

  /// Gives a dead message a fresh start, out of order if its stream has gone on. Returns none if no
  /// dead message has this id, and throws `std::invalid_argument` if several have.
  [[nodiscard]] std::optional<Delivery> redrive(const std::string& id) const;

  /// Redrives exactly this entry of `dead`, even if its id was reused.
  [[nodiscard]] std::optional<Delivery> redrive(const KeptMessage& kept) const;

  /// Gives up on a parked or dead message without running it. Its id stays known, and its stream
  /// goes on. Returns false if no such message has this id, and throws `std::invalid_argument` if
  /// several have.
  [[nodiscard]] bool discard(const std::string& id) const;

  /// Discards exactly this entry of `parked` or `dead`, even if its id was reused.
  [[nodiscard]] bool discard(const KeptMessage& kept) const;

  /// Gives up on the sequences before a stream's first parked message. Returns false if there is no
  /// such gap.
  [[nodiscard]] bool skip_gap(const std::string& stream) const;

  /// Makes `sequence` the next that a stream expects, and handles the messages that are parked
  /// before that sequence. Returns false if the stream is not ordered by sequence, or is already
  /// past `sequence`.
  [[nodiscard]] bool start_at(const std::string& stream, std::int64_t sequence) const;

  /// Forgets the ids of messages handled at least `age` ago, and returns their number. Parked and
  /// dead messages, and the streams' positions, stay.
  std::size_t prune(std::chrono::duration<double> age) const;  // NOLINT(modernize-use-nodiscard)

  /// Gives the current tenant the messages that were stored without a tenant, and for which
  /// `is_own` returns true. Returns their number. A handled message has no payload, and a stream's
  /// position is offered as a message that has nothing but a stream.
  ///
  /// Until all those streams have a tenant, every other call throws `StoreError`. Only the tenant
  /// in the tables' own schema can go on with them, and only until the first call of `adopt`.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::size_t adopt(const std::function<bool(const Message&)>& is_own) const;

 private:
  static std::shared_ptr<const detail::MailboxName> prepare(Store& store, const std::string& name,
                                                            const InboxOptions& options);
  [[nodiscard]] detail::InboxWorker worker() const;

  std::shared_ptr<const detail::MailboxName> name_;
  std::function<Report(const Message&, Batch&)> handler_;
  InboxOptions options_;
};

}  // namespace validates
