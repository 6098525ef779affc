#pragma once

#include <validates/store/forwarding_store.hpp>

#include <optional>
#include <vector>

namespace support {

/// Has the names that a test's own overrides need.
class ForwardingStore : public validates::ForwardingStore {
 public:
  using Commit = validates::store::Commit;
  using Deadline = validates::store::Deadline;
  using Failure = validates::store::Failure;
  using Range = validates::store::Range;
  using Row = validates::store::Row;
  using Table = validates::store::Table;

  explicit ForwardingStore(Store& inner) : validates::ForwardingStore{inner} {}
};

/// Keeps a PostgreSQL store off its one-trip path, by asking for further steps where no value is
/// generated.
class StepByStepStore final : public ForwardingStore {
 public:
  using ForwardingStore::ForwardingStore;

  std::optional<Failure> commit(const Commit& commit,
                                Deadline deadline = validates::store::no_deadline) override {
    Commit slow = commit;
    slow.on_altered_row = nullptr;
    if (!slow.finish)
      slow.finish = [](const std::vector<Row>& /*inserted*/) {
        return std::vector<validates::store::Step>{};
      };
    return ForwardingStore::commit(slow, deadline);
  }
};

}  // namespace support
