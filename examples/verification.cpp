// Concurrent identity-verification requests all pass "not verified yet", and each writes a success
// record for the same user. This example shows two fixes: a conditional uniqueness rule, and `once`
// in front of a plain file, which has no constraints at all.

#include <validates/lock/once.hpp>
#include <validates/store/memory.hpp>
#include <validates/validates.hpp>
#include <validates/write/repository.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <latch>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct Verification {
  std::int64_t request{};
  std::string user{};
  bool succeeded{};
};

// A user may fail any number of times, and succeed once.
VALIDATES(Verification, primary_key<&Verification::request>,
          uniqueness<&Verification::user>(where<&Verification::succeeded, true>))

namespace {

constexpr int requests = 8;
constexpr const char* user = "ada";

/// A temporary file with a line for each success.
class SuccessFile {
 public:
  SuccessFile() = default;
  SuccessFile(const SuccessFile&) = delete;
  SuccessFile& operator=(const SuccessFile&) = delete;
  ~SuccessFile() { static_cast<void>(std::remove(path_.c_str())); }

  void append() const {
    std::ofstream file{path_, std::ios::app};
    if (!(file << user << '\n' << std::flush))
      throw std::runtime_error{"cannot write " + path_.string()};
  }

  [[nodiscard]] int count() const {
    std::ifstream file{path_};
    int lines = 0;
    for (std::string line; std::getline(file, line);) ++lines;
    return lines;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                fmt::format("verifications-{:08x}.txt", std::random_device{}());
};

/// Handles every request on a thread of its own, and then counts the user's success records.
int check_then_act(const std::function<int()>& successes,
                   const std::function<void(int)>& record_success) {
  // The latch simulates a slow identity provider: every request is checked before any is answered.
  std::latch provider{requests};
  std::vector<std::future<void>> threads;
  threads.reserve(requests);
  for (int request = 1; request <= requests; ++request) {
    threads.push_back(std::async(std::launch::async, [&, request] {
      const bool verified_already = successes() > 0;
      provider.arrive_and_wait();
      if (!verified_already) record_success(request);
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
  return successes();
}

int with_a_check_alone() {
  const SuccessFile file;
  return check_then_act([&] { return file.count(); }, [&](int) { file.append(); });
}

int with_a_uniqueness_rule() {
  validates::MemoryStore store;
  validates::Repository<Verification> verifications{store, "verifications"};
  verifications.create_table();
  for (const int earlier : {-2, -1}) {
    if (!verifications.insert({earlier, user, false}).applied())
      throw std::logic_error{"a failed verification was refused"};
  }

  const auto successes = [&] {
    int count = 0;
    for (int request = 1; request <= requests; ++request)
      count += verifications.find(request) ? 1 : 0;
    return count;
  };
  return check_then_act(successes, [&](int request) {
    // Every insert except one is refused with the error `taken`.
    static_cast<void>(verifications.insert({request, user, true}));
  });
}

int with_once() {
  validates::MemoryStore store;
  validates::StoreLeases leases{store};
  const validates::Once once{store, validates::LockFactory{leases}};
  const SuccessFile file;

  const auto record_success = [&](int) {
    const validates::OnceResult result =
        once(fmt::format("verify {}", user), [&](const std::string&, const validates::Fence&) {
          file.append();
          return "verified";
        });
    if (result.value != "verified") throw std::logic_error{"a request got no result"};
  };
  return check_then_act([&] { return file.count(); }, record_success);
}

void show(std::string_view title, int records, int expected) {
  fmt::print("{}: {}\n", title, records);
  if (records != expected) throw std::logic_error{fmt::format("expected {}", expected)};
}

}  // namespace

int main() try {
  fmt::print("Success records after {} concurrent requests for one user\n", requests);
  show("With a check alone", with_a_check_alone(), requests);
  show("With a conditional uniqueness rule", with_a_uniqueness_rule(), 1);
  show("With once in front of a plain file", with_once(), 1);
} catch (const std::exception& error) {
  fmt::print(stderr, "verification: {}\n", error.what());
  return 1;
}
