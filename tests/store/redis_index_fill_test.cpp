#include <validates/store/redis.hpp>

#include "support/redis_admin.hpp"
#include "support/relay.hpp"
#include "support/servers.hpp"
#include "support/store_fault.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace redis_index_fill_test {

using namespace std::string_view_literals;
using namespace validates::store;
using Catch::Contains;
using support::admin;
using support::RedisServer;
using validates::RedisStore;
using Cause = validates::StoreError::Cause;

constexpr std::string_view metadata_key = "{validates}:table::books";
constexpr std::string_view entries_key = "{validates}:table::books:entries";
constexpr std::size_t shelved = 4000;

/// Holds books on shelf 1, in a table that has no index on the shelf yet.
struct Library {
  /// If the shelf is optional, one more book has none. The size of the index then does not tell
  /// whether the index is whole.
  explicit Library(bool is_shelf_optional) {
    books.columns[1].nullable = is_shelf_optional;
    Table unindexed = books;
    unindexed.indexes.clear();
    store.prepare(shelves);
    store.prepare(unindexed);
    Commit rows{{insertion(shelves, {1})}};
    for (int id = 1; id <= int{shelved}; ++id) rows.steps.push_back(insertion(unindexed, {id, 1}));
    if (is_shelf_optional) rows.steps.push_back(insertion(unindexed, {0, Null{}}));
    REQUIRE(!store.commit(rows));
  }

  /// Runs `prepare`, and cuts it off in the middle of its scan.
  void interrupt_prepare() {
    support::Relay relay{server.port()};
    RedisStore relayed{RedisServer::url(relay.port())};
    relayed.prepare(shelves);
    relay.plan({.spared = 4});
    REQUIRE_THROWS_AS(relayed.prepare(books), validates::StoreError);
    REQUIRE(admin(server, {"HEXISTS", metadata_key, "cursor"}).at(0) == "1");
  }

  /// Leaves the table as an earlier release would: it kept no record of the indexes that are whole.
  void index_as_earlier_release() {
    store.prepare(books, references);
    admin(server, {"HDEL", metadata_key, "checked"});
  }

  void lose_entries() const { admin(server, {"ZREMRANGEBYRANK", entries_key, "-1000", "-1"}); }

  [[nodiscard]] std::size_t listed() {
    return store.scan(books, {.index = 0, .prefix = {1}, .limit = 2 * shelved}).size();
  }

  [[nodiscard]] bool has_scanned() const {
    return admin(server, {"INFO", "commandstats"}).at(0)->find("hscan") != std::string::npos;
  }

  RedisServer server{RedisServer::durable()};
  RedisStore store{server.url()};
  Table shelves{"shelves", {{"id"}}, {0}};
  Table books{"books", {{"id"}, {"shelf"}}, {0}, {{.columns = {1}}}};
  Reference reference{&books, {1}, shelves, OnErase::cascade};
  std::array<const Reference*, 1> references{&reference};
};

TEST_CASE("a Redis index fill starts again after a restart", "[store][redis][threads]") {
  Library library{GENERATE(false, true)};
  library.interrupt_prepare();
  SECTION("the server restarts") {}
  SECTION("the cursor is from an earlier release") {
    admin(library.server, {"HDEL", metadata_key, "run_id"});
  }
  library.server.kill();
  library.server.start();
  library.store.prepare(library.books);
  CHECK(library.listed() == shelved);
}

TEST_CASE("a damaged Redis index is found and mended", "[store][redis]") {
  Library library{GENERATE(false, true)};
  library.index_as_earlier_release();
  CHECK(library.store.verify(library.books, library.references).empty());
  library.lose_entries();

  const std::vector<Mismatch> found = library.store.verify(library.books, library.references);
  REQUIRE(found.size() == 1);
  CHECK_THAT(found[0].problem, Contains("index on 'shelf'") && Contains("create_table()"));
  library.store.prepare(library.books, library.references);
  CHECK(library.store.verify(library.books, library.references).empty());
  CHECK(library.listed() == shelved);
}

TEST_CASE("nothing relies on a Redis index while it is mended", "[store][redis][threads]") {
  Library library{GENERATE(false, true)};
  library.index_as_earlier_release();
  library.lose_entries();
  library.interrupt_prepare();

  const Commit erase_shelf{{{Action::erase, &library.shelves, {1}}}};
  support::fault(Cause::schema, [&] { std::ignore = library.listed(); });
  CHECK_THAT(
      support::fault(Cause::schema, [&] { std::ignore = library.store.commit(erase_shelf); }),
      Contains("'books'") && Contains("create_table()"));
  library.store.prepare(library.books, library.references);
  CHECK(!library.store.commit(erase_shelf));
  CHECK(library.store.scan(library.books, {.after = {0}}).empty());
}

TEST_CASE("a whole Redis index is scanned once at most, and stays in use",
          "[store][redis][threads]") {
  const bool is_shelf_optional = GENERATE(false, true);
  Library library{is_shelf_optional};
  library.index_as_earlier_release();
  if (is_shelf_optional) {
    library.interrupt_prepare();
    CHECK(library.listed() == shelved);
    admin(library.server, {"CONFIG", "SET", "maxmemory", "1"});
    library.store.prepare(library.books, library.references);
  }
  admin(library.server, {"CONFIG", "RESETSTAT"});
  CHECK(library.store.verify(library.books, library.references).empty());
  library.store.prepare(library.books, library.references);
  CHECK(!library.has_scanned());
}

}  // namespace redis_index_fill_test
