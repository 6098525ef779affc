#pragma once

#include <validates/impl/store/pool.hpp>
#include <validates/impl/store/redis/connection.hpp>
#include <validates/impl/store/redis/server_requirements.hpp>
#include <validates/impl/store/redis/url.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/store_error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace validates::store::detail::redis {

/// Describes one run of a Lua script.
struct ScriptCall {
  /// The source must outlive the `Server`, which identifies the script by this address.
  const char* source = nullptr;
  std::vector<std::string> keys{};
  std::vector<std::string> arguments{};
  Effect effect = Effect::harmless;
};

/// Returns the cause for an error code that Redis gives before a script has written anything,
/// either instead of running it or at its first write. Returns nothing for any other code.
inline std::optional<StoreError::Cause> cause_of_refusal(std::string_view code) {
  using enum StoreError::Cause;
  if (code == "OOM") return full;
  if (code == "READONLY" || code == "MISCONF" || code == "NOREPLICAS") return read_only;
  if (code == "BUSY" || code == "LOADING" || code == "TRYAGAIN") return busy;
  if (code == "NOAUTH" || code == "WRONGPASS" || code == "MASTERDOWN" || code == "CLUSTERDOWN" ||
      code == "MOVED" || code == "ASK") {
    return unreachable;
  }
  if (code == "NOPERM") return other;
  return std::nullopt;
}

/// True for the error with which a server at `maxclients` turns a connection away. That error has
/// no code of its own.
inline bool is_client_limit(const Reply& reply) {
  return reply.error.starts_with("ERR max number of clients");
}

struct ServerOptions {
  std::chrono::milliseconds timeout{};
  std::size_t pool_size = 1;
  bool accept_data_loss = false;
};

/// Runs scripts on one server, from any thread, over connections that it opens on demand. Each new
/// connection logs in, selects its database, and checks the server's version and settings, which a
/// restart or a failover may have changed.
class Server {
 public:
  Server(Url url, const ServerOptions& options)
      : url_{std::move(url)},
        timeout_{checked_timeout(options.timeout)},
        accepts_data_loss_{options.accept_data_loss},
        pool_{options.pool_size, [this](Deadline deadline) { return open(deadline); }} {
    if (timeout_.count() == 0) throw std::invalid_argument{"the Redis timeout is zero"};
    if (options.pool_size == 0) throw std::invalid_argument{"the Redis pool size is zero"};
  }

  /// Loads a script in advance. This throws any error that loading it on its first run would, and
  /// saves that run a round trip.
  void load(const char* source) {
    const Deadline deadline = std::chrono::steady_clock::now() + timeout_;
    Loan connection = borrow(deadline);
    try {
      digest_of(source, *connection, deadline);
    } catch (...) {
      connection.discard();
      throw;
    }
  }

  /// Returns or throws within the timeout, and by `limit`. The script is sent again only after a
  /// refusal, so it takes effect once at most.
  Fields run(const ScriptCall& call, Deadline limit = no_deadline) {
    const Deadline deadline =
        std::min(limit, Deadline{std::chrono::steady_clock::now() + timeout_});
    Loan connection = borrow(deadline);
    try {
      const std::string digest = digest_of(call.source, *connection, deadline);
      Reply reply = evaluate(*connection, digest, call, deadline);
      if (reply.error_code() == "READONLY") {
        // The server has become a replica and has written nothing. The idle connections lead to the
        // same server, while a new connection may reach the new primary.
        pool_.discard_idle();
        connection.reopen(deadline);
        reply = evaluate(*connection, digest, call, deadline);
      }
      return fields_or_throw(std::move(reply), call.effect);
    } catch (...) {
      // A late reply may still arrive on this connection, or the host name may lead to a new
      // primary by now.
      connection.discard();
      throw;
    }
  }

 private:
  using Cause = StoreError::Cause;
  using Loan = Pool<Connection>::Loan;

  static Command script_command(std::string_view name, std::string_view script,
                                const ScriptCall& call) {
    Command command(3 + call.keys.size() + call.arguments.size());
    command.add(name);
    command.add(script);
    command.add(Digits{call.keys.size()});
    for (const std::string& key : call.keys) command.add(key);
    for (const std::string& argument : call.arguments) command.add(argument);
    return command;
  }

