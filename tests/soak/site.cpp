#include "soak/site.hpp"

#include <validates/lock/redis.hpp>
#include <validates/lock/store_leases.hpp>
#include <validates/store/postgres.hpp>
#include <validates/store/redis.hpp>
#include <validates/store/sqlite.hpp>

#include <hiredis/hiredis.h>
#include <libpq-fe.h>

#include <stdexcept>
#include <utility>

namespace soak {
namespace {

bool checkpoint_postgres(int port) {
  const std::unique_ptr<PGconn, void (*)(PGconn*)> connection{
      PQconnectdb(support::PostgresServer::conninfo(port).c_str()), PQfinish};
  const std::unique_ptr<PGresult, void (*)(PGresult*)> result{
      PQexec(connection.get(), "CHECKPOINT"), PQclear};
  return PQresultStatus(result.get()) == PGRES_COMMAND_OK;
}

bool checkpoint_redis(int port) {
  const std::unique_ptr<redisContext, void (*)(redisContext*)> connection{
      redisConnect("127.0.0.1", port), redisFree};
  if (!connection) return false;
  const std::unique_ptr<redisReply, void (*)(void*)> reply{
      static_cast<redisReply*>(redisCommand(connection.get(), "SAVE")), freeReplyObject};
  return reply && reply->type == REDIS_REPLY_STATUS;
}

}  // namespace

Site::Site(std::string store, Durability durability)
    : store_{std::move(store)}, durability_{durability} {
  const bool durable = durability != Durability::off;
  const bool synced = durability == Durability::synced;
  if (store_ == "postgres") {
    server_ = std::make_unique<support::PostgresServer>(
        support::Settings{{"synchronous_commit", durable ? "on" : "off"},
                          {"fsync", synced ? "on" : "off"},
                          {"shared_buffers", "256MB"}});
  } else if (store_ == "redis") {
    server_ = std::make_unique<support::RedisServer>(support::Settings{
        {"appendonly", durable ? "yes" : "no"}, {"appendfsync", synced ? "always" : "no"}});
  } else if (store_ != "sqlite") {
    throw std::invalid_argument{"no store is called " + store_};
  } else if (!durable) {
    throw std::invalid_argument{"the control needs postgres or redis"};
  }
}

Connection Site::connect(std::chrono::milliseconds timeout, std::optional<int> port) const {
  using namespace validates;
  if (store_ == "redis") {
    const std::string url = support::RedisServer::url(port.value_or(server_->port()));
    const bool unsynced = durability_ != Durability::synced;
    return {std::make_unique<RedisStore>(
                url, RedisOptions{.timeout = timeout, .accept_data_loss = unsynced}),
            std::make_unique<RedisLeases>(
                url, RedisLeaseOptions{.timeout = timeout, .accept_data_loss = unsynced})};
  }

  std::unique_ptr<Store> store;
  if (store_ == "postgres") {
    store = std::make_unique<PostgresStore>(
        support::PostgresServer::conninfo(port.value_or(server_->port())),
        PostgresOptions{.timeout = timeout});
  } else {
    using enum SqliteOptions::Synchronous;
    store = std::make_unique<SqliteStore>(
        directory_.path() / "soak.db",
        SqliteOptions{.timeout = timeout,
                      .synchronous = durability_ == Durability::synced ? full : normal});
  }
  auto leases = std::make_unique<StoreLeases>(*store);
  return {std::move(store), std::move(leases)};
}

void Site::checkpoint() const {
  if (durability_ != Durability::off) return;
  const auto save = store_ == "redis" ? checkpoint_redis : checkpoint_postgres;
  if (!save(server_->port())) throw std::runtime_error{"the checkpoint failed"};
}

}  // namespace soak
