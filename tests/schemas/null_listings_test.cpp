#include <validates/write/repositories.hpp>

#include "support/joining_thread.hpp"
#include "support/raw_sql.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>
#include <range/v3/algorithm/stable_sort.hpp>

#include <algorithm>
#include <iterator>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace null_listings_test {

struct Ticket {
  int id = 0;
  int org = 0;
  std::optional<int> due{};
  std::optional<int> rank{};
  std::optional<int> deleted_at{};
};

struct Folder {
  int id = 0;
  std::optional<int> parent{};
  std::optional<std::string> token{};
};

struct Card {
  int id = 0;
  int org = 0;
  std::optional<int> board{};
  int number = 0;
};

// clang-format off
VALIDATES(Ticket, primary_key<&Ticket::id>,
    is::indexed<&Ticket::org, &Ticket::due>(where_null<&Ticket::deleted_at>),
    is::indexed<&Ticket::due, &Ticket::rank>,
    is::indexed<&Ticket::org>,
    is::indexed<&Ticket::org>(where<&Ticket::rank, 1>, where_null<&Ticket::deleted_at>))
VALIDATES(Folder, primary_key<&Folder::id>, is::child_of<Folder, &Folder::parent>(is::nullify),
    is::normalized<&Folder::token>(is::null_if_blank), is::indexed<&Folder::token>)
VALIDATES(Card, primary_key<&Card::id>, is::tenant<&Card::org>, is::indexed<&Card::board>,
    is::numbered<&Card::number, &Card::board>)
// clang-format on

}  // namespace null_listings_test

BOOST_HANA_ADAPT_STRUCT(null_listings_test::Ticket, id, org, due, rank, deleted_at);
BOOST_HANA_ADAPT_STRUCT(null_listings_test::Folder, id, parent, token);
BOOST_HANA_ADAPT_STRUCT(null_listings_test::Card, id, org, board, number);

namespace null_listings_test {

using support::summary;
using validates::Repository;
using Ids = std::vector<int>;

Ids ids_of(const auto& records) {
  Ids ids;
  for (const auto& record : records) ids.push_back(record.id);
  return ids;
}

Ids reversed(const Ids& ids) { return {ids.rbegin(), ids.rend()}; }

/// Pages through the listing both ways, and turns round at the end of each page.
void check_pages(const auto& listing, const Ids& expected, std::size_t size) {
  for (const bool descending : {false, true}) {
    Ids seen;
    for (validates::ListOptions options{.size = size, .descending = descending};;) {
      const auto page = listing.page(options);
      for (const int id : ids_of(page.records)) seen.push_back(id);
      if (!page.next) break;
      REQUIRE(page.records.size() == size);
      const auto back = listing.page({.size = 1000, .after = page.next, .descending = !descending});
      REQUIRE(ids_of(back.records) == Ids(seen.rbegin() + 1, seen.rend()));
      options.after = page.next;
    }
    CHECK(seen == (descending ? reversed(expected) : expected));
  }
}

std::vector<Ticket> random_tickets() {
  std::mt19937 random{7};  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  const auto any = [&](unsigned values) {
    const auto value = static_cast<int>(random() % (values + 1));
    return value == 0 ? std::nullopt : std::optional{value};
  };
  std::vector<Ticket> tickets;
  for (int id = 1; id <= 40; ++id) tickets.push_back({id, id % 2, any(3), any(2), any(1)});
  return tickets;
}

void check_listings(const Repository<Ticket>& tickets) {
  std::vector<Ticket> all = random_tickets();
  for (const auto& outcome : tickets.insert_all(all)) REQUIRE(outcome.applied());
  const auto expected = [&](const auto& is_listed, const auto& place) {
    std::vector<Ticket> listed;
    std::copy_if(all.begin(), all.end(), std::back_inserter(listed), is_listed);
    ranges::stable_sort(
        listed, [&](const Ticket& one, const Ticket& other) { return place(one) < place(other); });
    return ids_of(listed);
  };
  const auto by_due = [](const Ticket& ticket) { return ticket.due.value_or(99); };
  const auto by_both = [](const Ticket& ticket) {
    return std::pair{ticket.due.value_or(99), ticket.rank.value_or(99)};
  };
  const auto is_live = [](const Ticket& ticket) { return ticket.org == 1 && !ticket.deleted_at; };
  for (const std::size_t size : {1U, 3U, 7U}) {
    check_pages(tickets.list<&Ticket::org, &Ticket::due>(1), expected(is_live, by_due), size);
    check_pages(tickets.list<&Ticket::due, &Ticket::rank>(),
                expected([](const Ticket&) { return true; }, by_both), size);
    check_pages(tickets.list<&Ticket::due, &Ticket::rank>(std::nullopt),
                expected([](const Ticket& ticket) { return !ticket.due; }, by_both), size);
  }
  CHECK(ids_of(tickets.list<&Ticket::due, &Ticket::rank>(std::optional{2}, std::optional<int>{})) ==
        expected([](const Ticket& ticket) { return ticket.due == 2 && !ticket.rank; }, by_due));
  CHECK(ids_of(tickets.list<&Ticket::org>(1, validates::is::unfiltered)).size() == 20);
  const auto urgent = tickets.list<&Ticket::org>(1, validates::where_null<&Ticket::deleted_at>,
                                                 validates::where<&Ticket::rank, 1>);
  CHECK(ids_of(urgent) ==
        expected([&](const Ticket& ticket) { return is_live(ticket) && ticket.rank == 1; },
                 [](const Ticket&) { return 0; }));
  const auto cursor =
      tickets.list<&Ticket::org>(1, validates::is::unfiltered).page({.size = 1}).next;
  CHECK(summary(urgent.page({.after = cursor}).report) == ":invalid_cursor");
}

TEST_CASE("a listing selects and orders by optionals, with nulls last") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const Repository<Ticket> tickets{db.store(), "tickets"};
  tickets.create_table();
  CHECK(tickets.verify_table().empty());
  check_listings(tickets);
}

