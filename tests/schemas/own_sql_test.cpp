#include <validates/store/memory.hpp>
#include <validates/write/repositories.hpp>

#include "support/raw_sql.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace own_sql_test {

struct Invoice {
  int id = 0;
  int org = 0;
  std::string customer{};
  validates::FixedDecimal<2> total{};
  std::optional<std::chrono::sys_days> due{};
};

VALIDATES(Invoice, primary_key<&Invoice::id>, is::tenant<&Invoice::org>)

}  // namespace own_sql_test

BOOST_HANA_ADAPT_STRUCT(own_sql_test::Invoice, id, org, customer, total, due);

namespace own_sql_test {

using Ids = std::vector<int>;

Ids ids_of(const std::vector<Invoice>& invoices) {
  Ids ids;
  ids.reserve(invoices.size());
  for (const Invoice& invoice : invoices) ids.push_back(invoice.id);
  return ids;
}

TEST_CASE("the rows of a caller's own query become records") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  sql("CREATE TABLE invoices (due date, id integer PRIMARY KEY, org integer NOT NULL, "
      "client text NOT NULL, total decimal(8,2) NOT NULL)");
  sql("INSERT INTO invoices VALUES ('2025-03-04', 1, 7, 'O''Neil', 1.25), (NULL, 2, 7, 'Ann', 9), "
      "('2025-05-01', 3, 8, 'Ann', 5)");
  const validates::Repositories app{
      sql.store(),
      validates::table<Invoice>(
          "invoices", {.columns = {validates::column<&Invoice::customer>({.name = "client"})}})};
  const auto& invoices = app.of<Invoice>();
  const std::chrono::sys_days april{std::chrono::year{2025} / 4 / 1};

  const Invoice first =
      invoices
          .find_by_sql("SELECT * FROM invoices WHERE due < $2 AND client = $1;", "O'Neil", april)
          .at(0);
  CHECK(first.customer == "O'Neil");
  CHECK(first.total.units == 125);
  CHECK(first.due == std::chrono::year{2025} / 3 / 4);
  constexpr const char* dearest_first = "SELECT * FROM invoices ORDER BY total DESC -- all of them";
  CHECK(ids_of(invoices.find_by_sql(dearest_first)) == Ids{2, 3, 1});
  CHECK(ids_of(app.within(7).of<Invoice>().find_by_sql(dearest_first)) == Ids{2, 1});
  CHECK(invoices
            .find_by_sql(validates::runtime_sql("SELECT * FROM invoices WHERE client = $1"),
                         std::string{"' OR ''='"})
            .empty());

  CHECK_THROWS_WITH(invoices.find_by_sql("SELECT due, id, org, total FROM invoices"),
                    Catch::Contains("client"));
  CHECK_THROWS_WITH(invoices.find_by_sql("SELECT * FROM (SELECT 9 AS id) AS other, invoices"),
                    Catch::Contains("two columns named 'id'") || Catch::Contains("ambiguous"));
  CHECK_THROWS(invoices.find_by_sql("SELECT * FROM invoices WHERE id = ?", 1));
  CHECK_THROWS(invoices.find_by_sql("SELECT * FROM invoices WHERE id = $1"));
  CHECK_THROWS(invoices.find_by_sql("DELETE FROM invoices RETURNING *"));
  CHECK_THROWS_WITH(
      invoices.find_by_sql("SELECT * FROM invoices WHERE client = $1", std::string(1, '\0')),
      "the query's parameter $1 contains a NUL character");
  const auto in_batch = [&](validates::Batch&) {
    static_cast<void>(invoices.find_by_sql("SELECT * FROM invoices"));
  };
  CHECK_THROWS_AS(validates::transact(sql.store(), in_batch), std::invalid_argument);
  CHECK(sql("SELECT count(*) FROM invoices") == "3|");
}

TEST_CASE("a store without SQL refuses a query") {
  validates::MemoryStore store;
  const validates::Repositories app{store, validates::table<Invoice>("invoices")};
  CHECK_THROWS_WITH(app.of<Invoice>().find_by_sql("SELECT 1"),
                    "the store of table 'invoices' cannot run SQL");
}

}  // namespace own_sql_test
