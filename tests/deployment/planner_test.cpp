#include <validates/messaging/inbox.hpp>
#include <validates/messaging/outbox.hpp>

#include "deployment/common.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <memory>
#include <string>

// These tests count the rows that PostgreSQL reads, after its statistics have seen empty tables.
namespace planner_test {

using support::Account;
using support::RawPostgres;
using validates::Batch;
using validates::Message;

constexpr int backlog = 600;

struct Vacuumed {
  support::Database db{"postgres"};
  RawPostgres sql{db.conninfo()};
  std::unique_ptr<validates::Store> store =
      std::make_unique<validates::PostgresStore>(db.conninfo() + " application_name=" + db.name());

  /// Runs `work` on a few rows, so that the server keeps plans that it made for empty tables.
  void plan_while_empty(const std::string& tables, const auto& work) const {
    sql("VACUUM ANALYZE " + tables);
    for (int round = 0; round < 8; ++round) work(round);
  }

  /// A server process reports its counts when its connection ends.
  int rows_read() {
    store.reset();
    deployment::wait_until([&] {
      return sql("SELECT count(*) FROM pg_stat_activity WHERE application_name = current_schema") ==
             "0|";
    });
    return std::stoi(
        sql("SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE schemaname = "
            "current_schema) + "
            "sum(idx_tup_read) FROM pg_stat_user_indexes WHERE schemaname = current_schema"));
  }
};

TEST_CASE_METHOD(Vacuumed, "relaying reads a number of rows that is linear in the backlog") {
  {
    const validates::Outbox outbox{*store, "mail"};
    const auto send_ten = [&](Batch& batch) {
      for (int sent = 0; sent < 10; ++sent) outbox.send(batch, {.stream = "s"});
    };
    const auto send_and_relay = [&](int count) {
      for (int sent = 0; sent < count; sent += 10) REQUIRE(transact(*store, send_ten).applied());
      REQUIRE(outbox.relay([](const Message&) {}) == static_cast<std::size_t>(count));
    };
    plan_while_empty("validates_outbox", [&](int) { send_and_relay(10); });
    send_and_relay(backlog);
  }
  CHECK(rows_read() < 20 * backlog);
}

TEST_CASE_METHOD(Vacuumed, "an inbox reads a number of rows that is linear in the backlog") {
  const validates::Inbox inbox{*store, "orders", [](const Message&, Batch&) {}};
  const auto receive_reversed = [&](const std::string& stream, int count) {
    for (int sequence = count; sequence > 0; --sequence)
      inbox.receive({fmt::format("{}-{}", stream, sequence), stream, sequence});
  };
  plan_while_empty("validates_messages, validates_streams",
                   [&](int round) { receive_reversed(std::to_string(round), 2); });
  receive_reversed("long", backlog);
  REQUIRE(inbox.counts().parked == 0);
  CHECK(rows_read() < 50 * backlog);
}

TEST_CASE_METHOD(Vacuumed, "keyed writes read a number of rows that is linear in their count") {
  const auto accounts = support::created<Account>(*store, "accounts");
  const auto write = [&](int id) {
    REQUIRE(accounts.insert({id, 0}).applied());
    REQUIRE(accounts.modify(id, support::Add{1}, {.key = std::to_string(id), .request = "same"})
                .applied());
  };
  plan_while_empty("accounts, validates_receipts", write);
  for (int id = 100; id < 100 + backlog; ++id) write(id);
  REQUIRE(accounts.prune(std::chrono::seconds{0}) == backlog + 8);
  CHECK(rows_read() < 20 * backlog);
}

}  // namespace planner_test
