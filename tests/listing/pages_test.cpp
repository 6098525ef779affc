#include <validates/impl/write/listing/cursor.hpp>
#include <validates/json/problem.hpp>
#include <validates/store/memory.hpp>

#include "listing/books.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/take.hpp>
#include <range/v3/view/transform.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <random>
#include <ranges>
#include <stdexcept>
#include <string>
#include <vector>

namespace pages_test {

using namespace books;
using support::summary;
using validates::ListRange;

static_assert(ranges::input_range<ListRange<Book>> && ranges::view_<ListRange<Book>>);
static_assert(std::ranges::input_range<ListRange<Book>>);

struct Library {
  explicit Library(const std::string& kind) : db{kind} {
    const std::vector<Book> stock{{1, 7, "b"}, {2, 7, "a"}, {3, 7, "b"},
                                  {4, 7, "é"}, {5, 7, "B"}, {6, 6, "z"},
                                  {7, 8, ""},  {8, 7, ""},  {9, 7, "'; --"}};
    REQUIRE(books.insert_all(stock).back().applied());
  }

  support::Database db;
  Books books = support::created<Book>(db.store(), "books");
};

TEST_CASE("a listing is ordered by its remaining members and then by key") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  const Library library{kind};
  const Books& books = library.books;
  const Ids ascending{8, 9, 5, 2, 1, 3, 4};
  const Ids descending(ascending.rbegin(), ascending.rend());

  CHECK(books.verify_table().empty());
  CHECK(ids_of(on_shelf(books, 7)) == ascending);
  CHECK(ids_of(on_shelf(books, 7).descending()) == descending);
  for (const std::size_t size : {1U, 2U, 7U, 8U}) {
    CHECK(paged_ids(on_shelf(books, 7), {.size = size}) == ascending);
    CHECK(paged_ids(on_shelf(books, 7), {.size = size, .descending = true}) == descending);
  }
  CHECK(paged_ids(on_shelf(books, 7).descending(), {.size = 3}) == descending);
  CHECK(!on_shelf(books, 7).page({.size = 7}).next);
  CHECK(on_shelf(books, 8).page().records == std::vector<Book>{{7, 8, ""}});
  CHECK(paged_ids(books.list<&Book::shelf, &Book::title>(7, "b"), {.size = 1}) == Ids{1, 3});
  CHECK(paged_ids(books.list<&Book::shelf, &Book::title>(), {.size = 2}) ==
        Ids{6, 8, 9, 5, 2, 1, 3, 4, 7});
  CHECK(paged_ids(books.list<&Book::id>(), {.size = 4, .descending = true}) ==
        Ids{9, 8, 7, 6, 5, 4, 3, 2, 1});

  // A cursor is a position, so it leads either way, and outlives its row.
  const auto third = on_shelf(books, 7).page({.size = 3}).next;
  REQUIRE(books.erase(5).applied());
  CHECK(paged_ids(on_shelf(books, 7), {.after = third}) == Ids{2, 1, 3, 4});
  CHECK(paged_ids(on_shelf(books, 7), {.after = third, .descending = true}) == Ids{9, 8});

  // No stored record can have these values.
  CHECK(ids_of(on_shelf(books, (std::int64_t{1} << 32U) + 7)).empty());
  CHECK(ids_of(books.list<&Book::shelf, &Book::title>(7, std::string_view{"b\0", 2})).empty());
}

TEST_CASE("a listing composes with views and reads only what they ask for") {
  validates::MemoryStore store;
  const Books books = support::created<Book>(store, "books");
  REQUIRE(books.insert_all(shelf_of(1, 2500)).back().applied());
  const auto is_even = [](const Book& book) { return book.id % 2 == 0; };
  CHECK((on_shelf(books, 1) | ranges::views::filter(is_even) | ranges::views::transform(&Book::id) |
         ranges::views::take(3) | ranges::to<Ids>) == Ids{2, 4, 6});

  // The first page has 100 records, and the second is read only once the loop needs it.
  std::int64_t last = 0;
  for (const Book& book : on_shelf(books, 1)) {
    REQUIRE(book.id == (last == 100 ? 102 : last + 1));
    last = book.id;
    if (last == 100) REQUIRE(books.erase(101).applied());
  }
  CHECK(last == 2500);
}

