#include <validates/store/pool.hpp>

#include <catch2/catch.hpp>

#include <chrono>
#include <future>
#include <memory>
#include <stdexcept>

namespace pool_test {

using namespace std::chrono_literals;
using validates::store::detail::Deadline;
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

}  // namespace pool_test
