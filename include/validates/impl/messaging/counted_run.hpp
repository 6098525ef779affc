#pragma once

#include <validates/impl/messaging/inbox_storage.hpp>
#include <validates/impl/write/retry.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace validates::detail {

/// Counts one run of the handler on a parked message as an attempt. A process that crashes can
/// record nothing, so the run is counted before it begins, and taken back if it does not fail.
///
/// Counting leaves the stream's revision alone, so that it makes no other worker lose a race.
class CountedRun {
 public:
  /// `row` is the message as it was read.
  CountedRun(const InboxStorage& storage, const MessageRow& row)
      : storage_{storage},
        key_{row.key},
        since_{row.since},
        earlier_attempts_{row.attempts},
        retry_at_{row.retry_at} {}

  /// Returns false if the message has changed since it was read.
  [[nodiscard]] bool begin() const {
    store::Step step = change_count(earlier_attempts_, +1);
    step.conditions.push_back({MessageRow::retry_at_column, store::Relation::equal,
                               retry_at_.time_since_epoch().count()});
    step.assignments.push_back({MessageRow::retry_at_column, store::Now{}});
    return !storage_.store().commit({{std::move(step)}});
  }

  /// Does nothing if the message has left its parked state since `begin`.
  void take_back() const {
    std::int64_t attempts = earlier_attempts_ + 1;
    retry_or_throw(storage_.store(), "the message", [&](RowTurns& /*turns*/) {
      if (!storage_.store().commit({{change_count(attempts, -1)}})) return true;
      const std::optional<MessageRow> row = storage_.message(key_);
      if (!row || row->state != MessageRow::State::parked || row->since != since_) return true;
      attempts = row->attempts;
      return attempts == 0;
    });
  }

 private:
  [[nodiscard]] store::Step change_count(std::int64_t attempts, std::int64_t change) const {
    using store::Relation;
    return {store::Action::update,
            &MessageRow::table(),
            storage_.key_of(key_),
            {{MessageRow::state_column, Relation::equal,
              static_cast<std::int64_t>(MessageRow::State::parked)},
             {MessageRow::since_column, Relation::equal, since_.time_since_epoch().count()},
             {MessageRow::attempts_column, Relation::equal, attempts}},
            {{MessageRow::attempts_column, attempts + change}}};
  }

  const InboxStorage& storage_;
  std::string key_;
  Timestamp since_;
  std::int64_t earlier_attempts_;
  Timestamp retry_at_;
};

}  // namespace validates::detail
