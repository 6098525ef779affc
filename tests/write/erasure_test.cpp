#include <validates/impl/store/library_tables.hpp>
#include <validates/json/parse.hpp>
#include <validates/write/repository.hpp>

#include "support/forwarding_store.hpp"
#include "support/joining_thread.hpp"
#include "support/models.hpp"
#include "support/raw_sql.hpp"
#include "support/stores.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

// Nothing of an erased record may outlive it: neither its values in a receipt, nor its version.
namespace erasure_test {

struct Login {
  std::string site{};
  std::string secret{};
};
VALIDATES(Login, is::json_write_only<&Login::secret>)

struct Person {
  std::int64_t id = 0;
  std::string email{};
  std::string digest{};
  std::vector<Login> logins{};
  int version = 0;
};
VALIDATES(Person, primary_key<&Person::id>, lock_version<&Person::version>,
          is::json_write_only<&Person::digest>, is::stored_as_json<&Person::logins>)

struct Note {
  std::int64_t id = 0;
  std::int64_t person = 0;
  std::optional<std::int64_t> reply_to{};
  std::string text{};
  int version = 0;
};
VALIDATES(Note, primary_key<&Note::id>, lock_version<&Note::version>,
          is::child_of<Person, &Note::person>(is::cascade),
          is::child_of<Note, &Note::reply_to>(is::cascade))

}  // namespace erasure_test

BOOST_HANA_ADAPT_STRUCT(erasure_test::Login, site, secret);
BOOST_HANA_ADAPT_STRUCT(erasure_test::Person, id, email, digest, logins, version);
BOOST_HANA_ADAPT_STRUCT(erasure_test::Note, id, person, reply_to, text, version);

namespace erasure_test {

using namespace std::chrono_literals;
using support::Account;
using support::created;
using support::Order;
using support::summary;
using validates::Batch;
using validates::Repository;
using validates::Status;
using validates::Store;
using validates::ValidationError;

/// Returns the results of all the rows in the table of receipts, as one text.
std::string receipts_in(Store& store) {
  using validates::detail::ReceiptColumn;
  std::string all;
  for (const auto& row :
       store.scan(validates::detail::receipts_table(), {.index = 0, .limit = 9999}))
    for (const std::byte byte : std::get<validates::Bytes>(row[ReceiptColumn::result]))
      all += static_cast<char>(byte);
  return all;
}

bool receipts_hold(Store& store, const std::string& text) {
  return receipts_in(store).find(text) != std::string::npos;
}

Person ann() { return {1, "ann@example.com", "DIGEST", {{"forum", "SECRET"}}}; }

Repository<Note> notes_of(Store& store, const Repository<Person>& people) {
  return created<Note>(store, "notes", {.parents = {validates::parent<&Note::person>(people)}});
}

TEST_CASE("no receipt holds a write-only member, and a replay reads it from the row") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto people = created<Person>(db.store(), "people");
  const auto insert_in_batch = [&](Batch& batch) { batch.insert(people, {2, "bob", "DIGEST"}); };
  const std::vector<Person> many{{3, "cy", "DIGEST"}};
  for (const Status status : {Status::applied, Status::replayed}) {
    const auto single = people.insert(ann(), {.key = "single"});
    CHECK(single.status() == status);
    CHECK(single.record().digest == "DIGEST");
    CHECK(single.record().logins.at(0).secret == "SECRET");
    const auto batch = transact(db.store(), insert_in_batch, {.key = "batch", .request = "bob"});
    CHECK(batch.record(people, 0).digest == "DIGEST");
    const auto bulk = people.insert_all(many, {.key = [](const Person& it) { return it.email; }});
    CHECK(bulk.at(0).record().digest == "DIGEST");
  }
  CHECK(receipts_hold(db.store(), "ann@example.com"));
  CHECK(!receipts_hold(db.store(), "DIGEST"));
  CHECK(!receipts_hold(db.store(), "SECRET"));
}

