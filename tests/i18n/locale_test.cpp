#include <validates/i18n/locale.hpp>
#include <validates/impl/i18n/snake_case.hpp>
#include <validates/validates.hpp>

#include "support/joining_thread.hpp"
#include "support/temp_dir.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace locale_test {

using validates::Error;
using validates::Locale;
using validates::Param;
using Texts = std::vector<std::string>;

struct Room {
  std::string name;
};
VALIDATES(Room, field<&Room::name>(presence))

struct GuestHouse {
  std::string title, pin, pin_again;
  int beds = 0, guests = 0;
  std::vector<Room> rooms;
};
VALIDATES(GuestHouse,
          field<&GuestHouse::title>(presence, with_message<"needs %{count}">(min_length<3>)),
          field<&GuestHouse::pin>(confirmation<&GuestHouse::pin_again>),
          field<&GuestHouse::beds>(between<1, 10>),
          field<&GuestHouse::guests>(less_than<&GuestHouse::beds>),
          field<&GuestHouse::rooms>(each(nested)))

/// Breaks every rule, in this order.
enum { blank, reworded, unconfirmed, outside, too_many, nameless_room };
validates::Report broken() { return validates::validate(GuestHouse{"", "1", "2", 0, 5, {{""}}}); }

/// Loads the texts as the files 0.yml, 1.yml and so on.
Locale loaded(const Texts& texts) {
  const support::TempDir dir;
  std::vector<std::filesystem::path> files;
  for (const std::string& text : texts) {
    files.push_back(dir.path() / fmt::format("{}.yml", files.size()));
    std::ofstream{files.back(), std::ios::binary} << text;
  }
  return Locale::load(files);
}

/// "a.b" and "c" as `xx: {a: {b: c}}`.
std::string entry(const std::string& key, const std::string& value,
                  const std::string& name = "xx") {
  std::string opening = name + ": {";
  std::string closing = "}";
  for (const char c : key) {
    opening += c == '.' ? std::string{": {"} : std::string{c};
    closing += c == '.' ? "}" : "";
  }
  return opening + ": " + value + closing;
}

Error error_of(const std::string& code, const std::vector<Param>& params = {}) {
  Error error{"first_name", code, "is not valid"};
  for (const Param& param : params) validates::detail::Internals::data(error).add(param);
  return error;
}

TEST_CASE("A locale looks for a message in Rails' order") {
  const Texts keys{"errors.messages", "errors.attributes.title", "SCOPE.errors.messages",
                   "SCOPE.errors.models.guest_house",
                   "SCOPE.errors.models.guest_house.attributes.title"};
  const std::string scope = GENERATE("activemodel", "activerecord");
  const validates::Report report = broken();
  Texts files;
  std::string last_specific = "needs 3";
  for (std::string key : keys) {
    if (key.starts_with("SCOPE")) key.replace(0, 5, scope);
    files.insert(files.begin(), entry(key, fmt::format("{{blank: {0}, too_short: {0}}}", key)));
    if (!key.ends_with("messages")) last_specific = key;
    const Locale locale = loaded(files);
    CHECK(locale.message(report[blank]) == key);
    CHECK(locale.message(report[reworded]) == last_specific);
  }
}

TEST_CASE("A locale without a key gives the error's own words") {
  CHECK(loaded({"xx:"}).full_messages(broken()) == broken().full_messages());

  const auto formatted = [](const std::string& format, const std::string& name) {
    return loaded({entry("errors.format", format, name)}).full_message(broken()[blank]);
  };
  CHECK(formatted("'%{attribute}: %{message}'", "xx") == "Title: must not be blank");
  CHECK(formatted("'%{message}'", "en") == "must not be blank");
  CHECK(formatted("'%{message}'", "ar") == "Title must not be blank");
  CHECK(formatted("'%{attribute}%{message}'", "ja") == "Title must not be blank");
  CHECK(formatted("'%{field} %{message}'", "en") == "Title must not be blank");
}

