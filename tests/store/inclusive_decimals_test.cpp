// An interval's end may be stored as a real that is only close to its decimal.

#include "support/raw_sqlite.hpp"

#include <validates/store/sqlite.hpp>

#include <catch2/catch.hpp>

#include <cstdint>
#include <string>

namespace inclusive_decimals_test {

using namespace validates::store;

TEST_CASE("an inclusive end is found whichever way its real is off") {
  support::RawSqlite sql{":memory:"};
  const std::string end = GENERATE("0.29999999999999993", "0.3", "0.30000000000000004");
  CAPTURE(end);
  sql("CREATE TABLE t (id INTEGER PRIMARY KEY, low decimal(9,2) NOT NULL, high decimal(9,2) NOT "
      "NULL); INSERT INTO t VALUES (1, 0.1, " +
      end + ")");
  validates::SqliteStore store{sql.get()};
  const ColumnForm cents{.kind = ColumnForm::Kind::decimal, .scale = 2};
  const Table table{"t",
                    {{"id"}, {.name = "low", .form = cents}, {.name = "high", .form = cents}},
                    {0},
                    {{.columns = {2}}}};
  const auto is_free = [&](std::int64_t from, bool includes_end) {
    return store.meets({.table = &table, .overlap = Overlap{1, 2, from, 50, {}, includes_end}});
  };
  CHECK_FALSE(is_free(30, true));
  CHECK(is_free(31, true));
  CHECK(is_free(30, false));
}

}  // namespace inclusive_decimals_test
