#include <validates/lock/once.hpp>
#include <validates/messaging/inbox.hpp>
#include <validates/messaging/outbox.hpp>
#include <validates/store/memory.hpp>

#include "messaging/listing.hpp"
#include "messaging/shop.hpp"
#include "support/raw_sql.hpp"

#include <catch2/catch.hpp>

#include <memory>
#include <string>

// The tenants of these tests reach the same library tables through their search paths.
namespace shared_tables_test {

using namespace shop;
using validates::Batch;
using validates::Inbox;
using validates::OnceStatus;

struct Services {
  validates::Store& store;
  validates::Repository<Order> orders = support::created<Order>(store, "orders");
  validates::StoreLeases leases{store};
  validates::LockFactory locks{leases};
  validates::Once once{store, locks, {.wait = 0s}};
  validates::Outbox outbox{store, "mail"};
  Inbox inbox{store, "billing", [this](const Message& message, Batch& batch) {
                batch.modify(orders, "x", support::Add{1});
                outbox.send(batch, {.stream = message.stream, .payload = message.payload});
              }};

  [[nodiscard]] std::string relayed() const {
    std::string text;
    outbox.relay([&](const Message& sent) {
      text += fmt::format("{}#{};", sent.payload, sent.sequence.value());
    });
    return text;
  }
};

/// Has two tenants. The second has a schema of its own, or is the one that has the shared tables.
struct Tenants {
  [[nodiscard]] std::unique_ptr<validates::Store> open(const support::Database& own) const {
    support::RawPostgres{own.conninfo()}(in_shared.orders.ddl());
    return std::make_unique<validates::PostgresStore>(own.conninfo() + "," + shared.name());
  }

  support::Database shared{"postgres"};
  support::Database schema_a{"postgres"};
  support::Database schema_b{"postgres"};
  Services in_shared{shared.store()};
  std::unique_ptr<validates::Store> store_a = open(schema_a);
  std::unique_ptr<validates::Store> store_b =
      GENERATE(true, false) ? open(schema_b) : shared.open();
  Services a{*store_a};
  Services b{*store_b};
};

validates::Once::Effect giving(const std::string& value) {
  return [value](const std::string&, const validates::Fence&) { return value; };
}

TEST_CASE_METHOD(Tenants, "tenants share no inbox and no outbox") {
  REQUIRE(b.orders.insert(support::order("x")).ok());
  CHECK(deliver(a.inbox, {numbered("s", 1, "of a")}) == "parked");
  CHECK(b.inbox.drain() == 0);
  CHECK(b.inbox.counts().parked == 0);
  CHECK_FALSE(b.inbox.discard("s1"));
  CHECK(deliver(b.inbox, {numbered("s", 1, "of b")}) == "handled");
  REQUIRE(a.orders.insert(support::order("x")).ok());
  CHECK(a.inbox.drain() == 1);

  CHECK(b.relayed() == "of b#1;");
  CHECK(b.outbox.empty());
  CHECK(a.relayed() == "of a#1;");
  CHECK(b.inbox.prune(0s) == 1);
  CHECK(deliver(a.inbox, {numbered("s", 1, "of a")}) == "duplicate");
}

TEST_CASE_METHOD(Tenants, "tenants share no key of an effect") {
  CHECK(b.once("charge", giving("of b")).value == "of b");
  CHECK(a.once("charge", giving("of a")).value == "of a");
  CHECK(b.once("charge", giving("again")).value == "of b");
  CHECK(b.once.prune(0s) == 1);
  CHECK(a.once("charge", giving("again")).value == "of a");

  const auto failing = [](auto&, auto&) -> std::string { throw std::domain_error{"failed"}; };
  CHECK_THROWS_AS(a.once("refund", failing), std::domain_error);
  CHECK_FALSE(b.once.forget("refund"));
  CHECK_FALSE(b.once.resolve("refund", "found"));
  CHECK(a.once("refund", giving("again")).status == OnceStatus::in_doubt);

  // No key that a client chooses can name another tenant's row.
  const std::string forged =
      fmt::format("validates:{}:{}:charge", schema_a.name().size(), schema_a.name());
  CHECK(b.once(forged, giving("own")).value == "own");
}

TEST_CASE_METHOD(Tenants,
                 "tenants whose leases are elsewhere do not wait for each other's effects") {
  validates::MemoryStore elsewhere;
  validates::StoreLeases leases{elsewhere};
  const validates::Once of_a{a.store, validates::LockFactory{leases}};
  const validates::Once of_b{b.store, validates::LockFactory{leases}, {.wait = 0s}};
  CHECK(of_a("charge", [&](const std::string& key, const validates::Fence&) {
          return of_b(key, giving("of b")).value;
        }).value == "of b");
}

TEST_CASE_METHOD(Tenants, "tenants share no lease and no fence") {
  validates::Lock of_b = b.locks.make("job");
  validates::Lock of_a = a.locks.make("job");
  REQUIRE(of_b.try_lock());
  CHECK(validates::claim_fence(b.store, of_b.fence()));
  CHECK(of_a.try_lock());
  CHECK_FALSE(a.locks.make("job").try_lock());

  for (const std::string& name : {std::string{"printer"}, std::string(2000, 'p')}) {
    CHECK(validates::claim_fence(b.store, {name, "counter", 9, "ninth"}));
    CHECK(validates::claim_fence(a.store, {name, "counter", 2, "second"}));
    CHECK_FALSE(validates::claim_fence(a.store, {name, "counter", 1, "first"}));
    validates::reset_fence(a.store, {name, "counter", 1, "first"});
    CHECK_FALSE(validates::claim_fence(b.store, {name, "counter", 8, "eighth"}));
  }
}

TEST_CASE_METHOD(Tenants, "a borrowed connection may switch tenants between messages and effects") {
  const support::RawPostgres sql{shared.conninfo()};
  validates::PostgresStore store{sql.get()};
  const Services services{store};
  for (const std::string fate : {"parked", "duplicate"}) {
    for (const support::Database* own : {&schema_a, &shared}) {
      sql(fmt::format("SET search_path = {}, {}", own->name(), shared.name()));
      CHECK(deliver(services.inbox, {numbered("s", 1, own->name())}) == fate);
      CHECK(services.once("charge", giving(own->name())).value == own->name());
    }
  }
}

}  // namespace shared_tables_test
