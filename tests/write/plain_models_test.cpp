#include <validates/impl/store/library_tables.hpp>
#include <validates/json/parse.hpp>
#include <validates/json/schema.hpp>
#include <validates/write/repository.hpp>

#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace plain_models_test {

/// Declares one model in the current namespace.
#define PLAIN_MODELS_TEST_USER                                                    \
  struct Login {                                                                  \
    std::string name{};                                                           \
    std::string digest{};                                                         \
    std::string typed{};                                                          \
  };                                                                              \
  VALIDATES(Login, is::json_write_only<&Login::digest>, transient<&Login::typed>, \
            is::json_optional<&Login::typed>, field<&Login::name>(presence))      \
  struct User {                                                                   \
    std::int64_t id = 0;                                                          \
    std::string email{};                                                          \
    std::optional<int> age{};                                                     \
    validates::FixedDecimal<2> credit{};                                          \
    std::array<int, 2> scores{};                                                  \
    std::vector<Login> logins{};                                                  \
  };                                                                              \
  VALIDATES(User, primary_key<&User::id>, uniqueness<&User::email>,               \
            is::stored_as_json<&User::scores, &User::logins>, field<&User::logins>(nested))

namespace listed {
PLAIN_MODELS_TEST_USER
}

namespace shuffled {
PLAIN_MODELS_TEST_USER
}

namespace {
PLAIN_MODELS_TEST_USER
}

#undef PLAIN_MODELS_TEST_USER

struct Ruled {
  int count = 0;
};
VALIDATES(Ruled, field<&Ruled::count>(greater_than<0>))

struct Wrapper {
  Ruled ruled{};
};

/// Its `Codec` decides its form, so nothing asks for `nested` on the rules inside.
struct Coded {
  Wrapper wrapper{};
};

/// Has no form in JSON, which a member that is never written does not need.
class Digest {
 public:
  explicit Digest(int /*rounds*/) {}
};

struct Earlier {
  Coded coded{};
};

struct Shown {
  int id = 0;
  Digest digest{1};
};
VALIDATES(Shown, is::json_write_only<&Shown::digest>)

}  // namespace plain_models_test

BOOST_HANA_ADAPT_STRUCT(plain_models_test::listed::Login, name, digest, typed);
BOOST_HANA_ADAPT_STRUCT(plain_models_test::listed::User, id, email, age, credit, scores, logins);
BOOST_HANA_ADAPT_STRUCT(plain_models_test::shuffled::Login, digest, name);
BOOST_HANA_ADAPT_STRUCT(plain_models_test::shuffled::User, logins, scores, credit, age, email, id);
BOOST_HANA_ADAPT_STRUCT(plain_models_test::Coded, wrapper);
BOOST_HANA_ADAPT_STRUCT(plain_models_test::Earlier, coded);
BOOST_HANA_ADAPT_STRUCT(plain_models_test::Shown, id, digest);

template <>
struct validates::Codec<plain_models_test::Coded> {
  static int to_column(const plain_models_test::Coded& coded) { return coded.wrapper.ruled.count; }
  static plain_models_test::Coded from_column(int count) { return {{{count}}}; }
};

