// A shop's outbox feeds a Redis stream, and two consumer processes share one inbox behind a
// consumer group. Events arrive twice and out of order, and each takes effect once and in order.
// VALIDATES_REDIS names the server, as redis://HOST:PORT. Start it with
// `redis-server --appendonly yes --appendfsync always`.

#include <validates/messaging/inbox.hpp>
#include <validates/messaging/outbox.hpp>
#include <validates/store/redis.hpp>
#include <validates/validates.hpp>
#include <validates/write/repository.hpp>

#include <fmt/core.h>
#include <hiredis/hiredis.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

enum class State { open, paid, closed, failed };

struct Order {
  std::string id{};
  State state = State::open;
  /// The version rises by 1 with each change to the order.
  int version = 0;

  bool operator==(const Order&) const = default;
};

VALIDATES(Order, primary_key<&Order::id>, lock_version<&Order::version>,
          transitions<&Order::state>(starts_at<State::open>, from_to<State::open, State::paid>,
                                     from_to<State::open, State::failed>,
                                     from_to<State::paid, State::closed>))

namespace {

using validates::Batch;
using validates::Message;
using Orders = validates::Repository<Order>;

constexpr int order_count = 30;

/// A Redis stream with one consumer group.
class Broker {
 public:
  /// Each pair holds the id of an entry in the stream, and that entry's message.
  using Entries = std::vector<std::pair<std::string, Message>>;

  Broker(const std::string& url, std::string prefix) : prefix_{std::move(prefix)} {
    const std::size_t host = url.find("//") + 2;
    const std::size_t colon = url.rfind(':');
    if (!url.starts_with("redis://") || colon < host)
      throw std::invalid_argument{"the server must be given as redis://HOST:PORT"};
    connection_.reset(
        redisConnect(url.substr(host, colon - host).c_str(), std::stoi(url.substr(colon + 1))));
    if (!connection_ || connection_->err != 0) throw std::runtime_error{"cannot connect to " + url};
  }

  void create() { run({"XGROUP", "CREATE", events_, "billing", "0", "MKSTREAM"}); }

  void publish(const Message& message) {
    run({"XADD", events_, "*", "id", message.id, "stream", message.stream, "sequence",
         std::to_string(message.sequence.value()), "payload", message.payload});
  }

  /// Returns new entries. If there are none, claims the entries that a consumer took and has not
  /// acknowledged for 200 ms.
  Entries fetch(const std::string& consumer) {
    const Reply fresh = run({"XREADGROUP", "GROUP", "billing", consumer, "COUNT", "5", "BLOCK",
                             "50", "STREAMS", events_, ">"});
    if (fresh->type != REDIS_REPLY_NIL) return entries_in(*fresh->element[0]->element[1]);
    return entries_in(*run({"XAUTOCLAIM", events_, "billing", consumer, "200", "0"})->element[1]);
  }

  void acknowledge(const std::string& entry) {
    run({"XACK", events_, "billing", entry});
    run({"XDEL", events_, entry});
  }

  void close() { run({"SET", closed_, "1"}); }

  /// Returns true if the stream is closed and every entry has been acknowledged.
  bool finished() {
    return run({"EXISTS", closed_})->integer == 1 && run({"XLEN", events_})->integer == 0;
  }

  /// Removes all the keys of this run, including the keys of its store.
  void clean_up() {
    const Reply keys = run({"KEYS", prefix_ + "*"});
    for (const redisReply* key : std::span{keys->element, keys->elements}) run({"DEL", text(key)});
  }

 private:
  using Reply = std::unique_ptr<redisReply, void (*)(void*)>;

  static std::string text(const redisReply* reply) { return {reply->str, reply->len}; }

  static Entries entries_in(const redisReply& list) {
    Entries entries;
    for (const redisReply* entry : std::span{list.element, list.elements}) {
      const auto field = [&](int at) { return text(entry->element[1]->element[2 * at + 1]); };
      entries.emplace_back(text(entry->element[0]), Message{.id = field(0),
                                                            .stream = field(1),
                                                            .sequence = std::stoll(field(2)),
                                                            .payload = field(3)});
    }
    return entries;
  }

  Reply run(const std::vector<std::string>& words) {
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string& word : words) {
      starts.push_back(word.data());
      sizes.push_back(word.size());
    }
    Reply reply{
        static_cast<redisReply*>(redisCommandArgv(connection_.get(), static_cast<int>(words.size()),
                                                  starts.data(), sizes.data())),
        freeReplyObject};
    if (!reply) throw std::runtime_error{connection_->errstr};
    if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error{text(reply.get())};
    return reply;
  }

