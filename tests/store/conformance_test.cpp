#include <validates/store/memory.hpp>
#include <validates/store/sqlite.hpp>
#include <validates/store/store.hpp>
#include <validates/testing/store_conformance.hpp>

#include "support/look_first_store.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <memory>

namespace conformance_test {

using namespace validates::store;
using Catch::Contains;
using validates::Store;
using validates::testing::conformance_failures;

TEST_CASE("every store conforms", "[store][threads]") {
  const std::string kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database database{kind};
  CHECK(conformance_failures(database.store()) == "");
}

TEST_CASE("SQLite in memory conforms, under the longest prefix", "[store][threads]") {
  validates::SqliteStore store{":memory:"};
  CHECK(conformance_failures(store, std::string(32, 'p')) == "");
  CHECK_THROWS_AS(conformance_failures(store, std::string(33, 'p')), std::invalid_argument);
}

/// Commits each step alone, so that it is neither atomic nor isolated.
class StepwiseStore final : public validates::ForwardingStore {
 public:
  StepwiseStore() : ForwardingStore{std::make_unique<validates::MemoryStore>()} {}

  std::optional<Failure> commit(const Commit& commit, Deadline deadline) override {
    for (std::size_t step = 0; step < commit.steps.size(); ++step) {
      if (auto failure = ForwardingStore::commit({{commit.steps[step]}}, deadline))
        return Failure{step, failure->violations};
      support::let_rivals_in();
    }
    return std::nullopt;
  }
};

TEST_CASE("a store that forwards each call conforms", "[store][threads]") {
  validates::SqliteStore inner{":memory:"};
  support::ForwardingStore store{inner};
  CHECK(conformance_failures(store) == "");
}

TEST_CASE("the suite finds out a store without transactions", "[store][threads]") {
  StepwiseStore store;
  CHECK_THAT(conformance_failures(store),
             Contains("all or nothing") && Contains("read once a commit") &&
                 Contains("one winner a round with check_absent") &&
                 Contains("one winner a round with check_present") && !Contains("unchanged"));
}

TEST_CASE("the suite finds out a store that looks at a group before it writes",
          "[store][threads]") {
  validates::MemoryStore inner;
  support::LookFirstStore store{inner};
  CHECK_THAT(conformance_failures(store), Contains("racers cannot exceed a limit") &&
                                              Contains("racers cannot skew listings") &&
                                              !Contains("an erase cascades"));
}

}  // namespace conformance_test
