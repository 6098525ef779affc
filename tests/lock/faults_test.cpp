// Locks whose servers fail, and the quorum's own duties.

#include <validates/lock/lock.hpp>
#include <validates/lock/redis.hpp>
#include <validates/store/memory.hpp>

#include "lock/sites.hpp"
#include "support/relay.hpp"

#include <catch2/catch.hpp>

#include <bitset>
#include <future>

namespace faults_test {

using namespace std::chrono_literals;
using namespace validates;
using Catch::Contains;
using sites::eventually;
using sites::is_free;
using sites::patience;
using sites::Site;
using support::RedisServer;
using support::Relay;

/// Leases in memory, with a tap.
struct Local {
  MemoryStore store;
  StoreLeases leases{store};
  sites::Tapped tapped{leases};
};

RedisLeases client_of(const RedisServer& server) {
  return RedisLeases{server.url(), {.timeout = patience, .accept_data_loss = true}};
}

TEST_CASE_METHOD(Local, "senseless TTLs, names and quorums are refused") {
  for (const auto ttl : {-1ms, 0ms, 9ms, 720h + 1ms, std::chrono::milliseconds::max()})
    CHECK_THROWS_WITH((LockFactory{leases, {.ttl = ttl}}), Contains("from 10 ms to 30 days"));
  CHECK(LockFactory{leases, {.ttl = 720h}}.make("longest").try_lock_for(std::chrono::hours::max()));
  for (const std::string& name : {std::string{}, std::string(513, 'x'), std::string{"\xff"}})
    CHECK_THROWS_WITH(LockFactory{leases}.make(name), Contains("a lock's name"));

  const std::vector<std::string> urls = Site{"quorum"}.urls();
  for (const auto& few : {std::vector{urls[0], urls[1]}, {urls[0], urls[1], urls[2], urls[0]}})
    CHECK_THROWS_WITH(QuorumLeases{few}, Contains("three or more"));
  CHECK_THROWS_AS((QuorumLeases{urls, {.timeout = 0ms}}), std::invalid_argument);
}

TEST_CASE_METHOD(Local, "a renewal that a release overtakes renews nothing", "[threads]") {
  std::atomic<bool> released = false;
  tapped.before_renewal = [&] { eventually([&] { return released.load(); }); };
  Lock lock = LockFactory{tapped, {.ttl = 3s}}.make("name");
  lock.lock();
  REQUIRE(eventually([&] { return tapped.renewals_begun > 0; }));
  lock.unlock();
  released = true;
  CHECK(eventually([&] { return tapped.gone == 1; }));
  CHECK(tapped.renewed == 0);
  CHECK(is_free(leases, "name"));
}

TEST_CASE_METHOD(Local, "a failed renewal is tried again, and later holds renew", "[threads]") {
  tapped.before_renewal = [&] {
    if (tapped.renewals_begun == 1) throw StoreError{StoreError::Cause::unreachable, "outage"};
  };
  Lock lock = LockFactory{tapped, {.ttl = 3s}}.make("name");
  for (int hold = 0; hold < 2; ++hold) {
    const std::scoped_lock held{lock};
    const int before = tapped.renewed;
    CHECK(eventually([&] { return tapped.renewed > before; }));
    CHECK_FALSE(lock.lost());
  }
}

#ifdef VALIDATES_HAS_STOP_TOKEN
TEST_CASE_METHOD(Local, "the token fires while a renewal hangs", "[threads]") {
  std::promise<void> ended;
  tapped.before_renewal = [end = ended.get_future().share()] { end.wait(); };
  Lock lock = LockFactory{tapped, {.ttl = 100ms}}.make("name");
  lock.lock();
  CHECK(eventually([token = lock.stop_token()] { return token.stop_requested(); }));
  ended.set_value();
  CHECK(lock.lost());
}

TEST_CASE_METHOD(Local, "a callback may unlock or destroy the last lock", "[threads]") {
  const bool destroys = GENERATE(false, true);
  std::optional lock{LockFactory{leases, {.ttl = 50ms, .renew = false}}.make("name")};
  lock->lock();
  std::atomic<bool> done = false;
  const std::stop_callback callback{lock->stop_token(), [&] {
                                      destroys ? lock.reset() : lock->unlock();
                                      done = true;
                                    }};
  REQUIRE(eventually([&] { return done.load(); }));
  CHECK(is_free(leases, "name"));
}
#endif

TEST_CASE_METHOD(Local, "a lock that may have been granted unseen is freed with its handle") {
  tapped.after_acquire = [] { throw StoreError{StoreError::Cause::unreachable, "cut", true}; };
  std::optional lock{LockFactory{tapped}.make("name")};
  CHECK_THROWS_AS(lock->try_lock(), StoreError);
  CHECK_FALSE(is_free(leases, "name"));
  lock.reset();
  CHECK(is_free(leases, "name"));
}

TEST_CASE("an acquire whose reply is cut off is held once", "[threads]") {
  const RedisServer server;
  Relay relay{server.port()};
  RedisLeases leases{RedisServer::url(relay.port()),
                     {.timeout = patience, .accept_data_loss = true}};
  Lock lock = LockFactory{leases}.make("name");
  REQUIRE(is_free(leases, "name"));
  relay.plan({});
  REQUIRE(lock.try_lock());
  CHECK(lock.fence().number == 3);  // the server granted both requests
  lock.unlock();
  CHECK(is_free(leases, "name"));
}

TEST_CASE("a server that is down is an error to acquire, and none to release", "[threads]") {
  RedisServer server;
  RedisLeases leases = client_of(server);
  const LockFactory locks{leases};
  Lock lock = locks.make("name");
  Lock forgotten = locks.make("forgotten");
  lock.lock();
  forgotten.lock();
  const Fence before = lock.fence();
  server.kill();
  lock.unlock();
  CHECK_THROWS_AS(lock.try_lock_for(20ms), StoreError);

  server.start();
  forgotten.unlock();
  REQUIRE(lock.try_lock());
  CHECK(lock.fence().issuer != before.issuer);  // it has lost its count
}

TEST_CASE("a frozen server is asked nothing after the deadline", "[threads]") {
  const RedisServer server;
  RedisLeases leases{server.url(), {.timeout = 200ms, .accept_data_loss = true}};
  sites::Tapped tapped{leases};
  Lock lock = LockFactory{tapped}.make("name");
  REQUIRE(lock.try_lock_for(patience));
  lock.unlock();
  server.freeze();
  tapped.acquires = 0;
  CHECK_THROWS_AS(lock.try_lock_for(20ms), StoreError);
  CHECK(tapped.acquires == 1);
}

TEST_CASE("a quorum grants nothing with three of five down or frozen", "[threads]") {
  Site site{GENERATE("quorum, two down", "quorum, two frozen")};
  QuorumLeases leases{site.urls(), {.timeout = 100ms, .accept_data_loss = true}};
  site.servers[1].kill();
  CHECK_THROWS_WITH(LockFactory{leases}.make("name").try_lock_for(20ms),
                    Contains("of 5 Redis servers answered"));
}

TEST_CASE("a quorum that breaks up before the write-back is unreachable, not held", "[threads]") {
  const Site site{"quorum, two down"};
  Relay relay{site.servers[1].port()};
  std::vector<std::string> urls = site.urls();
  urls[1] = RedisServer::url(relay.port());
  QuorumLeases leases{urls, {.timeout = patience, .accept_data_loss = true}};
  REQUIRE(is_free(leases, "name"));
  relay.plan({.spared = 1});
  CHECK_THROWS_WITH(is_free(leases, "name"), Contains("only 2 of 5"));
  CHECK(is_free(leases, "name"));
}

TEST_CASE("a quorum that answers after the lease's validity grants nothing", "[threads]") {
  const Site site{"quorum"};
  QuorumLeases leases{site.urls(), {.timeout = patience, .accept_data_loss = true}};
  for (std::size_t at = 0; at < 3; ++at) site.servers[at].freeze();
  auto slow =
      std::async(std::launch::async, [&] { return leases.acquire({"name", "me", 1, 100ms}); });
  // The request has begun once it has counted on a server that runs.
  RedisLeases witness = client_of(site.servers[4]);
  std::int64_t own = 0;
  CHECK(eventually(
      [&] { return witness.acquire({"other", "witness", 1, 1h}).value().number > ++own; }));
  std::this_thread::sleep_for(100ms);
  for (const RedisServer& server : site.servers) server.thaw();
  CHECK_FALSE(slow.get());

  // Leftovers that no release has reached keep others out, but not their owner.
  for (std::size_t at = 0; at < 3; ++at)
    REQUIRE(client_of(site.servers[at]).acquire({"name", "me", 2, 1h}));
  CHECK_FALSE(leases.acquire({"name", "you", 1, 1h}));
  CHECK(leases.acquire({"name", "me", 3, 1h}));
}

TEST_CASE("a quorum's fences rise whichever majority grants, and a minority is given back",
          "[threads]") {
  const Site site{"quorum"};
  for (int lead = 0; lead < 20; ++lead)
    REQUIRE(client_of(site.servers[0]).acquire({"other", "rival", 1, 1h}));

  const Lease rival{"name", "rival", 1, 1h};
  std::int64_t latest = 0;
  for (unsigned set = 0; set < 32; ++set) {
    const std::bitset<5> open{set};
    if (open.count() != 2 && open.count() != 3) continue;
    CAPTURE(open);
    for (std::size_t at = 0; at < open.size(); ++at) {
      RedisLeases server = client_of(site.servers[at]);
      REQUIRE(server.acquire(rival));  // the former round has left nothing
      if (open[at]) server.release(rival);
    }
    QuorumLeases leases{site.urls(), {.timeout = patience, .accept_data_loss = true}};
    Lock lock = LockFactory{leases}.make("name");
    const std::unique_lock held{lock, std::try_to_lock};
    REQUIRE(held.owns_lock() == (open.count() == 3));
    if (!held) continue;
    CHECK(lock.fence().number > latest);
    latest = lock.fence().number;
  }
}

}  // namespace faults_test
