#pragma once

#include <validates/impl/store/pool.hpp>
#include <validates/impl/store/postgres/host_list.hpp>
#include <validates/impl/store/postgres/result.hpp>
#include <validates/store/store_error.hpp>

#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace validates::store::detail::postgres {

using Handle = std::unique_ptr<PGconn, void (*)(PGconn*)>;

/// Waits for `events` on the connection's socket. Returns false if the deadline comes first.
inline bool wait_for_socket(PGconn* connection, short events, Deadline deadline) {
  pollfd socket{.fd = PQsocket(connection), .events = events, .revents = 0};
  while (true) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    const int ready =
        poll(&socket, 1, static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT_MAX)));
    // If `poll` fails, the next call of libpq reports what is wrong.
    if (ready > 0 || (ready < 0 && errno != EINTR)) return true;
    if (left.count() <= 0) return false;
  }
}

/// Throws `std::invalid_argument` for a malformed connection string, without showing any of it.
/// libpq would leak the password: it quotes what it cannot parse, and takes the rest of a password
/// with a bare `@` or `/` for a host or a port.
inline void check_conninfo(const std::string& conninfo) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options{
      PQconninfoParse(conninfo.c_str(), nullptr), PQconninfoFree};
  bool valid = options != nullptr && conninfo.find('\0') == std::string::npos;
  const bool is_url = conninfo.starts_with("postgres");
  for (const PQconninfoOption* option = options.get(); valid && option->keyword != nullptr;
       ++option) {
    const std::string_view key = option->keyword;
    const std::string_view value = option->val == nullptr ? "" : option->val;
    if (key == "host" || (key == "dbname" && is_url))
      valid = value.rfind('@') == 0 || value.find('@') == std::string_view::npos;
    if (key == "port") valid = value.find_first_not_of("0123456789, ") == std::string_view::npos;
  }
  if (!valid)
    throw std::invalid_argument{
        "the PostgreSQL connection string is malformed; in a URL, percent-encode the password"};
}

/// Returns the error for a connection that libpq has given up on. Its message starts with `prefix`.
inline StoreError connection_fault(const PGconn* connection, const std::string& prefix) {
  const std::string message = PQerrorMessage(connection);
  // SQLSTATE 53300 is too_many_connections, for the limit of a server, a database or a role. The
  // words around the code may be translated.
  const bool at_limit = message.find(":  53300: ") != std::string::npos;
  return fault(at_limit ? StoreError::Cause::busy : StoreError::Cause::unreachable,
               prefix + message);
}

/// Throws if the server is older than the library's statements need.
inline void require_supported_server(const PGconn* connection) {
  constexpr int oldest_supported = 13'00'00;
  if (PQserverVersion(connection) >= oldest_supported) return;
  const char* const version = PQparameterStatus(connection, "server_version");
  throw fault(StoreError::Cause::other,
              fmt::format("the store needs PostgreSQL 13 or later, and this server has version {}",
                          version == nullptr ? "unknown" : version));
}

/// Lets libpq work through `hosts` until it has connected or failed, which `PQstatus` then tells.
/// Stops early at a host that outlasts its time, and returns that host.
inline std::optional<Host> poll_hosts(PGconn* connection, const HostList& hosts,
                                      Deadline deadline) {
  std::optional<Host> host;
  Deadline host_deadline = deadline;
  for (PostgresPollingStatusType state = PGRES_POLLING_WRITING;
       state != PGRES_POLLING_OK && PQstatus(connection) != CONNECTION_BAD;
       state = PQconnectPoll(connection)) {
    if (Host current = current_host(connection); !host || current != *host) {
      host.emplace(std::move(current));
      const Deadline now = std::chrono::steady_clock::now();
      host_deadline = now + hosts.time_for(*host, deadline - now);
    }
    if (!wait_for_socket(connection, state == PGRES_POLLING_READING ? POLLIN : POLLOUT,
                         host_deadline))
      return host;
  }
  return std::nullopt;
}

/// Connects to the first suitable host that answers in time, or throws `StoreError`.
///
/// libpq chooses among the hosts, but `PQconnectPoll` ignores `connect_timeout` and cannot be told
/// to move on. After a silent host, the attempt therefore starts again with a list that lacks it.
inline Handle connect(const std::string& conninfo, Deadline deadline) {
  std::string timeouts;
  for (std::string remaining = conninfo;;) {
    const char* const keys[] = {"fallback_application_name", "dbname", "client_encoding", nullptr};
    const char* const values[] = {"validates", remaining.c_str(), "UTF8", nullptr};
    Handle connection{PQconnectStartParams(keys, values, 1), PQfinish};
    if (PQstatus(connection.get()) == CONNECTION_BAD)
      throw connection_fault(connection.get(), timeouts);

    // A connection error shows its SQLSTATE only when errors are verbose.
    const PGVerbosity verbosity = PQsetErrorVerbosity(connection.get(), PQERRORS_VERBOSE);
    const HostList hosts{connection.get()};
    const std::optional<Host> silent = poll_hosts(connection.get(), hosts, deadline);
    if (!silent) {
      if (PQstatus(connection.get()) != CONNECTION_OK)
        throw connection_fault(connection.get(), timeouts);
      require_supported_server(connection.get());
      PQsetErrorVerbosity(connection.get(), verbosity);
      PQsetNoticeProcessor(connection.get(), [](void*, const char*) {}, nullptr);
      PQsetnonblocking(connection.get(), 1);
      return connection;
    }

    // libpq's message so far lists the hosts that failed, and ends by naming the silent one.
    timeouts.append(PQerrorMessage(connection.get()))
        .append("no connection was made within the timeout\n");
    if (hosts.size() == 1 || std::chrono::steady_clock::now() >= deadline)
      throw fault(StoreError::Cause::unreachable, timeouts);
    remaining = hosts.conninfo_without(*silent);
  }
}

}  // namespace validates::store::detail::postgres