TEST_CASE("a replay invents no write-only member of a row that plain SQL has deleted") {
  support::SharedSql sql{GENERATE("sqlite", "postgres")};
  const auto people = created<Person>(sql.store(), "people");
  REQUIRE(people.insert(ann(), {.key = "k"}).applied());
  sql("DELETE FROM people");
  const auto repeat = people.insert(ann(), {.key = "k"});
  CHECK(repeat.status() == Status::replayed);
  CHECK_THROWS_AS(repeat.record(), ValidationError);
}

TEST_CASE("after an erase, receipts hold only the record's key, and still replay") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto people = created<Person>(db.store(), "people");
  const auto insert = [&] { return people.insert(ann(), {.key = "insert"}); };
  const auto modify = [&] {
    const auto rename = [](Person& it) { it.email = "ann@example.org"; };
    return people.modify(1, rename, {.key = "modify", .scope = "s", .request = "org"});
  };
  const auto both = [&] {
    const auto write = [&](Batch& batch) {
      batch.modify(people, 1, [](Person& it) { it.email = "ann@example.net"; });
      batch.insert(people, {2, "bob@example.com"});
    };
    return transact(db.store(), write, {.key = "batch", .request = "net"});
  };
  const auto erase = [&] { return people.erase(1, {.key = "erase"}); };
  REQUIRE((insert().applied() && modify().applied() && both().applied()));
  CHECK(erase().record().email == "ann@example.net");
  CHECK(!receipts_hold(db.store(), "ann@"));

  REQUIRE(people.insert({1, "another", "OTHER"}).applied());
  for (const auto& repeat : {insert(), modify(), erase()}) {
    CHECK(repeat.status() == Status::replayed);
    CHECK(!repeat.has_record());
    CHECK_THROWS_AS(repeat.record(), ValidationError);
    CHECK(repeat.key() == 1);
  }
  CHECK_THROWS_AS(both().record(people, 0), ValidationError);
  CHECK(both().key(people, 0) == 1);
  CHECK(both().record(people, 1).email == "bob@example.com");
  CHECK(summary(people.insert({1, "x"}, {.key = "insert"})) == "conflict :key_reused");

  CHECK(people.prune(0s) == 3);
  CHECK(validates::prune_batch_receipts(db.store(), 0s) == 1);
  CHECK(receipts_in(db.store()) == "");
}

TEST_CASE("a batch's receipt keeps nothing of the records that the batch itself erases") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto people = created<Person>(db.store(), "people");
  const auto notes = notes_of(db.store(), people);
  const auto write = [&](Batch& batch) {
    batch.insert(people, ann());
    batch.insert(notes, {.id = 1, .person = 1, .text = "PRIVATE"});
    batch.erase(people, 1);
    batch.insert(people, {1, "successor"});
  };
  const validates::WriteOptions options{.key = "k", .request = "r"};
  CHECK(transact(db.store(), write, options).record(notes, 1).text == "PRIVATE");
  CHECK(!receipts_hold(db.store(), "ann@"));
  CHECK(!receipts_hold(db.store(), "PRIVATE"));
  CHECK(transact(db.store(), write, options).record(people, 3).version == 2);
}

TEST_CASE("an erase by another spelling of the key reaches the record's receipts") {
  support::SharedSql sql{"sqlite"};
  sql(validates::library_ddl(sql.store()) +
      "CREATE TABLE orders (id text COLLATE NOCASE PRIMARY KEY, org integer NOT NULL, number text "
      "NOT NULL,"
      " state integer NOT NULL, total integer NOT NULL, version integer NOT NULL, UNIQUE (number, "
      "org))");
  const Repository<Order> orders{sql.store(), "orders"};
  REQUIRE(orders.insert({.id = "a", .number = "PRIVATE"}, {.key = "insert"}).applied());
  REQUIRE(orders.erase("A", {.key = "erase"}).applied());
  CHECK(!receipts_hold(sql.store(), "PRIVATE"));
}