TEST_CASE("A locale translates names and fills placeholders") {
  const std::string german = R"(de:
  attributes: {pin: PIN}
  activemodel:
    models: {guest_house: {one: Pension, other: Pensionen}}
    attributes:
      guest_house: {title: Titel, beds: Betten, guests: Gäste, rooms: Zimmer}
      room: {name: Bezeichnung}
  errors:
    format: "%{attribute}: %{message}"
    messages:
      blank: "%{attribute} fehlt in %{model}"
      confirmation: weicht von %{attribute} ab
      in: nicht in %{count}
      less_than: 100%% unter %{count}, %%{count}
)";
  const Locale locale = loaded({german});
  CHECK(locale.name() == "de");
  CHECK(locale.full_messages(broken()) ==
        Texts{"Titel: Titel fehlt in Pension", "Titel: needs 3", "Pin again: weicht von PIN ab",
              "Betten: nicht in 1..10", "Gäste: 100% unter Betten, %{count}",
              "Zimmer[0] Bezeichnung: Zimmer[0] Bezeichnung fehlt in Room"});

  const auto with = [&](const std::string& key, const std::string& value, std::size_t error) {
    return loaded({german, entry(key, value, "de")}).full_message(broken()[error]);
  };
  CHECK(with("activemodel.attributes.guest_house/rooms.name", "Raumname", nameless_room) ==
        "Raumname: Raumname fehlt in Room");
  CHECK(
      with("activemodel.attributes.ship.rooms", "Kabinen", nameless_room).starts_with("Rooms[0]"));
  CHECK(with("errors.messages.less_than", "'%{value}!'", too_many) ==
        "Gäste: must be below Betten");
  CHECK(with("errors.messages.in", "'%<count>d'", outside) == "Betten: must be between 1 and 10");
  CHECK(with("errors.messages.in", "'%{min} bis %{max}'", outside) == "Betten: 1 bis 10");
  CHECK(with("errors.messages.confirmation", "~", unconfirmed) == "Pin again: weicht von PIN ab");

  CHECK(validates::detail::snake_cased("HTTPRequest2Log") == "http_request2_log");
}

TEST_CASE("A locale treats a caller's own errors as Rails does") {
  const Locale locale = loaded({entry("errors.messages.banned", "general"),
                                entry("errors.attributes.nick.banned", "specific"),
                                entry("activemodel.attributes.user.nick", "Alias")});
  validates::Report report;
  report.add("name", "banned");
  report.add("name", "banned", "mine");
  report.add("nick", "banned", "mine");
  report.add("", "banned");
  CHECK(locale.full_messages(report) ==
        Texts{"Name general", "Name mine", "Alias specific", "general"});
}

TEST_CASE("A locale never reads again what it put into a message") {
  const Locale locale = loaded({entry("errors.format", "'%{attribute}|%{message}'"),
                                entry("errors.messages.odd", "'%{count}|%{attribute}'")});
  CHECK(locale.full_message(error_of("odd", {{"count", "%{attribute} %% {}"}})) ==
        "First name|%{attribute} %% {}|First name");
  CHECK(locale.full_message(Error{"tags[%{message}]", "odd", "%{attribute} %%"}) ==
        "Tags[%{message}]|%{attribute} %%");
}

TEST_CASE("A locale chooses plural forms") {
  const std::string slavic = "{one: 'one%{count}', few: few, many: many, other: other}";
  struct Case {
    std::string locale, forms;
    validates::Scalar count;
    std::string expected;
  };
  for (const auto& [name, forms, count, expected] :
       std::vector<Case>{{"ru", slavic, 21, "one21"},
                         {"ru", slavic, 22, "few"},
                         {"ru", slavic, 0, "many"},
                         {"ru", slavic, 1.5, "other"},
                         {"ru", slavic, "a name", "other"},
                         {"ru-KZ", "{one: one, other: other}", 5, "other"},
                         {"ru", "{one: one}", 5, "is not valid"},
                         {"ar", "{two: two, other: other}", 2, "two"},
                         {"lv", "{zero: zero, other: other}", 0, "zero"},
                         {"lv", "{zero: zero, other: other}", 10, "other"},
                         {"lv", "{zero: zero, other: other}", 15, "other"},
                         {"en", "{zero: zero, other: other}", 0, "zero"},
                         {"en", "{0: none, other: other}", 0, "none"},
                         {"ru", "{1: single, one: one}", 1, "single"},
                         {"fr", slavic, 0, "one0"},
                         {"pt-BR", slavic, 0, "other"},
                         {"ja", slavic, 1, "other"},
                         {"is", "{one: just 1, other: other}", 21, "other"},
                         {"pirate", slavic, 1, "one1"},
                         {"pirate", slavic, 2, "other"}}) {
    CAPTURE(name, forms, count.to_string());
    CHECK(loaded({entry("errors.messages.too_long", forms, name)})
              .message(error_of("too_long", {{"count", count}})) == expected);
  }
}

TEST_CASE("A region falls back to its language") {
  Texts files{"de: {errors: {messages: {blank: leer, taken: vergeben}}}",
              entry("errors.messages.blank", "laar", "de-AT")};
  if (GENERATE(true, false)) std::swap(files[0], files[1]);
  const Locale austrian = loaded(files);
  CHECK(austrian.name() == "de-AT");
  CHECK(austrian.message(error_of("blank")) == "laar");
  CHECK(austrian.message(error_of("taken")) == "vergeben");
  files.emplace_back(GENERATE("de-CH: {}", "del: {}"));
  CHECK_THROWS_AS(loaded(files), validates::LocaleError);
}

