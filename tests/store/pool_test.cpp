#include <validates/impl/store/pool.hpp>

#include <catch2/catch.hpp>

#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <stdexcept>
#include <thread>

namespace pool_test {

using namespace std::chrono_literals;
using validates::store::Deadline;
using validates::store::detail::Pool;

Deadline in(std::chrono::milliseconds wait) { return std::chrono::steady_clock::now() + wait; }

TEST_CASE("a pool is bounded, reuses connections and replaces lost ones", "[store][threads]") {
  int opened = 0;
  bool refusing = true;
  Pool<int> pool{2, [&](Deadline) {
                   if (refusing) throw std::runtime_error{"refused"};
                   return std::make_unique<int>(++opened);
                 }};
  for (int tries = 0; tries < 3; ++tries) CHECK_THROWS_WITH(pool.borrow(in(0ms)), "refused");
  refusing = false;
  CHECK(**pool.borrow(in(0ms)) == 1);
  auto first = pool.borrow(in(0ms));
  auto second = pool.borrow(in(0ms));
  CHECK(**first == 1);
  CHECK(**second == 2);
  CHECK(!pool.borrow(in(5ms)));

  auto waiter = std::async(std::launch::async, [&] { return **pool.borrow(in(60s)); });
  second->discard();
  second.reset();
  CHECK(waiter.get() == 3);
}

/// A pool of four whose server accepts only `limit` connections. They are numbered from 1.
struct LimitedPool {
  std::atomic<int> limit = 1;
  std::atomic<int> opened = 0;
  std::atomic<int> refused = 0;
  Pool<int> pool{4, [this](Deadline) {
                   if (opened < limit) return std::make_unique<int>(++opened);
                   ++refused;
                   throw std::runtime_error{"too many clients"};
                 }};

  /// Borrows on another thread, and returns once that thread has failed to open a connection.
  auto start_refused_borrower() {
    const int before = refused;
    auto borrower = std::async(std::launch::async, [this] { return pool.borrow(in(60s)); });
    while (refused == before) std::this_thread::yield();
    std::this_thread::sleep_for(250ms);  // Nothing shows when the thread has begun to wait.
    return borrower;
  }
};

TEST_CASE_METHOD(LimitedPool, "a pool prefers an idle connection to opening one", "[store]") {
  limit = 2;
  auto kept = pool.borrow(in(0ms));
  auto broken = pool.borrow(in(0ms));
  kept.reset();
  broken->discard();
  broken.reset();
  CHECK(**pool.borrow(in(0ms)) == 1);
  CHECK(refused == 0);
}

TEST_CASE_METHOD(LimitedPool, "callers that cannot open a connection wait for a lent one in order",
                 "[store][threads]") {
  auto lent = pool.borrow(in(0ms));
  auto first = start_refused_borrower();
  auto second = start_refused_borrower();
  lent.reset();
  CHECK(**first.get() == 1);
  CHECK(**second.get() == 1);
}

TEST_CASE_METHOD(LimitedPool, "a pool throws the opening error when waiting cannot help",
                 "[store][threads]") {
  auto lent = pool.borrow(in(0ms));
  CHECK_THROWS_WITH(pool.borrow(in(5ms)), "too many clients");
  auto waiter = start_refused_borrower();
  lent->discard();
  lent.reset();
  CHECK(waiter.wait_for(30s) == std::future_status::ready);
  CHECK_THROWS_WITH(waiter.get(), "too many clients");
}

TEST_CASE_METHOD(LimitedPool, "a caller that failed to open does not stop others from opening",
                 "[store][threads]") {
  const auto lent = pool.borrow(in(0ms));
  auto waiter = start_refused_borrower();
  limit = 2;
  CHECK(**pool.borrow(in(60s)) == 2);
  CHECK(**waiter.get() == 2);
}

TEST_CASE("a caller that cannot open a connection waits for one that is being opened",
          "[store][threads]") {
  std::atomic<int> attempts = 0;
  Pool<int> pool{2, [&](Deadline) {
                   if (++attempts > 1) throw std::runtime_error{"too many clients"};
                   while (attempts == 1) std::this_thread::yield();
                   std::this_thread::sleep_for(20ms);
                   return std::make_unique<int>(1);
                 }};
  auto other = std::async(std::launch::async, [&] { return **pool.borrow(in(60s)); });
  CHECK(**pool.borrow(in(60s)) == 1);
  CHECK(other.get() == 1);
}

TEST_CASE_METHOD(LimitedPool, "discard_idle closes the idle connections and no others", "[store]") {
  limit = 9;
  auto lent = pool.borrow(in(0ms));
  {
    const auto second = pool.borrow(in(0ms));
    const auto third = pool.borrow(in(0ms));
  }
  pool.discard_idle();
  CHECK(!pool.borrow_idle());
  lent.reset();
  const auto survivor = pool.borrow(in(0ms));
  CHECK(**survivor == 1);
  CHECK(**pool.borrow(in(0ms)) == 4);
}

}  // namespace pool_test
