#include <validates/store/redis.hpp>
#include <validates/write/repository.hpp>

#include "support/redis_admin.hpp"
#include "support/servers.hpp"
#include "support/store_fault.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <tuple>

namespace redis_maxmemory_test {

struct Note {
  std::int64_t id = 0;
  std::string text{};
  std::int64_t version = 0;
};

VALIDATES(Note, primary_key<&Note::id>, lock_version<&Note::version>)

}  // namespace redis_maxmemory_test

BOOST_HANA_ADAPT_STRUCT(redis_maxmemory_test::Note, id, text, version);

namespace redis_maxmemory_test {

using namespace validates::store;
using support::admin;
using support::fault;
using support::RedisServer;
using Cause = validates::StoreError::Cause;

/// Holds a shelf with one book, which loses its shelf when the shelf is erased.
struct Shelved {
  Shelved() {
    store.prepare(shelves);
    store.prepare(books, references);
    REQUIRE(!store.commit({{insertion(shelves, {1}), insertion(books, {1, 1, "a"})}}));
  }

  void fill_memory() const { admin(server, {"CONFIG", "SET", "maxmemory", "1"}); }

  RedisServer server;
  validates::RedisStore store{server.url(), {.accept_data_loss = true}};
  Table shelves{"shelves", {{"id"}}, {0}};
  Table books{"books",
              {{"id"}, {"shelf", Type::integer, true}, {"title", Type::text}},
              {0},
              {{.columns = {1}}, {.columns = {2}, .filters = {{1, Null{}}}}}};
  Reference reference{&books, {1}, shelves, OnErase::nullify};
  std::array<const Reference*, 1> references{&reference};
};

TEST_CASE_METHOD(Shelved, "a full Redis prepares the tables that it has", "[store][redis]") {
  fill_memory();
  CHECK_NOTHROW(store.prepare(shelves));
  CHECK_NOTHROW(store.prepare(books, references));

  const Table reordered{"books",
                        {books.columns[2], books.columns[1], books.columns[0]},
                        {2},
                        {{.columns = {1}}, {.columns = {0}, .filters = {{1, Null{}}}}}};
  CHECK_NOTHROW(store.prepare(reordered));
  CHECK_NOTHROW(store.prepare(books, references));

  books.indexes.push_back({.columns = {2}});
  fault(Cause::full, [&] { store.prepare(books, references); });
}

TEST_CASE_METHOD(Shelved, "a full Redis takes an erase that nullifies", "[store][redis]") {
  fill_memory();
  const Step erase{Action::erase, &shelves, {1}};
  const Step grow{Action::update, &books, {1}, {}, {{2, "longer"}}};
  fault(Cause::full, [&] { std::ignore = store.commit({{erase, grow}}); });
  CHECK(!store.commit({{erase}}));
  CHECK(store.scan(books, {.index = 1}).at(0) == Row{1, Null{}, "a"});
}

TEST_CASE_METHOD(Shelved, "a full Redis takes an erase with a version, receipts or a key",
                 "[store][redis]") {
  const validates::Repository<Note> notes{store, "notes"};
  notes.create_table();
  REQUIRE(notes.insert({1, "plain"}).applied());
  REQUIRE(notes.insert({2, "has a receipt"}, {.key = "insert"}).applied());
  REQUIRE(notes.insert({3, "is erased with a key"}).applied());
  fill_memory();
  notes.create_table();
  fault(Cause::full, [&] { std::ignore = notes.insert({4, "new"}, {.key = "new"}); });
  CHECK(notes.erase(1).applied());
  CHECK(notes.erase(2).applied());
  CHECK(notes.erase(3, {.key = "erase"}).applied());
}

}  // namespace redis_maxmemory_test