namespace billing {
struct Invoice : Room {};
VALIDATES(Invoice, rules_of<Room>)
}  // namespace billing

TEST_CASE("A locale finds a model by its namespace, and then by its base") {
  const std::string model =
      GENERATE("billing/invoice", "locale_test/billing/invoice", "invoice", "room");
  const Error error = validates::validate(billing::Invoice{})[0];
  Texts files{entry("activerecord.attributes.room.name", "base"),
              entry("activerecord.attributes." + model + ".name", "N"),
              entry("activerecord.errors.models." + model + ".blank", "B"),
              entry("errors.format", "'%{message}?'")};
  CHECK(loaded(files).full_message(error) == "B?");
  files.push_back(
      entry("activerecord.errors.models." + model + ".format", "'%{message}: %{attribute}'"));
  CHECK(loaded(files).full_message(error) == "B: N");
  files.push_back(
      entry("activerecord.errors.models." + model + ".attributes.name.format", "'%{message}!'"));
  CHECK(loaded(files).full_message(error) == "B!");
}

TEST_CASE("A locale file loads as people save it") {
  const std::string text = GENERATE(
      "no:\n  errors:\n    messages:\n      blank: må fylles",
      "\xEF\xBB\xBF# Norsk\r\n---\r\nno:\r\n  errors:\r\n    messages:\r\n      blank: må "
      "fylles\r\n",
      "---\n:no:\n  :errors:\n    :\"messages\":\n      :blank: ! 'må fylles'\n...\n",
      R"({"no": {"errors": {"messages": {"blank": "m\u00e5 fylles"}}}})",
      "no:\n  errors:\n    messages:\n      blank: >-\n        må\n        fylles\n",
      "no: {errors: {messages: {blank: old, blank: må fylles}}}",
      "no: {a: &a må fylles, errors: {messages: {blank: *a}}}",
      "no: {a: &a {blank: old}, errors: {messages: {<<: *a, blank: må fylles}}}",
      "no: {a: &a {blank: må fylles}, b: &b {blank: old}, errors: {messages: {<<: [*a, *b]}}}",
      "no:\n  a: {b: må fylles}\n  errors:\n    messages:\n      blank: :a.b\n");
  CAPTURE(text);
  const Locale locale = loaded({text});
  CHECK(locale.name() == "no");
  CHECK(locale.message(error_of("blank")) == "må fylles");
}

TEST_CASE("A circle of symbols in a locale is a missing key") {
  const Locale locale = loaded({"xx:\n errors:\n  messages:\n   blank: :errors.messages.blank"});
  CHECK(locale.message(error_of("blank")) == "is not valid");
}

