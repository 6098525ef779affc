
#include <validates/impl/write/listing/cursor.hpp>

#include "cross_row/club.hpp"
#include "listing/books.hpp"
#include "support/raw_sql.hpp"
#include "support/relayed_store.hpp"
#include "support/store_fault.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <catch2/catch.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>

namespace adopted_listings_test {

struct Reading {
  std::int64_t id = 0;
  std::chrono::sys_seconds at{};
  double level = 0;
};

VALIDATES(Reading, primary_key<&Reading::id>, is::indexed<&Reading::at>,
          is::indexed<&Reading::level>)

}  // namespace adopted_listings_test

BOOST_HANA_ADAPT_STRUCT(adopted_listings_test::Reading, id, at, level);

namespace adopted_listings_test {

using namespace books;
using namespace std::chrono_literals;
using validates::Batch;
using Cause = validates::StoreError::Cause;

void adopt_books(support::SharedSql& sql, const std::string& title) {
  support::created<support::Account>(sql.store(), "accounts");
  sql("CREATE TABLE books (id integer PRIMARY KEY, shelf integer NOT NULL, title " + title +
      ", code text); CREATE UNIQUE INDEX by_code ON books (lower(code))");
}

/// Checks that pages of every size have the rows in the order that the database gives them.
template <class T>
void check_order(support::SharedSql& sql, const validates::ListRange<T>& listing,
                 const std::string& query) {
  for (const std::size_t size : {1U, 2U, 100U}) {
    CHECK(fmt::format("{}|", fmt::join(paged_ids(listing, {.size = size}), "|")) == sql(query));
    Ids reversed = paged_ids(listing, {.size = size, .descending = true});
    std::ranges::reverse(reversed);
    CHECK(fmt::format("{}|", fmt::join(reversed, "|")) == sql(query));
  }
}

TEST_CASE("paging follows an adopted column's own order and skips nothing") {
  const auto [kind, title] =
      GENERATE(table<std::string, std::string>({{"sqlite", "text COLLATE NOCASE"},
                                                {"postgres", "text COLLATE \"en-x-icu\""},
                                                {"postgres", "text COLLATE caseless"},
                                                {"postgres", "char(3)"},
                                                {"postgres", "title"}}));
  CAPTURE(kind, title);
  support::SharedSql sql{kind};
  if (kind == "postgres") {
    sql("CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = "
        "false);"
        "CREATE TYPE title AS ENUM ('z', 'B', 'é', 'a', '_b', 'b', 'A')");
  }
  adopt_books(sql, title + " NOT NULL");
  sql("INSERT INTO books (id, shelf, title) VALUES (1, 7, 'b'), (2, 7, 'B'), (3, 7, 'é'), (4, 7, "
      "'z'),"
      "(5, 7, 'a'), (6, 7, 'b'), (7, 7, '_b'), (8, 7, 'A'), (9, 8, 'a')");
  const Books books{sql.store(), "books"};
  check_order(sql, on_shelf(books, 7), "SELECT id FROM books WHERE shelf = 7 ORDER BY title, id");
  const auto stored_order = ids_of(on_shelf(books, 7));
  CHECK(run(sql.store(), [&](Batch& batch) {
          batch.modify(books, 1, club::Become<Book>{{1, 7, "b", "code"}});
          CHECK(ids_of(on_shelf(batch, books, 7)) == stored_order);
        }) == "applied");
}

TEST_CASE("paging skips nothing where a member shows only part of its column") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  support::SharedSql sql{kind};
  sql("CREATE TABLE readings (id integer PRIMARY KEY, at timestamp NOT NULL, level numeric NOT "
      "NULL);"
      "INSERT INTO readings VALUES (1, '2025-03-04 10:00:00', 0.10000000000000000002),"
      "(2, '2025-03-04 10:00:00.5', 0.10000000000000000001), (3, '2025-03-04 10:00:00', 0.1),"
      "(4, '2025-03-04T10:00:00Z', 0.09999999999999999999), (5, '2025-03-04 10:00:00.000000', 2),"
      "(6, '2025-03-04 09:00:00', 0.1)");
  const validates::Repository<Reading> readings{sql.store(), "readings"};
  check_order(sql, readings.list<&Reading::at>(), "SELECT id FROM readings ORDER BY at, id");
  check_order(sql, readings.list<&Reading::level>(), "SELECT id FROM readings ORDER BY level, id");
  const validates::store::ListQuery by_level{&validates::detail::mapping_of(readings)->table, 1};
  for (const char* forged : {"1e999999", "0.1); --", ""}) {
    const std::string cursor = validates::detail::cursor_for(by_level, {forged, 1});
    CHECK(readings.list<&Reading::level>()
              .page({.after = cursor})
              .report.added("", "invalid_cursor"));
  }
  const auto at_ten = std::chrono::sys_days{2025y / 3 / 4} + 10h;
  CHECK(paged_ids(readings.list<&Reading::at>(at_ten), {.size = 1}) == Ids{1, 3, 4, 5});
}

