// What a rule that reads costs, counted in round trips.

#include <validates/write/repositories.hpp>

#include "support/relayed_store.hpp"

#include <catch2/catch.hpp>

namespace reading_trips_test {

struct Board {
  int id = 0;
};

struct Card {
  int id = 0;
  int board = 0;
};

VALIDATES(Board, primary_key<&Board::id>)
VALIDATES(Card, primary_key<&Card::id>,
          is::reading<Board>(rule<"no_board">([](const Card& card,
                                                 const validates::Reader<Board>& reader) {
            return reader.find<Board>(card.board).has_value();
          })))

}  // namespace reading_trips_test

BOOST_HANA_ADAPT_STRUCT(reading_trips_test::Board, id);
BOOST_HANA_ADAPT_STRUCT(reading_trips_test::Card, id, board);

namespace reading_trips_test {

TEST_CASE("an insert whose rule reads one row takes two round trips") {
  using validates::table;
  const support::RelayedStore relayed{GENERATE("postgres", "redis")};
  const validates::Repositories app{*relayed.store, table<Board>("boards"), table<Card>("cards")};
  app.create_tables();
  REQUIRE(app.of<Board>().insert({1}).applied());
  REQUIRE(app.of<Card>().insert({1, 1}, {.key = "1"}).applied());

  const int before = relayed.relay.round_trips();
  REQUIRE(app.of<Card>().insert({2, 1}, {.key = "2"}).applied());
  CHECK(relayed.relay.round_trips() - before == 2);
}

}  // namespace reading_trips_test
