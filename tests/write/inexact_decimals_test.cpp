#include <validates/write/repository.hpp>

#include "support/raw_sql.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <cstdint>
#include <string>

namespace inexact_decimals_test {

using Degrees = validates::FixedDecimal<6>;

struct Place {
  std::int64_t id = 0;
  Degrees latitude{};
};
VALIDATES(Place, primary_key<&Place::id>, uniqueness<&Place::latitude>)

/// Only a codec can put a decimal in a primary key.
struct Angle {
  Degrees degrees{};
  bool operator==(const Angle&) const = default;
};

}  // namespace inexact_decimals_test

template <>
struct validates::Codec<inexact_decimals_test::Angle> {
  using Angle = inexact_decimals_test::Angle;
  static FixedDecimal<6> to_column(const Angle& angle) { return angle.degrees; }
  static Angle from_column(FixedDecimal<6> degrees) { return {degrees}; }
};

namespace inexact_decimals_test {

struct Parallel {
  Angle latitude{};
  std::string name{};
};
VALIDATES(Parallel, primary_key<&Parallel::latitude>)

}  // namespace inexact_decimals_test

BOOST_HANA_ADAPT_STRUCT(inexact_decimals_test::Place, id, latitude);
BOOST_HANA_ADAPT_STRUCT(inexact_decimals_test::Parallel, latitude, name);

namespace inexact_decimals_test {

using support::summary;

TEST_CASE("a real that is a decimal but for floating-point error is that decimal") {
  const auto [stored, meant] = GENERATE(
      table<std::string, std::string>({{"40.186083", "40.186083"},
                                       {"0.1 + 0.2", "0.3"},
                                       {"-0.1 - 0.2", "-0.3"},
                                       {"100.1 - 100", "0.1"},
                                       {"0.1 + 0.2 - 0.3", "0"},
                                       {"987654321.123456 + 0.0000001", "987654321.123456"}}));
  CAPTURE(stored);
  const Degrees latitude{meant};
  support::SharedSql sql{"sqlite"};
  sql("CREATE TABLE places (id INTEGER PRIMARY KEY, latitude decimal(15,6) NOT NULL UNIQUE);"
      "CREATE TABLE parallels (latitude decimal(15,6) NOT NULL PRIMARY KEY, name TEXT NOT NULL);"
      "INSERT INTO places VALUES (1, " +
      stored + "); INSERT INTO parallels SELECT latitude, '' FROM places");
  const validates::Repository<Place> places{sql.store(), "places"};
  const validates::Repository<Parallel> parallels{sql.store(), "parallels"};
  places.create_table();

  CHECK(summary(places.insert({2, latitude})) == "conflict latitude:taken");
  CHECK(summary(places.insert({3, Degrees::from_units(latitude.units + 1)})) == "applied");
  CHECK(summary(places.modify(3, [&](Place& place) { place.latitude = latitude; })) ==
        "conflict latitude:taken");
  CHECK(places.find_by<&Place::latitude>(latitude).value_or(Place{}).id == 1);
  CHECK(places.find(1).value().latitude == latitude);

  CHECK(summary(parallels.insert({{latitude}})) == "conflict latitude:taken");
  CHECK(summary(parallels.modify({latitude}, [](Parallel& each) { each.name = "a"; })) ==
        "applied");
  CHECK(sql("SELECT name FROM parallels") == "a|");
  CHECK(summary(parallels.erase({latitude})) == "applied");
  CHECK(sql("SELECT name FROM parallels") == "");
}

TEST_CASE("a real with further places is still not rounded") {
  support::SharedSql sql{"sqlite"};
  sql("CREATE TABLE places (id INTEGER PRIMARY KEY, latitude decimal(15,6) NOT NULL UNIQUE);"
      "INSERT INTO places VALUES (1, 40.186083001)");
  const validates::Repository<Place> places{sql.store(), "places"};
  CHECK_THROWS_WITH(places.find(1), Catch::Contains("not of type decimal"));
  CHECK_FALSE(places.find_by<&Place::latitude>(Degrees{"40.186083"}));
}

}  // namespace inexact_decimals_test