TEST_CASE("a null that the model does not allow is an error, and is never left out") {
  const std::string kind = GENERATE("sqlite", "postgres");
  const bool descending = GENERATE(false, true);
  CAPTURE(kind, descending);
  support::SharedSql sql{kind};
  adopt_books(sql, "text");
  sql("INSERT INTO books (id, shelf, title) VALUES (1, 7, 'a'), (2, 7, 'b'), (3, 7, 'c'), (4, 8, "
      "NULL)");
  const Books books{sql.store(), "books"};
  const validates::ListOptions options{.size = 1, .descending = descending};
  CHECK(paged_ids(on_shelf(books, 7), options).size() == 3);
  sql("UPDATE books SET shelf = 7");
  CHECK_THAT(support::fault(Cause::schema, [&] { paged_ids(on_shelf(books, 7), options); }),
             Catch::Contains("'title' holds a null"));
}

TEST_CASE("a missing plain index is reported with its SQL, and blocks nothing") {
  const std::string kind = GENERATE("sqlite", "postgres");
  CAPTURE(kind);
  support::SharedSql sql{kind};
  adopt_books(sql, "text NOT NULL");
  sql("CREATE INDEX other_way_round ON books (title, shelf)");
  const Books books{sql.store(), "books"};
  const auto mismatches = books.verify_table();
  REQUIRE(mismatches.size() == 1);
  CHECK_THAT(mismatches[0].problem, Catch::Contains("no index starts with 'shelf', 'title'"));
  CHECK(books.insert({1, 7, "a"}).applied());
  CHECK(ids_of(on_shelf(books, 7)) == Ids{1});
  sql(mismatches[0].fix_sql);
  CHECK(books.verify_table().empty());
}

TEST_CASE("a page takes one round trip, and so does the commit of a batch that has listed") {
  const std::string kind = GENERATE("postgres", "redis");
  CAPTURE(kind);
  const support::RelayedStore relayed{kind};
  const Books books = support::created<Book>(*relayed.store, "books");
  REQUIRE(books.insert_all(shelf_of(7, 250)).back().applied());
  validates::ListOptions options;
  for (int pass = 0; pass < 3; ++pass) {
    const int before = relayed.relay.round_trips();
    options.after = on_shelf(books, 7).page(options).next;
    const int between = relayed.relay.round_trips();
    REQUIRE(run(*relayed.store, [&](Batch& batch) {
              for (Book& book : on_shelf(batch, books, 7)) {
                if (book.id <= 3)
                  batch.modify(books, book.id, club::Become<Book>{{book.id, 7, book.title + "x"}});
              }
            }) == "applied");
    if (pass == 0) continue;  // Redis loads each script once.
    CHECK(between - before == 1);
    CHECK(relayed.relay.round_trips() - between == 2);
  }
}

TEST_CASE("a position that is too long for a cursor stops pages, but no loop") {
  support::SharedSql sql{"sqlite"};
  adopt_books(sql, "text NOT NULL");
  const Books books{sql.store(), "books"};
  REQUIRE(books.insert_all(shelf_of(7, 101)).back().applied());
  sql("UPDATE books SET title = title || hex(zeroblob(5000))");
  CHECK(ids_of(on_shelf(books, 7)).size() == 101);
  CHECK_THAT(support::fault(Cause::schema, [&] { paged_ids(on_shelf(books, 7), {}); }),
             Catch::Contains("too long for a cursor"));
}

}  // namespace adopted_listings_test
