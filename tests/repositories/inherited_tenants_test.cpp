// Models that have no tenant of their own, and inherit one or are shared.

#include <validates/write/repositories.hpp>

#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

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

struct Flag {
  int id = 0;
  int like = 0;
  int blog = 0;
  std::string token{};
};

struct Draft {
  int id = 0;
  int post = 0;
  std::string token{};
};

// clang-format off
VALIDATES(Plan, primary_key<&Plan::id>, is::parent_of<Like>)
VALIDATES(Blog, primary_key<&Blog::id>, is::tenant<&Blog::org>, is::parent_of<Like>,
    is::child_of<Plan, &Blog::plan>(is::nullify))
VALIDATES(Post, primary_key<&Post::id>, is::parent_of<Like>,
    is::child_of<Blog, &Post::blog>,
    is::child_of<Post, &Post::reply_to>)
VALIDATES(Like, primary_key<&Like::id>, is::indexed<&Like::kind, &Like::target>,
    is::child_of<Plan, &Like::target>(where<&Like::kind, "Plan">),
    is::child_of<Blog, &Like::target>(where<&Like::kind, "Blog">),
    is::child_of<Post, &Like::target>(where<&Like::kind, "Post">))
VALIDATES(Note, primary_key<&Note::id>, is::tenant<&Note::org>, is::child_of<Post, &Note::post>)
VALIDATES(Flag, primary_key<&Flag::id>, is::json_write_only<&Flag::token>,
    is::child_of<Like, &Flag::like>,
    is::child_of<Blog, &Flag::blog>)
VALIDATES(Draft, primary_key<&Draft::id>, is::json_write_only<&Draft::token>,
    is::child_of<Post, &Draft::post>)
// clang-format on

}  // namespace inherited_tenants_test

BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Plan, id);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Blog, id, org, plan);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Post, id, blog, reply_to);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Like, id, kind, target);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Note, id, org, post);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Flag, id, like, blog, token);
BOOST_HANA_ADAPT_STRUCT(inherited_tenants_test::Draft, id, post, token);

namespace inherited_tenants_test {

using validates::table;
using App = validates::Repositories<Draft, Flag, Like, Note, Post, Blog, Plan>;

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
  App app{db.store(),           table<Draft>("drafts"), table<Flag>("flags"), table<Like>("likes"),
          table<Note>("notes"), table<Post>("posts"),   table<Blog>("blogs"), table<Plan>("plans")};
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

  REQUIRE(app.of<Post>().insert({.id = 12}).applied());
  CHECK(app.of<Note>().insert({2, 8, 12}).applied());
}

TEST_CASE_METHOD(Blogs, "a child is judged again if its parent changes hands before the commit") {
  REQUIRE(other.of<Blog>().insert({.id = 2}).applied());
  bool has_moved = false;
  const auto outcome = transact(db.store(), [&](validates::Batch& batch) {
    batch.insert(app.of<Note>(), {1, 7, 10});
    if (std::exchange(has_moved, true)) return;
    std::jthread{[&] {
      static_cast<void>(app.of<Post>().modify(10, [](Post& post) { post.blog = 2; }));
    }}.join();
  });
  CHECK(summary(outcome) == "conflict post:required");
}

TEST_CASE_METHOD(Blogs, "a shared row leads no tenant to the others' rows below it") {
  REQUIRE(other.of<Blog>().insert({.id = 2}).applied());
  REQUIRE(owner.of<Like>().insert({4, "Plan", 1}).applied());
  REQUIRE(owner.of<Flag>().insert({1, 4, 1}).applied());
  CHECK(other.of<Like>().list<&Like::kind, &Like::target>("Plan", 1).page().records.size() == 1);
  CHECK_THROWS_AS(other.of<Flag>().list<&Flag::like>(4), std::invalid_argument);
  CHECK_THROWS_WITH(other.of<Like>().modify(4, [](Like& like) { like = {4, "Blog", 2}; }),
                    "a shared record of likes can be given to one tenant only outside within");
}

TEST_CASE_METHOD(Blogs, "a replay shows no secret of a row that has changed hands") {
  REQUIRE(owner.of<Blog>().insert({.id = 2}).applied());
  REQUIRE(other.of<Blog>().insert({.id = 3}).applied());
  REQUIRE(owner.of<Like>().insert({4, "Plan", 1}).applied());
  const auto insert = [&] { return owner.of<Flag>().insert({1, 4, 1, "old"}, {.key = "k"}); };
  const auto move_to = [&](int blog) {
    REQUIRE(app.of<Flag>().modify(1, [&](Flag& flag) { flag = {1, 4, blog, "new"}; }).applied());
  };
  REQUIRE(insert().applied());
  move_to(2);
  CHECK(insert().record().token == "new");
  move_to(3);
  CHECK(summary(insert()) == "replayed");
  CHECK(!insert().has_record());
}

TEST_CASE_METHOD(Blogs, "a replay shows no secret of a row whose parent has changed hands") {
  REQUIRE(other.of<Blog>().insert({.id = 3}).applied());
  REQUIRE(owner.of<Post>().insert({.id = 8, .blog = 1}).applied());
  const auto insert = [&] { return owner.of<Draft>().insert({1, 8, "old"}, {.key = "k"}); };
  REQUIRE(insert().applied());
  CHECK(insert().record().token == "old");
  REQUIRE(app.of<Post>().modify(8, [](Post& post) { post.blog = 3; }).applied());
  REQUIRE(other.of<Draft>().modify(1, [](Draft& draft) { draft.token = "new"; }).applied());
  CHECK(summary(insert()) == "replayed");
  CHECK(!insert().has_record());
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
