#pragma once

#include <validates/store/sql/foreign_values.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/store_error.hpp>

#include <fmt/format.h>
#include <libpq-fe.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace validates::store::detail::postgres {

inline StoreError fault(StoreError::Cause cause, std::string_view details,
                        bool outcome_unknown = false) {
  while (details.ends_with('\n')) details.remove_suffix(1);
  return {cause, fmt::format("PostgreSQL: {}", details), outcome_unknown};
}

/// A deadlock or a serialization failure: nothing was written, and another try may succeed.
class Collision : public StoreError {
 public:
  explicit Collision(const StoreError& error) : StoreError{error} {}
};

/// The server's answer to one statement, with its values in binary.
class Result {
 public:
  explicit Result(PGresult* result) : result_{result, PQclear} {}

  [[nodiscard]] bool exists() const { return result_ != nullptr; }
  [[nodiscard]] ExecStatusType status() const { return PQresultStatus(result_.get()); }
  [[nodiscard]] bool ok() const {
    return status() == PGRES_COMMAND_OK || status() == PGRES_TUPLES_OK;
  }
  [[nodiscard]] bool failed() const { return status() == PGRES_FATAL_ERROR; }
  [[nodiscard]] std::string_view tag() const { return PQcmdStatus(result_.get()); }

  /// The server is closing the connection, or libpq has lost it.
  [[nodiscard]] bool ends_connection() const {
    return failed() && field(PG_DIAG_SEVERITY_NONLOCALIZED) != "ERROR";
  }

  [[nodiscard]] bool blames_prepared_statement() const {
    return field(PG_DIAG_SQLSTATE) == "26000" || field(PG_DIAG_SQLSTATE) == "0A000";
  }

  /// The error as a constraint's or a trigger's refusal, if it is one.
  [[nodiscard]] std::optional<Refusal> refusal() const {
    const std::string_view state = field(PG_DIAG_SQLSTATE);
    if (!state.starts_with("23") && state != "P0001") return std::nullopt;
    const std::string_view name = field(PG_DIAG_CONSTRAINT_NAME);
    return Refusal{.unique = state == "23505",
                   .constraint = std::string{name.empty() ? field(PG_DIAG_MESSAGE_PRIMARY) : name},
                   .column = std::string{field(PG_DIAG_COLUMN_NAME)}};
  }

  [[nodiscard]] StoreError::Cause cause() const {
    using enum StoreError::Cause;
    const std::string_view state = field(PG_DIAG_SQLSTATE);
    if (ends_connection()) return unreachable;
    if (state.starts_with("40") || state == "55P03" || state == "57014") return busy;
    if (state == "53100" || state == "53200") return full;
    if (state == "25006") return read_only;
    if (state == "XX001" || state == "XX002") return corrupt;
    return (state.starts_with("42") && state != "42501") || state == "3F000" ? schema : other;
  }

  /// The error's detail is left out, since it quotes rows.
  [[nodiscard]] std::string_view message() const {
    const std::string_view primary = field(PG_DIAG_MESSAGE_PRIMARY);
    return primary.empty() ? PQresultErrorMessage(result_.get()) : primary;
  }

  [[noreturn]] void raise() const {
    if (field(PG_DIAG_SQLSTATE).starts_with("40")) throw Collision{fault(cause(), message())};
    throw fault(cause(), message());
  }

  [[nodiscard]] std::vector<Row> rows(const Table& shape) const {
    std::vector<Row> rows(static_cast<std::size_t>(PQntuples(result_.get())));
    int at = 0;
    for (Row& row : rows) {
      row.reserve(shape.columns.size());
      for (const Column& column : shape.columns) {
        row.push_back(
            checked_value(shape, column, value(at, static_cast<int>(row.size()), column.type)));
      }
      ++at;
    }
    return rows;
  }

 private:
  [[nodiscard]] std::string_view field(int code) const {
    const char* text = PQresultErrorField(result_.get(), code);
    return text == nullptr ? "" : text;
  }

  [[nodiscard]] std::optional<Value> value(int row, int column, Type type) const {
    constexpr std::int64_t days_to_2000 = 10'957;
    if (PQgetisnull(result_.get(), row, column) != 0) return Value{};
    const std::string_view data{PQgetvalue(result_.get(), row, column),
                                static_cast<std::size_t>(PQgetlength(result_.get(), row, column))};
    const auto bytes = std::as_bytes(std::span{data});
    if (type == Type::text) return std::string{data};
    if (type == Type::bytes) return Bytes(bytes.begin(), bytes.end());
    std::uint64_t bits = 0;
    for (const std::byte next : bytes) bits = (bits << 8U) | std::to_integer<std::uint64_t>(next);
    if (type == Type::real) return std::bit_cast<double>(bits) + 0.0;  // no negative zero
    if (type == Type::date) return static_cast<std::int32_t>(bits) + days_to_2000;
    auto count = static_cast<std::int64_t>(bits);
    if (type == Type::timestamp &&
        __builtin_add_overflow(count, days_to_2000 * 86'400'000'000, &count))
      return std::nullopt;
    return count;
  }

  std::unique_ptr<PGresult, void (*)(PGresult*)> result_;
};

}  // namespace validates::store::detail::postgres
