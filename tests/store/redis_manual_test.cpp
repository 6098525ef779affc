#include <validates/lock/redis.hpp>
#include <validates/store/redis.hpp>
#include <validates/testing/store_conformance.hpp>

#include "support/clusters.hpp"
#include "support/redis_admin.hpp"

#include <catch2/catch.hpp>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

// These tests set up Redis with the very lines that the manual shows.
namespace redis_manual_test {

using namespace std::chrono_literals;
using support::RedisServer;

std::string line_of_manual(std::string_view start) {
  std::ifstream page{std::filesystem::path{__FILE__}.parent_path() /
                     "../../docs/reference/stores.md"};
  std::string line;
  while (std::getline(page, line) && !line.starts_with(start)) {
  }
  REQUIRE(line.starts_with(start));
  return line;
}

void run_words(const RedisServer& server, const std::string& line) {
  std::istringstream text{line};
  const std::vector<std::string> words{std::istream_iterator<std::string>{text}, {}};
  validates::store::detail::redis::Command command(words.size());
  for (const std::string& word : words) command.add(word);
  support::admin(server, command);
}

void add_user(const RedisServer& server, const std::string& more_rights = "") {
  run_words(server, "ACL SETUSER app on >secret " + line_of_manual("~{") + " " + more_rights);
}

void check_serves_the_user(std::string url, bool accept_data_loss) {
  url.insert(url.find("//") + 2, "app:secret@");
  validates::RedisStore store{url, {.timeout = 30s, .accept_data_loss = accept_data_loss}};
  CHECK(validates::testing::conformance_failures(store) == "");

  validates::RedisLeases leases{url, {.timeout = 30s, .accept_data_loss = accept_data_loss}};
  const validates::Lease lease{"name", "ann", 1, 1h};
  CHECK(leases.acquire(lease));
  CHECK(leases.renew({&lease, 1}).at(0) == validates::Leases::Renewal::renewed);
  leases.release(lease);
  CHECK(leases.acquire({"name", "bob", 2, 1h}));
}

TEST_CASE("the manual's settings and rights are enough for a stock Redis", "[store][redis]") {
  const RedisServer server;
  const std::string program = "redis-cli ";
  run_words(server, line_of_manual(program + "CONFIG SET").substr(program.size()));
  add_user(server);
  check_serves_the_user(server.url(), false);
}

void check_serves_the_user(const auto& cluster) {
  for (const auto& server : cluster.servers) add_user(*server, line_of_manual("+wait"));
  check_serves_the_user(cluster.url(), true);
}

TEST_CASE("the manual's rights are enough for Redis with replicas", "[.][clusters]") {
  SECTION("Sentinel") { check_serves_the_user(support::SentinelSet{1}); }
  SECTION("Cluster") { check_serves_the_user(support::RedisCluster{1}); }
}

}  // namespace redis_manual_test
