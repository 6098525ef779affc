// Models that have no tenant of their own, and inherit one or are shared.

#include <validates/write/repositories.hpp>

#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <optional>
#include <string>

namespace inherited_tenants_test {

using support::summary;

struct Plan {
  int id = 0;
};

struct Blog {
  int id = 0;
  int org = 0;
  std::optional<int> plan{};
};

struct Post {
  int id = 0;
  std::optional<int> blog{};
  std::optional<int> reply_to{};
};

struct Like {
  int id = 0;
  std::string kind{};
  int target = 0;
};

struct Note {
  int id = 0;
  int org = 0;
  int post = 0;
};

// clang-format off
VALIDATES(Plan, primary_key<&Plan::id>, is::parent_of<Like>)
VALIDATES(Blog, primary_key<&Blog::id>, is::tenant<&Blog::org>, is::parent_of<Like>,
    is::child_of<Plan, &Blog::plan>(is::nullify))
VALIDATES(Post, primary_key<&Post::id>, is::parent_of<Like>,
    is::child_of<Blog, &Post::blog>,
    is::child_of<Post, &Post::reply_to>)
VALIDATES(Like, primary_key<&Like::id>,
    is::child_of<Plan, &Like::target>(where<&Like::kind, "Plan">),
    is::child_of<Blog, &Like::target>(where<&Like::kind, "Blog">),
    is::child_of<Post, &Like::target>(where<&Like::kind, "Post">))
VALIDATES(Note, primary_key<&Note::id>, is::tenant<&Note::org>, is::child_of<Post, &Note::post>)
// clang-format on

}  // namespace inherited_tenants_test

BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Plan, id);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Blog, id, org, plan);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Post, id, blog, reply_to);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Like, id, kind, target);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Note, id, org, post);

namespace inherited_tenants_test {

using validates::table;
using App = validates::Repositories<Like, Note, Post, Blog, Plan>;

/// The tenant 7 has the blog 1 on the plan 1, the post 10, and that post's reply 11.
struct Blogs {
  Blogs() {
    app.create_tables();
    REQUIRE(app.of<Plan>().insert({1}).applied());
    REQUIRE(owner.of<Blog>().insert({.id = 1, .plan = 1}).applied());
    REQUIRE(owner.of<Post>().insert({.id = 10, .blog = 1}).applied());
    REQUIRE(owner.of<Post>().insert({.id = 11, .reply_to = 10}).applied());
  }

  support::Database db{GENERATE(from_range(support::store_kinds()))};
  App app{db.store(),           table<Like>("likes"), table<Note>("notes"),
          table<Post>("posts"), table<Blog>("blogs"), table<Plan>("plans")};
  App owner = app.within(7);
  App other = app.within(8);
};

TEST_CASE_METHOD(Blogs, "a row inherits its tenant through any reference, at any depth") {
  for (const Like& like : {Like{1, "Blog", 1}, Like{2, "Post", 10}, Like{3, "Post", 11}}) {
    CHECK(summary(other.of<Like>().insert(like)) == "conflict target:required");
    REQUIRE(owner.of<Like>().insert(like).applied());
    CHECK(owner.of<Like>().find(like.id));
    CHECK(!other.of<Like>().find(like.id));
    CHECK(summary(other.of<Like>().erase(like.id)) == "conflict :not_found");
  }
  CHECK(owner.of<Post>().list<&Post::reply_to>(10).page().records.size() == 1);
  CHECK(other.of<Post>().list<&Post::reply_to>(10).page().records.empty());

  REQUIRE(owner.of<Like>().insert({4, "Plan", 1}).applied());
  CHECK(other.of<Like>().find(4));
}

TEST_CASE_METHOD(Blogs, "a cycle that leads to no tenant is no tenant's") {
  const auto close_cycle = [](Post& post) { post = {.id = 10, .reply_to = 11}; };
  CHECK(summary(owner.of<Post>().modify(10, close_cycle)) == "conflict blog:required");
  REQUIRE(app.of<Post>().modify(10, close_cycle).applied());
  CHECK((!owner.of<Post>().find(11) && !other.of<Post>().find(11)));
}

TEST_CASE_METHOD(Blogs, "a child must have the tenant that its parent inherits") {
  CHECK(summary(app.of<Note>().insert({1, 8, 11})) == "conflict post:required");
  CHECK(app.of<Note>().insert({1, 7, 11}).applied());
}

TEST_CASE_METHOD(Blogs, "no tenant erases a shared parent from under other tenants' rows") {
  CHECK_THROWS_WITH(other.of<Plan>().erase(1),
                    "a shared record of plans must be erased outside within, since that can "
                    "change any tenant's blogs");
  CHECK(owner.of<Blog>().find(1).value().plan == 1);
  REQUIRE(app.of<Plan>().erase(1).applied());
  CHECK(!owner.of<Blog>().find(1).value().plan);
}

}  // namespace inherited_tenants_test
