#pragma once

#include <validates/write/repository.hpp>

#include "support/summary.hpp"

#include <cstdint>
#include <string>
#include <utility>

// The stored models that tests share: each further `Repository<T>` costs compile time.
namespace support {

enum class State { open, paid, failed, closed };

struct Order {
  std::string id{};
  std::int64_t org = 1;
  std::string number{};
  State state = State::open;
  std::int64_t total = 10;
  std::int64_t version = 0;

  bool operator==(const Order&) const = default;
};

VALIDATES(Order, field<&Order::total>(greater_than<0>), primary_key<&Order::id>,
          uniqueness<&Order::number, &Order::org>,
          transitions<&Order::state>(starts_at<State::open>, from_to<State::open, State::paid>,
                                     from_to<State::open, State::failed>,
                                     from_to<State::paid, State::closed>),
          lock_version<&Order::version>)

/// It has no version.
struct Account {
  std::int64_t id = 0;
  std::int64_t balance = 0;

  bool operator==(const Account&) const = default;
};

VALIDATES(Account, primary_key<&Account::id>, field<&Account::balance>(greater_than_or_equal_to<0>))

/// A valid order whose number is its id.
inline Order order(const std::string& id) { return {.id = id, .number = id}; }

/// A change for `modify`. Being one type, it is compiled once.
struct Add {
  std::int64_t amount = 0;

  void operator()(Order& changed) const { changed.total += amount; }
  void operator()(Account& changed) const { changed.balance += amount; }
};

/// A repository whose table exists.
template <class T>
validates::Repository<T> created(validates::Store& store, const std::string& table,
                                 const validates::RepositoryOptions& options = {}) {
  validates::Repository<T> repository{store, table, options};
  repository.create_table();
  return repository;
}

}  // namespace support

BOOST_HANA_ADAPT_STRUCT(support::Order, id, org, number, state, total, version);
BOOST_HANA_ADAPT_STRUCT(support::Account, id, balance);