TEST_CASE("A broken locale file is refused with its name and line") {
  const auto bomb = [](const std::string& seed) {
    std::string text = "xx:\n  a0: &a0 " + seed + "\n";
    for (int i = 1; i < 20; ++i)
      text += fmt::format("  a{0}: &a{0} {{a: *a{1}, b: *a{1}, c: *a{1}}}\n", i, i - 1);
    return text;
  };
  for (const auto& [files, problem] : std::vector<std::pair<Texts, std::string>>{
           {{"xx:\n  a: b\n   c: d\n"}, "0.yml:3: "},
           {{"xx:\n  a: \"b\n  c: d\n"}, "0.yml:3: the file ends inside a quote"},
           {{"xx:\n  a: *b\n"}, "0.yml:2: "},
           {{"xx:\n  a: &a\n    b: *a\n"}, "0.yml:3: this alias stands inside its own anchor"},
           {{"xx:\n  <<: a\n"}, "0.yml:2: << merges a map"},
           {{"xx:\n  a: {{count}}\n"}, "0.yml:2: a key must be text"},
           {{"xx:\n  a: m\xE5\n"}, "0.yml:2: this is not UTF-8"},
           {{std::string{"x\0x\0:\0", 6}}, "0.yml:1: this is not UTF-8"},
           {{"xx:\n\ta:\n\t\tb: c\n"}, "0.yml:2: YAML is indented with spaces"},
           {{"xx:\n  a:\u00A0b\n"}, "0.yml:2: a no-break space"},
           {{"xx:\n\u00A0 a: b\n"}, "0.yml:2: a no-break space"},
           {{"xx:\n  a:\u00A0\"b\"\n  c: d\n"}, "0.yml:2: a no-break space"},
           {{"```yaml\nxx:\n  a: b\n```\n"}, "0.yml:1: a Markdown code fence"},
           {{"xx:\r  a: b\r"}, "0.yml:1: a line ends with CR alone"},
           {{"xx:\n---\nyy:\n"}, "0.yml:2: a second YAML document"},
           {{","}, "0.yml:1: "},
           {{""}, "0.yml:1: the top key must be the locale's name"},
           {{"errors:\n  format: a\n"}, "0.yml:1: the top key must be the locale's name"},
           {{"xx: hello"}, "0.yml:1: expected keys below xx"},
           {{"yy:\nxx:\n"}, "0.yml:2: both xx and yy are top keys"},
           {{"xx:", "# other\nyy:"}, "1.yml:2: holds the locale yy, but"},
           {{"xx: " + std::string(40, '[') + std::string(40, ']')}, "nested more than 32 deep"},
           {{bomb("a")}, "more than 100000 keys and values"},
           {{bomb(std::string(10'000, 'a'))}, "more than 8 MiB of text"},
           {{std::string((2U << 20U) + 1, '#')}, "0.yml: is larger than 2 MiB"},
           {{}, "at least one file"}}) {
    CHECK_THROWS_WITH(loaded(files), Catch::Contains(problem));
  }

  const support::TempDir dir;
  CHECK_THROWS_AS(Locale::load(dir.path()), validates::LocaleError);
  CHECK_THROWS_WITH(Locale::load("absent.yml", std::string{"b.yml"}, dir.path()),
                    Catch::StartsWith("absent.yml: cannot be read: No such file"));
}

TEST_CASE("Threads share a locale", "[threads]") {
  const Locale locale = loaded({entry("errors.messages.too_long", "{few: few, other: no}", "ru")});
  const Error error = error_of("too_long", {{"count", 3}});
  Texts messages(4);
  {
    std::vector<support::JoiningThread> threads;
    threads.reserve(messages.size());
    for (std::string& message : messages)
      threads.emplace_back([&] { message = locale.full_message(error); });
  }
  CHECK(messages == Texts(4, "First name few"));
}

TEST_CASE("The locale files of rails-i18n give Rails' messages", "[outside_cases]") {
#ifdef VALIDATES_CASES_DIR
  std::map<std::string, Locale> locales;
  for (const auto& file : std::filesystem::directory_iterator{VALIDATES_CASES_DIR "/locales"}) {
    if (file.path().extension() == ".yml")
      locales.emplace(file.path().stem(), Locale::load(file.path()));
  }
  CHECK(locales.size() == 123);
  CHECK(locales.at("de").message(error_of("required", {})) == "muss ausgefüllt werden");

  const Texts in_every_file{"accepted",  "blank",        "confirmation",
                            "equal_to",  "even",         "exclusion",
                            "inclusion", "greater_than", "greater_than_or_equal_to",
                            "invalid",   "less_than",    "less_than_or_equal_to",
                            "odd",       "not_a_number", "too_long",
                            "too_short", "wrong_length"};
  Texts codes{"in", "not_an_integer", "other_than", "present", "required", "taken"};
  codes.insert(codes.end(), in_every_file.begin(), in_every_file.end());
  Texts wrong;
  for (const auto& [name, locale] : locales) {
    CHECK(locale.name() == name);
    for (const std::string& code : codes) {
      for (const int count : {0, 1, 2, 5, 21}) {
        const std::string text = locale.full_message(error_of(code, {{"count", count}}));
        const bool missed = text == "First name is not valid" &&
                            std::ranges::find(in_every_file, code) != in_every_file.end();
        if (missed || text.find_first_of("%{}") != std::string::npos)
          wrong.push_back(fmt::format("{} {} {}: {}", name, code, count, text));
      }
    }
  }
  CHECK(wrong == Texts{});

  std::ifstream rows{VALIDATES_CASES_DIR "/rails_messages.jsonl"};
  int count = 0;
  for (std::string line; std::getline(rows, line); ++count) {
    const auto row = nlohmann::json::parse(line);
    const Error error = row.contains("count")
                            ? error_of(row.at("code"), {{"count", row.at("count").get<int>()}})
                            : error_of(row.at("code"));
    const Locale& locale = locales.at(row.at("locale"));
    CHECK(locale.message(error) == row.at("message").get<std::string>());
    CHECK(locale.full_message(error) == row.at("full_message").get<std::string>());
  }
  CHECK(count == 736);
#else
  WARN("skipped: VALIDATES_CASES_DIR is not set");
#endif
}

}  // namespace locale_test
