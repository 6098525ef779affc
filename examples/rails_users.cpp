// Adopts a users table that Rails made, while plain SQL goes on writing to it.
// VALIDATES_POSTGRES is the connection string of a database in which this program may create and
// drop the schema validates_example.
#include <validates/store/postgres.hpp>
#include <validates/write/repository.hpp>

#include <fmt/format.h>
#include <libpq-fe.h>

#include <cstdint>
#include <cstdlib>
#include <future>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

struct User {
  std::int64_t id = 0;
  std::string email{};
  int logins = 0;
  std::optional<validates::Timestamp> deleted_at{};
  int lock_version = 0;
  validates::Timestamp created_at{};
  validates::Timestamp updated_at{};
};

VALIDATES(User, field<&User::email>(presence, is::email), primary_key<&User::id>,
          uniqueness<&User::email>(ignore_case, where_null<&User::deleted_at>),
          lock_version<&User::lock_version>)

namespace {

constexpr const char* rails_schema = R"(
  CREATE SCHEMA validates_example;
  SET search_path = validates_example;
  CREATE TABLE users (
    id bigserial PRIMARY KEY,
    email character varying NOT NULL,
    encrypted_password character varying NOT NULL DEFAULT '',
    sign_in_count integer NOT NULL DEFAULT 0,
    deleted_at timestamp(6),
    lock_version integer NOT NULL DEFAULT 0,
    created_at timestamp(6) NOT NULL DEFAULT now(),
    updated_at timestamp(6) NOT NULL DEFAULT now());
  CREATE UNIQUE INDEX index_users_on_lower_email ON users (lower(email)) WHERE deleted_at IS NULL;
)";

/// Stands in for the existing Rails application, which uses the table through plain SQL.
class OldApplication {
 public:
  explicit OldApplication(const char* conninfo) : connection_{PQconnectdb(conninfo), PQfinish} {}

  void run(const char* sql) const {
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result{PQexec(connection_.get(), sql),
                                                                PQclear};
    if (PQresultStatus(result.get()) != PGRES_COMMAND_OK)
      throw std::runtime_error{PQerrorMessage(connection_.get())};
  }

 private:
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
};

bool share_the_table(const OldApplication& rails, const char* conninfo) {
  using validates::column;
  validates::PostgresStore store{conninfo};
  const validates::Repository<User> users{
      store,
      "users",
      {.schema = "validates_example",
       .columns = {column<&User::id>({.generated = true}),
                   column<&User::logins>({.name = "sign_in_count"}),
                   column<&User::created_at>({.generated = true}),
                   column<&User::updated_at>({.generated = true})},
       .first_version = 0}};
  users.create_table();  // The table is compatible, so only the library's tables are created.

  rails.run("INSERT INTO users (email) VALUES ('Ann@example.com')");
  const auto twin = users.insert({.email = "ann@example.com"});
  fmt::print("Ann again: {}\n", twin.report());

  rails.run("UPDATE users SET deleted_at = now()");
  const User ann = users.insert({.email = "ann@example.com"}).record();
  fmt::print("Once the first is deleted, she gets the id {}\n", ann.id);

  constexpr int each = 100;
  auto old_logins = std::async(std::launch::async, [&] {
    for (int i = 0; i < each; ++i)
      rails.run("UPDATE users SET sign_in_count = sign_in_count + 1 WHERE deleted_at IS NULL");
  });
  for (int i = 0; i < each; ++i) {
    const auto login = users.modify(ann.id, [&](User& user) {
      ++user.logins;
      user.updated_at = store.now();
    });
    if (!login.ok()) throw validates::ValidationError{login.report()};
  }
  old_logins.get();
  const int logins = users.find(ann.id).value().logins;
  fmt::print("{} logins here and {} by plain SQL, at once, make {}\n", each, each, logins);
  return twin.report().added("email", "taken") && logins == 2 * each;
}

}  // namespace

int main() try {
  const char* conninfo = std::getenv("VALIDATES_POSTGRES");  // NOLINT(concurrency-mt-unsafe)
  if (conninfo == nullptr)
    throw std::runtime_error{"set VALIDATES_POSTGRES to a connection string"};
  const OldApplication rails{conninfo};
  rails.run(rails_schema);
  const bool nothing_lost = share_the_table(rails, conninfo);
  rails.run("SET client_min_messages = warning; DROP SCHEMA validates_example CASCADE");
  return nothing_lost ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