TEST_CASE("a bad cursor gives invalid_cursor and no records") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  Library library{kind};
  const ListRange<Book> listing = on_shelf(library.books, 7);
  const std::string good = listing.page({.size = 3}).next.value_or("");
  CHECK(good.find_first_not_of("0123456789abcdef") == std::string::npos);
  CHECK(ids_of(listing.page({.size = 1, .after = ""}).records) == Ids{8});

  const Books others = support::created<Book>(library.db.store(), "others");
  REQUIRE(others.insert_all(shelf_of(7, 2)).back().applied());
  std::vector<std::string> bad{good + "0",
                               good + "00",
                               " " + good,
                               "null",
                               std::string(1 << 24, 'a'),
                               std::string{"\0\xff", 2},
                               on_shelf(others, 7).page({.size = 1}).next.value_or(""),
                               library.books.list<&Book::id>().page({.size = 1}).next.value_or("")};
  for (std::size_t at = 1; at < good.size(); ++at) {
    bad.push_back(good.substr(0, at));
    bad.push_back(good);
    bad.back()[at] = good[at] == '1' ? '2' : '1';
  }
  // Anyone can compute the checksum, so the store must check the values too.
  using validates::store::Row;
  const validates::store::ListQuery query{
      &validates::detail::mapping_of(library.books)->table, 1, {7}};
  REQUIRE(validates::detail::cursor_for(query, {"B", 5}) == good);
  for (const Row& forged :
       std::vector<Row>{{"a"}, {1, 1}, {"a", "1"}, {"a", 1, 1}, {"\xff", 1}, {{}, 1}})
    bad.push_back(validates::detail::cursor_for(query, forged));

  for (const std::string& cursor : bad) {
    CAPTURE(cursor.substr(0, 80));
    const auto page = listing.page({.after = cursor});
    REQUIRE(summary(page.report) == ":invalid_cursor");
    REQUIRE((page.records.empty() && !page.next && validates::http_status(page.report) == 400));
  }
  CHECK(summary(on_shelf(library.books, 8).page({.after = good}).report) == ":invalid_cursor");
  CHECK(paged_ids(listing, {.after = validates::detail::cursor_for(query, {"", -1})}).size() == 7);
}

TEST_CASE("a page's size must be within its limit") {
  const Library library{"memory"};
  const ListRange<Book> listing = on_shelf(library.books, 7);
  CHECK(listing.page({.size = validates::max_list_page_size}).records.size() == 7);
  for (const std::size_t size : {std::size_t{0}, validates::max_list_page_size + 1, SIZE_MAX})
    CHECK_THROWS_WITH(listing.page({.size = size}),
                      Catch::StartsWith("a page's size must be from 1 to 10000"));
}

TEST_CASE("under concurrent writes, each unchanged record is on exactly one page", "[threads]") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Books books = support::created<Book>(db.store(), "books");
  constexpr int count = 120;
  REQUIRE(books.insert_all(shelf_of(1, count)).back().applied());

  // The writer inserts, moves and erases the books with odd ids, between and beside the others.
  std::atomic<int> writes = 0;
  std::atomic<bool> is_done = false;
  auto writer = std::async(std::launch::async, [&] {
    for (std::mt19937 random{static_cast<unsigned>(count)}; !is_done; ++writes) {
      const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
      const Book book{2 * below(count) + 1, 1 + below(4) / 3,
                      std::to_string(100'000 + below(count / 3))};
      const auto stored = books.find(book.id);
      if (stored) {
        static_cast<void>(below(2) == 0 ? books.erase(book.id) : books.update(*stored, book));
      } else {
        static_cast<void>(books.insert(book));
      }
    }
  });
  Ids unchanged;
  unchanged.reserve(count / 2);
  for (int id = 2; id <= count; id += 2) unchanged.push_back(id);
  for (int pass = 0; pass < 6 || (writes < 100 && pass < 10'000); ++pass) {
    Ids ids = paged_ids(on_shelf(books, 1), {.size = 4, .descending = pass % 2 == 1});
    std::erase_if(ids, [](std::int64_t id) { return id % 2 == 1; });
    if (pass % 2 == 1) std::ranges::reverse(ids);
    CHECK(ids == unchanged);
  }
  is_done = true;
  writer.get();
}

}  // namespace pages_test
