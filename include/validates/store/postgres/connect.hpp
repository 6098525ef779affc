#pragma once

#include <validates/store/pool.hpp>
#include <validates/store/postgres/result.hpp>

#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace validates::store::detail::postgres {

using Handle = std::unique_ptr<PGconn, void (*)(PGconn*)>;

/// False if the deadline comes first.
inline bool wait_for_socket(PGconn* connection, short events, Deadline deadline) {
  pollfd socket{.fd = PQsocket(connection), .events = events, .revents = 0};
  while (true) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    const int ready =
        poll(&socket, 1, static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT_MAX)));
    if (ready > 0 || (ready < 0 && errno != EINTR)) return true;  // libpq reports what is wrong
    if (left.count() <= 0) return false;
  }
}

/// libpq quotes what it cannot parse, and takes the rest of a password with a bare `@` or `/` for a
/// host or a port. Such a string is refused here, with none of it shown.
inline void check_conninfo(const std::string& conninfo) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options{
      PQconninfoParse(conninfo.c_str(), nullptr), PQconninfoFree};
  bool sound = options != nullptr && conninfo.find('\0') == std::string::npos;
  const bool is_url = conninfo.starts_with("postgres");
  for (const PQconninfoOption* option = options.get(); sound && option->keyword != nullptr;
       ++option) {
    const std::string_view key = option->keyword;
    const std::string_view value = option->val == nullptr ? "" : option->val;
    if (key == "host" || (key == "dbname" && is_url))
      sound = value.rfind('@') == 0 || value.find('@') == std::string_view::npos;
    if (key == "port") sound = value.find_first_not_of("0123456789, ") == std::string_view::npos;
  }
  if (!sound)
    throw std::invalid_argument{
        "the PostgreSQL connection string is malformed; in a URL, percent-encode the password"};
}

inline Handle connect(const std::string& conninfo, Deadline deadline) {
  const char* const keys[] = {"fallback_application_name", "dbname", "client_encoding", nullptr};
  const char* const values[] = {"validates", conninfo.c_str(), "UTF8", nullptr};
  Handle connection{PQconnectStartParams(keys, values, 1), PQfinish};
  for (PostgresPollingStatusType state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK;
       state = PQconnectPoll(connection.get())) {
    if (state == PGRES_POLLING_FAILED || PQstatus(connection.get()) == CONNECTION_BAD) {
      throw fault(StoreError::Cause::unreachable, PQerrorMessage(connection.get()));
    }
    if (!wait_for_socket(connection.get(), state == PGRES_POLLING_READING ? POLLIN : POLLOUT,
                         deadline)) {
      throw fault(StoreError::Cause::unreachable, "no connection was made within the timeout");
    }
  }
  PQsetNoticeProcessor(connection.get(), [](void*, const char*) {}, nullptr);
  PQsetnonblocking(connection.get(), 1);
  return connection;
}

}  // namespace validates::store::detail::postgres
