#include <validates/json/parse.hpp>

#include "support/models.hpp"
#include "support/stores.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// These tests cover a JSON column that other programs, or other releases, write too.
namespace shared_json_test {

using nlohmann::json;
using support::summary;

struct Device {
  BOOST_HANA_DEFINE_STRUCT(Device, (int, id), (std::string, name));
};
VALIDATES(Device, primary_key<&Device::id>, is::json_tag<"type", "device">)

struct Link {
  BOOST_HANA_DEFINE_STRUCT(Link, (std::string, url));
};
VALIDATES(Link, is::json_tag<"type", "link">)

/// One member's name in JSON is the other's name in C++.
struct Crossed {
  BOOST_HANA_DEFINE_STRUCT(Crossed, (int, low), (int, high));
};
VALIDATES(Crossed, is::json_name<&Crossed::low, "high">, is::json_name<&Crossed::high, "top">)

struct Settings {
  std::string theme{};
  bool dark_mode = false;
  std::chrono::sys_seconds seen{};
  std::vector<Device> devices{};
  std::vector<Link> links{};
  std::map<int, Link> slots{};
  std::optional<std::variant<Device, Link>> home{};
  Crossed range{};
};
VALIDATES(Settings, is::json_camel_case)

struct Profile {
  std::int64_t id = 0;
  Settings settings{};
};
VALIDATES(Profile, primary_key<&Profile::id>, is::stored_as_json<&Profile::settings>)

/// This is `Profile` as a program has it that reads the column as it is.
struct RawProfile {
  std::int64_t id = 0;
  std::string settings{};
};
VALIDATES(RawProfile, primary_key<&RawProfile::id>)

struct Credentials {
  std::string host{};
  std::string password{};
  std::string token{};
};
VALIDATES(Credentials, transient<&Credentials::password>)

struct Session : Credentials {};
VALIDATES(Session, is::json_write_only<&Session::token>)

struct AdminSession : Session {};

struct Sealed {
  AdminSession session{};
};

/// Its codec reads only the first letter of a text.
struct Initial {
  char letter = 'a';
};

}  // namespace shared_json_test

template <>
struct validates::Codec<shared_json_test::Initial> {
  static std::string to_column(shared_json_test::Initial initial) { return {initial.letter}; }
  static shared_json_test::Initial from_column(const std::string& text) { return {text.at(0)}; }
};

BOOST_HANA_ADAPT_STRUCT(shared_json_test::AdminSession, host, password, token);

template <>
struct validates::Codec<shared_json_test::Sealed> {
  static shared_json_test::AdminSession to_column(const shared_json_test::Sealed& sealed) {
    return sealed.session;
  }
  static shared_json_test::Sealed from_column(const shared_json_test::AdminSession& session) {
    return {session};
  }
};

BOOST_HANA_ADAPT_STRUCT(shared_json_test::Settings, theme, dark_mode, seen, devices, links, slots,
                        home, range);
BOOST_HANA_ADAPT_STRUCT(shared_json_test::Profile, id, settings);
BOOST_HANA_ADAPT_STRUCT(shared_json_test::RawProfile, id, settings);

namespace shared_json_test {

struct SharedColumn {
  std::string kind = GENERATE(from_range(support::store_kinds()));
  support::Database db{kind};
  validates::Repository<RawProfile> raw = support::created<RawProfile>(db.store(), "profiles");
  validates::Repository<Profile> profiles = support::created<Profile>(db.store(), "profiles");
  std::int64_t id = 0;

  /// Stores the text in a new row, and changes it through the struct. Returns the column, or the
  /// refusal as a text.
  json changed(const std::string& text, const std::function<void(Settings&)>& change) {
    REQUIRE(raw.insert({++id, text}).applied());
    const auto outcome = profiles.modify(id, [&](Profile& profile) { change(profile.settings); });
    return outcome.applied() ? column() : json(summary(outcome));
  }

  [[nodiscard]] json column() const { return json::parse(raw.find(id).value().settings); }
};

TEST_CASE_METHOD(SharedColumn, "an update keeps what the struct does not show of a JSON column") {
  const std::string text = R"({"theme": "dark", "mfa": {"on": [true, null, "\n"]},
      "seen": "2025-01-01T01:00:00.25+01:00", "slots": {"1": {"url": "a", "x": 1}, "2": {"x": 2}},
      "home": {"type": "link", "url": "h", "x": 3}})";
  json after = changed(text, [](Settings& it) {
    it.theme = "light";
    it.slots[1].url = "b";
    it.slots.erase(2);
    std::get<Link>(it.home.value()).url = "i";
  });
  CHECK(after["theme"] == "light");
  CHECK(after["mfa"] == json::parse(text)["mfa"]);
  CHECK(after["seen"] == "2025-01-01T01:00:00.25+01:00");
  CHECK(after["slots"] == json::parse(R"({"1": {"type": "link", "url": "b", "x": 1}})"));
  CHECK(after["home"] == json::parse(R"({"type": "link", "url": "i", "x": 3})"));

  after = changed(text, [](Settings& it) { it.home = Device{1, "d"}; });
  CHECK(after["home"] == json::parse(R"({"type": "device", "id": 1, "name": "d"})"));
}

