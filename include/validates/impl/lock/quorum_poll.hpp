#pragma once

#include <validates/impl/lock/lease_validity.hpp>
#include <validates/impl/lock/redis_node.hpp>
#include <validates/lock/leases.hpp>
#include <validates/lock/quorum.hpp>
#include <validates/store/store_error.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace validates::detail {

/// Sends requests to one server of a quorum, in order and from a thread of its own. A release
/// therefore follows its acquire, and a server that hangs holds up no caller.
class QuorumMember {
 public:
  using Job = std::function<void(RedisNode&)>;

  QuorumMember(std::string_view url, const QuorumOptions& options)
      : node_{url, options.key_namespace, {options.timeout, 1, options.accept_data_loss}} {}
  QuorumMember(const QuorumMember&) = delete;
  QuorumMember& operator=(const QuorumMember&) = delete;

  /// Runs the queued jobs, and then ends the thread.
  ~QuorumMember() {
    post({});
    thread_.join();
  }

  void post(Job job) {
    const std::scoped_lock lock{mutex_};
    jobs_.push_back(std::move(job));
    posted_.notify_one();
  }

 private:
  Job next() {
    std::unique_lock lock{mutex_};
    posted_.wait(lock, [this] { return !jobs_.empty(); });
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  RedisNode node_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Job> jobs_;
  std::thread thread_{[this] {
    while (const Job job = next()) job(node_);
  }};
};

struct QuorumMembers {
  std::deque<QuorumMember> all;
  /// This mutex gives every member the requests in the same order, so that threads do not split the
  /// vote.
  std::mutex posting;
};

template <class Answer>
struct Poll {
  std::vector<Answer> answers{};
  std::vector<std::string> faults{};
  /// These are the faults that waiting does not cure, such as a server's settings.
  std::vector<StoreError> refusals{};
};

/// Sends the request to all members at once. Returns the replies when `enough` accepts them, when
/// all members have replied, at the timeout, or at `limit`. A member that has not begun the request
/// after twice the timeout drops it.
template <class Request, class Answer = std::invoke_result_t<const Request&, RedisNode&>>
Poll<Answer> poll_members(QuorumMembers& members, std::chrono::milliseconds timeout,
                          SteadyTime limit, Request request, const auto& enough) {
  struct Shared {
    Request request;
    std::mutex mutex{};
    std::condition_variable answered{};
    Poll<Answer> poll{};
  };
  const std::shared_ptr<Shared> shared{new Shared{std::move(request)}};
  const SteadyTime deadline = std::chrono::steady_clock::now() + timeout;
  std::unique_lock posting{members.posting};
  for (QuorumMember& member : members.all) {
    member.post([shared, stale_at = deadline + timeout](RedisNode& node) {
      if (std::chrono::steady_clock::now() > stale_at) return;
      try {
        Answer answer = std::as_const(shared->request)(node);
        const std::scoped_lock lock{shared->mutex};
        shared->poll.answers.push_back(std::move(answer));
      } catch (const StoreError& error) {
        const std::scoped_lock lock{shared->mutex};
        shared->poll.faults.emplace_back(error.what());
        if (error.cause() == StoreError::Cause::other) shared->poll.refusals.push_back(error);
      } catch (const std::exception& fault) {
        const std::scoped_lock lock{shared->mutex};
        shared->poll.faults.emplace_back(fault.what());
      }
      shared->answered.notify_one();
    });
  }
  posting.unlock();
  std::unique_lock lock{shared->mutex};
  const Poll<Answer>& poll = shared->poll;
  shared->answered.wait_until(lock, std::min(deadline, limit), [&] {
    return enough(poll.answers) || poll.answers.size() + poll.faults.size() == members.all.size();
  });
  return poll;
}

}  // namespace validates::detail
