#include <validates/write/repository.hpp>

#include "support/raw_sql.hpp"

#include <catch2/catch.hpp>

#include <string>

namespace described_columns_test {

using Catch::Contains;
using validates::Repository;

struct Bare {
  int id = 0;
  std::string label = "new";
  std::string phone{};
};
VALIDATES(Bare, primary_key<&Bare::id>, field<&Bare::label>(presence, max_length<9>))

struct Documented {
  int id = 0;
  std::string label = "new";
  std::string phone{};
};
VALIDATES(Documented, is::described<"A parcel.">, is::schema_name<"Parcel">,
          primary_key<&Documented::id>,
          field<&Documented::label>(is::described<"Its label.">, presence, max_length<9>,
                                    is::max_graphemes<5>),
          field<&Documented::phone>(allow_blank(is::any_of(is::e164, is::iban, is::luhn, is::cidr,
                                                           is::base64))))

TEST_CASE("a description changes no table") {
  support::SharedSql sql{"sqlite"};
  const std::string ddl = Repository<Documented>{sql.store(), "parcels"}.ddl();
  CHECK_THAT(ddl, Contains("CHECK"));
  CHECK(ddl == Repository<Bare>{sql.store(), "parcels"}.ddl());
}

struct Old {
  int id = 0;
};
VALIDATES(Old, primary_key<&Old::id>)

TEST_CASE("a new column gets its default despite a description or a format") {
  support::SharedSql sql{"sqlite"};
  const Repository<Old> old{sql.store(), "parcels"};
  old.create_table();
  REQUIRE(old.insert({1}).applied());
  const Repository<Documented> parcels{sql.store(), "parcels"};
  for (const auto& [problem, fix_sql] : parcels.verify_table()) {
    CAPTURE(problem);
    REQUIRE_THAT(fix_sql, Contains("DEFAULT"));
    sql(fix_sql);
  }
  CHECK(parcels.find(1).value_or(Documented{.label = "none"}).label == "new");
}

}  // namespace described_columns_test
