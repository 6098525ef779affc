#include "support/models.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>

#include <cstdint>

namespace conditional_groups_test {

using support::summary;

struct Plan {
  bool is_free = true;
  int budget = 100;
};
VALIDATES(Plan, is::json_write_only<&Plan::budget>)

struct Site {
  std::int64_t id = 0;
  int owner = 0;
  int cost = 0;
  int version = 0;
};
VALIDATES(Site, primary_key<&Site::id>, lock_version<&Site::version>,
          when([](const Site& /*site*/, const Plan& plan) { return plan.is_free; },
               is::count_at_most<1, &Site::owner>),
          is::sum_at_most<&Site::cost, input<&Plan::budget>, &Site::owner>)

}  // namespace conditional_groups_test

BOOST_HANA_ADAPT_STRUCT(conditional_groups_test::Site, id, owner, cost, version);

namespace conditional_groups_test {

TEST_CASE("a group under a condition on inputs is judged on every change to one of its rows") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const auto sites = support::created<Site>(db.store(), "sites");
  const Plan paid{.is_free = false};
  for (const int id : {1, 2, 3}) REQUIRE(sites.insert({id, 7, 5}, {}, paid).applied());

  CHECK(summary(sites.dry_run_update({2, 7, 4, 1}, Plan{})) == "owner:too_many");
  CHECK(summary(sites.update({2, 7, 4, 1}, {}, Plan{})) == "conflict owner:too_many");
  CHECK(sites.update({1, 7, 4, 1}, {}, Plan{.is_free = false, .budget = 0}).applied());
  CHECK(sites.update({3, 8, 5, 1}, {}, Plan{}).applied());
  CHECK(sites.erase(1).applied());
  CHECK(sites.update({2, 7, 4, 1}, {}, Plan{}).applied());
}

TEST_CASE("a group's limit that is write-only is shown by its name") {
  support::Database db{"memory"};
  const auto sites = support::created<Site>(db.store(), "sites");
  CHECK(sites.insert({1, 7, 101}, {}, Plan{}).report().to_string() ==
        "Cost may add up to at most budget");
}

}  // namespace conditional_groups_test
