// Imports the ISO 3166-2 subdivisions into a SQLite file. Each entry's code is its idempotency key,
// so an import that is repeated, or killed and started again, writes nothing twice. Each
// subdivision needs its country, and its parent subdivision if it has one.

#include <validates/json/parse.hpp>
#include <validates/store/sqlite.hpp>
#include <validates/validates.hpp>
#include <validates/write/repository.hpp>

#include <fmt/core.h>
#include <sqlite3.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <fstream>
#include <iterator>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

struct Country {
  std::string code{};
};
VALIDATES(Country, primary_key<&Country::code>)

struct Subdivision {
  std::string code{};
  std::string country{};
  std::string name{};
  std::string type{};
  std::optional<std::string> parent{};
};

inline constexpr auto iso_code =
    validates::rule<"invalid", "must be like AD-02 or GB-ENG">([](const std::string& code) {
      constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
      constexpr std::string_view letters_and_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
      return code.size() >= 4 && code.size() <= 6 && code.find_first_not_of(letters) == 2 &&
             code[2] == '-' && code.find_first_not_of(letters_and_digits, 3) == std::string::npos;
    });

// clang-format off
VALIDATES(Subdivision,
    field<&Subdivision::code>(iso_code),
    field<&Subdivision::name>(presence, max_length<100>),
    field<&Subdivision::type>(presence, max_length<100>),
    primary_key<&Subdivision::code>,
    is::child_of<Country, &Subdivision::country>,
    is::child_of<Subdivision, &Subdivision::parent>,
    uniqueness<&Subdivision::name, &Subdivision::country>)
// clang-format on

/// A subdivision as the file has it, without its country.
struct Entry {
  std::string code{};
  std::string name{};
  std::string type{};
  std::optional<std::string> parent{};
};

struct IsoFile {
  std::vector<Entry> entries{};
};
VALIDATES(IsoFile, is::json_name<&IsoFile::entries, "3166-2">)

namespace {

using nlohmann::json;

/// Throws if the file as a whole is malformed. An error within one entry is reported later, when
/// that entry is imported.
void check_syntax_and_shape(const std::string& text) {
  constexpr auto unlimited = std::numeric_limits<std::size_t>::max();
  const auto file =
      validates::parse_json<IsoFile>(text, {.max_bytes = unlimited, .max_errors = unlimited});
  for (const validates::Error& error : file.report()) {
    if (error.code() != "missing" && error.code() != "wrong_type")
      throw std::runtime_error{error.full_message()};
    if (error.path_steps().size() <= 1)
      throw std::runtime_error{R"(expected {"3166-2": [...]}, but )" + error.full_message()};
  }
}

json read_entries(const std::string& path) try {
  std::ifstream file{path};
  if (!file) throw std::system_error{errno, std::generic_category()};
  const std::string text{std::istreambuf_iterator<char>{file}, {}};
  check_syntax_and_shape(text);
  return std::move(json::parse(text).at("3166-2"));
} catch (const std::exception& error) {
  throw std::runtime_error{fmt::format("cannot read {}: {}", path, error.what())};
}

/// The file gives most parents without their country, as "CT" for "ES-CT".
Subdivision subdivision_of(const Entry& entry) {
  Subdivision subdivision{.code = entry.code,
                          .country = entry.code.substr(0, entry.code.find('-')),
                          .name = entry.name,
                          .type = entry.type,
                          .parent = entry.parent};
  if (entry.parent && entry.parent->find('-') == std::string::npos)
    subdivision.parent = subdivision.country + "-" + *entry.parent;
  return subdivision;
}

class Importer {
 public:
  explicit Importer(validates::Store& store)
      : countries_{store, "countries"},
        subdivisions_{store,
                      "subdivisions",
                      {.parents = {validates::parent<&Subdivision::country>(countries_)}}} {
    subdivisions_.create_table();
  }

  /// An entry can come before its parent. Such entries are tried again for as long as others get
  /// in.
  void import_all(const json& entries) {
    std::vector<std::size_t> waiting(entries.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    for (bool last_pass = false; !waiting.empty();) {
      std::vector<std::size_t> early;
      for (const std::size_t position : waiting) {
        const validates::Report problems = import_one(entries[position]);
        if (problems.added("parent", "required") && !last_pass) {
          early.push_back(position);
        } else if (!problems.ok()) {
          print_refusal(position, entries[position], problems);
        }
      }
      last_pass = early.size() == waiting.size();
      waiting = std::move(early);
    }
    fmt::print("{} entries: {} applied, {} replayed, {} taken, {} bad\n", entries.size(), applied_,
               replayed_, taken_, bad_);
  }

 private:
  validates::Report import_one(const json& entry) {
    const auto parsed = validates::parse_json<Entry>(entry);
    if (!parsed.ok()) return parsed.report();
    const Subdivision subdivision = subdivision_of(*parsed.value());
    // The file has no list of countries, so each is added with its first valid subdivision.
    if (validates::is_valid(subdivision) && !countries_.find(subdivision.country))
      static_cast<void>(countries_.insert({subdivision.country}));
    const auto outcome = subdivisions_.insert(subdivision, {.key = subdivision.code});
    if (outcome.ok()) ++(outcome.applied() ? applied_ : replayed_);
    return outcome.report();
  }

  void print_refusal(std::size_t position, const json& entry, const validates::Report& problems) {
    ++(problems.added("name", "taken") ? taken_ : bad_);
    const std::string code = entry.contains("code") ? " " + entry["code"].dump() : "";
    fmt::print("  entry {}{}: {}\n", position + 1, code, problems);
  }

  validates::Repository<Country> countries_;
  validates::Repository<Subdivision> subdivisions_;
  int applied_ = 0;
  int replayed_ = 0;
  int taken_ = 0;
  int bad_ = 0;
};

/// Counts the rows with plain SQL, which works because the repository uses an ordinary table.
std::int64_t count_rows(const std::string& path) {
  sqlite3* database = nullptr;
  const int opened = sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> closer{database, sqlite3_close};

  sqlite3_stmt* query = nullptr;
  if (opened == SQLITE_OK)
    sqlite3_prepare_v2(database, "SELECT count(*) FROM subdivisions", -1, &query, nullptr);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> finalizer{query,
                                                                             sqlite3_finalize};
  if (sqlite3_step(query) != SQLITE_ROW) throw std::runtime_error{sqlite3_errmsg(database)};
  return sqlite3_column_int64(query, 0);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    fmt::print(stderr, "usage: import_subdivisions JSON_FILE DATABASE_FILE\n");
    return 2;
  }
  const json entries = read_entries(argv[1]);
  const std::string database = argv[2];

  validates::SqliteStore store{database};
  Importer{store}.import_all(entries);
  fmt::print("{} rows in {}\n", count_rows(database), database);
} catch (const std::exception& error) {
  fmt::print(stderr, "import_subdivisions: {}\n", error.what());
  return 1;
}