TEST_CASE("a cascade takes its rows' receipts and versions with it, at any depth") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto people = created<Person>(db.store(), "people");
  const auto notes = notes_of(db.store(), people);
  REQUIRE((people.insert(ann()).applied() && people.insert({2, "bob"}).applied()));
  std::vector<Note> all;
  for (std::int64_t id = 1; id <= 300; ++id)
    all.push_back({.id = id, .person = 1 + id % 2, .text = id % 2 == 0 ? "GONE" : "KEPT"});
  all.push_back({.id = 301, .person = 2, .reply_to = 2, .text = "GONE"});
  const validates::BulkOptions<Note> keyed{
      .key = [](const Note& it) { return std::to_string(it.id); }};
  const Note copy = notes.insert_all(all, keyed).back().record();

  REQUIRE(people.erase(1).applied());
  CHECK(!receipts_hold(db.store(), "GONE"));
  CHECK(notes.insert_all(all, keyed).at(298).record().text == "KEPT");
  REQUIRE(notes.insert({.id = 301, .person = 2}).applied());
  CHECK(summary(notes.update({.id = 301, .person = 2, .version = copy.version})) ==
        "conflict version:stale_version");
}

TEST_CASE("an erase through a wrapper knows the children of the store inside") {
  support::Database db{"memory"};
  const auto people = created<Person>(db.store(), "people");
  const auto notes = notes_of(db.store(), people);
  REQUIRE(people.insert(ann()).applied());
  REQUIRE(notes.insert({.id = 1, .person = 1, .text = "GONE"}, {.key = "k"}).applied());
  validates::ForwardingStore wrapper{db.store()};
  REQUIRE(Repository<Person>{wrapper, "people"}.erase(1).applied());
  CHECK(!receipts_hold(db.store(), "GONE"));
}

/// Lets a rival write just before the next commit.
struct InterruptedStore final : support::ForwardingStore {
  using ForwardingStore::ForwardingStore;
  std::optional<Failure> commit(const Commit& commit, Deadline deadline) override {
    if (const auto rival = std::exchange(before_commit, nullptr)) rival();
    return ForwardingStore::commit(commit, deadline);
  }
  std::function<void()> before_commit;
};

TEST_CASE("an erase also reaches a receipt that is written just before its commit") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto accounts = created<Account>(db.store(), "accounts");
  REQUIRE(accounts.insert({1, 5}).applied());
  const auto change_nothing = [&] {
    return accounts.modify(1, support::Add{0}, {.key = "k", .request = "0"});
  };
  InterruptedStore interrupted{db.store()};
  interrupted.before_commit = [&] { REQUIRE(change_nothing().applied()); };
  REQUIRE(Repository<Account>{interrupted, "accounts"}.erase(1).applied());
  CHECK_THROWS_AS(change_nothing().record(), ValidationError);
}

TEST_CASE("a copy of an erased record cannot replace the next record under its key") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  const auto orders = created<Order>(db.store(), "orders");
  const Repository<Order> elsewhere{db.store(), "orders"};
  REQUIRE(elsewhere.insert(support::order("b")).applied());
  const Order copy = orders.insert(support::order("a")).record();
  const auto in_one_batch = [&](Batch& batch) {
    batch.erase(orders, "a");
    batch.insert(orders, {.id = "a", .number = "new"});
  };
  if (GENERATE(true, false)) {
    REQUIRE(transact(db.store(), in_one_batch).applied());
  } else {
    REQUIRE(orders.erase("a").applied());
    REQUIRE(elsewhere.insert({.id = "a", .number = "new"}).applied());
  }
  CHECK(summary(orders.update(copy)) == "conflict version:stale_version");
  CHECK(summary(orders.erase("a", {.version = copy.version})) == "conflict version:stale_version");
  CHECK(orders.find("a").value().number == "new");
}

