#include <validates/store/sqlite.hpp>

#include "support/raw_sqlite.hpp"

#include <catch2/catch.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace inexact_decimal_order_test {

using namespace validates::store;

/// Three rows have the price 0.3, as three different doubles.
struct Prices {
  Prices() {
    sql("CREATE TABLE t (id INTEGER PRIMARY KEY, shop INTEGER NOT NULL, "
        "price decimal(9,2) NOT NULL, upto decimal(9,2) NOT NULL);"
        "CREATE INDEX by_price ON t (price); CREATE INDEX by_shop ON t (shop, price);"
        "INSERT INTO t VALUES (1, 1, 0.1 + 0.2, 0.5), (2, 1, 0.3, 0.5), (3, 1, 0.7 - 0.4, 0.5), "
        "(4, 1, 0.2, 0.1 + 0.2), (5, 1, 0.4, 0.5)");
  }

  /// Lists the first ten ids, in pages of one row.
  std::string ids(std::size_t index, const Row& prefix, bool descending = false) {
    ListQuery query{&table, index, prefix, {}, descending};
    std::string all;
    const auto visit = [&](Row& row) { all += std::to_string(std::get<std::int64_t>(row[0])); };
    for (int page = 0; page < 10 && (page == 0 || !query.after.empty()); ++page)
      query.after = store.list(query, visit).next;
    return all;
  }

  static Column decimal(const char* name) {
    return {.name = name, .form = ColumnForm{.kind = ColumnForm::Kind::decimal, .scale = 2}};
  }

  support::RawSqlite sql{":memory:"};
  validates::SqliteStore store{sql.get()};
  Table table{"t",
              {{"id"}, {"shop"}, decimal("price"), decimal("upto")},
              {0},
              {{.columns = {2}}, {.columns = {1, 2}}, {.columns = {1, 3}}}};
};

TEST_CASE_METHOD(Prices, "a listing takes inexact reals for their decimals") {
  CHECK(ids(0, {30}) == "123");
  CHECK(ids(0, {}) == "41235");
  CHECK(ids(0, {}, true) == "53214");
  CHECK(ids(1, {}) == "41235");
  CHECK(ids(1, {1}) == "41235");
}

TEST_CASE_METHOD(Prices, "a page that is ordered by a decimal reads no more than it needs") {
  sql("WITH RECURSIVE n(i) AS (VALUES (10) UNION ALL SELECT i + 1 FROM n WHERE i < 20000) "
      "INSERT INTO t SELECT i, 1, i / 100.0 + 1, 0 FROM n");
  int instructions = 0;
  const auto count = [](void* counter) { return ++*static_cast<int*>(counter) * 0; };
  sqlite3_progress_handler(sql.get(), 1, count, &instructions);
  CHECK(ids(1, {1}) == "412351011121314");
  CHECK(ids(0, {}, true).starts_with("2000019999"));
  sqlite3_progress_handler(sql.get(), 0, nullptr, nullptr);
  CHECK(instructions < 20'000);
}

TEST_CASE_METHOD(Prices, "a rule on a group takes inexact reals for their decimals") {
  CHECK_FALSE(store.meets({.table = &table, .index = 0, .scope = {30}, .limit = 2}));
  const auto is_free = [&](std::int64_t from, std::int64_t to) {
    return store.meets(
        {.table = &table,
         .index = 2,
         .scope = {1},
         .overlap = Overlap{.start_column = 2, .end_column = 3, .from = from, .to = to}});
  };
  CHECK_FALSE(is_free(29, 30));
  sql("DELETE FROM t WHERE id <> 4");
  CHECK(is_free(30, 40));
  sql("UPDATE t SET price = 0.7 - 0.4, upto = 1");
  CHECK(is_free(20, 30));
}

}  // namespace inexact_decimal_order_test
