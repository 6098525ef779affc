// Threads race to place and to pay the same orders, and then send every request again.
// Each order is placed once and paid once, whichever thread wins.

#include <validates/store/memory.hpp>
#include <validates/validates.hpp>
#include <validates/write/repository.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <future>
#include <map>
#include <string>
#include <string_view>
#include <vector>

enum class State { open, paid, closed };

struct Order {
  std::string id{};
  std::int64_t number{};
  State state{};
  std::int64_t total{};
  std::int64_t version{};
};

// clang-format off
VALIDATES(Order,
    field<&Order::total>(greater_than<0>),
    primary_key<&Order::id>,
    uniqueness<&Order::number>,
    transitions<&Order::state>(starts_at<State::open>,
                               from_to<State::open, State::paid>,
                               from_to<State::paid, State::closed>),
    lock_version<&Order::version>)
// clang-format on

namespace {

constexpr int clients = 8;
constexpr int order_count = 100;

std::string result_of(const validates::Outcome<Order>& outcome) {
  if (outcome.ok()) return outcome.applied() ? "applied" : "replayed";
  return std::string{outcome.report()[0].code()};
}

/// Runs each client on its own thread, where it sends a request for every order, and counts the
/// results.
void race(std::string_view title, const auto& send) {
  std::vector<std::future<std::vector<std::string>>> threads;
  threads.reserve(clients);
  for (int client = 0; client < clients; ++client) {
    threads.push_back(std::async(std::launch::async, [&send, client] {
      std::vector<std::string> results;
      for (int number = 1; number <= order_count; ++number)
        results.push_back(result_of(send(client, number)));
      return results;
    }));
  }

  std::map<std::string, int> counts;
  for (auto& thread : threads) {
    for (const std::string& result : thread.get()) ++counts[result];
  }
  fmt::print("{}:", title);
  for (const auto& [result, count] : counts) fmt::print(" {} {}", count, result);
  fmt::print("\n");
}

}  // namespace

int main() try {
  validates::MemoryStore store;
  validates::Repository<Order> orders{store, "orders"};
  orders.create_table();

  // Each client proposes an id of its own for the same order number.
  const auto place = [&orders](int client, int number) {
    const std::string id = fmt::format("{}-{}", client, number);
    return orders.insert({.id = id, .number = number, .total = 25}, {.key = "place-" + id});
  };
  const auto pay = [&orders](int client, int number) {
    const Order order = orders.find_by<&Order::number>(number).value();
    return orders.transition(order.id, State::paid,
                             {.key = fmt::format("pay-{}-{}", client, number)});
  };

  fmt::print("{} threads, {} orders\n", clients, order_count);
  race("Placing", place);
  race("Placing again", place);
  race("Paying", pay);
  race("Paying again", pay);
} catch (const std::exception& error) {
  fmt::print(stderr, "orders: {}\n", error.what());
  return 1;
}
