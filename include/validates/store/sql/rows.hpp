#pragma once

#include <validates/store/indexing.hpp>
#include <validates/store/sql/session.hpp>
#include <validates/store/sql/statements.hpp>
#include <validates/store/store.hpp>
#include <validates/store/transaction.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

/// The calls of a `Store`, on any SQL session.
namespace validates::store::detail {

inline std::optional<Row> read_row(Session& session, const Table& table, const Row& key,
                                   std::string_view row_lock = "") {
  std::vector<Row> rows = session.select(StatementWriter{table}.select(key, row_lock), table);
  if (rows.empty()) return std::nullopt;
  return std::move(rows.front());
}

inline std::vector<Row> scan_rows(Session& session, const Table& table, const Range& wanted) {
  const std::optional<Range> range = comparable(table, wanted);
  if (!range) return {};
  return session.select(StatementWriter{table}.select(*range, session.dialect()), table);
}

/// Applies steps inside a transaction that the caller begins and ends.
class SqlTransaction final : public Transaction {
 public:
  explicit SqlTransaction(Session& session) : session_{session} {}

 private:
  Timestamp clock() override { return session_.now(); }

  std::optional<Row> read_for_writing(const Table& table, const Row& key) override {
    return read_row(session_, table, key, session_.dialect().row_lock);
  }

  std::vector<Row> scan(const Table& table, const Range& range) override {
    return scan_rows(session_, table, range);
  }

  bool insert(const Table& table, const Row& row) override {
    return session_.try_write(StatementWriter{table}.insert(row));
  }

  bool update(const Table& table, const Row& row,
              const std::vector<std::size_t>& changed) override {
    return session_.try_write(StatementWriter{table}.update(row, changed));
  }

  void erase(const Table& table, const Row& key) override {
    session_.execute(StatementWriter{table}.erase(key));
  }

  Session& session_;
};

}  // namespace validates::store::detail
