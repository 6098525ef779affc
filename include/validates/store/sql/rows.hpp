#pragma once

#include <validates/store/check_table.hpp>
#include <validates/store/indexing.hpp>
#include <validates/store/sql/fits.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/sql/statements.hpp>
#include <validates/store/store.hpp>
#include <validates/store/transaction.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// The calls of a `Store`, on any SQL session.
namespace validates::store::detail {

/// The caller holds a lock that keeps other creators out.
inline void create_if_missing(Session& session, const Table& table) {
  if (session.inspect(table)) return;
  validates::detail::check_generated(table);
  for (std::string& text : table_ddl(table, session.dialect(), false))
    session.execute({std::move(text)});
}

inline std::optional<Row> read_row(Session& session, const Fit& fit, const Row& key,
                                   std::string_view row_lock = "") {
  if (!fit.could_hold(fit.table.primary_key, key)) return std::nullopt;
  std::vector<Row> rows = session.select(StatementWriter{fit}.select(key, row_lock), fit.table);
  if (rows.empty()) return std::nullopt;
  return std::move(rows.front());
}

inline std::vector<Row> scan_rows(Session& session, const Fit& fit, const Range& wanted) {
  const std::optional<Range> range = comparable(fit.table, wanted);
  if (!range ||
      !fit.could_hold(sort_columns(fit.table, index_of(fit.table, wanted)), range->prefix))
    return {};
  return session.select(StatementWriter{fit}.select(*range), fit.table);
}

inline std::optional<Failure> refused_at_commit(const std::optional<Refusal>& refusal) {
  if (!refusal) return std::nullopt;
  return Failure{at_commit, {{.kind = Violation::Kind::constraint, .text = refusal->constraint}}};
}

/// Applies steps inside a transaction that the caller begins and ends.
class SqlTransaction final : public Transaction {
 public:
  SqlTransaction(Session& session, Fits& fits) : session_{session}, fits_{fits} {}

 private:
  Timestamp clock() override { return session_.now(); }

  std::optional<Row> read_for_writing(const Table& table, const Row& key) override {
    return read_row(session_, *fits_.of(session_, table), key, session_.dialect().row_lock);
  }

  std::vector<Row> scan(const Table& table, const Range& range) override {
    return scan_rows(session_, *fits_.of(session_, table), range);
  }

  Objection insert(const Table& table, Row& row) override {
    const auto fit = fits_.for_writing(session_, table);
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (Objection objection = unfit(*fit, column, row)) return objection;
    }
    Written written = session_.write(StatementWriter{*fit}.insert(row), table);
    if (written.returned) row = std::move(*written.returned);
    return objection_in(written, *fit);
  }

  Objection update(const Table& table, const Row& row,
                   const std::vector<std::size_t>& changed) override {
    const auto fit = fits_.for_writing(session_, table);
    for (const std::size_t column : changed) {
      if (Objection objection = unfit(*fit, column, row)) return objection;
    }
    return objection_in(session_.write(StatementWriter{*fit}.update(row, changed), table), *fit);
  }

  Objection erase(const Table& table, const Row& key) override {
    const auto fit = fits_.for_writing(session_, table);
    return objection_in(session_.write(StatementWriter{*fit}.erase(key), table), *fit);
  }

  static Objection unfit(const Fit& fit, std::size_t column, const Row& row) {
    std::string why = fit.why_unfit(column, row[column]);
    if (why.empty()) return std::nullopt;
    return Violation{.kind = Violation::Kind::unfit, .column = column, .text = std::move(why)};
  }

  Objection objection_in(const Written& written, const Fit& fit) {
    if (!written.refusal) return std::nullopt;
    const Violation violation = fit.violation_for(*written.refusal);
    const bool unknown_index = violation.kind == Violation::Kind::other_unique && !violation.column;
    return unknown_index ? fits_.refresh(session_, fit.table)->violation_for(*written.refusal)
                         : violation;
  }

  Session& session_;
  Fits& fits_;
};

}  // namespace validates::store::detail
