#include <validates/lock/lock.hpp>
#include <validates/lock/redis.hpp>
#include <validates/messaging/inbox.hpp>

#include "backend.hpp"
#include "compare.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

namespace backlog {
namespace {

using namespace bench;
using namespace std::chrono_literals;

/// Parks the messages behind a gap, and times the one that closes it. `mib` is the most memory
/// seen.
Side draining(const std::string& kind, std::int64_t parked, benchmark::Counter& mib) {
  return [kind, parked, &mib] {
    const Backend backend{kind, false};
    std::int64_t handled = 0;
    const validates::Inbox inbox{
        *backend.store, "bench",
        [&](const validates::Message& message, validates::Batch& /*batch*/) {
          require(message.sequence == ++handled, "messages in order");
          if (handled % 1000 == 0) mib = std::max<double>(mib, resident_mib());
        }};
    const auto deliver = [&](std::int64_t sequence) {
      inbox.receive({.id = std::to_string(sequence),
                     .stream = "s",
                     .sequence = sequence,
                     .payload = std::string(1000, 'x')});
    };
    for (std::int64_t sequence = 2; sequence <= parked + 1; ++sequence) deliver(sequence);
    const double each = timed(static_cast<std::size_t>(parked), [&] { deliver(1); });
    require(handled == parked + 1 && inbox.counts().parked == 0, "every message to be handled");
    return each;
  };
}

void drain(benchmark::State& state, const std::string& kind) {
  compare(state, draining(kind, 100'000, state.counters["a MiB"]),
          draining(kind, 10'000, state.counters["b MiB"]));
}

/// Holds them for five TTLs, then has a rival try each.
void many_locks(benchmark::State& state) {
  const support::RedisServer server;
  validates::RedisLeases leases{server.url(), {.accept_data_loss = true}};
  const validates::LockFactory factory{leases, {.ttl = 3s}};
  std::vector<validates::Lock> locks;
  while (state.KeepRunning()) {
    while (locks.size() < 10'000)
      locks.emplace_back(factory.make(std::to_string(locks.size()))).lock();
    std::this_thread::sleep_for(15s);
  }
  state.counters["lost"] =
      static_cast<double>(std::ranges::count_if(locks, [&](const validates::Lock& lock) {
        return lock.lost() || factory.make(lock.fence().name).try_lock();
      }));
}

}  // namespace

BENCHMARK_CAPTURE(drain, sqlite, "sqlite")
    ->Name("drain/sqlite message: of 10^5 : of 10^4")
    ->Iterations(1);
BENCHMARK_CAPTURE(drain, postgres, "postgres")
    ->Name("drain/postgres message: of 10^5 : of 10^4")
    ->Iterations(1);
BENCHMARK_CAPTURE(drain, redis, "redis")
    ->Name("drain/redis message: of 10^5 : of 10^4")
    ->Iterations(1);
BENCHMARK(many_locks)->Name("locks/10,000 on Redis")->Iterations(1);

}  // namespace backlog