TEST_CASE("a listing meets the nulls of an adopted table") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  sql("CREATE TABLE tickets (id integer PRIMARY KEY, org integer NOT NULL, due integer, "
      "rank integer, deleted_at integer)");
  sql("CREATE INDEX by_org ON tickets (org, due); CREATE INDEX by_due ON tickets (due, rank)");
  const Repository<Ticket> tickets{sql.store(), "tickets"};
  tickets.create_table();
  CHECK(tickets.verify_table().empty());
  check_listings(tickets);
}

TEST_CASE("a batch lists its own writes among the nulls") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const Repository<Ticket> tickets{db.store(), "tickets"};
  tickets.create_table();
  for (const Ticket& ticket : {Ticket{1, 1}, Ticket{2, 1, 5}, Ticket{3, 1, 6}, Ticket{4, 1}})
    REQUIRE(tickets.insert(ticket).applied());
  const auto outcome = validates::transact(db.store(), [&](validates::Batch& batch) {
    batch.modify(tickets, 1, [](Ticket& ticket) { ticket.due = 7; });
    batch.modify(tickets, 2, [](Ticket& ticket) { ticket.due.reset(); });
    batch.modify(tickets, 4, [](Ticket& ticket) { ticket.deleted_at = 1; });
    batch.insert(tickets, {5, 1});
    CHECK(ids_of(batch.list<&Ticket::org, &Ticket::due>(tickets, 1)) == Ids{3, 1, 2, 5});
    CHECK(ids_of(batch.list<&Ticket::org, &Ticket::due>(tickets, 1, std::nullopt)) == Ids{2, 5});
  });
  CHECK(summary(outcome) == "applied");
}

TEST_CASE("the roots of a tree can be listed, and only on purpose") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const Repository<Folder> folders{db.store(), "folders"};
  folders.create_table();
  for (const Folder& folder : {Folder{1}, Folder{2, 1}, Folder{3}})
    REQUIRE(folders.insert(folder).applied());
  CHECK(ids_of(folders.list<&Folder::parent>(std::nullopt)) == Ids{1, 3});
  CHECK(ids_of(folders.list<&Folder::token>(std::nullopt)) == Ids{1, 2, 3});
  CHECK(ids_of(folders.list<&Folder::token>(" ")).empty());

  const auto list_after_erase = [&](validates::Batch& batch) {
    batch.erase(folders, 1);
    static_cast<void>(batch.list<&Folder::parent>(folders, std::nullopt));
  };
  CHECK_THROWS_WITH(validates::transact(db.store(), list_after_erase),
                    Catch::Contains("list them before the erase"));
  REQUIRE(folders.erase(1).applied());
  CHECK(ids_of(folders.list<&Folder::parent>(std::nullopt)) == Ids{2, 3});
}

TEST_CASE("a batch guards a listing of nulls", "[threads]") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const Repository<Ticket> tickets{db.store(), "tickets"};
  tickets.create_table();
  const auto add_unless_any = [&](int id, int rank) {
    return validates::transact(db.store(), [&](validates::Batch& batch) {
      if (batch.list<&Ticket::due, &Ticket::rank>(tickets, std::nullopt, rank).empty())
        batch.insert(tickets, {id, 1, {}, rank});
    });
  };
  {
    std::vector<support::JoiningThread> racers;
    racers.reserve(6);
    for (int racer = 0; racer < 6; ++racer) {
      racers.emplace_back([&, racer] {
        for (int rank = 0; rank < 10; ++rank)
          static_cast<void>(add_unless_any((rank * 10) + racer, rank));
      });
    }
  }
  CHECK(ids_of(tickets.list<&Ticket::due, &Ticket::rank>()).size() == 10);
}

TEST_CASE("a tenant lists only its own nulls") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const validates::Repositories app{db.store(), validates::table<Card>("cards")};
  app.create_tables();
  for (const Card& card : {Card{1, 7}, Card{2, 8}, Card{3, 7, 5}})
    REQUIRE(app.of<Card>().insert(card).applied());
  const auto cards = app.within(7).of<Card>();
  CHECK(ids_of(cards.list<&Card::board>(std::nullopt)) == Ids{1});
  check_pages(cards.list<&Card::board>(), {3, 1}, 1);
}

TEST_CASE("a number follows those that others have stored in an empty scope") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  const validates::Repositories app{sql.store(), validates::table<Card>("cards")};
  app.create_tables();
  sql("INSERT INTO cards VALUES (1, 7, NULL, 41)");
  CHECK(app.of<Card>().insert({2, 7}).record().number == 42);
}

}  // namespace null_listings_test
