#pragma once

#include <validates/messaging/inbox.hpp>
#include <validates/messaging/outbox.hpp>

#include "support/forwarding_store.hpp"
#include "support/models.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace shop {

using namespace std::chrono_literals;
using support::Order;
using support::State;
using validates::Message;

/// A real store whose clock a test can put forward, and whose next commit it can overtake.
class SteeredStore final : public support::ForwardingStore {
 public:
  using ForwardingStore::ForwardingStore;

  /// What has been stored ages by this much.
  std::atomic<std::chrono::minutes> ahead{0min};
  /// Counts the reads, scans, commits and readings of the clock, apart from `attempt_commits`.
  std::atomic<int> calls{0};
  /// Counts the commits that only count a run of the handler as an attempt, or take that back.
  std::atomic<int> attempt_commits{0};
  /// Runs once, before a commit that is not among `attempt_commits`. Not for tests with threads.
  std::function<void()> before_commit;

  std::vector<std::optional<Row>> read_many(const Table& table, std::span<const Row> keys,
                                            Deadline deadline) override {
    ++calls;
    return ForwardingStore::read_many(table, keys, deadline);
  }
  std::vector<Row> scan(const Table& table, const Range& range,
                        Deadline deadline = validates::store::no_deadline) override {
    ++calls;
    return ForwardingStore::scan(table, range, deadline);
  }
  std::optional<Failure> commit(const Commit& steps,
                                Deadline deadline = validates::store::no_deadline) override {
    if (steps.steps.size() == 1 && steps.steps[0].table->name == "validates_messages") {
      ++attempt_commits;
    } else {
      ++calls;
      if (before_commit) std::exchange(before_commit, nullptr)();
    }
    return ForwardingStore::commit(steps, deadline);
  }
  validates::Timestamp now(Deadline deadline = validates::store::no_deadline) override {
    ++calls;
    return ForwardingStore::now(deadline) + ahead.load();
  }
};

inline Message numbered(const std::string& stream, std::int64_t sequence,
                        std::string payload = "") {
  return {.id = stream + std::to_string(sequence),
          .stream = stream,
          .sequence = sequence,
          .payload = std::move(payload)};
}

inline Message timed(const std::string& stream, std::int64_t second, std::string payload = "") {
  return {.id = stream + std::to_string(second),
          .stream = stream,
          .sent_at = std::chrono::system_clock::time_point{std::chrono::seconds{second}},
          .payload = std::move(payload)};
}

/// A consumer whose streams are orders. Each message that it handles sends one message, so the
/// outbox is a journal of its commits.
struct Shop {
  explicit Shop(validates::Store& real) : store{real} {}

  SteeredStore store;
  validates::Repository<Order> orders = support::created<Order>(store, "orders");
  validates::Outbox outbox{store, "journal", {.takeover = 100ms}};
  /// The same, for one pass that a stall of the machine must not cut short.
  validates::Outbox patient_outbox{store, "journal"};
  std::atomic<bool> broken{true};
  std::atomic<int> runs{0};

  validates::Report handle(const Message& message, validates::Batch& batch) {
    ++runs;
    outbox.send(batch, {.stream = message.stream, .payload = message.id});
    const std::string& verb = message.payload;
    validates::Report report;
    if (verb == "open") batch.insert(orders, support::order(message.stream));
    if (verb == "paid") batch.transition(orders, message.stream, State::paid);
    if (verb == "closed") batch.transition(orders, message.stream, State::closed);
    if (verb == "failed") batch.transition(orders, message.stream, State::failed);
    if (verb == "open a") batch.insert(orders, support::order("a"));
    if (verb == "mix") {  // the total depends on the order of these
      batch.modify(orders, message.stream, [&](Order& order) {
        order.total = (order.total * 31 + message.id.back()) % 1'000'003 + 1;
      });
    }
    if (!broken) return report;
    if (verb == "refuse") report.add("lines[1].price", "too_dear", "is {} or %{count}");
    if (verb == "throw") throw std::runtime_error{"no {} luck"};
    if (verb == "outage") throw validates::StoreError{validates::StoreError::Cause::busy, "outage"};
    return report;
  }

  validates::Inbox inbox(const validates::InboxOptions& options = {},
                         const std::string& name = "shop") {
    return {store, name, std::bind_front(&Shop::handle, this), options};
  }

  /// The ids that were handled since the last call, by stream and then in order.
  [[nodiscard]] std::string journal() const {
    std::string ids;
    patient_outbox.relay(
        [&](const Message& sent) { ids += (ids.empty() ? "" : " ") + sent.payload; });
    return ids;
  }
};

}  // namespace shop