namespace plain_models_test {

using support::summary;
using validates::parse_json;
using validates::Repository;
using validates::to_json;

template <class Model>
Model user(std::int64_t id) {
  return {id,     std::to_string(id) + "@example.com", 30, validates::FixedDecimal<2>{"1.50"},
          {1, 2}, {{"ann", "SECRET", "TYPED"}}};
}

std::string result_in_receipt(validates::Store& store) {
  const auto receipt = store.read(validates::detail::receipts_table(),
                                  {std::string{"table users"}, std::string{}, std::string{"k"}});
  if (!receipt) return {};
  const auto& bytes =
      std::get<validates::Bytes>((*receipt)[validates::detail::ReceiptColumn::result]);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Writes with one release's model, and goes on with the other's.
template <class Old, class New>
void check_handover(const std::string& kind) {
  support::Database database{kind};
  const Repository<Old> before{database.store(), "users"};
  before.create_table();
  REQUIRE(summary(before.insert(user<Old>(1), {.key = "k"})) == "applied");
  CHECK_THAT(result_in_receipt(database.store()), Catch::Contains("1@example.com") &&
                                                      !Catch::Contains("SECRET") &&
                                                      !Catch::Contains("TYPED"));

  const Repository<New> after{database.store(), "users"};
  after.create_table();
  const auto repeat = after.insert(user<New>(1), {.key = "k"});
  REQUIRE(summary(repeat) == "replayed");
  CHECK(repeat.record().email == "1@example.com");
  CHECK(summary(after.insert(user<New>(2), {.key = "k"})) == "conflict :key_reused");

  const New found = after.find(1).value_or(New{});
  CHECK(to_json(found) == to_json(user<New>(1)));
  REQUIRE(found.logins.size() == 1);
  CHECK(found.logins[0].digest == "SECRET");
  CHECK(found.logins[0].typed.empty());
}

TEST_CASE("a model keeps its rows and receipts when it drops or gains the macro") {
  const std::string kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  check_handover<listed::User, User>(kind);
  check_handover<User, listed::User>(kind);
  check_handover<shuffled::User, User>(kind);
}

TEST_CASE("a plain struct has the columns that the macro gives it") {
  support::Database database{"memory"};
  const auto columns = [&]<class Model>(const Model& /*model*/) {
    const auto mapping = validates::detail::map_model<Model>(database.store(), "users", {});
    std::string text;
    for (const validates::store::Column& column : mapping->table.columns)
      text += fmt::format("{}:{}:{} ", column.name, static_cast<int>(column.type), column.nullable);
    return text;
  };
  CHECK(columns(User{}) == columns(listed::User{}));
  CHECK_THAT(columns(User{}), Catch::Contains("email:"));
}

TEST_CASE("a plain struct has the JSON that the macro gives it, and hides the same members") {
  CHECK(to_json(user<User>(1)) == R"({"id":1,"email":"1@example.com","age":30,"credit":"1.50",)"
                                  R"("scores":[1,2],"logins":[{"name":"ann"}]})");
  CHECK(to_json(user<User>(1)) == to_json(user<listed::User>(1)));
  CHECK(validates::json_schema<User>() == validates::json_schema<listed::User>());
  const std::string body = R"({"id":1,"email":2,"credit":1,"scores":[1,2],"logins":[{"name":""}]})";
  CHECK(summary(parse_json<User>(body).report()) ==
        "email:wrong_type logins[0].digest:missing logins[0].name:blank");
}

TEST_CASE("a macro that follows VALIDATES still decides the order and the members") {
  CHECK(to_json(user<shuffled::User>(1)) ==
        R"({"logins":[{"name":"ann"}],"scores":[1,2],"credit":"1.50","age":30,)"
        R"("email":"1@example.com","id":1})");
  const auto login = parse_json<shuffled::Login>(R"({"name":"a","digest":"b"})");
  CHECK(login.ok());
}

TEST_CASE("structs behind a Codec or in a member that is never written are left alone") {
  CHECK(parse_json<Earlier>(R"({"coded":0})").ok());
  CHECK(to_json(Shown{}) == R"({"id":0})");
}

/// Its `==` sees less than a column holds.
struct Place {
  int id = 0;
  std::string label{};
  bool operator==(const Place& other) const { return id == other.id; }
};

struct Origin {
  std::string country{};
  std::string remark{};
};
VALIDATES(Origin, transient<&Origin::remark>)

struct Session;
struct Opaque {};

struct Parcel {
  int id = 0;
  std::string name{};
  Place place{};
  Origin origin{};
  validates::Timestamp updated_at{};
  std::shared_ptr<Session> session{};
  std::vector<std::pair<Opaque, int>> notes{};
};
VALIDATES(Parcel, primary_key<&Parcel::id>, is::normalized<&Parcel::name>(is::trimmed),
          is::stored_as_json<&Parcel::place, &Parcel::origin>, is::immutable<&Parcel::origin>,
          is::updated_at<&Parcel::updated_at>, transient<&Parcel::session, &Parcel::notes>)

TEST_CASE("a write sees each stored change of a plain struct, and no transient one") {
  support::Database database{"memory"};
  const Repository<Parcel> parcels{database.store(), "parcels"};
  parcels.create_table();
  const validates::Timestamp long_ago{std::chrono::hours{1}};
  const Parcel before =
      parcels.insert({.id = 1, .name = "a", .origin = {"it"}, .updated_at = long_ago}).record();
  Parcel after = before;

  SECTION("whatever its operator== ignores") {
    after.name = " a ";
    after.place.label = "door";
    REQUIRE(summary(parcels.update(before, after)) == "applied");
    const Parcel stored = parcels.find(1).value_or(Parcel{});
    CHECK(stored.name == "a");
    CHECK(stored.place.label == "door");
    CHECK(stored.updated_at > long_ago);
  }
  SECTION("in an immutable member") {
    after.origin.remark = "not stored";
    CHECK(validates::validate_change(before, after).ok());
    after.origin.country = "fr";
    CHECK(summary(parcels.update(before, after).report()) == "origin:read_only");
  }
}

struct Route {
  Place start{};
};
VALIDATES(Route, is::immutable<&Route::start>)

TEST_CASE("validate_change compares a plain struct by its operator== if it has one") {
  CHECK(validates::validate_change(Route{{1, "a"}}, Route{{1, "b"}}).ok());
  CHECK_FALSE(validates::validate_change(Route{{1, "a"}}, Route{{2, "a"}}).ok());
}

struct Delivery {
  int id = 0;
  Place from{};
  Place to{};
  Place seen_at{};
  std::string reason{};
};
VALIDATES(Delivery, primary_key<&Delivery::id>, is::stored_as_json<&Delivery::from, &Delivery::to>,
          transient<&Delivery::seen_at>, is::immutable<&Delivery::from>,
          when(is::changed<&Delivery::to, &Delivery::seen_at>, field<&Delivery::reason>(absence)))

TEST_CASE("a patch and a write compare a plain struct by its members, whatever its operator==") {
  const Delivery given{.id = 1, .reason = "old"};
  const auto patch = [&](const char* body) {
    return summary(
        validates::patch_json<&Delivery::from, &Delivery::to, &Delivery::seen_at>(given, body)
            .report());
  };
  CHECK(patch(R"({"from": {"label": "b"}})") == "from:read_only");
  CHECK(patch(R"({"to": {"label": "b"}})") == "reason:present");
  CHECK(patch(R"({"from": {"label": ""}, "seen_at": {"label": "b"}})").empty());

  support::Database database{"memory"};
  const Repository<Delivery> deliveries{database.store(), "deliveries"};
  deliveries.create_table();
  REQUIRE(summary(deliveries.insert({.id = 1})) == "applied");
  const auto relabel = [](Delivery& delivery) {
    delivery.from.label = delivery.to.label = delivery.reason = "b";
  };
  CHECK(summary(deliveries.modify(1, relabel).report()) == "reason:present from:read_only");
}

struct Numbers {
  std::vector<int> items{};
  [[nodiscard]] auto begin() const { return items.begin(); }
  [[nodiscard]] auto end() const { return items.end(); }
};

struct FewNumbers {
  using value_type = int;
  std::array<int, 4> items{};
  std::ptrdiff_t count = 0;
  [[nodiscard]] auto begin() const { return items.begin(); }
  [[nodiscard]] auto end() const { return items.begin() + count; }
};

TEST_CASE("an aggregate that is only a container is an array") {
  CHECK(to_json(Numbers{{1, 2}}) == "[1,2]");
  CHECK(to_json(FewNumbers{{1, 2, 3}, 2}) == "[1,2]");
}

struct Job {
  int id = 0;
  std::function<void()> hook{};
  std::shared_ptr<Digest> digest{};
};
VALIDATES(Job, transient<&Job::hook, &Job::digest>, is::json_read_only<&Job::hook, &Job::digest>)

TEST_CASE("a member that is transient and read-only needs no form in JSON") {
  const auto job = parse_json<Job>(R"({"id": 1, "hook": [2]})");
  CHECK(to_json(job.value()) == R"({"id":1})");
  CHECK(summary(validates::patch_json<&Job::id>(Job{}, R"({"hook": 1})").report()) ==
        "hook:not_allowed");
  CHECK(nlohmann::json::parse(validates::json_schema<Job>())["properties"]["hook"]["readOnly"] ==
        true);
}

TEST_CASE("a member's name may have a dollar sign") {
  CHECK(validates::detail::last_identifier("Constant = &Model::a$b") == "a$b");
}

struct Wide {
  int a0, a1, a2, a3, a4, a5, a6, a7, a8, a9;
  std::string b0, b1, b2, b3, b4, b5, b6, b7, b8, b9;
  int c0, c1, c2, c3, c4, c5, c6, c7, c8, c9;
  std::string d0, d1, d2, d3, d4, d5, d6, d7, d8, d9;
  int e0, e1, e2, e3, e4, e5, e6, e7, e8, e9;
  std::string f0, f1, f2, f3, f4, f5, f6, f7, f8, f9;
  int g0, g1, g2, g3, g4, g5, g6, g7, g8, g9;
  std::string h0, h1, h2, h3, h4, h5, h6, h7, h8, h9;
  int i0, i1, i2, i3, i4, i5, i6, i7, i8, i9;
  std::string j0, j1, j2, j3, j4, j5, j6, j7, j8, j9;
};
VALIDATES(Wide, primary_key<&Wide::a0>, field<&Wide::j9>(presence))

TEST_CASE("a model of 100 members is stored and written as JSON") {
  support::Database database{"sqlite"};
  const Repository<Wide> rows{database.store(), "wide"};
  rows.create_table();
  Wide wide{};
  wide.a0 = 1;
  wide.e5 = 45;
  wide.j9 = "last";
  REQUIRE(summary(rows.insert(wide)) == "applied");
  const std::string text = to_json(rows.find(1).value_or(Wide{}));
  CHECK_THAT(text, Catch::StartsWith(R"({"a0":1,)") && Catch::Contains(R"("e5":45,)") &&
                       Catch::EndsWith(R"("j9":"last"})"));
}

}  // namespace plain_models_test
