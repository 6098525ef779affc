#include <validates/lock/once.hpp>
#include <validates/messaging/inbox.hpp>
#include <validates/messaging/outbox.hpp>

#include "golden/restored.hpp"
#include "golden/tenancy.hpp"
#include "messaging/listing.hpp"
#include "support/summary.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

#include <chrono>
#include <string>

// These tests open what two tenants left in shared tables, where only the receipts name a tenant.
namespace golden_tenants_test {

using namespace std::chrono_literals;
using namespace golden;
using Catch::Contains;
using shop::deliver;
using shop::listed;
using support::summary;
using validates::Batch;
using validates::Message;
using validates::OnceStatus;

/// The recorded receipts name their schemas, so the dump needs a database of its own.
std::string restore_tenants() {
  const support::Database unique{"postgres"};
  const std::string server = support::shared_postgres().conninfo();
  support::RawPostgres{server}("CREATE DATABASE " + unique.name() + " TEMPLATE template0");
  std::string conninfo = server + " dbname=" + unique.name();
  support::RawPostgres{conninfo}(read_dump("v2/tenants", "postgres.sql") + "; CREATE SCHEMA tc");
  return conninfo;
}

struct Service : Tenant {
  Service(const std::string& conninfo, const std::string& schema) : Tenant{conninfo, schema} {
    wallets.create_table();
  }

  /// Returns the id and sequence of each message that is pending after one more on each stream.
  [[nodiscard]] std::string send_and_relay(const Texts& streams) {
    const auto send = [&](Batch& batch) {
      for (const std::string& stream : streams) mail.send(batch, {"new", stream});
    };
    require(validates::transact(store, send).applied(), "a send");
    std::string text;
    mail.relay(
        [&](const Message& sent) { text += fmt::format("{}#{} ", sent.id, *sent.sequence); });
    return text;
  }

  [[nodiscard]] validates::OnceResult run(const std::string& key) const {
    return once(key, [](auto&, auto&) { return "ran now"; });
  }

