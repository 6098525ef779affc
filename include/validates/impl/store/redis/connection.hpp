#pragma once

#include <validates/impl/store/pool.hpp>
#include <validates/impl/store/redis/url.hpp>
#include <validates/impl/store/text_building.hpp>
#include <validates/store/store_error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <hiredis/hiredis.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace validates::store::detail::redis {

/// Holds a command in the form in which it is sent.
class Command {
 public:
  /// Starts a command. The caller then adds that many words.
  explicit Command(std::size_t word_count) {
    bytes_.reserve(usual_bytes);
    add_header('*', word_count);
  }

  Command(TextParts words) : Command(words.size()) {
    for (const std::string_view word : words) add(word);
  }

  void add(std::string_view word) {
    add_header('$', word.size());
    bytes_.append(word).append(line_end);
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  static constexpr std::size_t usual_bytes = 2048;
  static constexpr std::string_view line_end = "\r\n";

  void add_header(char type, std::size_t count) {
    std::array<char, 32> header{type};
    char* const end = std::to_chars(&header[1], &header[24], count).ptr;
    bytes_.append(header.data(),
                  static_cast<std::size_t>(end - header.data()) + line_end.copy(end, 2));
  }

  std::string bytes_;
};

/// Holds a reply with its arrays flattened and its integers in decimal. An empty optional stands
/// for nil.
using Fields = std::vector<std::optional<std::string>>;

struct Reply {
  Fields fields{};
  /// The error is empty unless the server refused the command.
  std::string error{};

  /// Returns the first word of the error, such as `OOM`.
  [[nodiscard]] std::string_view error_code() const {
    return std::string_view{error}.substr(0, error.find(' '));
  }
};

/// Says whether a command writes. If one that writes fails but may have run, the caller must be
/// told that its outcome is unknown.
enum class Effect : std::uint8_t { harmless, writes };

inline StoreError redis_error(std::string_view address, StoreError::Cause cause,
                              std::string_view problem, Effect effect = Effect::harmless) {
  return {cause, fmt::format("Redis at {}: {}", address, problem), effect == Effect::writes};
}

/// Owns one socket to the server. No call waits past its deadline. The connection must be discarded
/// once a call has thrown.
class Connection {
 public:
  /// Starts to connect without waiting. A failure to connect may be reported only by the first
  /// `send`.
  explicit Connection(const Url& url)
      : address_{address_of(url)}, context_{redisConnectNonBlock(url.host.c_str(), url.port)} {
    if (!context_) throw std::bad_alloc{};
    if (context_->err != 0) throw connection_error(context_->errstr, Effect::harmless);
    ::fcntl(context_->fd, F_SETFD, FD_CLOEXEC);
    // hiredis 1 leaves Nagle's algorithm on when it connects without waiting.
    const int on = 1;
    ::setsockopt(context_->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }

  /// True if the server has closed the connection. The server sends nothing between commands, so a
  /// readable socket means that it was closed.
  [[nodiscard]] bool is_stale() const {
    pollfd socket{context_->fd, POLLIN, 0};
    return ::poll(&socket, 1, 0) != 0;
  }

  /// If this throws, the server has not received the whole command and will not run it. The bytes
  /// do not go through hiredis, whose writes raise SIGPIPE.
  void send(const Command& command, Deadline deadline) {
    bool skip_poll = has_replied_ && std::chrono::steady_clock::now() < deadline;
    for (std::string_view rest = command.bytes(); !rest.empty(); skip_poll = false) {
      if (!skip_poll) await(POLLOUT, deadline, Effect::harmless);
      const ssize_t sent = ::send(context_->fd, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent >= 0) {
        rest.remove_prefix(static_cast<std::size_t>(sent));
      } else if (errno != EAGAIN && errno != EINTR) {
        throw connection_error(std::generic_category().message(errno), Effect::harmless);
      }
    }
  }

  [[nodiscard]] Reply receive(Deadline deadline, Effect effect) {
    void* parsed = nullptr;
    while (!parsed) {
      await(POLLIN, deadline, effect);
      if (redisBufferRead(context_.get()) != REDIS_OK ||
          redisGetReplyFromReader(context_.get(), &parsed) != REDIS_OK) {
        throw connection_error(context_->errstr, effect);
      }
    }
    const std::unique_ptr<redisReply, Free> owned{static_cast<redisReply*>(parsed)};
    Reply reply;
    flatten(*owned, reply);
    has_replied_ = true;
    return reply;
  }

  [[nodiscard]] Reply call(const Command& command, Deadline deadline,
                           Effect effect = Effect::harmless) {
    send(command, deadline);
    return receive(deadline, effect);
  }

 private:
  struct Free {
    void operator()(redisContext* context) const { redisFree(context); }
    void operator()(redisReply* reply) const { freeReplyObject(reply); }
  };

  static void flatten(const redisReply& part, Reply& reply) {
    switch (part.type) {
      case REDIS_REPLY_ARRAY:
        for (std::size_t at = 0; at < part.elements; ++at) flatten(*part.element[at], reply);
        break;
      case REDIS_REPLY_ERROR: reply.error.assign(part.str, part.len); break;
      default: reply.fields.push_back(field_of(part));
    }
  }

  static std::optional<std::string> field_of(const redisReply& part) {
    if (part.type == REDIS_REPLY_NIL) return std::nullopt;
    return part.type == REDIS_REPLY_INTEGER ? std::to_string(part.integer)
                                            : std::string{part.str, part.len};
  }

  void await(short event, Deadline deadline, Effect effect) const {
    using namespace std::chrono;
    constexpr milliseconds longest{std::numeric_limits<int>::max()};
    for (auto now = steady_clock::now(); now < deadline; now = steady_clock::now()) {
      const milliseconds left = std::min(ceil<milliseconds>(deadline - now), longest);
      pollfd socket{context_->fd, event, 0};
      const int ready = ::poll(&socket, 1, static_cast<int>(left.count()));
      if (ready > 0) return;
      if (ready < 0 && errno != EINTR)
        throw connection_error(std::generic_category().message(errno), effect);
    }
    throw redis_error(address_,
                      has_replied_ ? StoreError::Cause::busy : StoreError::Cause::unreachable,
                      "no reply within the timeout", effect);
  }

  [[nodiscard]] StoreError connection_error(std::string_view problem, Effect effect) const {
    return redis_error(address_, StoreError::Cause::unreachable, problem, effect);
  }

  std::string address_;
  std::unique_ptr<redisContext, Free> context_;
  bool has_replied_ = false;
};

}  // namespace validates::store::detail::redis
