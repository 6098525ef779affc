#pragma once

#include <validates/core/report.hpp>
#include <validates/messaging/message.hpp>
#include <validates/store/value.hpp>
#include <validates/write/backoff.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// This header declares the options of an inbox and the types that its calls return.
namespace validates {

struct InboxOptions {
  /// A message with `sent_at` waits this long after its arrival for earlier messages. Zero turns
  /// the wait off.
  std::chrono::milliseconds hold_back{0};
  /// A message that still cannot be handled this long after its arrival dies in `drain`.
  std::chrono::milliseconds park_for = std::chrono::days{7};
  /// If true, a stream waits until its dead message is redriven or discarded. If false, the stream
  /// goes on without the message.
  bool dead_blocks_stream = false;
  /// This policy applies when the handler throws. The message is parked during each pause. A
  /// crash of the process uses up an attempt too, and has no pause.
  RetryPolicy retry{.attempts = 10,
                    .first_pause = std::chrono::milliseconds{100},
                    .longest_pause = std::chrono::minutes{1}};
  std::size_t max_parked_per_stream = 1'000'000;
  /// If false, a message with a known id, stream and sequence is a duplicate whatever its payload.
  /// This serves senders that serialise a retry anew.
  bool compare_payloads = true;
  /// A run of the handler that is a message's last attempt counts as crashed after this long.
  std::chrono::milliseconds longest_run = std::chrono::seconds{30};
};

enum class Delivery : std::uint8_t { handled, duplicate, parked, dead };

constexpr std::string_view to_string(Delivery delivery) {
  constexpr std::string_view names[] = {"handled", "duplicate", "parked", "dead"};
  return names[static_cast<std::size_t>(delivery)];
}

/// Describes a parked or dead message.
struct KeptMessage {
  Message message{};
  /// The report says why the message is parked or dead. It holds the refusal of the message's
  /// write, or one error of the inbox's own.
  Report report{};
  /// If the message is parked behind a gap, this is the first sequence that is missing.
  std::optional<std::int64_t> waiting_for{};
  /// Counts the runs of the handler that have thrown, have crashed or are still under way.
  std::int64_t attempts = 0;
  /// The message arrived, or was last redriven, at this time by the store's clock.
  Timestamp since{};
  /// This is the message's place in its stream. The next page of a listing goes on from it.
  std::int64_t position = 0;
  /// The key identifies the entry in its inbox. It is the message's id, unless that id was reused.
  std::string key{};

  /// Returns the code of the report's first error.
  [[nodiscard]] std::string reason() const { return std::string{report[0].code()}; }
};

struct InboxCounts {
  std::size_t parked = 0;
  std::size_t dead = 0;
  /// Each age counts from the message's arrival, and is zero if there is no such message.
  std::chrono::microseconds oldest_parked{};
  std::chrono::microseconds oldest_dead{};
};

}  // namespace validates

template <>
struct fmt::formatter<validates::Delivery> : validates::detail::TextFormatter {
  static auto format(validates::Delivery delivery, auto& context) {
    return write(to_string(delivery), context);
  }
};