  /// Runs the script by its digest, or by its source if the server lacks it.
  static Reply evaluate(Connection& connection, std::string_view digest, const ScriptCall& call,
                        Deadline deadline) {
    Reply reply = connection.call(script_command("EVALSHA", digest, call), deadline, call.effect);
    if (reply.error_code() != "NOSCRIPT") return reply;
    return connection.call(script_command("EVAL", call.source, call), deadline, call.effect);
  }

  Loan borrow(Deadline deadline) {
    for (;;) {
      std::optional<Loan> loan = pool_.borrow(deadline);
      if (!loan) throw failure(Cause::busy, "other threads kept its connections past the timeout");
      if (!(*loan)->is_stale()) return std::move(*loan);
      loan->discard();
    }
  }

  [[nodiscard]] std::unique_ptr<Connection> open(Deadline deadline) const {
    auto connection = std::make_unique<Connection>(url_);
    if (url_.password) log_in(*connection, deadline);
    if (url_.database != 0)
      call_for_string(*connection, {"SELECT", Digits{url_.database}}, deadline);
    const std::string info = call_for_string(*connection, {"INFO"}, deadline);
    if (const auto why = why_unsupported(info)) throw failure(Cause::other, *why);
    if (!accepts_data_loss_) check_durability(*connection, info, deadline);
    return connection;
  }

  void check_durability(Connection& connection, std::string_view info, Deadline deadline) const {
    const Reply config = connection.call(durability_query(), deadline);
    if (cause_of_refusal(config.error_code()) == Cause::busy)
      throw failure(Cause::busy, config.error);
    if (const auto why = why_not_durable(info, config.fields)) throw failure(Cause::other, *why);
  }

  /// A refused login is reported with only its error code, because the server's text can quote the
  /// password.
  void log_in(Connection& connection, Deadline deadline) const {
    const std::string user = url_.user.empty() ? "default" : url_.user;
    const Reply reply = connection.call({"AUTH", user, *url_.password}, deadline);
    if (reply.error.empty()) return;
    if (is_client_limit(reply)) throw failure(Cause::busy, reply.error);
    if (reply.error.starts_with("ERR wrong number of arguments"))
      throw failure(Cause::other, too_old("below 6"));
    throw failure(Cause::unreachable, fmt::format("it refused the login ({})", reply.error_code()));
  }

  /// Returns the script's SHA-1 digest. The server computes it when the script is first used.
  std::string digest_of(const char* source, Connection& connection, Deadline deadline) {
    std::unique_lock lock{mutex_};
    for (std::size_t at = 0; at < loaded_sources_.size(); ++at) {
      if (loaded_sources_[at].data() == source) return digests_[at];
    }
    lock.unlock();
    std::string digest = call_for_string(connection, {"SCRIPT", "LOAD", source}, deadline);
    lock.lock();
    // With the room reserved, the two lists cannot get out of step.
    loaded_sources_.reserve(digests_.size() + 1);
    digests_.push_back(digest);
    loaded_sources_.emplace_back(source);
    return digest;
  }

  /// Runs a command that changes no data and whose reply is one string.
  std::string call_for_string(Connection& connection, const Command& command,
                              Deadline deadline) const {
    const Fields fields = fields_or_throw(connection.call(command, deadline), Effect::harmless);
    return fields.empty() ? "" : fields.front().value_or("");
  }

  [[nodiscard]] Fields fields_or_throw(Reply reply, Effect effect) const {
    if (reply.error.empty()) return std::move(reply.fields);
    if (is_client_limit(reply)) throw failure(Cause::busy, reply.error);
    if (const auto cause = cause_of_refusal(reply.error_code())) throw failure(*cause, reply.error);
    throw redis_error(address_of(url_), Cause::other, reply.error, effect);
  }

  [[nodiscard]] StoreError failure(Cause cause, std::string_view problem) const {
    return redis_error(address_of(url_), cause, problem);
  }

  Url url_;
  std::chrono::milliseconds timeout_;
  bool accepts_data_loss_;
  Pool<Connection> pool_;
  std::mutex mutex_;
  /// Each loaded script has its source and its digest at the same position in these lists.
  std::vector<std::string_view> loaded_sources_;
  std::vector<std::string> digests_;
};

}  // namespace validates::store::detail::redis
