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

}  // namespace described_columns_test