  std::unique_ptr<redisContext, void (*)(redisContext*)> connection_{nullptr, redisFree};
  std::string prefix_;
  std::string events_ = prefix_ + "events";
  std::string closed_ = prefix_ + "closed";
};

/// The connections of one process. The shop and billing each have their own table of orders.
struct Site {
  Site(const std::string& url, const std::string& run)
      : store{url, {.key_namespace = run}}, broker{url, "{" + run + "}:"} {
    shop.create_table();
    billing.create_table();
  }

  validates::RedisStore store;
  Broker broker;
  Orders shop{store, "shop_orders"};
  Orders billing{store, "billing_orders"};
};

void apply(const Message& event, Batch& batch, const Orders& orders) {
  const std::map<std::string, State> states{
      {"paid", State::paid}, {"closed", State::closed}, {"failed", State::failed}};
  if (event.payload == "open")
    batch.insert(orders, {.id = event.stream});
  else
    batch.transition(orders, event.stream, states.at(event.payload));
}

validates::Inbox inbox_of(Site& site) {
  return {site.store, "billing",
          [&site](const Message& event, Batch& batch) { apply(event, batch, site.billing); }};
}

void produce(Site& site) {
  const validates::Outbox outbox{site.store, "shop"};
  for (int number = 0; number < order_count; ++number) {
    using Life = std::vector<std::string>;
    for (const std::string& step :
         number % 3 == 0 ? Life{"open", "failed"} : Life{"open", "paid", "closed"}) {
      const Message event{.stream = std::to_string(number), .payload = step};
      const auto outcome = validates::transact(site.store, [&](Batch& batch) {
        apply(event, batch, site.shop);
        outbox.send(batch, event);
      });
      if (!outcome.ok()) throw std::runtime_error{outcome.report().to_string()};
    }
  }
  outbox.relay([&](const Message& event) {
    site.broker.publish(event);
    // Publishing twice simulates a retry after the broker's reply was lost.
    if (event.payload == "paid") site.broker.publish(event);
  });
  site.broker.close();
}

void consume(Site& site, const std::string& name) {
  const validates::Inbox inbox = inbox_of(site);
  inbox.drain();
  std::map<validates::Delivery, int> tally;
  for (bool crashed = false; !site.broker.finished();) {
    for (const auto& [entry, event] : site.broker.fetch(name)) {
      // Skipping the first entry simulates a crash. The entry comes back only when a consumer
      // claims it, after later entries have arrived.
      if (!std::exchange(crashed, true)) continue;
      ++tally[inbox.receive(event)];
      site.broker.acknowledge(entry);
    }
  }
  for (const auto& [delivery, count] : tally)
    std::cout << fmt::format("{}: {} {}\n", name, count, delivery) << std::flush;
}

bool billing_agrees(Site& site) {
  int agreeing = 0;
  for (int number = 0; number < order_count; ++number) {
    const std::string id = std::to_string(number);
    if (site.billing.find(id) == site.shop.find(id).value()) ++agreeing;
  }
  const validates::InboxCounts left = inbox_of(site).counts();
  fmt::print("{} of {} orders agree; {} messages parked, {} dead\n", agreeing, order_count,
             left.parked, left.dead);
  return agreeing == order_count && left.parked + left.dead == 0;
}

}  // namespace

int main() try {
  const char* url = std::getenv("VALIDATES_REDIS");  // NOLINT(concurrency-mt-unsafe)
  if (url == nullptr) throw std::runtime_error{"set VALIDATES_REDIS to redis://HOST:PORT"};
  const std::string run = fmt::format("pipeline-{:08x}", std::random_device{}());
  Site{url, run}.broker.create();

  for (const char* name : {"first consumer", "second consumer"}) {
    const pid_t child = fork();
    if (child < 0) throw std::runtime_error{"cannot start a consumer"};
    if (child > 0) continue;
    alarm(120);  // Ends this consumer if the producer fails.
    Site site{url, run};
    consume(site, name);
    return EXIT_SUCCESS;
  }

  Site site{url, run};
  produce(site);
  bool ok = true;
  for (int status = 0; wait(&status) > 0;) ok = ok && status == 0;
  ok = billing_agrees(site) && ok;
  site.broker.clean_up();
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