TEST_CASE_METHOD(SharedColumn, "unknown keys follow a stored item's key") {
  json after = changed(R"({"devices": [{"id": 1, "x": 1}, {"id": 2, "x": 2}, {"id": 3, "x": 3}]})",
                       [](Settings& it) { it.devices = {{4, "new"}, {3, "c"}, {1, ""}}; });
  CHECK(after["devices"] == json::parse(R"([{"type": "device", "id": 4, "name": "new"},
      {"type": "device", "id": 3, "name": "c", "x": 3},
      {"id": 1, "x": 1}])"));
}

TEST_CASE_METHOD(SharedColumn, "an edit that would lose a keyless item's unknown keys is refused") {
  const std::string text = R"({"links": [{"url": "a", "x": 1}, {"url": "b"}]})";
  CHECK(changed(text, [](Settings& it) { it.links = {{"B"}, {"a"}}; })["links"] ==
        json::parse(R"([{"type": "link", "url": "B"}, {"url": "a", "x": 1}])"));
  CHECK(changed(text, [](Settings& it) { it.links = {{"b"}}; })["links"].size() == 1);
  CHECK(changed(R"({"links": [{"url": "a", "x": 1}, {"url": "a", "x": 2}]})",
                [](Settings& it) { it.links.pop_back(); }) == "invalid settings:unstorable");
  CHECK(changed(text, [](Settings& it) { it.links[0].url = "A"; }) ==
        "invalid settings:unstorable");
  CHECK(column() == json::parse(text));
  CHECK(summary(profiles.dry_run_update({id, {.links = {{"A"}}}})) == "settings:unstorable");
}

TEST_CASE_METHOD(SharedColumn, "a column's member is read under either name, and keeps its name") {
  const auto toggle = [](Settings& it) {
    CHECK(it.dark_mode);
    it.dark_mode = false;
  };
  json after = changed(R"({"darkMode": true})", toggle);
  CHECK((after["darkMode"] == false && !after.contains("dark_mode")));
  after = changed(R"({"dark_mode": true})", toggle);
  CHECK((after["dark_mode"] == false && !after.contains("darkMode")));
  for (const char* both :
       {R"({"darkMode": true, "dark_mode": false})", R"({"dark_mode": false, "darkMode": true})"})
    CHECK(changed(both, [](Settings& it) { it.theme = it.dark_mode ? "a" : "b"; })["theme"] == "a");
  after = changed(R"({"darkMode": true, "dark_mode": true})", toggle);
  CHECK((after["dark_mode"] == false && after["darkMode"] == false));

  after = changed(R"({"range": {"low": 1, "high": 2}})", [](Settings& it) { it.range.low += 10; });
  CHECK(after["range"] == json::parse(R"({"low": 11, "high": 2})"));

  REQUIRE(profiles.insert({++id, {.dark_mode = true, .range = {1, 2}}}).applied());
  CHECK((column()["darkMode"] == true && !column().contains("dark_mode")));
  CHECK(profiles.find(id).value().settings.range.low == 1);
}

TEST_CASE("a request has a JSON column's C++ names, as the receipts of every release have") {
  const auto text = validates::detail::JsonColumn<Settings>::to_value({});
  CHECK(json::parse(std::get<std::string>(text)).contains("dark_mode"));
}

TEST_CASE_METHOD(SharedColumn, "a stored item that lacks its key is matched as a keyless one") {
  const std::string text = R"({"devices": [{"name": "a", "x": 1}]})";
  CHECK(changed(text, [](Settings& it) { it.devices[0].id = 7; }) == "invalid settings:unstorable");
  CHECK(changed(text, [](Settings& it) { it.theme = "b"; })["devices"] ==
        json::parse(text)["devices"]);
}

template <class T>
json written_over(const T& value, const std::string& stored) {
  return json::parse(validates::detail::StoredJson<T>::write_over(value, &stored).value());
}

TEST_CASE("an unchanged value keeps what its codec does not read") {
  const std::map<std::string, Initial> initials{{"kept", {'a'}}, {"changed", {'c'}}};
  CHECK(written_over(initials, R"({"kept": "ann", "changed": "bo"})") ==
        json::parse(R"({"kept": "ann", "changed": "c"})"));
}

TEST_CASE("a transient member that an earlier release stored is neither read nor kept") {
  const std::string text = R"([{"host": "a", "password": "secret", "token": "", "x": 1}])";
  const json cleaned = json::parse(R"([{"host": "a", "token": "", "x": 1}])");
  const auto sessions = validates::detail::StoredJson<std::vector<AdminSession>>::read(text);
  CHECK(sessions.at(0).password.empty());
  CHECK(written_over(sessions, text) == cleaned);
  CHECK(written_over(std::vector{Sealed{sessions.at(0)}}, text) == cleaned);
}

TEST_CASE("a column is kept from receipts if any base makes a member inside it write-only") {
  using validates::detail::contains_write_only;
  CHECK(contains_write_only<std::vector<AdminSession>>());
  CHECK(contains_write_only<std::optional<Sealed>>());
  CHECK(!contains_write_only<Settings>());
}

}  // namespace shared_json_test
