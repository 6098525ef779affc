// Every call of a store blocks its thread, so a service on an event loop makes those calls on a
// thread pool. Here a Boost.Asio coroutine awaits its writes while the loop goes on working.

#include <validates/store/sqlite.hpp>
#include <validates/write/repository.hpp>

#include <fmt/core.h>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <cstdint>
#include <exception>
#include <future>
#include <optional>
#include <type_traits>
#include <utility>

namespace asio = boost::asio;

struct Account {
  std::int64_t id{};
  std::int64_t balance{};
};
VALIDATES(Account, primary_key<&Account::id>, field<&Account::balance>(greater_than_or_equal_to<0>))

namespace {

/// Runs a blocking call on the pool. The awaiting coroutine resumes on its own executor, with the
/// call's result or its exception.
template <class Call, class Result = std::invoke_result_t<Call>>
asio::awaitable<Result> on_pool(asio::thread_pool& pool, Call call) {
  // `co_spawn` needs a result with a default constructor, which an outcome lacks.
  const auto task = [&]() -> asio::awaitable<std::optional<Result>> { co_return call(); };
  co_return *co_await asio::co_spawn(pool, task, asio::use_awaitable);
}

asio::awaitable<void> serve(asio::io_context& loop, asio::thread_pool& pool,
                            validates::Store& store) {
  const validates::Repository<Account> accounts{store, "accounts"};
  const auto open_account = [&] { return accounts.insert({.id = 1, .balance = 100}); };

  try {
    (void)co_await on_pool(pool, open_account);  // The table does not exist yet.
  } catch (const validates::StoreError& error) {
    fmt::print("The coroutine caught a StoreError: {}\n", error.what());
  }

  const auto opened = co_await on_pool(pool, [&] {
    accounts.create_table();
    return open_account();
  });
  fmt::print("Opening: {}\n", opened.status());

  // This write cannot finish until the loop has run other work, so a blocked loop would deadlock.
  // It waits only to prove that: a write's function should otherwise have no outside effects.
  const auto withdraw = [&](Account& account) {
    std::packaged_task<void()> other_work{[] { fmt::print("The loop works during the write\n"); }};
    const std::future<void> done = other_work.get_future();
    asio::post(loop, std::move(other_work));
    done.wait();
    account.balance -= 30;
  };
  const auto withdrawn = co_await on_pool(pool, [&] { return accounts.modify(1, withdraw); });
  fmt::print("Withdrawal: {}, leaving {}\n", withdrawn.status(), withdrawn.record().balance);
  fmt::print("Resumed on the loop: {}\n", loop.get_executor().running_in_this_thread());
}

}  // namespace

int main() try {
  validates::SqliteStore store{":memory:"};
  asio::io_context loop;
  asio::thread_pool pool{4};
  asio::co_spawn(loop, serve(loop, pool, store), [](const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  });
  loop.run();
} catch (const std::exception& error) {
  fmt::print(stderr, "event_loop: {}\n", error.what());
  return 1;
}