TEST_CASE("only a generated key that can come again makes versions start higher") {
  support::SharedSql sql{"sqlite"};
  const bool reuses = GENERATE(true, false);
  sql(std::string{"CREATE TABLE people (id integer PRIMARY KEY"} +
      (reuses ? "" : " AUTOINCREMENT") +
      ", email text NOT NULL, digest text NOT NULL, logins text NOT NULL, version integer NOT "
      "NULL)");
  const Repository<Person> people{
      sql.store(), "people", {.columns = {validates::column<&Person::id>({.generated = true})}}};
  const Person copy = people.insert(ann()).record();
  REQUIRE(people.erase(copy.id).applied());
  const Person next = people.insert({.email = "bob"}).record();
  CHECK(std::pair{next.id, next.version} ==
        (reuses ? std::pair{copy.id, 2} : std::pair{copy.id + 1, 1}));
  CHECK(!people.update(copy).ok());
}

TEST_CASE("an insert from a snapshot that hides an erase of its key is refused") {
  support::SharedSql sql{"postgres"};
  const auto orders = created<Order>(sql.store(), "orders");
  const auto borrowed = sql.borrowing();
  const Repository<Order> in_transaction{*borrowed, "orders"};
  for (int erases = 0; erases < 2; ++erases) {
    REQUIRE(orders.insert(support::order("a")).applied());
    sql("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM orders");
    REQUIRE(orders.erase("a").applied());
    CHECK_THROWS_AS(in_transaction.insert(support::order("a")), validates::StoreError);
    sql("COMMIT");
  }
}

TEST_CASE("records that race for one key never share a version", "[threads]") {
  support::Database db{GENERATE(from_range(support::store_kinds()))};
  static_cast<void>(created<Order>(db.store(), "orders"));
  std::vector<std::vector<std::int64_t>> versions(4);
  {
    std::vector<support::JoiningThread> threads;
    threads.reserve(versions.size());
    for (std::vector<std::int64_t>& own : versions) {
      threads.emplace_back([&] {
        const Repository<Order> orders{db.store(), "orders"};
        for (int round = 0; round < 40; ++round) {
          const auto inserted = orders.insert(support::order("a"));
          if (inserted.applied()) own.push_back(inserted.record().version);
          static_cast<void>(orders.erase("a"));
        }
      });
    }
  }
  std::multiset<std::int64_t> all;
  for (const auto& own : versions) all.insert(own.begin(), own.end());
  CHECK(all.size() > 20);
  CHECK(std::set(all.begin(), all.end()).size() == all.size());
}

TEST_CASE("a tenant's erase leaves the receipts of another tenant's record with the same key") {
  support::SharedSql shared{"postgres"};
  shared(validates::library_ddl(shared.store()));
  const support::Database a{"postgres"};
  const support::Database b{"postgres"};
  const auto open = [&](const support::Database& tenant) {
    return validates::PostgresStore{tenant.conninfo() + " options=-csearch_path=" + tenant.name() +
                                    "," + shared.schema()};
  };
  auto store_a = open(a);
  auto store_b = open(b);
  const auto write = [](Store& store, const std::string& email) {
    const auto people = created<Person>(store, "people");
    const auto rename = [&](Batch& batch) {
      batch.modify(people, 1, [&](Person& it) { it.email += " again"; });
    };
    REQUIRE(people.insert({1, email}, {.key = "k"}).applied());
    REQUIRE(transact(store, rename, {.key = "k", .request = ""}).applied());
    return people;
  };
  const auto people_a = write(store_a, "of a");
  const auto people_b = write(store_b, "of b");
  REQUIRE(people_a.erase(1).applied());
  CHECK(!receipts_hold(shared.store(), "of a"));
  CHECK(people_b.insert({1, "of b"}, {.key = "k"}).record().email == "of b");
  CHECK(receipts_hold(shared.store(), "of b again"));
  CHECK(people_a.prune(0s) + people_b.prune(0s) == 2);
  CHECK(prune_batch_receipts(store_a, 0s) + prune_batch_receipts(store_b, 0s) == 2);
  CHECK(receipts_in(shared.store()) == "");
}

}  // namespace erasure_test
