#include "cross_row/club.hpp"
#include "listing/books.hpp"
#include "support/rival.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace batch_listings_test {

using namespace books;
using club::Become;
using validates::Batch;

TEST_CASE("a batch's listings show its own writes") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Books books = support::created<Book>(db.store(), "books");
  const std::vector<Book> stock{
      {1, 7, "b", "X"}, {2, 7, "d"}, {3, 7, "f"}, {4, 8, "c"}, {5, 7, "h"}};
  REQUIRE(books.insert_all(stock).back().applied());

  CHECK(run(db.store(), [&](Batch& batch) {
          CHECK(ids_of(on_shelf(batch, books, 7)) == Ids{1, 2, 3, 5});
          CHECK(batch.find_by<&Book::code>(books, "x") == stock[0]);
          batch.modify(books, 1, Become<Book>{{1, 7, "g", "Y"}});
          batch.modify(books, 4, Become<Book>{{4, 7, "c"}});
          batch.modify(books, 5, Become<Book>{{5, 8, "h"}});
          batch.erase(books, 2);
          batch.insert(books, {0, 7, "f", "x"});
          CHECK(ids_of(on_shelf(batch, books, 7)) == Ids{4, 0, 3, 1});
          CHECK(ids_of(on_shelf(batch, books, 8)) == Ids{5});
          CHECK(ids_of(batch.list<&Book::id>(books)) == Ids{0, 1, 3, 4, 5});
          CHECK(batch.find_by<&Book::code>(books, "X") == Book{0, 7, "f", "x"});
          CHECK(batch.find_by<&Book::code>(books, "y") == Book{1, 7, "g", "Y"});
          CHECK(!batch.find_by<&Book::code>(books, "z"));
          CHECK(!batch.find_by<&Book::code>(books, std::nullopt));
        }) == "applied");
  CHECK(ids_of(on_shelf(books, 7)) == Ids{4, 0, 3, 1});
}

TEST_CASE("a batch lists its own inserts before their keys are generated") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const validates::RepositoryOptions generated{
      .columns = {validates::column<&Book::id>({.generated = true})}};
  const Books books = support::created<Book>(db.store(), "books", generated);
  REQUIRE(books.insert({0, 7, "a"}).applied());
  CHECK(run(db.store(), [&](Batch& batch) {
          CHECK(batch.next_id(books) == 2);
          for (const char* code : {"second", "third"}) batch.insert(books, {0, 7, "a", code});
          CHECK(ids_of(on_shelf(batch, books, 7)) == Ids{1, 2, 0});
          CHECK(batch.find_by<&Book::code>(books, "third") == Book{0, 7, "a", "third"});
        }) == "applied");
  CHECK(ids_of(on_shelf(books, 7)) == Ids{1, 2, 3});
}

TEST_CASE("a batch runs again if what it listed has changed") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  const bool is_generated = GENERATE(false, true);  // PostgreSQL then commits step by step.
  CAPTURE(kind, is_generated);
  support::Database db{kind};
  const Books books = support::created<Book>(db.store(), "books");
  const Books log = support::created<Book>(
      db.store(), "log", {.columns = {validates::column<&Book::id>({.generated = is_generated})}});
  REQUIRE(books.insert({1, 7, "a", "held"}).applied());

  // The rival writes between the batch's first read and its commit.
  std::int64_t next_id = 0;
  const auto runs_around = [&](const std::function<void(Batch&)>& read,
                               const std::function<void(Batch&)>& rival) {
    int runs = 0;
    CHECK(run(db.store(), [&](Batch& batch) {
            read(batch);
            if (++runs == 1) support::as_rival([&] { CHECK(run(db.store(), rival) == "applied"); });
            batch.insert(log, {++next_id});
          }) == "applied");
    return runs;
  };
  const auto put = [&](const Book& book) -> std::function<void(Batch&)> {
    return [&books, book](Batch& batch) {
      batch.find(books, book.id) ? batch.modify(books, book.id, Become<Book>{book})
                                 : batch.insert(books, book);
    };
  };
  const auto list = [&](Batch& batch) { on_shelf(batch, books, 7); };
  CHECK(runs_around(list, put({2, 8, "a"})) == 1);
  CHECK(runs_around(list, put({3, 7, "a"})) == 2);
  CHECK(runs_around(list, put({3, 7, "a", "changed"})) == 2);
  CHECK(runs_around(list, put({2, 7, "a"})) == 2);
  CHECK(runs_around(list, put({2, 8, "a"})) == 2);
  CHECK(runs_around(list, [&](Batch& batch) { batch.erase(books, 3); }) == 2);

  const auto find = [&](Batch& batch) {
    static_cast<void>(batch.find_by<&Book::code>(books, "new"));
  };
  CHECK(runs_around(find, put({4, 9, "a", "other"})) == 1);
  CHECK(runs_around(find, put({5, 9, "a", "NEW"})) == 2);
  CHECK(runs_around(find, put({5, 9, "b", "NEW"})) == 2);
  CHECK(runs_around(find, put({5, 9, "b"})) == 2);

  // More listings than PostgreSQL has locks for.
  const auto list_many = [&](Batch& batch) {
    for (int shelf = 100; shelf < 400; ++shelf) on_shelf(batch, books, shelf);
  };
  CHECK(runs_around(list_many, put({6, 399, "a"})) == 2);
}

TEST_CASE("neither a refusal nor a batch that only reads rests on a stale listing") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  const bool refuses = GENERATE(false, true);
  CAPTURE(kind, refuses);
  support::Database db{kind};
  const Books books = support::created<Book>(db.store(), "books");
  std::vector<std::size_t> seen;
  const std::string outcome = run(db.store(), [&](Batch& batch) {
    seen.push_back(on_shelf(batch, books, 7).size());
    if (seen.back() > 0) return;
    support::as_rival([&] { REQUIRE(books.insert({1, 7}).applied()); });
    if (refuses) batch.erase(books, 99);
  });
  CHECK(outcome == "applied");
  CHECK(seen == std::vector<std::size_t>{0, 1});
}

TEST_CASE("a batch lists up to its limit, and throws beyond it", "[long]") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Books books = support::created<Book>(db.store(), "books");
  REQUIRE(books.insert_all(shelf_of(7, validates::max_batch_list_size)).back().applied());
  const auto add_one = [&](Batch& batch) {
    CHECK(on_shelf(batch, books, 7).size() == validates::max_batch_list_size);
    batch.insert(books, {0, 7});
  };
  CHECK(run(db.store(), add_one) == "applied");
  CHECK_THROWS_WITH(run(db.store(), [&](Batch& batch) { on_shelf(batch, books, 7); }),
                    "a batch can list at most 10000 records, and table 'books' has more");
}

}  // namespace batch_listings_test
