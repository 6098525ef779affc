#include <validates/i18n/locale.hpp>
#include <validates/json/parse.hpp>
#include <validates/json/schema.hpp>
#include <validates/write/repositories.hpp>

#include "support/models.hpp"
#include "support/stores.hpp"
#include "support/temp_dir.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

// Rules across rows together with the library's other features.
namespace combinations_test {

struct Shop {
  std::int64_t id = 0;
};

struct Cart {
  std::int64_t shop = 0;
  std::int64_t number = 0;
  int fewest_lines = 0;
};

enum class State { open, packed };

struct Line {
  std::int64_t id = 0;
  std::int64_t shop = 0;
  std::int64_t cart = 0;
  std::int64_t seller = 0;
  State state = State::open;
  std::optional<validates::Timestamp> slot{};
  std::optional<int> note{};
};

struct Note {
  std::int64_t shop = 0;
  std::int64_t cart = 0;
};

// clang-format off
VALIDATES(Shop, primary_key<&Shop::id>)
VALIDATES(Cart, primary_key<&Cart::shop, &Cart::number>, is::parent_of<Line>)
VALIDATES_AS(Line, "sold", is::child_of<Shop, &Line::shop>, is::child_of<Shop, &Line::seller>)
VALIDATES(Line,
    primary_key<&Line::id>,
    rules_of<Line, "sold">,
    is::child_of<Cart, &Line::shop, &Line::cart>(
        on<"erase">(is::count_at_least<input<&Cart::fewest_lines>, &Line::shop, &Line::cart>)),
    except_on<"update">(is::count_at_most<2, &Line::slot>(where_null<&Line::note>, where<&Line::state, State::open>)),
    transitions<&Line::state>(starts_at<State::open>, from_to<State::open, State::packed>))
VALIDATES(Note,
    primary_key<&Note::shop, &Note::cart>,
    is::child_of<Shop, &Note::shop>,
    is::child_of<Cart, &Note::shop, &Note::cart>)
// clang-format on

}  // namespace combinations_test

BOOST_HANA_ADAPT_STRUCT(combinations_test::Shop, id);
BOOST_HANA_ADAPT_STRUCT(combinations_test::Note, shop, cart);
BOOST_HANA_ADAPT_STRUCT(combinations_test::Cart, shop, number, fewest_lines);
BOOST_HANA_ADAPT_STRUCT(combinations_test::Line, id, shop, cart, seller, state, slot, note);

namespace combinations_test {

using support::created;
using support::summary;
using validates::parent;
using validates::Repository;
using validates::table;

Repository<Line> lines_in(validates::Store& store) {
  const validates::Repositories app{
      store, table<Shop>("shops"), table<Cart>("carts"),
      table<Line>("lines", {.columns = {validates::column<&Line::id>({.generated = true})}})};
  app.create_tables();
  REQUIRE(app.of<Shop>().insert({1}).applied());
  REQUIRE(app.of<Cart>().insert({1, 1, 2}).applied());
  return app.of<Line>();
}

TEST_CASE("a lone repository tells references that share a member apart by all their members") {
  support::Database db{"memory"};
  static_cast<void>(lines_in(db.store()));
  const validates::Repositories app{db.store(), table<Shop>("shops"), table<Cart>("carts"),
                                    table<Line>("other_lines")};
  const auto notes = created<Note>(db.store(), "notes",
                                   {.parents = {parent<&Note::shop>(app.of<Shop>()),
                                                parent<&Note::shop, &Note::cart>(app.of<Cart>())}});
  CHECK(summary(notes.insert({1, 1})) == "applied");
  CHECK(summary(notes.insert({1, 2})) == "conflict shop:required");
}

TEST_CASE("rules across rows work with keys, fences, generated ids and transitions") {
  const auto kind = GENERATE(from_range(support::store_kinds()));
  CAPTURE(kind);
  support::Database db{kind};
  const Repository<Line> lines = lines_in(db.store());
  CHECK(summary(lines.insert({0, 2, 1, 1})) == "conflict shop:required shop:required");
  CHECK(summary(lines.insert({0, 1, 1, 9, State::packed})) == "conflict seller:required");
  CHECK(summary(lines.insert({0, 1, 1, 1, State::packed})) == "conflict state:illegal_transition");

  const validates::Timestamp noon{std::chrono::hours{12}};
  const std::vector<Line> all{{1, 1, 1, 1, State::open, noon},
                              {2, 1, 1, 1, State::open, noon, 7},
                              {3, 1, 1, 1, State::open, noon},
                              {4, 1, 1, 1, State::open, noon}};
  const validates::BulkOptions<Line> keyed{
      .key = [](const Line& line) { return std::to_string(line.id); },
      .fence = validates::Fence{"import", "test", 2}};
  const auto first = lines.insert_all(all, keyed);
  const auto again = lines.insert_all(all, keyed);
  CHECK((first[2].applied() && summary(again[2]) == "replayed"));
  CHECK(summary(first[3]) == "conflict slot:too_many");
  CHECK(summary(again[3]) == "conflict slot:too_many");
  CHECK(summary(lines.insert(all[3], {.fence = validates::Fence{"import", "test", 1}})) ==
        "conflict :stale_fence");

  CHECK(lines.modify(first[1].record().id, [](Line& line) { line.note.reset(); }).applied());
  CHECK(lines.erase(first[0].record().id).applied());
  const auto refused = lines.erase(first[1].record().id);
  REQUIRE(summary(refused) == "conflict shop:too_few");
  CHECK(refused.report()[0].param("count") == "2");
}

TEST_CASE("parsing skips rules across rows, and a schema lists them as unexpressed") {
  CHECK(validates::parse_json<Line>(
            R"({"id": 0, "shop": 9, "cart": 9, "seller": 9, "state": "open"})")
            .ok());
  std::string unexpressed;
  for (const auto& rule : validates::unexpressed_rules<Line>()) unexpressed += rule.rule + " ";
  CHECK_THAT(unexpressed, Catch::Contains("child_of") && Catch::Contains("count_at_most"));
}

validates::Report orphan_report() {
  support::Database db{"memory"};
  return lines_in(db.store()).insert({0, 1, 1, 9}).report();
}

TEST_CASE("a locale file translates the refusals across rows") {
  const support::TempDir directory;
  const auto file = directory.path() / "de.yml";
  std::ofstream{file} << "de:\n  errors:\n    messages:\n      required: fehlt\n"
                         "      too_few: braucht %{count}\n";
  const auto german = validates::Locale::load(file);
  CHECK(german.message(orphan_report()[0]) == "fehlt");

  support::Database db{"memory"};
  const Repository<Line> lines = lines_in(db.store());
  const std::int64_t id = lines.insert({0, 1, 1, 1}).record().id;
  CHECK(german.message(lines.erase(id).report()[0]) == "braucht 2");
}

}  // namespace combinations_test
