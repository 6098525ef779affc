// Adopts tables shaped like those of Mastodon, Lobsters and Solidus, and races writes on them.
// VALIDATES_POSTGRES holds the connection string of an empty database. README.md has the details.

#include <validates/store/postgres.hpp>

#include "forum.hpp"
#include "microblog.hpp"
#include "shop.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libpq-fe.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;
using validates::Report;

/// The connection of the application that owns the tables.
class Owner {
 public:
  explicit Owner(const char* conninfo) : connection_{PQconnectdb(conninfo), PQfinish} {}

  /// Returns the first value that the last statement selects.
  std::string run(const std::string& sql) {
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result{
        PQexec(connection_.get(), sql.c_str()), PQclear};
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR)
      throw std::runtime_error{PQerrorMessage(connection_.get())};
    return PQntuples(result.get()) == 0 ? "" : PQgetvalue(result.get(), 0, 0);
  }

  /// Adds the indexes and foreign keys that a repository asks for.
  void fix(const std::vector<validates::store::Mismatch>& mismatches) {
    for (const auto& [problem, sql] : mismatches) {
      if (!sql.starts_with("CREATE ") && sql.find("FOREIGN KEY") == std::string::npos)
        throw std::runtime_error{problem};
      fmt::print("{}\n", sql);
      run(sql);
    }
  }

 private:
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
};

void expect(const std::string& what, const std::string& found, const std::string& wanted) {
  fmt::print("{}: {}\n", what, found);
  if (found != wanted) throw std::runtime_error{"expected " + wanted};
}

std::string codes_of(const Report& report) {
  std::vector<std::string> codes;
  for (const validates::Error& error : report)
    codes.push_back(fmt::format("{}:{}", error.path(), error.code()));
  return report.ok() ? "ok" : fmt::format("{}", fmt::join(codes, " "));
}

/// Runs `write(n)` for each n below `count` on a thread of its own, and counts the outcomes.
std::string race(int count, const std::function<Report(int)>& write) {
  std::vector<std::future<Report>> racers;
  racers.reserve(static_cast<std::size_t>(count));
  for (int n = 0; n < count; ++n) racers.push_back(std::async(std::launch::async, write, n));
  std::map<std::string, int> outcomes;
  for (std::future<Report>& racer : racers) ++outcomes[codes_of(racer.get())];
  std::vector<std::string> parts;
  parts.reserve(outcomes.size());
  for (const auto& [codes, times] : outcomes) parts.push_back(fmt::format("{} {}", times, codes));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void run_microblog(Owner& owner, validates::Store& store) {
  using namespace microblog;
  owner.run(schema);
  owner.run(R"(
    INSERT INTO accounts SELECT n, CASE n WHEN 9 THEN 'far.example' END FROM generate_series(1, 9) n;
    INSERT INTO statuses SELECT n, 1 FROM generate_series(1, 16) n;
    INSERT INTO statuses VALUES (17, 2, 1, 3))");
  const Tables tables{store};
  owner.fix(tables.polls.verify_table());
  owner.fix(tables.votes.verify_table());
  owner.fix(tables.pins.verify_table());

  const auto now = floor<std::chrono::seconds>(std::chrono::system_clock::now());
  Poll poll{
      .account_id = 1, .status_id = 1, .options = {" a", "a ", " "}, .expires_at = now + 1min};
  expect("a bad poll", codes_of(tables.polls.insert(poll).report()),
         "options[1]:taken expires_at:in");
  poll.account_id = 9;
  expect("the same from afar", codes_of(tables.polls.insert(poll).report()), "ok");

  for (const bool multiple : {false, true}) {
    poll = {0, 1, 1, {"tea ", "coffee"}, now + 1h, multiple};
    const std::int64_t id = tables.polls.insert(poll).record().id;
    expect("a bad vote", codes_of(tables.cast({0, 1, id, 2}).report()),
           ":no_such_option :own_poll");
    // Each of four accounts sends each of two choices twice.
    expect("votes",
           race(16, [&](int n) { return tables.cast({0, 2 + n / 4, id, n % 2}).report(); }),
           multiple ? "8 ok, 8 poll_id:already_voted" : "4 ok, 12 poll_id:already_voted");
    expect("the tallies agree with the votes",
           owner.run(fmt::format(R"(
      SELECT (votes_count, cached_tallies[1]) = (SELECT count(*), count(*) FILTER (WHERE choice = 0)
                                                 FROM poll_votes WHERE poll_id = polls.id)
      FROM polls WHERE id = {})",
                                 id)),
           "t");
  }

  expect("a bad pin", codes_of(tables.pins.insert({0, 1, 17}).report()),
         "account_id:equal_to :reblog :direct");
  expect("pins", race(16, [&](int n) { return tables.pins.insert({0, 1, n + 1}).report(); }),
         "11 account_id:too_many, 5 ok");
}

void run_forum(Owner& owner, validates::Store& store) {
  using namespace forum;
  owner.run(schema);
  const auto users = users_in(store);
  owner.fix(users.verify_table());

  const Blocklist blocked{{"spam.example"}};
  const auto sign_up = [&](int n, const std::string& name, const std::string& domain) {
    const std::string token = fmt::format("user_{}", n);
    const User user{.token = token,
                    .username = name,
                    .email = fmt::format("{}@{}", token, domain),
                    .password = "secret",
                    .password_digest = "the digest",
                    .session_token = token,
                    .settings = Settings{}};
    return users.insert(user, {}, blocked).report();
  };
  expect("a bad user", codes_of(sign_up(0, "Root", "spam.example")),
         "username:exclusion email:blocked");
  expect("sign-ups",
         race(16, [&](int n) { return sign_up(n, n % 2 == 0 ? "ada" : "ADA", "a.example"); }),
         "1 ok, 15 username:taken");
}

void run_shop(Owner& owner, validates::Store& store) {
  using namespace shop;
  owner.run(schema);
  owner.run("INSERT INTO spree_variants VALUES (1, 4.5)");
  const auto items = line_items_in(store);
  owner.fix(items.verify_table());

  expect("an unknown variant", codes_of(items.insert({.variant_id = 2}).report()),
         "variant_id:required");
  expect("too high a price",
         codes_of(items.insert({.variant_id = 1, .price = Money{"1e8"}}).report()),
         "price:unstorable");
  const int id =
      items.insert({.variant_id = 1, .quantity = -3, .price = Money{"19.99"}}).record().id;
  const auto add_one = [](LineItem& item) {
    ++item.quantity;
    item.price -= Money{"0.10"};
  };
  expect("additions", race(16, [&](int) { return items.modify(id, add_one).report(); }), "16 ok");
  expect("the line", owner.run("SELECT concat(quantity, ' at ', price) FROM spree_line_items"),
         "16 at 18.39");
}

}  // namespace

int main() try {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
  const char* const conninfo = std::getenv("VALIDATES_POSTGRES");
  if (conninfo == nullptr) throw std::invalid_argument{"set VALIDATES_POSTGRES"};
  Owner owner{conninfo};
  validates::PostgresStore store{conninfo};
  owner.run(validates::library_ddl(store));
  run_microblog(owner, store);
  run_forum(owner, store);
  run_shop(owner, store);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