  validates::StoreLeases leases{store};
  validates::LockFactory locks{leases};
  validates::Once once{store, locks};
  validates::Outbox mail{store, "mail"};
  validates::Inbox billing{store, "billing", [](const Message&, Batch&) {}};
};

struct Tenants {
  std::string conninfo = restore_tenants();
  Service shared{conninfo, "public"};
  Service a{conninfo, "ta"};
  Service b{conninfo, "tb"};
};

TEST_CASE_METHOD(Tenants, "Golden receipts replay for their own tenants") {
  for (Service* tenant : {&shared, &a, &b}) {
    CAPTURE(tenant->name);
    const auto outcomes = tenant->open_and_top_up({.key = "top up", .request = "add 5"});
    CHECK(summary(outcomes.at(0)) == "replayed");
    CHECK(outcomes.at(0).record() == Wallet{1, tenant->name, 0});
    REQUIRE(summary(outcomes.at(1)) == "replayed");
    CHECK(outcomes.at(1).record() == Wallet{1, tenant->name, 5});
    const auto batch = tenant->open_in_batch({.key = "batch", .request = "open 2"});
    REQUIRE(summary(batch) == "replayed");
    CHECK(batch.record(tenant->wallets, 0) == Wallet{2, tenant->name, 7});
  }
}

TEST_CASE_METHOD(Tenants, "Golden receipts are pruned by their own tenants") {
  Service newcomer{conninfo, "tc"};
  CHECK(validates::prune_batch_receipts(newcomer.store, 0s) == 0);
  for (Service* tenant : {&a, &shared, &b}) {
    CHECK(tenant->wallets.prune(0s) == 2);
    CHECK(validates::prune_batch_receipts(tenant->store, 0s) == 1);
  }
}

TEST_CASE_METHOD(Tenants, "Each tenant counts on from the golden leases and fences") {
  for (Service* tenant : {&shared, &a, &b}) {
    CAPTURE(tenant->name);
    validates::Lock lock = tenant->locks.make("job");
    REQUIRE(lock.try_lock());
    const validates::Fence fence = lock.fence();
    CHECK(fence.number == 5);
    CHECK_FALSE(validates::claim_fence(tenant->store, {"job", fence.issuer, 3, "third"}));
    CHECK(validates::claim_fence(tenant->store, fence));
    CHECK_FALSE(tenant->locks.make("held").try_lock());
  }
  const validates::Lease held = tenants_held_lease();
  CHECK(a.leases.renew({&held, 1}) == std::vector{validates::Leases::Renewal::renewed});
  a.leases.release(held);
  CHECK(b.leases.acquire({"held", "next", 1, 1h}).value().number == 2);
  CHECK(a.leases.acquire({"held", "other", 1, 1h}).value().number == 2);
}

TEST_CASE_METHOD(Tenants, "A tenant is refused golden rows that may be another's") {
  CHECK_THROWS_WITH(b.run("ta charge"), Contains("Once::adopt"));
  CHECK_THROWS_WITH(b.once.forget("ta refund"), Contains("Once::adopt"));
  CHECK(b.once.prune(0s) == 0);
  CHECK(b.run("new").status == OnceStatus::ran);
  CHECK_THROWS_WITH(b.billing.drain(), Contains("Inbox::adopt"));
  CHECK_THROWS_WITH(b.billing.receive({"tb-3", "tb", 3}), Contains("Inbox::adopt"));
  CHECK_THROWS_WITH(b.billing.dead(), Contains("Inbox::adopt"));
  CHECK_THROWS_WITH(b.mail.relay([](const Message&) {}), Contains("Outbox::adopt"));
  CHECK_THROWS_WITH(b.send_and_relay({"tb"}), Contains("Outbox::adopt"));
  CHECK(deliver({b.store, "another", [](const Message&, Batch&) {}}, {{"m"}}) == "handled");
}

TEST_CASE_METHOD(Tenants, "Tenants divide the golden effects among them") {
  const auto adopt = [](const Service& tenant) {
    return tenant.once.adopt([&](const std::string& key) { return key.starts_with(tenant.name); });
  };
  REQUIRE(b.run("ta's namesake").ok());
  CHECK(adopt(a) == 2);
  CHECK(adopt(a) == 0);
  CHECK_THROWS_WITH(b.run("tb charge"), Contains("Once::adopt"));
  CHECK(b.once.adopt([](const std::string&) { return true; }) == 2);
  for (const Service* tenant : {&a, &b}) {
    CHECK(tenant->run(tenant->name + " charge").value == "paid by " + tenant->name);
    CHECK(tenant->run(tenant->name + " refund").status == OnceStatus::in_doubt);
  }
  CHECK(shared.run("ta charge").value == "ran now");
  CHECK(a.once.prune(24h) == 1);
}

TEST_CASE_METHOD(Tenants, "Tenants divide the golden messages among them") {
  const auto owned_by = [](const Service& tenant) {
    return [&tenant](const Message& message) { return message.id.starts_with(tenant.name); };
  };
  CHECK(a.billing.adopt(owned_by(a)) == 4);
  CHECK(a.mail.adopt(owned_by(a)) == 2);
  for (const Service* tenant : {&shared, &a, &b})
    CHECK_THROWS_WITH(tenant->billing.drain(), Contains("Inbox::adopt"));
  CHECK(b.billing.adopt(owned_by(b)) == 4);
  CHECK(b.mail.adopt(owned_by(b)) == 2);

  for (Service* tenant : {&a, &b}) {
    const std::string& name = tenant->name;
    CHECK(listed(tenant->billing.parked()) == name + "-4:gap@3");
    CHECK(listed(tenant->billing.dead()) == name + "-2:closed");
    CHECK(deliver(tenant->billing,
                  {{name + "-1", name, 1}, {name + "-common", "common"}, {name + "-3", name, 3}}) ==
          "duplicate duplicate handled");
    CHECK(tenant->billing.counts().parked == 0);
    CHECK(tenant->billing.counts().dead == 1);
  }
  CHECK(a.send_and_relay({"common", "ta"}) == "ta-news#1 new#3 ta-mail#1 new#2 ");
  CHECK(b.send_and_relay({"common", "ta"}) == "tb-news#2 new#3 new#1 tb-mail#1 ");
  CHECK(shared.mail.empty());
  CHECK(deliver(Service{conninfo, "tc"}.billing, {{"ta-1", "ta", 1}}) == "handled");
}

TEST_CASE_METHOD(Tenants, "Several tenants can go on numbering a golden stream without messages") {
  REQUIRE(shared.mail.relay([](const Message&) {}) == 4);
  CHECK_THROWS_WITH(a.mail.empty(), Contains("Outbox::adopt"));
  for (const Service* tenant : {&a, &b}) {
    CHECK(tenant->mail.adopt([&](const Message& message) {
      return message.stream == tenant->name || message.stream == "common";
    }) == 0);
  }
  for (Service* tenant : {&a, &b})
    CHECK(tenant->send_and_relay({"common", tenant->name}) == "new#3 new#2 ");
}

TEST_CASE_METHOD(Tenants, "A borrowed connection finds golden messages after it changes its path") {
  const support::RawPostgres sql{conninfo};
  validates::PostgresStore store{sql.get()};
  sql("SET search_path = tc");
  const validates::Inbox inbox{store, "billing", [](const Message&, Batch&) {}};
  CHECK(inbox.counts().parked == 0);
  sql("SET search_path = public");
  CHECK(inbox.counts().parked == 2);
}

}  // namespace golden_tenants_test
