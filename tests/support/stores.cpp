#include "support/stores.hpp"

#include <validates/store/memory.hpp>
#include <validates/store/postgres.hpp>
#include <validates/store/redis.hpp>
#include <validates/store/sqlite.hpp>

#include "support/servers.hpp"
#include "support/temp_dir.hpp"

#include <fmt/format.h>
#include <libpq-fe.h>

#include <algorithm>
#include <mutex>
#include <random>
#include <stdexcept>

namespace support {
namespace {

/// The program's one server of a kind, started on first use.
template <class Kind>
const Kind& shared() {
  static const Kind server;
  return server;
}

std::string unused_name() {
  std::random_device random;
  return fmt::format("test_{:08x}{:08x}", random(), random());
}

void create_schema(const std::string& conninfo, const std::string& name) {
  const std::unique_ptr<PGconn, void (*)(PGconn*)> connection{PQconnectdb(conninfo.c_str()),
                                                              PQfinish};
  const std::unique_ptr<PGresult, void (*)(PGresult*)> result{
      PQexec(connection.get(), ("CREATE SCHEMA " + name).c_str()), PQclear};
  if (PQresultStatus(result.get()) != PGRES_COMMAND_OK)
    throw std::runtime_error{PQerrorMessage(connection.get())};
}

}  // namespace

std::vector<std::string> store_kinds() { return {"memory", "sqlite", "postgres", "redis"}; }

std::vector<std::string> persistent_store_kinds() { return {"sqlite", "postgres", "redis"}; }

const PostgresServer& shared_postgres() { return shared<PostgresServer>(); }

struct Database::State {
  std::string kind;
  std::string name = unused_name();
  TempDir directory;
  std::mutex mutex;
  std::unique_ptr<validates::Store> store;
};

Database::Database(const std::string& kind) : state_{std::make_unique<State>()} {
  if (std::ranges::count(store_kinds(), kind) == 0) {
    throw std::invalid_argument{"no store is called " + kind};
  }
  state_->kind = kind;
  // The server starts before any fork, so that children share it.
  if (kind == "postgres") create_schema(conninfo(), name());
  if (kind == "redis") shared<RedisServer>();
}

Database::~Database() = default;

validates::Store& Database::store() {
  const std::scoped_lock lock{state_->mutex};
  if (!state_->store) {
    state_->store = state_->kind == "memory" ? std::make_unique<validates::MemoryStore>() : open();
  }
  return *state_->store;
}

std::unique_ptr<validates::Store> Database::open() const {
  const std::string& kind = state_->kind;
  if (kind == "sqlite")
    return std::make_unique<validates::SqliteStore>(state_->directory.path() / "test.db");
  if (kind == "postgres") return std::make_unique<validates::PostgresStore>(conninfo());
  if (kind == "redis")
    return std::make_unique<validates::RedisStore>(
        url(), validates::RedisOptions{.key_namespace = name(), .accept_data_loss = true});
  throw std::logic_error{kind + " is not persistent"};
}

const std::string& Database::name() const { return state_->name; }

std::string Database::conninfo() const {
  if (state_->kind != "postgres") throw std::logic_error{state_->kind + " has no conninfo"};
  return fmt::format("{} options=-csearch_path={}", shared<PostgresServer>().conninfo(), name());
}

std::string Database::url() const {
  if (state_->kind != "redis") throw std::logic_error{state_->kind + " has no URL"};
  return shared<RedisServer>().url();
}

}  // namespace support
