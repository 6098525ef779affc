#include <validates/impl/store/redis/server_requirements.hpp>
#include <validates/lock/redis.hpp>
#include <validates/store/redis.hpp>

#include "support/redis_admin.hpp"
#include "support/servers.hpp"
#include "support/store_fault.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <catch2/catch.hpp>

#include <chrono>
#include <deque>
#include <filesystem>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

namespace redis_settings_test {

using namespace std::chrono_literals;
using namespace validates::store;
using Catch::Contains;
using support::admin;
using support::fault;
using support::RedisServer;
using support::Settings;
using validates::Lease;
using validates::QuorumLeases;
using validates::RedisLeases;
using validates::RedisStore;
using Cause = validates::StoreError::Cause;

Table numbers() { return {"numbers", {{"id"}}, {0}}; }

Lease lease_of(const std::string& owner) { return {"name", owner, 1, 1h}; }

/// Checks that the store and the leases refuse the server for this reason, unless they have the
/// option.
void check_needs_the_option(const std::string& url, const std::string& reason) {
  const auto check_refuses = [&](const std::function<void()>& call) {
    CHECK_THAT(fault(Cause::other, call), Contains(reason) && Contains("appendonly yes") &&
                                              Contains("appendfsync always") &&
                                              Contains("accept_data_loss"));
  };
  check_refuses([&] { RedisStore{url}; });
  check_refuses([&] { std::ignore = RedisLeases{url, {.timeout = 30s}}.acquire(lease_of("ann")); });

  const Table table = numbers();
  RedisStore store{url, {.accept_data_loss = true}};
  store.prepare(table);
  CHECK(!store.commit({{insertion(table, {1})}}));
  CHECK(RedisLeases{url, {.timeout = 30s, .accept_data_loss = true}}.acquire(lease_of("bob")));
}

TEST_CASE("a Redis that does not sync each commit is refused", "[store][redis]") {
  const auto [settings, reason] = GENERATE(table<Settings, std::string>({
      {Settings{}, "has appendonly no"},
      {Settings{{"appendfsync", "always"}}, "has appendonly no"},
      {Settings{{"appendonly", "yes"}}, "has appendfsync everysec"},
      {Settings{{"appendonly", "yes"}, {"appendfsync", "no"}}, "has appendfsync no"},
      {Settings{
           {"appendonly", "yes"}, {"appendfsync", "always"}, {"no-appendfsync-on-rewrite", "yes"}},
       "has no-appendfsync-on-rewrite yes"},
  }));
  const RedisServer server{settings};
  check_needs_the_option(server.url(), reason);
}

TEST_CASE("a Redis that hides its settings is refused", "[store][redis]") {
  Settings settings = RedisServer::durable();
  SECTION("CONFIG is renamed") {
    settings["rename-command CONFIG"] = "HIDDEN";
    const RedisServer server{settings};
    check_needs_the_option(server.url(), "CONFIG GET");
  }
  SECTION("CONFIG is denied") {
    const RedisServer server{settings};
    admin(server, {"ACL", "SETUSER", "default", "-config"});
    check_needs_the_option(server.url(), "CONFIG GET");
  }
}

TEST_CASE("a Redis that syncs keeps its rows and leases through a crash", "[store][redis]") {
  RedisServer server{RedisServer::durable()};
  const Table table = numbers();
  RedisStore store{server.url()};
  RedisLeases leases{server.url(), {.timeout = 30s}};
  store.prepare(table);
  REQUIRE(!store.commit({{insertion(table, {1})}}));
  const auto first = leases.acquire(lease_of("ann")).value();
  server.kill();
  server.start();
  CHECK(store.read(table, {1}));
  CHECK(!leases.acquire(lease_of("bob")));
  leases.release(lease_of("ann"));
  CHECK(leases.acquire(lease_of("bob")).value().number > first.number);
}

TEST_CASE("a Redis that restarts without syncing is refused", "[store][redis]") {
  RedisServer server{{{"appendonly", "yes"}}};
  admin(server, {"CONFIG", "SET", "appendfsync", "always"});
  RedisStore store{server.url()};
  RedisLeases leases{server.url(), {.timeout = 30s}};
  REQUIRE(leases.acquire(lease_of("ann")));
  server.kill();
  server.start();
  CHECK_THAT(fault(Cause::other, [&] { store.prepare(numbers()); }), Contains("everysec"));
  CHECK_THAT(fault(Cause::other, [&] { std::ignore = leases.acquire(lease_of("bob")); }),
             Contains("everysec"));
}

TEST_CASE("a quorum counts only the servers that sync", "[store][redis][threads]") {
  std::deque<RedisServer> servers;
  std::vector<std::string> urls;
  for (const char* appendfsync : {"always", "everysec", "everysec"}) {
    const Settings settings{{"appendonly", "yes"}, {"appendfsync", appendfsync}};
    urls.push_back(servers.emplace_back(settings).url());
  }
  QuorumLeases leases{urls, {.timeout = 30s}};
  CHECK_THAT(fault(Cause::other, [&] { std::ignore = leases.acquire(lease_of("ann")); }),
             Contains("appendfsync always") && Contains("accept_data_loss"));
  CHECK(QuorumLeases{urls, {"other", 30s, true}}.acquire(lease_of("bob")));

  admin(servers[1], {"CONFIG", "SET", "appendfsync", "always"});
  CHECK(leases.acquire(lease_of("cat")));
}

TEST_CASE("a Redis before version 7 is refused by its version", "[store][redis]") {
  const auto why = [](const std::string& version) {
    return validates::store::detail::redis::why_unsupported("# Server\r\nredis_version:" + version +
                                                            "\r\nmaxmemory_policy:noeviction\r\n");
  };
  CHECK(why("6.2.14") == "its version is 6.2.14, and Redis 7 or later is needed");
  CHECK(!why("7.0.0"));
  CHECK(!why("10.1.0"));
}

// hiredis 0.14 sets the option itself. Version 1 does not, when it connects without waiting.
TEST_CASE("a Redis connection has TCP_NODELAY", "[store][redis]") {
  const RedisServer server;
  const RedisStore store{server.url(), {.accept_data_loss = true}};
  std::vector<bool> options;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/fd"}) {
    const int socket = std::stoi(entry.path().filename());
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    if (::getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size) != 0 ||
        peer.sin_family != AF_INET || ntohs(peer.sin_port) != server.port())
      continue;
    int is_on = 0;
    size = sizeof is_on;
    REQUIRE(::getsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &is_on, &size) == 0);
    options.push_back(is_on != 0);
  }
  CHECK(options == std::vector{true});
}

}  // namespace redis_settings_test
