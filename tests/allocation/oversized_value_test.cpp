#include <validates/json/parse.hpp>
#include <validates/messaging/inbox.hpp>
#include <validates/messaging/outbox.hpp>
#include <validates/store/memory.hpp>
#include <validates/write/repository.hpp>

#include "allocation/largest_allocation.hpp"
#include "support/summary.hpp"

#include <catch2/catch.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace oversized_value_test {

struct Page {
  std::string id = "a";
  std::string title = "a";
  std::string section{};
  std::optional<std::string> body{};
  validates::Bytes image{};
  std::map<std::string, std::vector<std::string>> tags{};
  int version = 1;
};
VALIDATES(Page, primary_key<&Page::id>, lock_version<&Page::version>,
          uniqueness<&Page::title>(ignore_case), is::indexed<&Page::section>,
          is::normalized<&Page::title>(is::trimmed), is::stored_as_json<&Page::tags>)

}  // namespace oversized_value_test

BOOST_HANA_ADAPT_STRUCT(oversized_value_test::Page, id, title, section, body, image, tags, version);

namespace oversized_value_test {

using support::summary;
using validates::Batch;

constexpr std::size_t too_large = validates::store::max_value_bytes + 1;

/// Returns the call's result, followed by " copied" if it made a large allocation.
std::string watching(const auto& call) {
  support::largest_allocation = 0;
  const std::string result = call();
  return support::largest_allocation < too_large / 2 ? result : result + " copied";
}

struct Site {
  Site() {
    pages.create_table();
    REQUIRE(pages.insert({}, {.key = "first"}).ok());
  }

  std::string in_batch(const auto& function) {
    return watching([&] {
      return summary(validates::transact(store, [&](Batch& batch) { function(batch); }));
    });
  }

  validates::MemoryStore store;
  validates::Repository<Page> pages{store, "pages"};
};

void inflate(Page& page, const std::string& member) {
  if (member == "id") page.id.assign(too_large, 'x');
  if (member == "title") page.title.assign(too_large, 'x');
  if (member == "body") page.body.emplace(too_large, 'x');
  if (member == "image") page.image.resize(too_large);
  if (member == "tags") page.tags["a"].emplace_back(too_large, 'x');
}

TEST_CASE_METHOD(Site, "every write refuses an oversized member without copying it") {
  const std::string member = GENERATE("id", "title", "body", "image", "tags");
  std::vector<Page> all(1);
  Page& page = all.front();
  inflate(page, member);
  const std::string error = member + ":unstorable";
  const std::string refused = "invalid " + error;

  CHECK(watching([&] { return summary(pages.insert(page)); }) == refused);
  CHECK(watching([&] { return summary(pages.insert(page, {.key = "k"})); }) == refused);
  CHECK(watching([&] { return summary(pages.insert_all(all).at(0)); }) == refused);
  CHECK(watching([&] { return summary(pages.update(page)); }) == refused);
  CHECK(watching([&] { return summary(pages.update(Page{}, page)); }) == refused);
  CHECK(watching([&] { return summary(pages.update(page, Page{})); }) ==
        (member == "id" ? "conflict :not_found" : "conflict version:stale_version"));
  CHECK(watching([&] { return summary(pages.dry_run_insert(page)); }) == error);
  CHECK(watching([&] { return summary(pages.dry_run_update(page)); }) == error);
  CHECK(in_batch([&](Batch& batch) { batch.insert(pages, page); }) == refused);
  CHECK(in_batch([&](Batch& batch) { batch.update(pages, page); }) == refused);
  CHECK(in_batch([&](Batch& batch) { batch.update(pages, Page{}, page); }) == refused);
  CHECK_FALSE(pages.insert(page, {.key = "first"}).ok());

  const auto hand_over = [&](Page& stored) { stored = std::move(page); };
  CHECK(watching([&] { return summary(pages.modify("a", hand_over)); }) == refused);
}

TEST_CASE_METHOD(Site, "a lookup by an oversized text finds nothing without copying it") {
  const std::string text(too_large, 'x');
  const auto found = [](bool any) { return any ? "some" : "none"; };
  CHECK(watching([&] { return found(pages.find(text).has_value()); }) == "none");
  CHECK(watching([&] { return found(pages.find_by<&Page::title>(text).has_value()); }) == "none");
  CHECK(watching([&] {
          auto listed = pages.list<&Page::section>(text);
          return found(listed.begin() != listed.end());
        }) == "none");
  CHECK(watching([&] { return summary(pages.erase(text)); }) == "conflict :not_found");
}

TEST_CASE_METHOD(Site, "an oversized idempotency key or scope is refused without a copy") {
  validates::WriteOptions options;
  options.key.assign(too_large, 'x');
  CHECK(watching([&] { return summary(pages.insert({}, options)); }) == "invalid :invalid_key");

  const std::vector<Page> all(2);
  validates::BulkOptions<Page> bulk{.key = [](const Page& page) { return page.id; }};
  bulk.scope = std::move(options.key);
  CHECK(watching([&] { return summary(pages.insert_all(all, bulk).at(1)); }) ==
        "invalid :invalid_key");
}

TEST_CASE_METHOD(Site, "an oversized fence is refused without a copy") {
  validates::WriteOptions options;
  options.fence.emplace().name.assign(too_large, 'x');
  const validates::BulkOptions<Page> bulk{.fence = options.fence};
  support::largest_allocation = 0;
  CHECK_THROWS_AS(pages.insert({}, options), std::invalid_argument);
  CHECK_THROWS_AS(pages.insert_all(std::vector<Page>(2), bulk), std::invalid_argument);
  CHECK(support::largest_allocation < too_large / 2);
}

TEST_CASE_METHOD(Site, "an oversized message is refused without a copy") {
  using validates::Message;
  const validates::Outbox outbox{store, "out"};
  const validates::Inbox inbox{store, "in", [](const Message&, Batch&) {}};
  Message message{.id = "1"};
  const auto part = GENERATE(&Message::id, &Message::stream, &Message::payload);
  (message.*part).assign(too_large, 'x');

  support::largest_allocation = 0;
  CHECK_THROWS_AS(inbox.receive(message), std::logic_error);
  CHECK_THROWS_AS(validates::transact(store, [&](Batch& batch) { outbox.send(batch, message); }),
                  std::logic_error);
  CHECK(support::largest_allocation < too_large / 2);
}

}  // namespace oversized_value_test
